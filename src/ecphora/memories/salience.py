"""How much an experience matters, and how soon sleep should replay it."""

import math


def salience(surprise: float, consequence: float, novelty: float, valence: float) -> float:
    """How much an experience matters, in 0..1. Valence is in -1..1 and the other parts in 0..1.

    Any one part can make it matter, so they combine as a noisy OR (Pearl, 1988). Bad weighs more
    than good (Baumeister et al., 2001).
    """
    feeling = 0.6 * -valence if valence < 0 else 0.45 * valence
    return _any_of(0.7 * surprise, 0.8 * consequence, 0.25 * novelty, feeling)


def replay_priority(
    salience: float, reward: float | None = None, novelty: float = 0.0, gap: float = 0.0
) -> float:
    """How soon to replay a memory, in 0..1.

    `reward` is that of the outcome, if there was one: a clear failure teaches as much as a clear
    success. `gap` is how unsure the pattern is that the memory would add to. Replay goes where it
    teaches most (Schaul et al., 2016; Mattar and Daw, 2018).
    """
    stakes = 0.0 if reward is None else abs(2 * reward - 1)
    return _any_of(0.8 * salience, 0.4 * stakes, 0.3 * novelty, 0.4 * gap)


def _any_of(*chances: float) -> float:
    return 1 - math.prod(1 - chance for chance in chances)
