"""The weight of a link between two memories: it grows when they are used together, and decays."""

from ecphora.core.strength import Days

# Both constants are hand-set. tests/memories/test_hebbian.py checks their effects
_LEARNING_RATE = 0.2
_HALF_LIFE_DAYS = 90.0


def strengthened(weight: float, activity: float = 1.0) -> float:
    """A link's weight after its two memories were used together. The weight never exceeds 1.

    `activity` is 1 for a full use, and less for a weak one. This is Hebb's rule (1949) with a soft
    bound (Gerstner and Kistler, 2002).
    """
    return weight + _LEARNING_RATE * activity * (1 - weight)


def decayed(weight: Days, elapsed_days: Days) -> Days:
    """The weight after a time without use. It halves every 90 days.

    The decay is exponential (Gerstner and Kistler, 2002), so it gives the same result whether it is
    applied once or in many steps.
    """
    # This is max(elapsed_days, 0), written to work on floats and arrays alike.
    elapsed = (elapsed_days + abs(elapsed_days)) / 2
    remaining: Days = weight * 0.5 ** (elapsed / _HALF_LIFE_DAYS)
    return remaining
