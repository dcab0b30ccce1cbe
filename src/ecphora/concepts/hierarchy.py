"""Read stored concepts: their parents and children, and the attributes that they inherit."""

import json
from typing import Any

from ecphora.concepts.records import (
    CONCEPT_LABEL,
    LearnedAttributes,
    concept_key,
    learned_attributes_id,
)
from ecphora.concepts.results import Concept
from ecphora.core import View
from ecphora.core.indexes.arrays import Array
from ecphora.core.indexes.memories import CURRENT
from ecphora.graph.edges import EdgeReader, phrase_vertex

Attributes = dict[str, Any]
# What `concepts.add` stores as the data of a concept's memory: "name" and "attributes", and
# "parent" and "description" if they were given.
Definition = dict[str, Any]

_MAX_ANCESTORS = 1000
_MAX_LINKS_READ = 1000  # for one name


def concept_rows(view: View, label: str = CONCEPT_LABEL) -> Array:
    """The index rows of the current memories that have a label. By default, all concepts."""
    memories = view.index.memories
    rows = memories.labelled(label)
    current: Array = rows[memories.status.values[rows] == CURRENT]
    return current


def concept_ids(view: View, label: str = CONCEPT_LABEL) -> list[str]:
    """The memory ids of `concept_rows`."""
    return view.index.memories.ids_of(concept_rows(view, label))


def id_of(view: View, name: str) -> str | None:
    """The id of the memory that holds the current version of a concept, if there is one."""
    rows = concept_rows(view, f"key:{concept_key(name)}")
    latest = view.entries(rows[-1:].tolist())
    return latest[0].id if latest and CONCEPT_LABEL in latest[0].labels else None


def definition_of(view: View, id: str) -> Definition:
    definition: Definition = json.loads(view.entry(id).state.data or "{}")
    return definition


def read_concept(view: View, id: str) -> Concept:
    definition = definition_of(view, id)
    name, declared = definition["name"], definition["attributes"]
    learned = _learned_attributes(view, name)
    inherited = _merged_attributes(view, ancestors(view, name))
    return Concept(
        id=id,
        name=name,
        parent=definition.get("parent"),
        description=definition.get("description"),
        attributes=declared,
        learned={key: learned[key] for key in learned if key not in declared},
        inherited={key: inherited[key] for key in inherited if key not in declared | learned},
    )


def attributes(view: View, name: str) -> Attributes:
    """The declared, learned and inherited attributes together."""
    return _merged_attributes(view, [name, *ancestors(view, name)])


def parents(view: View, name: str) -> list[str]:
    """The parent that `concepts.add` declared, then the parents from `is_a` links."""
    id = id_of(view, name)
    declared = definition_of(view, id).get("parent") if id else None
    linked = _linked_names(view, name, "is_a", forward=True)
    return _distinct_names([declared, *linked] if declared else linked)


def ancestors(view: View, name: str) -> list[str]:
    """A concept's parents, their parents and so on, the nearest first."""
    queue, seen_keys = [name], {concept_key(name)}
    for child in queue:  # the loop also visits the names that it appends
        if len(queue) > _MAX_ANCESTORS:
            break
        for parent in parents(view, child):
            if concept_key(parent) not in seen_keys:
                seen_keys.add(concept_key(parent))
                queue.append(parent)
    return queue[1:]


def children(view: View, name: str) -> list[str]:
    ids = concept_ids(view, f"parent:{concept_key(name)}")
    declared = [definition_of(view, id)["name"] for id in ids]
    return _distinct_names(declared + _linked_names(view, name, "is_a", forward=False))


def related(view: View, name: str) -> list[str]:
    outgoing = _linked_names(view, name, "related_to", forward=True)
    incoming = _linked_names(view, name, "related_to", forward=False)
    return _distinct_names(outgoing + incoming)


def _merged_attributes(view: View, names: list[str]) -> Attributes:
    """The attributes of several concepts.

    A concept earlier in `names` wins over a later one, and a declared value over a learned one.
    """
    merged: Attributes = {}
    for name in reversed(names):
        if id := id_of(view, name):
            merged |= _learned_attributes(view, name) | definition_of(view, id)["attributes"]
    return merged


def _learned_attributes(view: View, name: str) -> Attributes:
    learned = view.get(LearnedAttributes, learned_attributes_id(concept_key(name)))
    return dict(json.loads(learned.attributes)) if learned else {}


def _linked_names(view: View, name: str, kind: str, *, forward: bool) -> list[str]:
    """The names that `name` links to by links of one `kind`; if not `forward`, that link to it.

    The links come from `Brain.link` and from memories such as "A beagle is a dog". A link that a
    concept's own memory states is left out, since callers read that from the definition.
    """
    node = phrase_vertex(name)
    names = []
    for edge in EdgeReader(view).edges_at(node, _MAX_LINKS_READ):
        this_end, other_end = (edge.start, edge.end) if forward else (edge.end, edge.start)
        is_from_concept = edge.entry is not None and CONCEPT_LABEL in edge.entry.labels
        # The graph also returns the links of names that only share a word with this one.
        is_exact_name = this_end.key == node.key
        leads_to_other_name = other_end.key != node.key and other_end.kind != "memory"
        if edge.kind == kind and is_exact_name and leads_to_other_name and not is_from_concept:
            names.append(other_end.text)
    return names


def _distinct_names(names: list[str]) -> list[str]:
    """Of names that differ only in case or spacing, keep the first."""
    by_key: dict[str, str] = {}
    for name in names:
        by_key.setdefault(concept_key(name), name)
    return list(by_key.values())
