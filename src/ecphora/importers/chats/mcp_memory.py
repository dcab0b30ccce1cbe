"""Read the JSON Lines file of the reference MCP memory server, whose lines are of two types:

{"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Keeps bees"]}
{"type": "relation", "from": "Ana", "to": "Oslo", "relationType": "lives_in"}
"""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.dates import DateParser
from ecphora.importers.items import Concept, Item, Note, Relation

_SOURCE = "mcp-memory"
# A `relationType` is free text. These phrases become Ecphora's kinds of link, and any other phrase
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


def is_mcp_memory_line(line: dict[str, Any]) -> bool:
    has_fields = "relationType" in line or ("entityType" in line and "name" in line)
    return has_fields or (line.get("type") in ("entity", "relation") and "text" not in line)


def read_mcp_memory_line(line: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
    is_relation = "relationType" in line or line.get("type") == "relation"
    return _read_relation(line) if is_relation else _read_entity(line)


def _read_relation(line: dict[str, Any]) -> Iterator[Item]:
    """A fact such as "Ana lives in Oslo", and a link between the two names."""
    start, end = _required_name(line, "from"), _required_name(line, "to")
    phrase = _WORD_BOUNDARY.sub(" ", _required_name(line, "relationType")).lower()
    kinds = (kind for kind, phrases in _PHRASES_BY_LINK_KIND.items() if phrase in phrases)
    yield Note(text=f"{start} {phrase} {end}", source=_SOURCE, kind="fact")
    yield Relation(start, end, next(kinds, "related_to"))


def _read_entity(line: dict[str, Any]) -> Iterator[Item]:
    """A concept, and for each observation a fact that includes the entity's name."""
    name = _required_name(line, "name")
    parent = _required_name(line, "entityType") if line.get("entityType") else None
    yield Concept(name, parent=parent)
    observations = line.get("observations") or []
    if isinstance(observations, str):
        observations = [observations]
    for observation in observations:
        if text := str(observation).strip():
            text = text if name in text else f"{name}: {text}"
            yield Note(text=text, source=_SOURCE, kind="fact")


def _required_name(line: dict[str, Any], field: str) -> str:
    if not isinstance(line[field], str) or not line[field].strip():
        raise InputError(f"malformed: {field!r} is not a name")
    return str(line[field]).strip()
