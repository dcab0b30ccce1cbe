"""The file of the reference MCP memory server: entities with observations, and relations."""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.items import Concept, Item, Note, Relation

_SOURCE = "mcp-memory"
# That server's relations are free text. Those that say what a kind of link says become that kind.
_KINDS = {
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


def is_entity_line(line: dict[str, Any]) -> bool:
    has_fields = "relationType" in line or ("entityType" in line and "name" in line)
    return has_fields or (line.get("type") in ("entity", "relation") and "text" not in line)


def read_entity_line(line: dict[str, Any]) -> Iterator[Item]:
    if "relationType" in line or line.get("type") == "relation":
        start, end = _name(line, "from"), _name(line, "to")
        verb = re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", _name(line, "relationType")).lower()
        kind = next((kind for kind, verbs in _KINDS.items() if verb in verbs), "related_to")
        yield Note(text=f"{start} {verb} {end}", source=_SOURCE, kind="fact")
        yield Relation(start, end, kind)
        return
    name = _name(line, "name")
    yield Concept(name, parent=_name(line, "entityType") if line.get("entityType") else None)
    observations = line.get("observations") or []
    for text in [observations] if isinstance(observations, str) else observations:
        if text := str(text).strip():
            text = text if name in text else f"{name}: {text}"
            yield Note(text=text, source=_SOURCE, kind="fact")


def _name(line: dict[str, Any], field: str) -> str:
    if not isinstance(line[field], str) or not line[field].strip():
        raise InputError(f"malformed: {field!r} is not a name")
    return str(line[field]).strip()
