from ecphora.core.confidence import confidence


def test_an_unchecked_memory_is_believed_but_not_certain():
    assert confidence() == 0.75


def test_sources_move_belief_their_way():
    assert 0 < confidence(0, 9) < confidence(0, 1) < confidence() < confidence(9, 0) < 1


def test_one_contradiction_shakes_a_well_confirmed_memory_less():
    assert confidence(8, 0) - confidence(8, 1) < confidence(0, 0) - confidence(0, 1)
