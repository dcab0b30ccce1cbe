import pytest

from ecphora.outcomes.maths.mastery import earned_level


@pytest.mark.parametrize(
    ("practices", "successes", "level"),
    [(0, 0, 1), (9, 9, 1), (10, 10, 2), (20, 11, 2), (20, 12, 3), (50, 38, 6), (500, 250, 1)],
)
def test_a_level_takes_both_practice_and_success(practices, successes, level):
    assert earned_level(practices, successes, 10) == level
