"""What every embedder gives, and the arithmetic on it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.int8]
EmbeddingFunction = Callable[[list[str]], Any]  # texts -> one row of numbers for each


class Embedding(NamedTuple):
    vector: Vector
    tokens: bytes = b""  # the sign bits of each token that carries meaning
    words: tuple[str, ...] = ()  # the word that each of those tokens is part of


class Embedder(Protocol):
    """Turns texts into embeddings. No text's embedding depends on the others in its call."""

    @property
    def name(self) -> str: ...

    @property
    def loadable(self) -> bool:
        """Whether the name is enough to load it again."""

    def embed(self, texts: Sequence[str]) -> list[Embedding]: ...


def quantize(values: NDArray[np.floating]) -> Vector:
    """A vector's direction in one byte a dimension."""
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
    """One bit a dimension, in 64-bit words. Differing bits estimate the angle (Charikar, 2002)."""
    packed = np.packbits(vectors > 0, axis=-1)
    if padding := -packed.shape[-1] % 8:
        packed = np.pad(packed, [(0, 0)] * (packed.ndim - 1) + [(0, padding)])
    return packed.view(np.uint64)
