"""`brain.concepts`: kinds of thing, with attributes that their children inherit."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from heapq import nlargest
from typing import Any

from numpy.typing import ArrayLike

from ecphora import checks
from ecphora.concepts import hierarchy
from ecphora.concepts.hierarchy import Attributes, fields_of, id_of, present, rows_of
from ecphora.concepts.records import CONCEPT, Frame, concept_key, frame_id
from ecphora.concepts.results import Concept
from ecphora.concepts.vectors import Floats, checked_vector, cosines, give_vector, vector_of
from ecphora.core import Draft, Engine, View
from ecphora.core.indexes.arrays import Array, best
from ecphora.core.models.base import unit
from ecphora.errors import InputError, NotFoundError
from ecphora.language.words import terms
from ecphora.memories.notes import Note
from ecphora.memories.remember import Prepared, prepare, write


class Concepts:
    """Each concept is a memory of kind "concept", so it is recalled, exported and erased as one.

    Case makes no difference to a name. Besides the parent that `add` gives it, a concept has those
    that `is_a` links and memories give it ("A beagle is a dog").
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __len__(self) -> int:
        with self._engine.view() as view:
            return len(rows_of(view))

    def __contains__(self, name: Any) -> bool:
        with suppress(InputError):  # what can't be a name is not among them
            return self.get(name) is not None
        return False

    def __iter__(self) -> Iterator[Concept]:
        with self._engine.view() as view:
            return iter([present(view, id) for id in view.index.memories.ids_of(rows_of(view))])

    def add(
        self,
        name: str,
        *,
        parent: str | None = None,
        attributes: Mapping[str, Any] | None = None,
        description: str | None = None,
        vector: ArrayLike | None = None,
    ) -> Concept:
        """Add a concept, or merge these into the one that exists. An attribute of None is unset.

        A `vector` of your own serves searches by vector. Recall goes on using the model's.
        """
        name = _name(name)
        given = {
            "parent": None if parent is None else _name(parent, "parent"),
            "description": None if description is None else checks.text(description, "description"),
        }
        added = {} if attributes is None else _checked(attributes, "attributes")
        point = None if vector is None else checked_vector(vector)
        while True:
            with self._engine.view() as view:
                known = id_of(view, name)
                stored = fields_of(view, known) if known else {}
            fields: Attributes = {"name": name, "attributes": {}, **stored}
            fields |= {field: value for field, value in given.items() if value}
            merged = fields["attributes"] | added
            fields["attributes"] = {key: merged[key] for key in merged if merged[key] is not None}
            [item] = prepare(self._engine, [_note(fields)])
            if id := self._engine.commit(partial(_write, item, fields, known, point)):
                with self._engine.view() as view:
                    return present(view, id)

    def get(self, name: str) -> Concept | None:
        """The concept that was added under a name."""
        with self._engine.view() as view:
            id = id_of(view, _name(name))
            return present(view, id) if id else None

    def remove(self, name: str) -> None:
        """Forget a concept, with its earlier versions. Adding it again starts afresh."""
        key = concept_key(_name(name))

        def plan(draft: Draft) -> None:
            if id_of(draft, _name(name)) is None:
                raise NotFoundError(f"There is no concept named {name!r:.60}.")
            memories = draft.index.memories
            for id in memories.ids_of(memories.labelled(f"key:{key}")):
                draft.change(id, forgotten=True)
            if frame := draft.get(Frame, frame_id(key)):
                draft.delete(Frame, frame.id)

        self._engine.commit(plan)

    def parents(self, name: str) -> list[str]:
        """What it is a kind of."""
        with self._engine.view() as view:
            return hierarchy.parents(view, _name(name))

    def ancestors(self, name: str) -> list[str]:
        """Its parents, their parents and so on, the nearest first."""
        with self._engine.view() as view:
            return hierarchy.ancestors(view, _name(name))

    def children(self, name: str) -> list[str]:
        """What is a kind of it."""
        with self._engine.view() as view:
            return hierarchy.children(view, _name(name))

    def related(self, name: str) -> list[str]:
        """The names that a `related_to` link joins to it, in either direction."""
        with self._engine.view() as view:
            return hierarchy.related(view, _name(name))

    def attributes(self, name: str) -> Attributes:
        """All that holds of it. Its own attributes win, then those of the nearest ancestor."""
        with self._engine.view() as view:
            return hierarchy.attributes(view, _name(name))

    def vector(self, name: str) -> Floats | None:
        """The vector that a concept was given, or else the model's, if it has either."""
        with self._engine.view() as view:
            id = id_of(view, _name(name))
            return vector_of(view, id) if id else None

    def similar(self, name: str | ArrayLike, *, limit: int = 10) -> list[tuple[Concept, float]]:
        """The concepts most like a concept, any words or a vector, each with a likeness up to 1."""
        limit = checks.count(limit, "limit")
        if not isinstance(name, str):
            with self._engine.view() as view:
                return _most_alike(view, cosines(view, checked_vector(name)), limit)
        own = self.get(name)
        text = _text(vars(own)) if own else name
        embedded = self._engine.embed([text])
        with self._engine.view() as view:
            if embedded and len(embedded.embeddings[0].vector) == view.index.vectors.size:
                likeness = _by_meaning(view, embedded.embeddings[0].vector, limit + 1)
            else:
                likeness = _by_words(view, text)
            if own:
                likeness.pop(own.id, None)
            alike = {id: score for id, score in likeness.items() if score > 0}
            return _most_alike(view, alike, limit)

    def place(self, features: Mapping[str, Any], *, limit: int = 5) -> list[tuple[Concept, float]]:
        """The concepts that a new case fits: the share of their attributes that it bears out."""
        limit, case = checks.count(limit, "limit"), _checked(features, "features")
        with self._engine.view() as view:
            fits = []
            for id in view.index.memories.ids_of(rows_of(view)):
                expected = hierarchy.attributes(view, fields_of(view, id)["name"])
                shared = case.keys() & expected
                votes = sum(1 if case[key] == expected[key] else -1 for key in shared)
                if votes > 0:
                    fits.append((votes / len(expected), len(expected), id))
            return [(present(view, id), fit) for fit, _, id in nlargest(limit, fits)]


