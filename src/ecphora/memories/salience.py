"""How much an experience matters, and how soon sleep should replay it."""

import math

# The most that each part can contribute alone. These weights are hand-set.
_SURPRISE = 0.7
_CONSEQUENCE = 0.8
_NOVELTY = 0.25
_BAD_FEELING = 0.6
_GOOD_FEELING = 0.45

# The same, for the priority of replay.
_REPLAY_SALIENCE = 0.8
_REPLAY_REWARD = 0.4
_REPLAY_NOVELTY = 0.3
_REPLAY_GAP = 0.4


def salience(surprise: float, consequence: float, novelty: float, valence: float) -> float:
    """How much an experience matters, in 0..1. Valence is in -1..1 and the other parts in 0..1.

    Any one part can make it matter, so they combine as a noisy OR (Pearl, 1988). Bad weighs more
    than good (Baumeister et al., 2001).
    """
    feeling = _BAD_FEELING * -valence if valence < 0 else _GOOD_FEELING * valence
    return _noisy_or(_SURPRISE * surprise, _CONSEQUENCE * consequence, _NOVELTY * novelty, feeling)


def replay_priority(
    salience: float, reward: float | None = None, novelty: float = 0.0, gap: float = 0.0
) -> float:
    """How soon to replay a memory, in 0..1.

    `reward` is that of the outcome, if there was one: a clear failure teaches as much as a clear
    success. `gap` is high if the memory belongs to a pattern that has few cases so far. Replay goes
    where it teaches most (Schaul et al., 2016; Mattar and Daw, 2018).
    """
    decisiveness = 0.0 if reward is None else abs(2 * reward - 1)
    return _noisy_or(
        _REPLAY_SALIENCE * salience,
        _REPLAY_REWARD * decisiveness,
        _REPLAY_NOVELTY * novelty,
        _REPLAY_GAP * gap,
    )


def _noisy_or(*chances: float) -> float:
    return 1 - math.prod(1 - chance for chance in chances)
