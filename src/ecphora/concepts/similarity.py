"""Score how similar the stored concepts are to a vector or a text, for `concepts.similar`."""

from ecphora.concepts.hierarchy import concept_ids, concept_rows
from ecphora.concepts.vectors import Vector, vector_of
from ecphora.core import View
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.models.base import unit
from ecphora.language.words import terms

Similarities = dict[str, float]  # by the id of a concept's memory


def by_vector(view: View, query: Vector) -> Similarities:
    """The query's cosine with each concept's vector. Vectors of another length are skipped."""
    similarities = {}
    for id in concept_ids(view):
        vector = vector_of(view, id)
        if vector is not None and len(vector) == len(query):
            similarities[id] = float(unit(vector) @ unit(query))
    return similarities


def by_meaning(view: View, embedding: Array, limit: int) -> Similarities:
    """The cosine with the model's embedding of each concept, for the `limit` closest."""
    memories, rows = view.index.memories, concept_rows(view)
    first_passages = memories.rows.values["first"][rows]
    cosines = view.index.vectors.units(first_passages) @ unit(embedding)
    closest = top_k(cosines, limit)
    return dict(zip(memories.ids_of(rows[closest]), cosines[closest].tolist(), strict=True))


def by_words(view: View, text: str) -> Similarities:
    """The share of words in common (the Jaccard index), for a brain with no embedding model."""
    query_words = _words(text)
    similarities = {}
    for entry in view.entries(concept_rows(view).tolist()):
        words = _words(entry.text)
        similarities[entry.id] = len(words & query_words) / max(len(words | query_words), 1)
    return similarities


def _words(text: str) -> set[str]:
    # Every concept with a parent reads "X is a kind of Y", so sharing "kind" says nothing.
    return set(terms(text)) - {"kind"}
