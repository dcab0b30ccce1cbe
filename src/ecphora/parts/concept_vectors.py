"""`brain.concepts.vectors`: concepts as points, for programs that search by vector."""

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ecphora import checks
from ecphora.engine import Draft, Engine, View
from ecphora.errors import InputError, NotFoundError
from ecphora.models.base import unit
from ecphora.records.base import make_id
from ecphora.records.concept_vectors import GivenVector
from ecphora.results.graph import Concept

Floats = NDArray[np.float32]

_LONGEST = 65_536


class _Concepts(Iterable[Concept], Protocol):
    def get(self, name: str) -> Concept | None: ...


class ConceptVectors:
    """A concept's vector is the one that it was given, or else the model's for its text."""

    def __init__(self, engine: Engine, concepts: _Concepts) -> None:
        self._engine = engine
        self._concepts = concepts

    def get(self, name: str) -> Floats | None:
        """None if there is no such concept, or it has no vector."""
        concept = self._concepts.get(name)
        with self._engine.view() as view:
            return _vector(view, concept) if concept else None

    def put(self, name: str, vector: Any) -> None:
        """Give a concept a vector of your own. Recall goes on using the model's."""
        values = tuple(_checked(vector).tolist())
        if (concept := self._concepts.get(name)) is None:
            raise NotFoundError(f"There is no concept named {name!r:.60}: add it first.")

        def plan(draft: Draft) -> None:
            sources = (draft.entry(concept.id).id,)
            draft.put(GivenVector(id=_id(concept), sources=sources, values=values))

        self._engine.commit(plan)

    def nearest(self, vector: Any, *, limit: int = 10) -> list[tuple[Concept, float]]:
        """The closest concepts among those with vectors of that length, each with its cosine."""
        direction, limit = unit(_checked(vector)), checks.count(limit, "limit")
        concepts = list(self._concepts)
        with self._engine.view() as view:
            points = [(concept, _vector(view, concept)) for concept in concepts]
        found = [
            (concept, min(float(unit(point) @ direction), 1.0))
            for concept, point in points
            if point is not None and len(point) == len(direction)
        ]
        return sorted(found, key=lambda pair: -pair[1])[:limit]


def _id(concept: Concept) -> str:
    return make_id(GivenVector.prefix, concept.name)


def _vector(view: View, concept: Concept) -> Floats | None:
    given = view.get(GivenVector, _id(concept))
    if given and view.status(given.sources[0]) != "forgotten":
        return np.array(given.values, dtype=np.float32)
    memories, vectors = view.index.memories, view.index.vectors
    if (row := memories.row(concept.id)) is None:
        return None
    first = memories.passages_of(row)[:1]
    return np.asarray(vectors.units(first)[0]) if vectors.filled.values[first].all() else None


def _checked(vector: Any) -> Floats:
    try:
        values = np.asarray(vector, dtype=np.float32)
        if values.ndim == 1 and 0 < len(values) <= _LONGEST and np.isfinite(values).all():
            return values
    except (TypeError, ValueError):
        pass
    raise InputError(f"A vector must be a flat list of 1 to {_LONGEST:,} finite numbers.")
