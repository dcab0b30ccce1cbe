"""Embed the clauses that one call of `why` compares, within a fixed budget."""

from collections.abc import Callable, Sequence

from ecphora.core.indexes.arrays import Array
from ecphora.core.models.base import Embedding, unit

Embed = Callable[[Sequence[str]], list[Embedding] | None]  # returns None if there is no model

_MAX_TEXTS = 12  # embedding is slow, so any further clauses are compared by their words alone


class EmbeddingCache:
    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._vectors: dict[str, Array | None] = {}

    def add(self, text: str, embedding: Embedding) -> None:
        """Keep an embedding that the caller has already made."""
        self._vectors[text] = unit(embedding.vector)

    def vector(self, text: str) -> Array | None:
        """A text's unit vector. None if there is no model or the budget is used up."""
        if text not in self._vectors:
            has_budget = len(self._vectors) < _MAX_TEXTS
            embeddings = self._embed([text]) if text and has_budget else None
            self._vectors[text] = unit(embeddings[0].vector) if embeddings else None
        return self._vectors[text]

    def cosine(self, text: str, other_text: str) -> float | None:
        """How alike two texts are in meaning. None if either has no vector."""
        vector = self.vector(text)
        if vector is None:
            return None
        other_vector = self.vector(other_text)
        return None if other_vector is None else float(vector @ other_vector)
