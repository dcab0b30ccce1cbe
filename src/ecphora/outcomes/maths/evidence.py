"""How much each past attempt says about the situation at hand.

An attempt counts for less when its situation is further away or when it is older. It counts for
almost nothing beyond a boundary: a point, in order of closeness or of time, where the same actions
begin to turn out differently. Arrays hold one value for each attempt, oldest first.

The constants are hand-set. benchmarks/learning.py and benchmarks/situations.py measure them.
"""

import numpy as np
from numpy.typing import NDArray

from ecphora.core.strength import retention

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

# Below these cosines, two situations have nothing to do with each other.
_UNRELATED_BLEND = 0.4
_UNRELATED_WORDS = 0.45
_SHARE_OF_MEANING = 0.7  # in the blend of the two cosines

_FLATTENING = 0.25  # an exponent, so that moderately close attempts keep most of their weight
_CROWDING = 0.2  # how fast closer attempts reduce the weight of a further one
_BOUNDARIES_PER_CLOSENESS = 1.0  # the prior rate of boundaries, per unit of closeness
_CHANGES_PER_ATTEMPT = 0.01  # the prior chance that the world changed before an attempt
_CHANGES_WHEN_WARY = 0.04
_HALF_LIFE_ATTEMPTS = 50.0  # an attempt's weight halves after this many later ones
_STABILITY_DAYS = 60.0  # and it fades with time, as a memory of this stability does
# Each action starts a stretch between boundaries with this many successes and as many failures
# (Jeffreys, 1946).
_PRIOR = 0.5
_MIN_WEIGHT = 0.01  # of an attempt beyond a boundary


def closeness(words: Floats, meaning: Floats) -> Floats:
    """From 0 for unrelated to 1 for the same, given cosines by words and by meaning."""
    blend = _SHARE_OF_MEANING * meaning + (1 - _SHARE_OF_MEANING) * words
    by_blend = (blend - _UNRELATED_BLEND) / (1 - _UNRELATED_BLEND)
    by_words = (words - _UNRELATED_WORDS) / (1 - _UNRELATED_WORDS)
    return np.clip(np.maximum(by_blend, by_words), 0, 1)


def relevance(closeness: Floats, actions: Ints, rewards: Floats) -> Floats:
    """How far each attempt is of the same kind as the present one, in 0..1.

    Rewards are noisy, so related attempts are pooled, outward from the closest, until the same
    actions begin to turn out differently.
    """
    order = np.argsort(-closeness, kind="stable")
    gaps = -np.diff(closeness[order], prepend=closeness[order][:1])
    hazards = -np.expm1(-_BOUNDARIES_PER_CLOSENESS * gaps)
    weights = closeness**_FLATTENING
    weights[order] *= _before_boundary(actions[order], rewards[order], np.ones(len(order)), hazards)
    return weights


def outcome_weights(
    relevance: Floats, actions: Ints, rewards: Floats, age_days: Floats, *, wary: bool = False
) -> Floats:
    """Each attempt's relevance, reduced for its age, for later attempts and for any change since.

    `wary` detects a change sooner. That suits choosing an action, where a false alarm costs only
    one try at another. It would make a forecast too jumpy.
    """
    hazards = (_CHANGES_WHEN_WARY if wary else _CHANGES_PER_ATTEMPT) * relevance
    newest_first = (actions[::-1], rewards[::-1], relevance[::-1])
    unchanged = _before_boundary(*newest_first, hazards[::-1])[::-1]
    return _aged(relevance, age_days) * unchanged


def step_weights(closeness: Floats, age_days: Floats) -> Floats:
    """What each attempt's steps say about the present, in 0..1.

    The kernel narrows as closer attempts gather (Loftsgaarden and Quesenberry, 1965).
    """
    closer = np.maximum(closeness - closeness[:, None], 0).sum(axis=1)
    return _aged(closeness / (1 + _CROWDING * closer) ** 2, age_days)


def _aged(weights: Floats, age_days: Floats) -> Floats:
    later = weights.sum() - np.cumsum(weights)
    aged: Floats = weights * 0.5 ** (later / _HALF_LIFE_ATTEMPTS)
    return aged * retention(np.full(len(weights), _STABILITY_DAYS), age_days)


def _before_boundary(actions: Ints, rewards: Floats, weights: Floats, hazards: Floats) -> Floats:
    """For each outcome, the chance that no boundary lies between it and the first.

    Between two boundaries each action has one rate of success. `hazards` is the prior chance of a
    boundary just before each outcome. This is the product partition model of Barry and Hartigan
    (1992), summed over all partitions by Fearnhead's recursion (2006).
    """
    count = len(rewards)
    if count < 2:
        return np.ones(count)
    # Row s, column t: outcome t as foretold by the outcomes of its action from s up to t.
    inside = np.tri(count, dtype=bool).T
    earlier = (actions[:, None] == actions) & ~inside.T
    tried = np.cumsum((earlier * weights[:, None])[::-1], axis=0)[::-1]
    rewarded = np.cumsum((earlier * (weights * rewards)[:, None])[::-1], axis=0)[::-1]
    rate = (rewarded + _PRIOR) / (tried + 2 * _PRIOR)
    fit = weights * (rewards * np.log(rate) + (1 - rewards) * np.log1p(-rate))

    # Row s, column t: the chance of the outcomes s to t as one stretch, with a boundary after it.
    goes_on = np.log1p(-hazards) * ~inside.T
    stretch = np.exp(np.cumsum(fit * inside + goes_on, axis=1)) * np.append(hazards[1:], 1)
    rest = np.ones(count + 1)
    for start in reversed(range(count)):
        rest[start] = stretch[start, start:] @ rest[start + 1 :]
    ends_at = stretch[0] * rest[1:] / rest[0]
    reaches: Floats = np.cumsum(ends_at[::-1])[::-1]
    return np.clip(reaches, _MIN_WEIGHT, 1)
