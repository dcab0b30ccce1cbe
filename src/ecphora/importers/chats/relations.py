"""Read the relations of other memory systems' graphs, such as Ana "lives_in" Oslo."""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.items import Item, Note, Relation

# A relation's name is free text. These phrases become Ecphora's kinds of link, and any other phrase
# becomes "related_to".
_PHRASES_BY_LINK_KIND = {
    "caused_by": ("caused by", "due to"),
    "leads_to": ("causes", "caused", "leads to"),
    "requires": ("requires", "depends on", "needs", "uses"),
    "contains": ("contains", "includes", "has part"),
    "is_a": ("is a", "instance of", "type of"),
    "at_location": ("located in", "located at", "lives in", "based in"),
    "enables": ("enables",),
    "prevents": ("prevents", "blocks"),
    "resolved_by": ("resolved by", "fixed by"),
}
# The boundary between the words of "lives_in", "lives-in" or "livesIn".
_WORD_BOUNDARY = re.compile(r"[_-]|(?<=[a-z])(?=[A-Z])")


def fact_and_link(start: str, relation: str, end: str, blank: Note) -> Iterator[Item]:
    """A fact such as "Ana lives in Oslo", and a link. `blank` has the fact's other fields."""
    phrase = _WORD_BOUNDARY.sub(" ", relation).lower()
    kinds = (kind for kind, phrases in _PHRASES_BY_LINK_KIND.items() if phrase in phrases)
    yield {**blank, "text": f"{start} {phrase} {end}", "kind": "fact"}
    yield Relation(start, end, next(kinds, "related_to"))


def required_name(record: dict[str, Any], field: str) -> str:
    if not isinstance(record[field], str) or not record[field].strip():
        raise InputError(f"malformed: {field!r} is not a name")
    return str(record[field]).strip()
