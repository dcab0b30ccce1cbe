"""Find the words of a passage that give the cause which a question asks for, and its effect.

The model was trained by its makers to answer any question (SQuAD 2.0). Ecphora adds a small
adapter that fits it to why-questions: see benchmarks/fit_reader.py.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecphora.core.models.catalogue import EXTRACTOR, WHY_ADAPTER
from ecphora.core.models.files import find_model
from ecphora.core.models.network import Network

_MAX_QUESTION_TOKENS = 48
_MAX_TOKENS = 256
_MAX_TOKENS_PER_WORD = 10  # of a URL or a hash, the rest says nothing


class Encoding(NamedTuple):
    ids: list[int]
    word_starts: list[int]  # the position of the first token of each word that fits


class Reading(NamedTuple):
    """Each array has a row for each word read: the chances that a span starts and ends there."""

    cause: NDArray[np.float32]
    effect: NDArray[np.float32]


class Extractor:
    def __init__(self) -> None:
        files = find_model(EXTRACTOR, may_download=False)
        self._network = Network(EXTRACTOR, files, WHY_ADAPTER)
        self._start, self._separator = self._network.tokenizer.special_ids
        self._token_ids = lru_cache(maxsize=16384)(self._network.token_ids)

    def encode(self, question: str, words: Sequence[str]) -> Encoding:
        question_ids = self._network.token_ids(question)[:_MAX_QUESTION_TOKENS]
        ids = [self._start, *question_ids, self._separator, self._separator]
        word_starts = []
        for word in words:
            if len(ids) + _MAX_TOKENS_PER_WORD >= _MAX_TOKENS:
                break
            word_starts.append(len(ids))
            ids += self._token_ids(f" {word}")[:_MAX_TOKENS_PER_WORD]
        return Encoding([*ids, self._separator], word_starts)

    def read(self, question: str, words: Sequence[str]) -> Reading:
        """The chances in a column add up to the chance that the passage has an answer at all."""
        ids, word_starts = self.encode(question, words)
        _, logits = self._network.run(ids)
        odds = np.exp(logits - logits.max(axis=0))
        by_word = np.add.reduceat(odds[:-1], word_starts)
        no_answer = odds[0]  # the model points at the opening token if it finds no answer
        chances = by_word / (by_word.sum(axis=0) + no_answer)
        return Reading(cause=chances[:, :2], effect=chances[:, 2:])
