"""Concepts' vectors: the one that the user gave, or else the embedding of the concept's text."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecphora.concepts.hierarchy import definition_of
from ecphora.concepts.records import GivenVector
from ecphora.core import Draft, View
from ecphora.core.records.base import make_id
from ecphora.errors import InputError

Vector = NDArray[np.float32]

_MAX_DIMENSIONS = 65_536


def check_vector(vector: ArrayLike) -> Vector:
    try:
        values = np.asarray(vector, dtype=np.float32)
        if values.ndim == 1 and 0 < len(values) <= _MAX_DIMENSIONS and np.isfinite(values).all():
            return values
    except (TypeError, ValueError):
        pass
    raise InputError(f"A vector must be a flat list of 1 to {_MAX_DIMENSIONS:,} finite numbers.")


def store_vector(draft: Draft, id: str, vector: Vector) -> None:
    """Store the user's vector for the concept whose memory has this id."""
    record_id = _given_vector_id(draft, id)
    draft.put(GivenVector(id=record_id, sources=(id,), values=tuple(vector.tolist())))


def vector_of(view: View, id: str) -> Vector | None:
    """The vector of the concept whose memory has this id, or None if it has none."""
    record = view.get(GivenVector, _given_vector_id(view, id))
    # A concept that was removed and added again doesn't get its old vector back.
    if record and view.status(record.sources[0]) != "forgotten":
        return np.array(record.values, dtype=np.float32)
    memories, vectors = view.index.memories, view.index.vectors
    if (row := memories.row(id)) is None:
        return None
    first_passage = memories.passages_of(row)[:1]
    is_embedded = vectors.filled.values[first_passage].all()
    return np.asarray(vectors.units(first_passage)[0]) if is_embedded else None


def _given_vector_id(view: View, id: str) -> str:
    """The `GivenVector`'s id. It uses the concept's name, as each update changes the memory id."""
    return make_id(GivenVector.prefix, definition_of(view, id)["name"])
