from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora.memories.salience import replay_priority, salience

unit = st.floats(0, 1)


def test_a_surprise_alone_matters_more_than_novelty_alone():
    assert salience(1, 0, 0, 0) > 0.5 > salience(0, 0, 1, 0) > salience(0, 0, 0, 0) == 0


def test_bad_weighs_more_than_good():
    assert salience(0, 0, 0, -0.8) > salience(0, 0, 0, 0.8) > 0


def test_clear_outcomes_novelty_and_gaps_are_replayed_sooner():
    plain = replay_priority(0.3)
    assert replay_priority(0.3, reward=0) == replay_priority(0.3, reward=1) > plain
    assert replay_priority(0.3, novelty=1) > plain
    assert replay_priority(0.3, pattern_rarity=1) > plain


@settings(derandomize=True)
@given(unit, unit, unit, st.floats(-1, 1))
def test_salience_is_bounded_and_no_part_lowers_it(surprise, consequence, novelty, valence):
    whole = salience(surprise, consequence, novelty, valence)
    assert 0 <= salience(0, consequence, 0, valence) <= whole <= 1
