"""A vector that a user gave a concept."""

from ecphora.records.base import Stored


class GivenVector(Stored, frozen=True, kw_only=True):
    """Its source is the version of the concept that it was given to."""

    prefix = "given-vector"

    values: tuple[float, ...]
