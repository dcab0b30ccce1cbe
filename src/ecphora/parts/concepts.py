"""`brain.concepts`: kinds of thing, with attributes that their children inherit."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ecphora import checks
from ecphora.engine import Draft, Engine, View
from ecphora.errors import InputError, NotFoundError
from ecphora.indexes.arrays import Array, best
from ecphora.indexes.memories import CURRENT
from ecphora.learn.notes import Note
from ecphora.learn.remember import Prepared, prepare, write
from ecphora.models.base import unit
from ecphora.parts.concept_vectors import ConceptVectors
from ecphora.recall.edges import Web, thing
from ecphora.records.sleep import Frame, frame_id
from ecphora.results.graph import Concept
from ecphora.text.words import fold, terms

Attributes = dict[str, Any]

_DECLARED = "concept"  # the label of every concept's memory
_MOST_ANCESTORS = 1000
_MOST_RELATIVES = 1000


class Concepts:
    """Each concept is a memory of kind "concept", so it is recalled, exported and erased as one.

    Case makes no difference to a name. Besides the parent that `add` gives it, a concept has those
    that `is_a` links and memories give it ("A beagle is a dog").
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.vectors = ConceptVectors(engine, self)

    def __len__(self) -> int:
        with self._engine.view() as view:
            return len(_rows(view, _DECLARED))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(name.strip()) and self.get(name) is not None

    def __iter__(self) -> Iterator[Concept]:
        with self._engine.view() as view:
            ids = view.index.memories.ids_of(_rows(view, _DECLARED))
            return iter([_present(view, id) for id in ids])

    def add(
        self,
        name: str,
        *,
        parent: str | None = None,
        attributes: Mapping[str, Any] | None = None,
        description: str | None = None,
    ) -> Concept:
        """Add a concept, or merge these into the one that exists. An attribute of None is unset."""
        name = _name(name)
        given = {
            "parent": None if parent is None else _name(parent, "parent"),
            "description": None if description is None else checks.text(description, "description"),
        }
        added = {} if attributes is None else _checked(attributes, "attributes")
        while True:
            fields: Attributes = {"name": name, "attributes": {}}
            with self._engine.view() as view:
                if known := _id_of(view, name):
                    fields = _fields(view, known)
            fields |= {field: value for field, value in given.items() if value}
            merged = fields["attributes"] | added
            fields["attributes"] = {key: merged[key] for key in merged if merged[key] is not None}
            [item] = prepare(self._engine, [_note(fields)])
            if id := self._engine.commit(partial(_write, item, fields, known)):
                with self._engine.view() as view:
                    return _present(view, id)

    def get(self, name: str) -> Concept | None:
        """The concept that was added under a name."""
        with self._engine.view() as view:
            id = _id_of(view, _name(name))
            return _present(view, id) if id else None

    def remove(self, name: str) -> None:
        """Forget a concept, with its earlier versions. Adding it again starts afresh."""

        def plan(draft: Draft) -> None:
            if _id_of(draft, _name(name)) is None:
                raise NotFoundError(f"There is no concept named {name!r:.60}.")
            memories = draft.index.memories
            for id in memories.ids_of(memories.labelled(f"key:{_key(name)}")):
                draft.change(id, forgotten=True)
            if frame := draft.get(Frame, frame_id(_key(name))):
                draft.delete(Frame, frame.id)

        self._engine.commit(plan)

    def parents(self, name: str) -> list[str]:
        """What it is a kind of."""
        with self._engine.view() as view:
            return _parents(view, _name(name))

    def ancestors(self, name: str) -> list[str]:
        """Its parents, their parents and so on, the nearest first."""
        with self._engine.view() as view:
            return _ancestors(view, _name(name))

    def children(self, name: str) -> list[str]:
        """What is a kind of it."""
        with self._engine.view() as view:
            ids = view.index.memories.ids_of(_rows(view, f"parent:{_key(_name(name))}"))
            declared = [_fields(view, id)["name"] for id in ids]
            return _distinct([*declared, *_linked(view, name, "is_a", forward=False)])

    def related(self, name: str) -> list[str]:
        """The names that a `related_to` link joins to it, in either direction."""
        with self._engine.view() as view:
            ways = (_linked(view, _name(name), "related_to", way) for way in (True, False))
            return _distinct([other for way in ways for other in way])

    def attributes(self, name: str) -> Attributes:
        """All that holds of it. Its own attributes win, then those of the nearest ancestor."""
        with self._engine.view() as view:
            return _attributes(view, [_name(name), *_ancestors(view, _name(name))])

    def similar(self, name: str, *, limit: int = 10) -> list[tuple[Concept, float]]:
        """The concepts most like a concept, or like any words, each with a likeness up to 1."""
        limit = checks.count(limit, "limit")
        own = self.get(name)
        text = _text(vars(own)) if own else name
        embedded = self._engine.embed([text])
        with self._engine.view() as view:
            memories, vectors = view.index.memories, view.index.vectors
            rows = _rows(view, _DECLARED)
            if own:
                rows = rows[rows != memories.row(own.id)]
            if embedded and len(embedded[1][0].vector) == vectors.size:
                passages = memories.rows.values["first"][rows]
                likeness = vectors.units(passages) @ unit(embedded[1][0].vector)
                found = [
                    (int(rows[place]), float(likeness[place])) for place in best(likeness, limit)
                ]
            else:
                found = _sharing_words(view, rows, text)[:limit]
            return [
                (_present(view, memories.ids_of([row])[0]), min(score, 1.0))
                for row, score in found
                if score > 0
            ]

    def place(self, features: Mapping[str, Any], *, limit: int = 5) -> list[tuple[Concept, float]]:
        """The concepts that a new case fits: the share of their attributes that it bears out."""
        limit, case = checks.count(limit, "limit"), _checked(features, "features")
        with self._engine.view() as view:
            fits = []
            for id in view.index.memories.ids_of(_rows(view, _DECLARED)):
                name = _fields(view, id)["name"]
                expected = _attributes(view, [name, *_ancestors(view, name)])
                votes = sum(
                    1 if case[key] == expected[key] else -1 for key in case.keys() & expected
                )
                if votes > 0:
                    fits.append((votes / len(expected), len(expected), id))
            return [(_present(view, id), fit) for fit, _, id in sorted(fits, reverse=True)[:limit]]


