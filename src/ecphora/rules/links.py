"""The kinds of link, and how much activation each passes on."""

KINDS = {"related_to": 0.5, "co_occurs": 0.4, "similar_to": 0.4}


def spreading_weight(kind: str, forward: bool, asks: str | None) -> float:
    return KINDS[kind]
