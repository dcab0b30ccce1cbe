"""Read concepts from a view: what each is a kind of, and the attributes that come down to it."""

import json
from typing import Any

from ecphora.concepts.records import CONCEPT, Frame, concept_key, frame_id
from ecphora.concepts.results import Concept
from ecphora.core import View
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.memories import CURRENT
from ecphora.graph.edges import Web, thing

Attributes = dict[str, Any]

_MOST_ANCESTORS = 1000
_MOST_RELATIVES = 1000


def rows_of(view: View, label: str = CONCEPT) -> Array:
    """The rows of the current concepts, or of those with a label."""
    memories = view.index.memories
    rows = memories.labelled(label)
    current: Array = rows[memories.status.values[rows] == CURRENT]
    return current


def id_of(view: View, name: str) -> str | None:
    entries = view.entries(rows_of(view, f"key:{concept_key(name)}")[-1:].tolist())
    return entries[0].id if entries and CONCEPT in entries[0].labels else None


def fields_of(view: View, id: str) -> Attributes:
    """The name, parent, description and attributes, as they were given."""
    fields: Attributes = json.loads(view.entry(id).state.data or "{}")
    return fields


def present(view: View, id: str) -> Concept:
    fields = fields_of(view, id)
    own, learned = fields["attributes"], _learned(view, fields["name"])
    above = _merged(view, ancestors(view, fields["name"]))
    return Concept(
        id=id,
        name=fields["name"],
        parent=fields.get("parent"),
        description=fields.get("description"),
        attributes=own,
        learned={key: learned[key] for key in learned if key not in own},
        inherited={key: above[key] for key in above if key not in own | learned},
    )


def attributes(view: View, name: str) -> Attributes:
    return _merged(view, [name, *ancestors(view, name)])


def parents(view: View, name: str) -> list[str]:
    id = id_of(view, name)
    declared = fields_of(view, id).get("parent") if id else None
    linked = _linked(view, name, "is_a", forward=True)
    return _distinct([declared, *linked] if declared else linked)


def ancestors(view: View, name: str) -> list[str]:
    line, seen = [name], {concept_key(name)}
    for child in line:
        if len(line) > _MOST_ANCESTORS:
            break
        for parent in parents(view, child):
            if concept_key(parent) not in seen:
                seen.add(concept_key(parent))
                line.append(parent)
    return line[1:]


def children(view: View, name: str) -> list[str]:
    ids = view.index.memories.ids_of(rows_of(view, f"parent:{concept_key(name)}"))
    declared = [fields_of(view, id)["name"] for id in ids]
    return _distinct(declared + _linked(view, name, "is_a", forward=False))


def related(view: View, name: str) -> list[str]:
    outward = _linked(view, name, "related_to", forward=True)
    return _distinct(outward + _linked(view, name, "related_to", forward=False))


def _merged(view: View, names: list[str]) -> Attributes:
    """The attributes of several concepts. Those of an earlier one win."""
    found: Attributes = {}
    for name in reversed(names):
        if id := id_of(view, name):
            found |= _learned(view, name) | fields_of(view, id)["attributes"]
    return found


def _learned(view: View, name: str) -> Attributes:
    frame = view.get(Frame, frame_id(concept_key(name)))
    return dict(json.loads(frame.attributes)) if frame else {}


def _linked(view: View, name: str, kind: str, *, forward: bool) -> list[str]:
    """The names that links and memories, other than those of concepts, tie to this very name."""
    node = thing(name)
    found = []
    for edge in Web(view).stated(node, _MOST_RELATIVES):
        near, far = (edge.start, edge.end) if forward else (edge.end, edge.start)
        is_declared = edge.entry is not None and CONCEPT in edge.entry.labels
        joins_names = near.key == node.key != far.key and far.kind != "memory"
        if edge.kind == kind and joins_names and not is_declared:
            found.append(far.text)
    return found


def _distinct(names: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(concept_key(name), name)
    return list(first.values())
