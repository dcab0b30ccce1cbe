"""The interface of an embedder, and arithmetic on the vectors that it gives."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ecphora.core.models.kind_heads import WordVotes

Vector = NDArray[np.int8]
EmbeddingFunction = Callable[[list[str]], Any]  # takes texts, and returns a vector for each


class Embedding(NamedTuple):
    """One text's embedding. Only an ONNX model gives `tokens` and `words`."""

    vector: Vector  # for the text as a whole
    # The `sign_bits` of each token's own vector, concatenated, for matching word by word. Tokens
    # of stop words and punctuation are left out.
    tokens: bytes = b""
    words: tuple[str, ...] = ()  # for each token in `tokens`, the word that it is part of
    kind_votes: WordVotes | None = None  # only from a model that has a head: see kind_heads.py


class Embedder(Protocol):
    """Turns texts into embeddings. A text's embedding never depends on the other texts given."""

    @property
    def name(self) -> str: ...

    @property
    def loadable(self) -> bool:
        """Whether `name` is enough to load the embedder again. False for a user's function."""

    @property
    def has_kind_head(self) -> bool:
        """Whether its embeddings have `kind_votes`."""

    def embed(self, texts: Sequence[str], *, is_query: bool = False) -> list[Embedding]:
        """Some models embed a text to search by (a query) differently from a text to store."""


def quantize(values: NDArray[np.floating]) -> Vector:
    """Scale a vector to int8, with its largest value at ±127. Only its direction is kept."""
    largest = float(np.abs(values).max()) or 1.0
    quantized: Vector = np.rint(values * (127 / largest)).astype(np.int8)
    return quantized


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Vectors as floats of length 1, so that their dot product is their cosine."""
    floats = vectors.astype(np.float32)
    lengths = np.sqrt(np.einsum("...i,...i", floats, floats))
    floats /= np.maximum(lengths, 1e-9)[..., None]
    return floats


def sign_bits(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    """One bit per dimension, set if the value is positive, packed into 64-bit words.

    The number of bits that differ between two vectors estimates their angle (Charikar, 2002).
    """
    packed = np.packbits(vectors > 0, axis=-1)
    if padding := -packed.shape[-1] % 8:
        packed = np.pad(packed, [(0, 0)] * (packed.ndim - 1) + [(0, padding)])
    return packed.view(np.uint64)
