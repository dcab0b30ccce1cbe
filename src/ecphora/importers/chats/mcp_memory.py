"""Read the JSON Lines file of the reference MCP memory server, whose lines are of two types:

{"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Keeps bees"]}
{"type": "relation", "from": "Ana", "to": "Oslo", "relationType": "lives_in"}
"""

import re
from collections.abc import Iterator
from typing import Any

from ecphora.importers.chats.relations import fact_and_link, required_name
from ecphora.importers.dates import DateParser
from ecphora.importers.items import Concept, Formerly, Item, LeftOut, Note
from ecphora.importers.json_formats import json_format

_SOURCE = "mcp-memory"
_ENTITY_FIELDS = {"name", "entityType", "observations"}
_RELATION_FIELDS = ("from", "relationType", "to")


def _is_line(line: dict[str, Any]) -> bool:
    return line.keys() >= _ENTITY_FIELDS or line.keys() >= {*_RELATION_FIELDS}


def _may_be_line(line: dict[str, Any]) -> bool:
    return _is_line(line) or line.get("type") in ("entity", "relation")


def _read_line(line: dict[str, Any], place: str, dates: DateParser) -> Iterator[Item]:
    is_relation = "relationType" in line or line.get("type") == "relation"
    known_fields = {"type", *(_RELATION_FIELDS if is_relation else _ENTITY_FIELDS)}
    blank = Note(text="", source=_SOURCE, kind="fact")
    # Forks of the server add fields, such as a version or a time.
    if others := {name: value for name, value in line.items() if name not in known_fields}:
        blank["data"] = others
    if is_relation:
        start, relation, end = (required_name(line, field) for field in _RELATION_FIELDS)
        return fact_and_link(start, relation, end, blank)
    return _read_entity(line, blank)


def _read_entity(line: dict[str, Any], blank: Note) -> Iterator[Item]:
    """A concept, and for each observation a fact that includes the entity's name."""
    name = required_name(line, "name")
    parent = required_name(line, "entityType") if line.get("entityType") else None
    yield Concept(name, parent=parent)
    observations = line.get("observations") or []
    if not observations:
        yield LeftOut("further fields of entities with no observations", len(blank.get("data", ())))
    whole_name = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.ASCII)
    for observation in observations if isinstance(observations, list) else [observations]:
        if not (text := str(observation).strip()):
            continue
        note: Note = {**blank, "text": text}
        if not whole_name.search(text):
            note["text"] = f"{name}: {text}"
            if name in text:  # only as part of a word, as "Ana" is of "Anaconda"
                note["formerly"] = Formerly(text=text, source=_SOURCE, at=None)
        yield note


FORMAT = json_format("mcp-memory", _is_line, _read_line, _may_be_line)
