"""Forecasts from weighted outcomes: a chance of success, its interval, and a number of steps."""

import math
import random
from typing import NamedTuple

import numpy as np

from ecphora.outcomes.maths.evidence import Floats

_Z_95 = 1.96
_CLEAR_LEAD_DEVIATIONS = 1.5  # a lead of this many standard deviations counts as clear
# Counts are multiplied by this before a draw. Old evidence fades, so the posterior stays wide, and
# plain Thompson sampling would never settle on the best action.
_DRAW_COUNT_FACTOR = 16.0


class Belief(NamedTuple):
    """A Beta posterior over a chance of success, from a uniform prior (Laplace, 1774)."""

    successes: float = 1.0
    failures: float = 1.0

    @property
    def mean(self) -> float:
        return self.successes / (self.successes + self.failures)

    @property
    def variance(self) -> float:
        return self.mean * (1 - self.mean) / (self.successes + self.failures + 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% score interval (Wilson, 1927)."""
        p, n, z = self.mean, self.successes + self.failures, _Z_95
        centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
        half_width = z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
        return max(centre - half_width, 0.0), min(centre + half_width, 1.0)

    def after(self, reward: float, weight: float = 1.0) -> "Belief":
        """The belief after an outcome. A partial reward is part success and part failure."""
        return Belief(self.successes + weight * reward, self.failures + weight * (1 - reward))

    def draw(self, rng: random.Random) -> float:
        """A random plausible chance of success, for Thompson sampling (1933).

        The distribution is narrowed first, as in Chapelle and Li (2011).
        """
        return rng.betavariate(
            _DRAW_COUNT_FACTOR * self.successes, _DRAW_COUNT_FACTOR * self.failures
        )

    def clearly_beats(self, other: "Belief") -> bool:
        return self.mean - other.mean > _CLEAR_LEAD_DEVIATIONS * math.sqrt(
            self.variance + other.variance
        )


def belief(rewards: Floats, weights: Floats) -> Belief:
    """The belief after the given outcomes."""
    return Belief(1 + float(weights @ rewards), 1 + float(weights @ (1 - rewards)))


def weighted_median(counts: Floats, weights: Floats) -> float:
    """The guess with the least weighted mean absolute error (Edgeworth, 1888)."""
    order = np.argsort(counts)
    cumulative_weight = np.cumsum(weights[order])
    return float(counts[order][np.searchsorted(cumulative_weight, cumulative_weight[-1] / 2)])


def surprise(expected: float, reward: float) -> float:
    """The unsigned error of a forecast (Pearce and Hall, 1980)."""
    return abs(reward - expected)
