"""A user's own function as an embedder."""

from collections.abc import Sequence

import numpy as np

from ecphora.core.models.base import Embedding, EmbeddingFunction, quantize
from ecphora.errors import ModelError


class FunctionEmbedder:
    loadable = False

    def __init__(self, function: EmbeddingFunction) -> None:
        self._function = function
        self._size: int | None = None
        self.name = f"the function {getattr(function, '__qualname__', type(function).__name__)}"

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        try:
            rows = np.asarray(self._function(list(texts)), dtype=np.float32)
        except Exception as error:
            raise ModelError(f"The embedder, {self.name}, failed: {error!r}.") from error
        if (
            rows.ndim != 2
            or len(rows) != len(texts)
            or rows.shape[1] != (self._size or rows.shape[1])
        ):
            raise ModelError(
                f"The embedder, {self.name}, gave shape {rows.shape} for {len(texts)} texts: "
                "it must take a list of texts and give a vector for each, all of one size."
            )
        if not rows.size or not np.isfinite(rows).all():
            raise ModelError(f"The embedder, {self.name}, gave an empty vector, NaN or infinity.")
        self._size = rows.shape[1]
        return [Embedding(quantize(row)) for row in rows]
