"""The kinds of link, and how much activation each one carries."""

from typing import NamedTuple


class Kind(NamedTuple):
    """A link reads as "start, kind, end"."""

    weight: float  # from start to end
    back: float  # from end to start
    inverse: str | None = None  # the kind that says the same from the other end


# The weights are hand-set: links that explain carry more than links that merely associate.
KINDS = {
    "caused_by": Kind(0.9, 0.7, "leads_to"),
    "leads_to": Kind(0.7, 0.9, "caused_by"),
    "enables": Kind(0.6, 0.6),
    "prevents": Kind(0.6, 0.6),
    "resolved_by": Kind(0.9, 0.6),
    "happened_at": Kind(0.3, 0.4),
    "before": Kind(0.4, 0.4, "after"),
    "after": Kind(0.4, 0.4, "before"),
    "at_location": Kind(0.5, 0.4),
    "is_a": Kind(0.6, 0.4),
    "contains": Kind(0.5, 0.6),
    "has_property": Kind(0.5, 0.3),
    "involves": Kind(0.6, 0.6),
    "requires": Kind(0.7, 0.5),
    "co_occurs": Kind(0.4, 0.4, "co_occurs"),
    "similar_to": Kind(0.5, 0.5, "similar_to"),
    "related_to": Kind(0.6, 0.6, "related_to"),
    "supersedes": Kind(0.1, 1.0),
    "refines": Kind(0.5, 0.8),
    "contradicts": Kind(0.6, 0.7, "contradicts"),
    "same_as": Kind(1.0, 1.0, "same_as"),
}

# For each causal kind: true if the link starts at the effect ("X caused_by Y"), false if it starts
# at the cause ("Y leads_to X").
EFFECT_FIRST = {
    "caused_by": True,
    "resolved_by": True,
    "leads_to": False,
    "enables": False,
    "prevents": False,
}

# The origins of the links that Ecphora inferred. Only these fade and are pruned.
INFERRED_ORIGINS = ("use", "sleep", "dream")

# For each sort of question, the links that lead to its answer, as (kind, is followed forward).
_ANSWERING = {
    "why": {("caused_by", True), ("leads_to", False), ("enables", False), ("prevents", False)},
    "when": {("happened_at", True), ("before", True), ("before", False)}
    | {("after", True), ("after", False)},
    "where": {("at_location", True), ("contains", False)},
}


def spreading_weight(kind: str, forward: bool, asks: str | None = None) -> float:
    """The share of activation, from 0 to 1, that a link passes on in one direction.

    `asks` is "why", "when" or "where". A link that answers that question passes on all of it.
    """
    if asks and (kind, forward) in _ANSWERING.get(asks, ()):
        return 1.0
    known = KINDS.get(kind, KINDS["related_to"])
    return known.weight if forward else known.back


def as_walked(kind: str, forward: bool) -> tuple[str, bool]:
    """The kind to show for a step along a link, and whether it must be read in reverse."""
    inverse = None if forward else KINDS.get(kind, KINDS["related_to"]).inverse
    return inverse or kind, not (forward or inverse)
