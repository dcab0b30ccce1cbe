"""A user's own function as an embedder."""

from collections.abc import Sequence

import numpy as np

from ecphora.core.models.base import Embedding, EmbeddingFunction, quantize
from ecphora.errors import ModelError


class FunctionEmbedder:
    loadable = False
    has_kind_head = False

    def __init__(self, function: EmbeddingFunction) -> None:
        self._function = function
        self._dimensions: int | None = None  # set by the first call; later calls must match
        self.name = f"the function {getattr(function, '__qualname__', type(function).__name__)}"

    def embed(self, texts: Sequence[str], *, is_query: bool = False) -> list[Embedding]:
        try:
            vectors = np.asarray(self._function(list(texts)), dtype=np.float32)
        except Exception as error:
            raise ModelError(f"The embedder, {self.name}, failed: {error!r}.") from error
        if (
            vectors.ndim != 2
            or len(vectors) != len(texts)
            or vectors.shape[1] != (self._dimensions or vectors.shape[1])
        ):
            raise ModelError(
                f"The embedder, {self.name}, gave shape {vectors.shape} for {len(texts)} texts: "
                "it must take a list of texts and give a vector for each, all of one size."
            )
        if not vectors.size or not np.isfinite(vectors).all():
            raise ModelError(f"The embedder, {self.name}, gave an empty vector, NaN or infinity.")
        self._dimensions = vectors.shape[1]
        return [Embedding(quantize(row)) for row in vectors]
