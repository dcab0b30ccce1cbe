import random

import numpy as np
import pytest

from ecphora.outcomes.maths.forecasts import Belief, belief, weighted_median


def test_the_interval_narrows_with_evidence():
    few, many = Belief(4, 2).interval, Belief(40, 20).interval
    assert few[0] < many[0] < 2 / 3 < many[1] < few[1]


@pytest.mark.parametrize("chance", [0.2, 0.5, 0.8])
def test_the_interval_holds_the_true_chance_nine_times_in_ten(chance):
    samples = np.random.default_rng(0).random((500, 20)) < chance
    intervals = [belief(sample.astype(float), np.ones(20)).interval for sample in samples]
    assert np.mean([low <= chance <= high for low, high in intervals]) > 0.9


def test_an_untried_action_is_sometimes_drawn_above_a_fair_one():
    rng = random.Random(0)
    wins = sum(Belief().draw(rng) > Belief(12, 8).draw(rng) for _ in range(500))
    assert 50 < wins < 250


def test_one_long_run_does_not_move_the_typical_length():
    assert weighted_median(np.array([3.0, 4.0, 90.0]), np.ones(3)) == 4
