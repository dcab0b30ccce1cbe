"""How a memory fades, and how use slows its fading.

Fading depends on two values: the time since the memory's last use, and its stability. Stability
is a number of days, and the higher it is, the slower the memory fades.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Days = TypeVar("Days", float, NDArray[np.floating])

# The constants are hand-set, not fitted. tests/core/test_strength.py checks their effects.
MIN_STABILITY = 0.5  # days
MAX_STABILITY = 36_500.0  # days

_STABILITY_AT_NO_SALIENCE = 2.0  # days
_STABILITY_AT_FULL_SALIENCE = 60.0  # days
_USE_GAIN = 12.0  # scales how much a use adds to stability
_SATURATION_EXPONENT = 0.2  # the higher, the less an already stable memory gains from a use
_RIVAL_LOSS = 0.05  # the share of its stability that a memory loses when a similar one is used


def first_stability(salience: float) -> float:
    """The stability of a new memory: from two days at salience 0 to two months at 1.

    People remember emotionally arousing events for longer (McGaugh, 2000).
    """
    ratio = _STABILITY_AT_FULL_SALIENCE / _STABILITY_AT_NO_SALIENCE
    return float(_STABILITY_AT_NO_SALIENCE * ratio**salience)


def retention(stability: Days, elapsed_days: Days) -> Days:
    """A memory's strength, from 1 toward 0. It is 0.5 when `elapsed_days` is 3 * `stability`.

    R = (1 + t/S)^-0.5, the power law of forgetting (Wixted and Ebbesen, 1991).
    """
    # max(elapsed_days, 0) for a float or an array. A clock that was set back gives negative days.
    elapsed = (elapsed_days + abs(elapsed_days)) / 2
    strength: Days = (1 + elapsed / stability) ** -0.5
    return strength


def after_use(stability: float, elapsed_days: float, weight: float = 1.0) -> float:
    """The stability after a use that came `elapsed_days` after the previous use.

    `weight` is 1 for a full use, and less for a weak one. The more a memory had faded, the more it
    gains, so uses that are spread out count for more than uses in a burst. The gain shrinks as
    stability grows (Bjork and Bjork, 1992; the form is that of Ye, Su and Cao, 2022).
    """
    faded = 1 - retention(stability, elapsed_days)
    gain = weight * _USE_GAIN * faded * stability**-_SATURATION_EXPONENT
    return float(min(stability * (1 + gain), MAX_STABILITY))


def after_rival_used(stability: float) -> float:
    """The stability of a memory after a very similar memory was used in its place.

    Retrieval-induced forgetting (Anderson, Bjork and Bjork, 1994).
    """
    return max(stability * (1 - _RIVAL_LOSS), MIN_STABILITY)
