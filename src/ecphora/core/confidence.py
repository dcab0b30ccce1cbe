"""How far to believe a memory, given who has confirmed it and who has contradicted it."""

# Hand-set pseudo-counts. Being told something is evidence for it, so a memory that nobody has
# confirmed or contradicted has a confidence of 1.5 / (1.5 + 0.5) = 0.75.
_PRIOR_FOR = 1.5
_PRIOR_AGAINST = 0.5


def confidence(confirmed: float = 0, contradicted: float = 0) -> float:
    """The chance that a memory is true, from counts of distinct sources for and against it.

    The mean of a Beta posterior (Jøsang and Ismail, 2002).
    """
    support = _PRIOR_FOR + confirmed
    return support / (support + _PRIOR_AGAINST + contradicted)
