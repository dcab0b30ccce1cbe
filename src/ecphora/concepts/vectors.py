"""Concepts as points. A concept's vector is the one that it was given, or else the model's."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecphora.concepts.hierarchy import fields_of, rows_of
from ecphora.concepts.records import GivenVector
from ecphora.core import Draft, View
from ecphora.core.models.base import unit
from ecphora.core.records.base import make_id
from ecphora.errors import InputError

Floats = NDArray[np.float32]

_LONGEST = 65_536


def checked_vector(vector: ArrayLike) -> Floats:
    try:
        values = np.asarray(vector, dtype=np.float32)
        if values.ndim == 1 and 0 < len(values) <= _LONGEST and np.isfinite(values).all():
            return values
    except (TypeError, ValueError):
        pass
    raise InputError(f"A vector must be a flat list of 1 to {_LONGEST:,} finite numbers.")


def give_vector(draft: Draft, id: str, vector: Floats) -> None:
    draft.put(GivenVector(id=_record_id(draft, id), sources=(id,), values=tuple(vector.tolist())))


def vector_of(view: View, id: str) -> Floats | None:
    given = view.get(GivenVector, _record_id(view, id))
    if given and view.status(given.sources[0]) != "forgotten":
        return np.array(given.values, dtype=np.float32)
    memories, vectors = view.index.memories, view.index.vectors
    if (row := memories.row(id)) is None:
        return None
    first = memories.passages_of(row)[:1]
    return np.asarray(vectors.units(first)[0]) if vectors.filled.values[first].all() else None


def cosines(view: View, vector: Floats) -> dict[str, float]:
    """By id, for the concepts that have a vector of the same length."""
    points = {id: vector_of(view, id) for id in view.index.memories.ids_of(rows_of(view))}
    return {
        id: float(unit(point) @ unit(vector))
        for id, point in points.items()
        if point is not None and len(point) == len(vector)
    }


def _record_id(view: View, id: str) -> str:
    """By the concept's name, so that the vector outlasts the version that it was given to."""
    return make_id(GivenVector.prefix, fields_of(view, id)["name"])
