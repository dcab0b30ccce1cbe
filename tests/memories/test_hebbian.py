import pytest

from ecphora.memories.hebbian import decayed, strengthened


def test_use_together_strengthens_a_link_up_to_a_bound():
    weights = [0.0]
    for _ in range(500):
        weights.append(strengthened(weights[-1]))
    assert weights == sorted(weights)
    assert 0.99 < weights[-1] <= 1


def test_weak_activity_strengthens_less():
    assert 0.2 < strengthened(0.2, activity=0.3) < strengthened(0.2)


def test_decay_is_the_same_in_one_step_or_two():
    assert decayed(decayed(0.8, 30), 60) == pytest.approx(decayed(0.8, 90)) == pytest.approx(0.4)


def test_a_clock_set_back_changes_nothing():
    assert decayed(0.8, -5) == 0.8
