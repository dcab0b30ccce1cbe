"""Read the causes and relations of a new text."""

from ecphora.records.structure import (
    CAUSE,
    EFFECT,
    EXPLAINS,
    RELATED,
    Range,
    StatedCause,
    StatedRelation,
    Structure,
)
from ecphora.text.causes import find_causes
from ecphora.text.gists import gist
from ecphora.text.relations import find_relations


def read_structure(text: str, who: str | None) -> tuple[Structure | None, list[str]]:
    """The structure, and the labels by which its memory is to be found."""
    causes = tuple(StatedCause(*found) for found in find_causes(text))
    relations = tuple(StatedRelation(*found) for found in find_relations(text))
    if not causes and not relations:
        return None, []

    def filed(role: str, span: Range | None) -> list[str]:
        clause = text[span[0] : span[1]] if span else ""
        if who and clause in ("I", "i"):
            clause = who
        return [role + key for key in gist(clause).filing()]

    labels = [EXPLAINS] if causes else []
    for stated in causes:
        labels += filed(EFFECT, stated.effect) + filed(CAUSE, stated.cause)
    for relation in relations:
        labels += filed(RELATED, relation.start) + filed(RELATED, relation.end)
    return Structure(causes=causes, relations=relations), labels
