"""Weigh past attempts as evidence about the current situation.

An attempt counts for less when its situation is less similar, or when it is older. It counts for
almost nothing if it lies beyond a "boundary": a point at which the same actions begin to get
different rewards. Boundaries are sought in two orders:

- By closeness: "retry" works for timeouts, but not for the less similar permission errors.
- By time: "retry" worked until the server was replaced.

Arrays have one value for each attempt, oldest first. The constants are hand-set, and
benchmarks/learning.py and benchmarks/situations.py measure the result.
"""

import numpy as np
from numpy.typing import NDArray

from ecphora.core.strength import retention

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

# At or below these cosines, two situations count as unrelated. "Words" is the cosine of their
# terms, "meaning" that of their embeddings, and the "blend" is a weighted mean of the two.
_UNRELATED_BLEND = 0.4
_UNRELATED_WORDS = 0.45
_SHARE_OF_MEANING = 0.7  # the weight of meaning in the blend

_CLOSENESS_EXPONENT = 0.25  # below 1, so that moderately close attempts keep most of their weight
_CLOSER_ATTEMPT_PENALTY = 0.2  # how much closer attempts reduce the weight of an attempt's steps
_BOUNDARIES_PER_CLOSENESS = 1.0  # the prior rate of boundaries, per unit of closeness
_CHANGES_PER_ATTEMPT = 0.01  # the prior chance that the world changed before an attempt
_CHANGES_WHEN_QUICK_TO_ADAPT = 0.04  # the same chance, with `quick_to_adapt`
_HALF_LIFE_ATTEMPTS = 50.0  # an attempt's weight halves after this many later ones
_STABILITY_DAYS = 60.0  # a weight also fades with time, like a memory with this stability
# After each boundary, an action starts with this many imaginary successes, and as many failures
# (the prior of Jeffreys, 1946).
_PRIOR_COUNT = 0.5
_MIN_WEIGHT = 0.01  # an attempt beyond a boundary keeps this share of its weight


def closeness(words: Floats, meaning: Floats) -> Floats:
    """How alike situations are, from 0 (unrelated) to 1 (the same), given their two cosines."""
    blend = _SHARE_OF_MEANING * meaning + (1 - _SHARE_OF_MEANING) * words
    by_blend = (blend - _UNRELATED_BLEND) / (1 - _UNRELATED_BLEND)
    by_words = (words - _UNRELATED_WORDS) / (1 - _UNRELATED_WORDS)
    return np.clip(np.maximum(by_blend, by_words), 0, 1)


def relevance(closeness: Floats, actions: Ints, rewards: Floats) -> Floats:
    """How well each attempt's situation stands in for the current one, from 0 to 1.

    Rewards are noisy, so attempts in related situations are pooled: starting from the closest, and
    stopping where the same actions begin to get different rewards.
    """
    order = np.argsort(-closeness, kind="stable")
    gaps = -np.diff(closeness[order], prepend=closeness[order][:1])
    hazards = -np.expm1(-_BOUNDARIES_PER_CLOSENESS * gaps)
    weights = closeness**_CLOSENESS_EXPONENT
    weights[order] *= _chance_of_no_boundary(
        actions[order], rewards[order], np.ones(len(order)), hazards
    )
    return weights


def outcome_weights(
    relevance: Floats,
    actions: Ints,
    rewards: Floats,
    age_days: Floats,
    *,
    quick_to_adapt: bool = False,
) -> Floats:
    """How much each attempt's reward counts.

    This is its relevance, reduced for its age, for the attempts made after it, and for the chance
    that the world has changed since.

    `quick_to_adapt` takes fewer unexpected outcomes as proof of a change. That suits choosing an
    action, where a false alarm costs only one try of another action. A forecast would swing too
    much.
    """
    hazards = (_CHANGES_WHEN_QUICK_TO_ADAPT if quick_to_adapt else _CHANGES_PER_ATTEMPT) * relevance
    newest_first = (actions[::-1], rewards[::-1], relevance[::-1])
    unchanged = _chance_of_no_boundary(*newest_first, hazards[::-1])[::-1]
    return _discount_for_age(relevance, age_days) * unchanged


def step_weights(closeness: Floats, age_days: Floats) -> Floats:
    """How much each attempt counts when predicting steps, from 0 to 1.

    The more attempts are closer than a given one, the less that one counts. This is an adaptive
    kernel (Loftsgaarden and Quesenberry, 1965).
    """
    lead_of_closer_attempts = np.maximum(closeness - closeness[:, None], 0).sum(axis=1)
    weights = closeness / (1 + _CLOSER_ATTEMPT_PENALTY * lead_of_closer_attempts) ** 2
    return _discount_for_age(weights, age_days)


def _discount_for_age(weights: Floats, age_days: Floats) -> Floats:
    weight_of_later_attempts = weights.sum() - np.cumsum(weights)
    aged: Floats = weights * 0.5 ** (weight_of_later_attempts / _HALF_LIFE_ATTEMPTS)
    return aged * retention(np.full(len(weights), _STABILITY_DAYS), age_days)


def _chance_of_no_boundary(
    actions: Ints, rewards: Floats, weights: Floats, hazards: Floats
) -> Floats:
    """For each outcome, the chance that no boundary lies between it and the first.

    Between two boundaries each action has one rate of success. `hazards` is the prior chance of a
    boundary just before each outcome. This is the product partition model of Barry and Hartigan
    (1992), summed over all partitions by Fearnhead's recursion (2006).
    """
    count = len(rewards)
    if count < 2:
        return np.ones(count)
    # In the matrices below, row s is a segment (a series of outcomes with no boundary inside it)
    # that starts at outcome s. At column t, `rate` is the chance of success for outcome t,
    # estimated from the earlier outcomes of the same action in that segment.
    from_start = np.tri(count, dtype=bool).T
    earlier_same_action = (actions[:, None] == actions) & ~from_start.T
    tried = np.cumsum((earlier_same_action * weights[:, None])[::-1], axis=0)[::-1]
    rewarded = np.cumsum((earlier_same_action * (weights * rewards)[:, None])[::-1], axis=0)[::-1]
    rate = (rewarded + _PRIOR_COUNT) / (tried + 2 * _PRIOR_COUNT)
    log_likelihood = weights * (rewards * np.log(rate) + (1 - rewards) * np.log1p(-rate))

    # Row s, column t: the chance of outcomes s to t as one segment, with a boundary after t.
    log_no_boundary = np.log1p(-hazards) * ~from_start.T
    log_unbroken = np.cumsum(log_likelihood * from_start + log_no_boundary, axis=1)
    segment_chance = np.exp(log_unbroken) * np.append(hazards[1:], 1)
    chance_of_rest = np.ones(count + 1)  # at s: the chance of all outcomes from s on
    for start in reversed(range(count)):
        chance_of_rest[start] = segment_chance[start, start:] @ chance_of_rest[start + 1 :]
    first_segment_ends_at = segment_chance[0] * chance_of_rest[1:] / chance_of_rest[0]
    in_first_segment: Floats = np.cumsum(first_segment_ends_at[::-1])[::-1]
    return np.clip(in_first_segment, _MIN_WEIGHT, 1)
