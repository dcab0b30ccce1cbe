import pytest

from ecphora.outcomes.maths.runs import Run, credit, next_steps


def likeliest(runs, done):
    chances = next_steps([Run(list(steps), 1, 1) for steps in runs], list(done))
    assert sum(chances.values()) == pytest.approx(1)
    return max(chances, key=chances.get)


def test_a_longer_match_beats_a_commoner_one():
    assert likeliest(["axb", "axb", "axb", "cxd"], "cx") == "d"


def test_runs_have_a_start_and_an_end():
    assert likeliest(["abc"], "") == "a"
    assert likeliest(["abc"], "abc") is None


def test_a_reward_reaches_the_first_step_of_a_long_run():
    values = credit([Run(list("abcdefghij"), 1, 1)] * 3)
    assert values[None]["a"].mean == pytest.approx(0.8)


def test_a_blunder_takes_more_blame_than_the_step_before_it():
    good, bad = Run(["fetch", "test"], 1, 1), Run(["build", "test", "skip"], 0, 1)
    values = credit([Run(["fetch", "test", "ship"], 1, 1), good, bad, bad, bad])
    assert values["test"]["skip"].mean < values["build"]["test"].mean
