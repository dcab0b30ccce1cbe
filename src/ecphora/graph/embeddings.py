"""Embed the clauses that one call of `why` compares, within a fixed budget."""

from ecphora.core import Engine
from ecphora.core.indexes.arrays import Array
from ecphora.core.models import can_embed
from ecphora.core.models.base import unit

_MAX_TEXTS = 12  # embedding is slow, so any further clauses are compared by their words alone


class EmbeddingCache:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._vectors: dict[str, Array | None] = {}
        # Loading a model is slow, so it is done now, before any view takes its lock.
        model = engine.model()
        self._model = model if model and engine.embedder.for_model(model) else None

    def cosine(self, text: str, other_text: str) -> float | None:
        """How alike two texts are in meaning. None if there is no model or no budget left."""
        vector = self._vector(text)
        other_vector = None if vector is None else self._vector(other_text)
        return None if other_vector is None else float(vector @ other_vector)

    def _vector(self, text: str) -> Array | None:
        if not (self._model and text and can_embed(self._model.name, text)):
            return None
        if text not in self._vectors and len(self._vectors) < _MAX_TEXTS:
            embeddings = self._engine.embedder.embed([text], self._model, is_query=True)
            self._vectors[text] = unit(embeddings[0].vector) if embeddings else None
        return self._vectors.get(text)
