"""A vector that a user gave a concept."""

from ecphora.core.records.base import Stored, make_id
from ecphora.language.words import fold


class GivenVector(Stored, frozen=True, kw_only=True):
    """Its source is the version of the concept that it was given to."""

    prefix = "given-vector"

    values: tuple[float, ...]


class Frame(Stored, frozen=True, kw_only=True):
    """The features that most instances of a concept share. The instances are its sources."""

    prefix = "frame"

    attributes: str  # JSON


def frame_id(key: str) -> str:
    """`key` is that of the concept's memory."""
    return make_id(Frame.prefix, key)


CONCEPT = "concept"  # the label of a concept's memory


def concept_key(name: str) -> str:
    """The key of a concept's memory."""
    return "concept:" + " ".join(fold(name).split())
