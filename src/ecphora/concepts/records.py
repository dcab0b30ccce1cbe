"""How concepts are stored.

A concept itself is a memory with the label `CONCEPT_LABEL` and a key from `concept_key`. Two
records can go with it: a vector that the user gave, and the attributes that `Brain.sleep` learned.
"""

from ecphora.core.records.base import Stored, make_id
from ecphora.language.words import fold

CONCEPT_LABEL = "concept"  # the label of a concept's memory


class GivenVector(Stored, frozen=True, kw_only=True):
    """A vector that the user passed to `concepts.add`. `sources` has the concept's memory id."""

    prefix = "given-vector"

    values: tuple[float, ...]


class LearnedAttributes(Stored, frozen=True, kw_only=True):
    """A concept's learned attributes: those that `Brain.sleep` found in most of its instances.

    An instance is a child concept, or a memory about the concept. `sources` holds their ids.
    """

    prefix = "frame"

    attributes: str  # JSON


def learned_attributes_id(key: str) -> str:
    """The id of a concept's `LearnedAttributes`. `key` comes from `concept_key`."""
    return make_id(LearnedAttributes.prefix, key)


def concept_key(name: str) -> str:
    """The key of a concept's memory: "Sheep  Dog" gives "concept:sheep dog"."""
    return "concept:" + " ".join(fold(name).split())
