"""The kinds of link, and how strongly recall spreads along each.

Recall passes a share of a matching memory's score, its "activation", to the memories linked to it
(recall/spreading.py).
"""

from typing import NamedTuple


class LinkKind(NamedTuple):
    """The share of activation that a kind of link passes on, in each direction.

    In "outage caused_by bad config", the outage is the start and the bad config is the end.
    """

    forward_weight: float  # from start to end
    backward_weight: float  # from end to start
    inverse: str | None = None  # the kind that means the same with the ends swapped


# The weights are hand-set: links that explain carry more than links that merely associate.
LINK_KINDS = {
    "caused_by": LinkKind(0.9, 0.7, "leads_to"),
    "leads_to": LinkKind(0.7, 0.9, "caused_by"),
    "enables": LinkKind(0.6, 0.6),
    "prevents": LinkKind(0.6, 0.6),
    "resolved_by": LinkKind(0.9, 0.6),
    "happened_at": LinkKind(0.3, 0.4),
    "before": LinkKind(0.4, 0.4, "after"),
    "after": LinkKind(0.4, 0.4, "before"),
    "at_location": LinkKind(0.5, 0.4),
    "is_a": LinkKind(0.6, 0.4),
    "contains": LinkKind(0.5, 0.6),
    "has_property": LinkKind(0.5, 0.3),
    "involves": LinkKind(0.6, 0.6),
    "requires": LinkKind(0.7, 0.5),
    "co_occurs": LinkKind(0.4, 0.4, "co_occurs"),
    "similar_to": LinkKind(0.5, 0.5, "similar_to"),
    "related_to": LinkKind(0.6, 0.6, "related_to"),
    "supersedes": LinkKind(0.1, 1.0),
    "refines": LinkKind(0.5, 0.8),
    "contradicts": LinkKind(0.6, 0.7, "contradicts"),
    "same_as": LinkKind(1.0, 1.0, "same_as"),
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

# The origins of the links that use and sleep create. Only these links fade and are pruned.
INFERRED_ORIGINS = ("use", "sleep", "dream")

# For each kind of question, the links that lead to its answer. Each is a pair: the kind of link,
# and whether it is followed forward (from start to end).
_LINKS_THAT_ANSWER = {
    "why": {("caused_by", True), ("leads_to", False), ("enables", False), ("prevents", False)},
    "when": {("happened_at", True), ("before", True), ("before", False)}
    | {("after", True), ("after", False)},
    "where": {("at_location", True), ("contains", False)},
}


def spreading_weight(kind: str, forward: bool, question_kind: str | None = None) -> float:
    """The share of activation, from 0 to 1, that a link passes on in one direction.

    `question_kind` is "why", "when" or "where". A link that leads to the answer of such a question,
    as "caused_by" does for "why", passes on all the activation.
    """
    if question_kind and (kind, forward) in _LINKS_THAT_ANSWER.get(question_kind, ()):
        return 1.0
    link_kind = LINK_KINDS.get(kind, LINK_KINDS["related_to"])
    return link_kind.forward_weight if forward else link_kind.backward_weight


def kind_in_direction(kind: str, forward: bool) -> tuple[str, bool]:
    """How to show one step of a path: the kind of link, and whether to show it as reversed.

    A step backward along "caused_by" gives ("leads_to", False). "enables" has no inverse, so a step
    backward along it gives ("enables", True).
    """
    inverse = None if forward else LINK_KINDS.get(kind, LINK_KINDS["related_to"]).inverse
    return inverse or kind, not (forward or inverse)