def _checked(given: object, name: str) -> Attributes:
    if not isinstance(given, Mapping):
        raise InputError(f"The {name} must be a map, not {type(given).__name__}.")
    return dict(json.loads(checks.plain_data(dict(given), name) or "{}"))


def _write(item: Prepared, fields: Attributes, known: str | None, draft: Draft) -> str | None:
    """Write a concept, unless another writer has changed it since it was read."""
    name, parent = fields["name"], fields.get("parent")
    draft.guard(_DECLARED)
    if _id_of(draft, name) != known:
        return None
    if parent and _key(name) in map(_key, [parent, *_ancestors(draft, parent)]):
        raise InputError(f"{parent!r} can't be the parent of {name!r}: it is a kind of {name!r}.")
    return known if known == item.note.id else write(draft, item)


def _note(fields: Attributes) -> Note:
    parent = fields.get("parent")
    return Note(
        text=checks.text(_text(fields), "concept"),
        key=_key(fields["name"]),
        kind="concept",
        data=checks.plain_data(fields),
        labels=(_DECLARED, *([f"parent:{_key(parent)}"] if parent else [])),
    )


def _text(fields: Attributes) -> str:
    name, parent = fields["name"], fields.get("parent")
    lines = [f"{name} is a kind of {parent}." if parent else name, fields.get("description")]
    lines += [f"{key}: {value}" for key, value in fields["attributes"].items()]
    return "\n".join(filter(None, lines))


def _name(name: object, what: str = "concept's name") -> str:
    return " ".join(checks.label(name, what).split())


def _key(name: str) -> str:
    return "concept:" + " ".join(fold(name).split())


def _rows(view: View, label: str) -> Array:
    memories = view.index.memories
    rows = memories.labelled(label)
    current: Array = rows[memories.status.values[rows] == CURRENT]
    return current


def _id_of(view: View, name: str) -> str | None:
    entries = view.entries(_rows(view, f"key:{_key(name)}")[-1:].tolist())
    return entries[0].id if entries and _DECLARED in entries[0].labels else None


def _fields(view: View, id: str) -> Attributes:
    fields: Attributes = json.loads(view.entry(id).state.data or "{}")
    return fields


def _present(view: View, id: str) -> Concept:
    fields = _fields(view, id)
    own, learned = fields["attributes"], _learned(view, fields["name"])
    above = _attributes(view, _ancestors(view, fields["name"]))
    return Concept(
        id=id,
        name=fields["name"],
        parent=fields.get("parent"),
        description=fields.get("description"),
        attributes=own,
        learned={key: learned[key] for key in learned if key not in own},
        inherited={key: above[key] for key in above if key not in own | learned},
    )


def _attributes(view: View, names: list[str]) -> Attributes:
    found: Attributes = {}
    for name in reversed(names):
        if id := _id_of(view, name):
            found |= _learned(view, name) | _fields(view, id)["attributes"]
    return found


def _learned(view: View, name: str) -> Attributes:
    frame = view.get(Frame, frame_id(_key(name)))
    return dict(json.loads(frame.attributes)) if frame else {}


def _parents(view: View, name: str) -> list[str]:
    id = _id_of(view, name)
    declared = _fields(view, id).get("parent") if id else None
    return _distinct([*filter(None, [declared]), *_linked(view, name, "is_a", forward=True)])


def _ancestors(view: View, name: str) -> list[str]:
    line, seen = [name], {_key(name)}
    for child in line:
        for parent in _parents(view, child) if len(line) <= _MOST_ANCESTORS else ():
            if _key(parent) not in seen:
                seen.add(_key(parent))
                line.append(parent)
    return line[1:]


def _linked(view: View, name: str, kind: str, forward: bool) -> list[str]:
    """The names that links and memories, other than those of concepts, tie to this very name."""
    node = thing(name)
    found = []
    for edge in Web(view).stated(node, _MOST_RELATIVES):
        near, far = (edge.start, edge.end) if forward else (edge.end, edge.start)
        is_declared = edge.entry is not None and _DECLARED in edge.entry.labels
        if edge.kind == kind and near.key == node.key != far.key and far.kind != "memory":
            found += [] if is_declared else [far.text]
    return found


def _distinct(names: list[str]) -> list[str]:
    first = {_key(name): name for name in reversed(names)}
    return [first[key] for key in dict.fromkeys(map(_key, names))]


def _sharing_words(view: View, rows: Array, text: str) -> list[tuple[int, float]]:
    """Without a model, likeness is the share of words in common."""
    wanted = set(terms(text)) - {"kind"}
    found = []
    for row, entry in zip(rows.tolist(), view.entries(rows.tolist()), strict=False):
        words = set(terms(entry.text)) - {"kind"}
        found.append((row, len(words & wanted) / max(len(words | wanted), 1)))
    return sorted(found, key=lambda pair: -pair[1])