def _name(name: object, what: str = "concept's name") -> str:
    return " ".join(checks.label(name, what).split())


def _checked(given: object, name: str) -> Attributes:
    if not isinstance(given, Mapping):
        raise InputError(f"The {name} must be a map, not {type(given).__name__}.")
    return dict(json.loads(checks.plain_data(dict(given), name) or "{}"))


def _write(
    item: Prepared, fields: Attributes, known: str | None, vector: Floats | None, draft: Draft
) -> str | None:
    """Write a concept, unless another writer has changed it since it was read."""
    name, parent = fields["name"], fields.get("parent")
    draft.guard(CONCEPT)
    if id_of(draft, name) != known:
        return None
    above = [parent, *hierarchy.ancestors(draft, parent)] if parent else []
    if concept_key(name) in map(concept_key, above):
        raise InputError(f"{parent!r} can't be the parent of {name!r}: it is a kind of {name!r}.")
    if item.note.id != known:
        write(draft, item)
    if vector is not None:
        give_vector(draft, item.note.id, vector)
    return item.note.id


def _note(fields: Attributes) -> Note:
    parent = fields.get("parent")
    return Note(
        text=checks.text(_text(fields), "concept"),
        key=concept_key(fields["name"]),
        kind="concept",
        data=checks.plain_data(fields),
        labels=(CONCEPT, f"parent:{concept_key(parent)}") if parent else (CONCEPT,),
    )


def _text(fields: Attributes) -> str:
    name, parent = fields["name"], fields.get("parent")
    lines = [f"{name} is a kind of {parent}." if parent else name, fields.get("description")]
    lines += [f"{key}: {value}" for key, value in fields["attributes"].items()]
    return "\n".join(filter(None, lines))


def _by_meaning(view: View, vector: Array, most: int) -> dict[str, float]:
    memories, rows = view.index.memories, rows_of(view)
    likeness = view.index.vectors.units(memories.rows.values["first"][rows]) @ unit(vector)
    places = best(likeness, most)
    return dict(zip(memories.ids_of(rows[places]), likeness[places].tolist(), strict=True))


def _by_words(view: View, text: str) -> dict[str, float]:
    """Without a model, likeness is the share of words in common."""
    wanted = set(terms(text)) - {"kind"}
    likeness = {}
    for entry in view.entries(rows_of(view).tolist()):
        words = set(terms(entry.text)) - {"kind"}
        likeness[entry.id] = len(words & wanted) / max(len(words | wanted), 1)
    return likeness


def _most_alike(view: View, likeness: dict[str, float], limit: int) -> list[tuple[Concept, float]]:
    ids = nlargest(limit, likeness, key=likeness.__getitem__)
    return [(present(view, id), min(likeness[id], 1.0)) for id in ids]
