"""Let an embedding model vote on each sentence's kind, in the pass that embeds the text.

A "head" is a linear map from a token's vector to votes. `python -m benchmarks.fit_kinds` fits one
for each model that Ecphora names. Any other model has none, and the words alone decide.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

HEADS_FILE = Path(__file__).with_name("kind_heads.safetensors")


class KindHead(NamedTuple):
    weights: NDArray[np.float32]
    bias: NDArray[np.float32]

    def votes(self, token_vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        return token_vectors @ self.weights + self.bias


def kind_head(model: str) -> KindHead | None:
    """The head that was fitted for the model of this name, if there is one."""
    if (rows := load_file(HEADS_FILE).get(model)) is None:
        return None
    return KindHead(rows[:-1].astype(np.float32), rows[-1].astype(np.float32))


def mean_by_word(rows: NDArray[np.float32], token_counts: Sequence[int]) -> NDArray[np.float32]:
    """Average the rows of each word's tokens. A word that the model did not read gets zeros."""
    sums = np.zeros((len(rows) + 1, rows.shape[1]), np.float32)
    np.add.accumulate(rows, out=sums[1:])
    counts = np.array([0, *token_counts])
    sums = sums.take(counts.cumsum(), axis=0, mode="clip")
    means: NDArray[np.float32] = sums[1:] - sums[:-1]
    means /= np.maximum(counts[1:, None], 1)
    return means
