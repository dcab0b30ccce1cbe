"""How feedback changes trust: it rises slowly and falls faster (Jonker and Treur, 1999)."""

_GAIN = 0.1  # a confirmation adds this share of the distance to 1
_LOSS = 0.2  # a wrong memory removes this share of the trust


def after_verdict(trust: float, *, confirmed: bool) -> float:
    """Trust, from 0 to 1, after a shared memory has been confirmed or found wrong."""
    return trust + _GAIN * (1 - trust) if confirmed else trust - _LOSS * trust
