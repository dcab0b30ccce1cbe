import random

from ecphora.outcomes.maths.habits import is_habit


def test_eight_successes_make_a_habit_and_three_failures_end_it():
    assert not is_habit([1] * 7)
    assert is_habit([1] * 8)
    assert is_habit([1] * 200 + [0, 0])
    assert not is_habit([1] * 200 + [0, 0, 0])


def test_a_habit_can_form_after_a_bad_start_and_again_after_it_was_lost():
    assert is_habit([0] * 30 + [1] * 25)
    assert is_habit([1] * 8 + [0] * 3 + [1] * 8)


def test_a_coin_seldom_passes_however_often_it_is_checked():
    rng = random.Random(0)
    coins = [[rng.random() < 0.5 for _ in range(60)] for _ in range(500)]
    passed = sum(any(is_habit(coin[:end]) for end in range(61)) for coin in coins)
    assert passed < 0.03 * len(coins)
