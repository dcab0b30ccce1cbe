"""`brain.concepts`: kinds of thing, with attributes that their children inherit."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from heapq import nlargest
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from ecphora import checks
from ecphora.concepts import hierarchy, similarity
from ecphora.concepts.hierarchy import (
    Attributes,
    concept_ids,
    concept_rows,
    definition_of,
    id_of,
    read_concept,
)
from ecphora.concepts.results import Concept
from ecphora.concepts.similarity import Similarities
from ecphora.concepts.vectors import Vector, check_vector, vector_of
from ecphora.concepts.writing import add_concept, remove_concept, text_of
from ecphora.core import Draft, Engine, View
from ecphora.errors import InputError, NotFoundError


class _Placement(NamedTuple):
    """How well a case fits one concept. On a tie, the concept with more attributes wins."""

    score: float
    attribute_count: int
    id: str


class Concepts:
    """Each concept is a memory of kind "concept", so it can be recalled, exported and erased.

    Names are case-insensitive. Besides the parent that `add` gives it, a concept has the
    parents that `is_a` links and memories give it ("A beagle is a dog").
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __len__(self) -> int:
        with self._engine.view() as view:
            return len(concept_rows(view))

    def __contains__(self, name: Any) -> bool:
        # An invalid name, such as "" or None, gives False rather than an error.
        with suppress(InputError):
            return self.get(name) is not None
        return False

    def __iter__(self) -> Iterator[Concept]:
        with self._engine.view() as view:
            return iter([read_concept(view, id) for id in concept_ids(view)])

    def add(
        self,
        name: str,
        *,
        parent: str | None = None,
        attributes: Mapping[str, Any] | None = None,
        description: str | None = None,
        vector: ArrayLike | None = None,
    ) -> Concept:
        """Add a concept, or update the one that exists. What you leave out stays as it was.

        - `name`: what the concept is called.
        - `parent`: the more general concept, such as "dog" for "beagle". It need not exist yet.
        - `attributes`: names and plain JSON values, merged into those that it has. A value of None
          removes that attribute.
        - `description`: more words by which `recall` can find it.
        - `vector`: your own embedding, for searches by vector. Recall still uses the model's.
        """
        id = add_concept(
            self._engine,
            _check_name(name),
            parent=None if parent is None else _check_name(parent, "parent"),
            description=None if description is None else checks.text(description, "description"),
            attributes={} if attributes is None else _check_attributes(attributes, "attributes"),
            vector=None if vector is None else check_vector(vector),
        )
        with self._engine.view() as view:
            return read_concept(view, id)

    def get(self, name: str) -> Concept | None:
        """The concept that was added under this `name`, or None."""
        with self._engine.view() as view:
            id = id_of(view, _check_name(name))
            return read_concept(view, id) if id else None

    def remove(self, name: str) -> None:
        """Forget the concept with this `name`, and its earlier versions.

        Adding it again starts afresh. An unknown name raises `NotFoundError`.
        """
        checked_name = _check_name(name)

        def plan(draft: Draft) -> None:
            if id_of(draft, checked_name) is None:
                raise NotFoundError(f"There is no concept named {name!r:.60}.")
            remove_concept(draft, checked_name)

        self._engine.commit(plan)

    def parents(self, name: str) -> list[str]:
        """The names of the direct parents of `name`, such as "dog" for "beagle"."""
        with self._engine.view() as view:
            return hierarchy.parents(view, _check_name(name))

    def ancestors(self, name: str) -> list[str]:
        """The parents of `name`, their parents and so on, the nearest first."""
        with self._engine.view() as view:
            return hierarchy.ancestors(view, _check_name(name))

    def children(self, name: str) -> list[str]:
        """The names of the direct children of `name`, such as "beagle" for "dog"."""
        with self._engine.view() as view:
            return hierarchy.children(view, _check_name(name))

    def related(self, name: str) -> list[str]:
        """The names that a `related_to` link joins to `name`, in either direction."""
        with self._engine.view() as view:
            return hierarchy.related(view, _check_name(name))

    def attributes(self, name: str) -> Attributes:
        """All attributes of `name`, with inherited ones. Its own values override its ancestors'."""
        with self._engine.view() as view:
            return hierarchy.attributes(view, _check_name(name))

    def vector(self, name: str) -> Vector | None:
        """The vector that `add` gave the concept with this `name`, else the model's, else None."""
        with self._engine.view() as view:
            id = id_of(view, _check_name(name))
            return vector_of(view, id) if id else None

    def similar(self, name: str | ArrayLike, *, limit: int = 10) -> list[tuple[Concept, float]]:
        """The most similar concepts, best first, each with a similarity of at most 1.

        - `name`: what to compare with: a concept's name, any words, or a vector. A concept is left
          out of its own results. A vector is compared with the vectors of the same length.
        - `limit`: the most concepts to give.
        """
        limit = checks.count(limit, "limit")
        if not isinstance(name, str):
            with self._engine.view() as view:
                return _most_similar(view, similarity.by_vector(view, check_vector(name)), limit)
        concept = self.get(name)
        text = text_of(vars(concept)) if concept else name
        embedded = self._engine.embed([text])
        embedding = embedded.embeddings[0].vector if embedded else None
        with self._engine.view() as view:
            if embedding is not None and len(embedding) == view.index.vectors.size:
                # One extra, since the concept itself is removed below.
                scores = similarity.by_meaning(view, embedding, limit + 1)
            else:
                scores = similarity.by_words(view, text)
            if concept:
                scores.pop(concept.id, None)
            positive = {id: score for id, score in scores.items() if score > 0}
            return _most_similar(view, positive, limit)

    def place(self, features: Mapping[str, Any], *, limit: int = 5) -> list[tuple[Concept, float]]:
        """The concepts that a new case fits, best first, each with a score from 0 to 1.

        The score is the number of the concept's attributes that the case matches, minus the number
        that it contradicts, as a share of all the concept's attributes.

        - `features`: the case, as attributes' names and values, such as {"legs": 4}.
        - `limit`: the most concepts to give.
        """
        limit, case = checks.count(limit, "limit"), _check_attributes(features, "features")
        with self._engine.view() as view:
            placements = []
            for id in concept_ids(view):
                expected = hierarchy.attributes(view, definition_of(view, id)["name"])
                shared_keys = case.keys() & expected
                net_matches = sum(1 if case[key] == expected[key] else -1 for key in shared_keys)
                if net_matches > 0:
                    placements.append(_Placement(net_matches / len(expected), len(expected), id))
            best = nlargest(limit, placements)
            return [(read_concept(view, placement.id), placement.score) for placement in best]


def _check_name(name: object, argument: str = "concept's name") -> str:
    """A valid name, with each run of white space as one space."""
    return " ".join(checks.label(name, argument).split())


def _check_attributes(attributes: object, argument: str) -> Attributes:
    """The attributes as they will be read back from JSON: a tuple becomes a list, for example."""
    if not isinstance(attributes, Mapping):
        raise InputError(f"The {argument} must be a map, not {type(attributes).__name__}.")
    return dict(json.loads(checks.json_data(dict(attributes), argument) or "{}"))


def _most_similar(view: View, scores: Similarities, limit: int) -> list[tuple[Concept, float]]:
    ids = nlargest(limit, scores, key=scores.__getitem__)
    # Rounding can put a cosine just over 1.
    return [(read_concept(view, id), min(scores[id], 1.0)) for id in ids]
