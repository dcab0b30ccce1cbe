"""The test by which an action becomes a habit, and stops being one."""

import math
from collections.abc import Iterable

MIN_SUCCESSES = 8  # `is_habit` needs this many, so callers can skip an action with fewer

_UNRELIABLE_RATE = 0.5
_RELIABLE_RATE = 0.85
_FALSE_POSITIVE_RATE = 0.02
_CHANCE_RELIABLE_FROM_START = 0.8
_LOG_ODDS_TO_END_HABIT = math.log(30)


def is_habit(rewards: Iterable[float]) -> bool:
    """Whether an action with these rewards, oldest first, is now a habit.

    Two hypotheses are compared: reliable (works 85% of the time) and unreliable (works half of the
    time). The action becomes a habit when the odds of reliable reach 50 to 1, which takes eight
    successes in a row (Wald, 1945). It may have become reliable at any attempt (Shiryaev, 1963). An
    unreliable action passes with a chance of at most 2%, however often it is tried (Ville, 1939).

    The habit ends when recent outcomes favour unreliable by 30 to 1, which takes three failures in
    a row (Page, 1954). The first test then starts again.
    """
    habit, tries, odds_reliable, log_odds_unreliable = False, 0, 0.0, 0.0
    for reward in rewards:
        if_success = reward * _RELIABLE_RATE / _UNRELIABLE_RATE
        if_failure = (1 - reward) * (1 - _RELIABLE_RATE) / (1 - _UNRELIABLE_RATE)
        likelihood_ratio = if_success + if_failure
        if habit:
            log_odds_unreliable = max(log_odds_unreliable - math.log(likelihood_ratio), 0.0)
            habit = log_odds_unreliable < _LOG_ODDS_TO_END_HABIT
            continue
        odds_reliable = (odds_reliable + _chance_of_becoming_reliable(tries)) * likelihood_ratio
        tries += 1
        if odds_reliable >= 1 / _FALSE_POSITIVE_RATE:
            habit, tries, odds_reliable, log_odds_unreliable = True, 0, 0.0, 0.0
    return habit


def _chance_of_becoming_reliable(tries: int) -> float:
    """The prior chance of becoming reliable after exactly this many tries. The chances sum to 1."""
    if tries == 0:
        return _CHANCE_RELIABLE_FROM_START
    return (1 - _CHANCE_RELIABLE_FROM_START) / (tries * (tries + 1))
