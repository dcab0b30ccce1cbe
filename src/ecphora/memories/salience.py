"""Formulas for how much a memory matters (its salience), and how soon sleep should replay it."""

import math

# Each weight is the salience that results if that input is at its maximum and the others are 0. The
# weights are hand-set, and tests/memories/test_salience.py checks their effects.
_SURPRISE_WEIGHT = 0.7
_CONSEQUENCE_WEIGHT = 0.8
_NOVELTY_WEIGHT = 0.25
_BAD_FEELING_WEIGHT = 0.6
_GOOD_FEELING_WEIGHT = 0.45

# The weights for `replay_priority`, which work the same way and are also hand-set.
_REPLAY_SALIENCE_WEIGHT = 0.8
_REPLAY_REWARD_WEIGHT = 0.4
_REPLAY_NOVELTY_WEIGHT = 0.3
_REPLAY_GAP_WEIGHT = 0.4


def salience(surprise: float, consequence: float, novelty: float, valence: float) -> float:
    """How much a memory matters, from 0 to 1. `valence` is from -1 to 1, and the rest from 0 to 1.

    One high input is enough for a high result, so the inputs are combined as a noisy OR (Pearl,
    1988). A bad feeling counts for more than a good one (Baumeister et al., 2001).
    """
    feeling = _BAD_FEELING_WEIGHT * -valence if valence < 0 else _GOOD_FEELING_WEIGHT * valence
    return _noisy_or(
        _SURPRISE_WEIGHT * surprise,
        _CONSEQUENCE_WEIGHT * consequence,
        _NOVELTY_WEIGHT * novelty,
        feeling,
    )


def replay_priority(
    salience: float, reward: float | None = None, novelty: float = 0.0, pattern_rarity: float = 0.0
) -> float:
    """How soon sleep should replay a memory, from 0 to 1.

    The memories that can teach the most come first (Schaul et al., 2016; Mattar and Daw, 2018).
    `reward` is given if the memory reports an attempt's outcome: a clear failure (0) counts as much
    as a clear success (1). `pattern_rarity` is high if the memory belongs to a pattern that has few
    cases so far.
    """
    decisiveness = 0.0 if reward is None else abs(2 * reward - 1)
    return _noisy_or(
        _REPLAY_SALIENCE_WEIGHT * salience,
        _REPLAY_REWARD_WEIGHT * decisiveness,
        _REPLAY_NOVELTY_WEIGHT * novelty,
        _REPLAY_GAP_WEIGHT * pattern_rarity,
    )


def _noisy_or(*chances: float) -> float:
    """The chance that at least one of several independent events happens."""
    return 1 - math.prod(1 - chance for chance in chances)
