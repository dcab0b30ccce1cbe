"""How a memory fades, and how use slows its fading.

The state is two floats: `stability`, in days, and the time of last use.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Days = TypeVar("Days", float, NDArray[np.floating])

LEAST_STABILITY = 0.5
MOST_STABILITY = 36_500.0

_DULL_STABILITY = 2.0
_VIVID_STABILITY = 60.0
_GROWTH = 12.0
_SATURATION = 0.2
_LOSS = 0.05


def first_stability(salience: float) -> float:
    """The stability of a new memory: from two days at salience 0 to two months at 1.

    Arousal at encoding makes a memory last (McGaugh, 2000).
    """
    return float(_DULL_STABILITY * (_VIVID_STABILITY / _DULL_STABILITY) ** salience)


def retention(stability: Days, elapsed_days: Days) -> Days:
    """What is left of a memory, in 0..1. It halves after three stabilities and never reaches 0.

    R = (1 + t/S)^-0.5, the power law of forgetting (Wixted and Ebbesen, 1991).
    """
    # A clock that was set back gives a negative time, which counts as none.
    elapsed = (elapsed_days + abs(elapsed_days)) / 2
    left: Days = (1 + elapsed / stability) ** -0.5
    return left


def after_use(stability: float, elapsed_days: float, weight: float = 1.0) -> float:
    """The stability after a use that came `elapsed_days` after the last one.

    The gain follows what had been forgotten, so spaced uses beat massed ones, and it shrinks as
    stability grows (Bjork and Bjork, 1992; the form is that of Ye, Su and Cao, 2022).
    """
    forgotten = 1 - retention(stability, elapsed_days)
    gain = weight * _GROWTH * forgotten * stability**-_SATURATION
    return float(min(stability * (1 + gain), MOST_STABILITY))


def after_losing(stability: float) -> float:
    """The stability of a close rival that was passed over for another memory.

    Retrieval-induced forgetting (Anderson, Bjork and Bjork, 1994).
    """
    return max(stability * (1 - _LOSS), LEAST_STABILITY)
