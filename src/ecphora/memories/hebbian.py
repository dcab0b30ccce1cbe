"""How the link between memories grows when they are used together, and fades when they are not."""

from ecphora.core.strength import Days

_RATE = 0.2
_HALF_LIFE_DAYS = 90.0


def strengthened(weight: float, activity: float = 1.0) -> float:
    """The weight after both ends were used together, with `activity` in 0..1. It never passes 1.

    Hebb's rule (1949) with a soft bound (Gerstner and Kistler, 2002).
    """
    return weight + _RATE * activity * (1 - weight)


def decayed(weight: Days, elapsed_days: Days) -> Days:
    """The weight after a time without use. It halves every 90 days.

    The decay is exponential (Gerstner and Kistler, 2002), so it gives the same result whether it is
    applied once or in many steps.
    """
    # This is max(elapsed_days, 0), written to work on floats and arrays alike.
    elapsed = (elapsed_days + abs(elapsed_days)) / 2
    left: Days = weight * 0.5 ** (elapsed / _HALF_LIFE_DAYS)
    return left
