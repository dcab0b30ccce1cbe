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

from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.language.kinds import Votes

HEADS_FILE = Path(__file__).with_name("kind_heads.safetensors")


class WordVotes(NamedTuple):
    """A model's votes on a text, with a row for each word of `text.split()`.

    A row has three votes for each kind and trait: as any word of a sentence, as its first and as
    its last. The ends count apart because they show a sentence's mood: "use ...", "...?".
    """

    rows: NDArray[np.float32]
    is_multilingual: bool

    def of_words(self, first: int, count: int) -> Votes:
        """The votes on the sentence of `count` words that starts at the index `first`."""
        rows = self.rows[first:][:count].reshape(count, 3, -1)
        scores = np.add.reduce(rows[:, 0]) / count + rows[0, 1] + rows[-1, 2]
        return Votes(scores.tolist(), self.is_multilingual)


class KindHead(NamedTuple):
    weights: NDArray[np.float32]
    bias: NDArray[np.float32]
    is_multilingual: bool

    def vote(self, token_vectors: NDArray[np.float32], token_counts: Sequence[int]) -> WordVotes:
        """`token_counts` has the number of tokens in each word."""
        rows = mean_by_word(token_vectors @ self.weights + self.bias, token_counts)
        return WordVotes(rows, self.is_multilingual)


def kind_head(model: str) -> KindHead | None:
    """The head that was fitted for the model of this name, if there is one."""
    if (stored := load_file(HEADS_FILE).get(model)) is None:
        return None
    rows = stored.astype(np.float32)
    return KindHead(rows[:-1], rows[-1], is_multilingual=model != DEFAULT_MODEL)


def mean_by_word(rows: NDArray[np.float32], token_counts: Sequence[int]) -> NDArray[np.float32]:
    """Average the rows of each word's tokens. A word that the model did not read gets zeros."""
    sums = np.zeros((len(rows) + 1, rows.shape[1]), np.float32)
    np.add.accumulate(rows, out=sums[1:])
    counts = np.array([0, *token_counts])
    sums = sums.take(counts.cumsum(), axis=0, mode="clip")
    means: NDArray[np.float32] = sums[1:] - sums[:-1]
    means /= np.maximum(counts[1:, None], 1)
    return means
