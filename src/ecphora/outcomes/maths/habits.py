"""The test by which an action becomes a habit, and stops being one."""

import math
from collections.abc import Iterable

MIN_SUCCESSES = 8

_COIN_RATE = 0.5
_RELIABLE_RATE = 0.85
_FALSE_POSITIVE_RATE = 0.02
_SHARE_OF_FIRST_START = 0.8
_LOG_ODDS_TO_LOSE = math.log(30)


def is_habit(rewards: Iterable[float]) -> bool:
    """Whether an action with these rewards, oldest first, is now a habit.

    It becomes one when the odds of "works 85% of the time" against "works half of the time" reach
    50 to 1, which takes eight successes in a row (Wald, 1945). The good spell may have begun at any
    attempt (Shiryaev, 1963). However long it is watched, an action that is no better than a coin
    passes with a chance of at most 2% (Ville, 1939).

    It stops being one when a spell of outcomes favours the coin by 30 to 1, which takes three
    failures in a row (Page, 1954). Then the first test begins again.
    """
    habit, tries, odds, doubt = False, 0, 0.0, 0.0
    for reward in rewards:
        ratio = reward * _RELIABLE_RATE / _COIN_RATE + (1 - reward) * (1 - _RELIABLE_RATE) / (
            1 - _COIN_RATE
        )
        if habit:
            doubt = max(doubt - math.log(ratio), 0.0)
            habit = doubt < _LOG_ODDS_TO_LOSE
            continue
        odds = (odds + _chance_of_starting(tries)) * ratio
        tries += 1
        if odds >= 1 / _FALSE_POSITIVE_RATE:
            habit, tries, odds, doubt = True, 0, 0.0, 0.0
    return habit


def _chance_of_starting(tries: int) -> float:
    """The prior chance that the good spell begins after this many tries. These add up to 1."""
    if tries == 0:
        return _SHARE_OF_FIRST_START
    return (1 - _SHARE_OF_FIRST_START) / (tries * (tries + 1))
