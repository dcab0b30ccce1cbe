import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecphora.core import strength
from ecphora.core.strength import after_rival_used, after_use, first_stability, retention


def after_four_uses(gap_days):
    stability = first_stability(0.3)
    for _ in range(4):
        stability = after_use(stability, gap_days)
    return stability


def test_four_uses_over_a_month_outlast_four_in_a_minute():
    spaced, massed = after_four_uses(7.5), after_four_uses(15 / 86_400)
    assert retention(spaced, 365) > 2 * retention(massed, 365)


def test_a_salient_memory_starts_stronger():
    assert retention(first_stability(0.9), 30) > retention(first_stability(0.1), 30)


def test_a_dull_memory_is_still_there_after_ten_years():
    assert 0.01 < retention(first_stability(0), 3650) < 0.1


def test_a_light_use_strengthens_less():
    assert 5 < after_use(5, 10, weight=0.3) < after_use(5, 10)


def test_arrays_fade_like_single_memories_and_the_future_has_not_faded():
    left = retention(np.array([2.0, 10.0, 10.0]), np.array([6.0, 1.0, -50.0]))
    assert left == pytest.approx([0.5, retention(10, 1), 1])


@settings(derandomize=True)
@given(st.floats(0, 1), st.lists(st.none() | st.floats(-10, 1e5)))
def test_stability_moves_the_right_way_and_stays_bounded(salience, history):
    stability = first_stability(salience)
    for elapsed in history:
        before = stability
        stability = after_rival_used(before) if elapsed is None else after_use(before, elapsed)
        assert stability <= before if elapsed is None else stability >= before
        assert strength.MIN_STABILITY <= stability <= strength.MAX_STABILITY
