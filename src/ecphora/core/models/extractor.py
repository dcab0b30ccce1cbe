"""Find which words of a passage answer a question, with a model trained on SQuAD 2.0."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecphora.core.models.catalogue import EXTRACTOR
from ecphora.core.models.files import find_model
from ecphora.core.models.network import Network

_MAX_QUESTION_TOKENS = 64
_MAX_TOKENS = 384  # the length that the model was trained on
_MAX_TOKENS_PER_WORD = 12  # of a URL or a hash, the rest says nothing


class Reading(NamedTuple):
    """What the model made of a question and a passage. Each array has a row for each word read."""

    starts: NDArray[np.float32]  # the logit that the answer starts at the word
    ends: NDArray[np.float32]  # the logit that it ends there
    no_answer: float  # to compare with the sum of a start and an end
    states: NDArray[np.float32]  # the model's last layer, at the word's first token
    summary: NDArray[np.float32]  # the last layer at the opening token, which stands for the whole


class Extractor:
    def __init__(self, may_download: bool) -> None:
        self._network = Network(EXTRACTOR, find_model(EXTRACTOR, may_download=may_download))
        self._start, self._separator = self._network.tokenizer.special_ids
        self._token_ids = lru_cache(maxsize=16384)(self._network.token_ids)

    def read(self, question: str, words: Sequence[str]) -> Reading:
        """Read a passage, given as its words. Words past the model's length are not read."""
        question_ids = self._network.token_ids(question)[:_MAX_QUESTION_TOKENS]
        ids = [self._start, *question_ids, self._separator, self._separator]
        first_tokens = []
        for word in words:
            if len(ids) + _MAX_TOKENS_PER_WORD >= _MAX_TOKENS:
                break
            first_tokens.append(len(ids))
            ids += self._token_ids(f" {word}")[:_MAX_TOKENS_PER_WORD]
        states, logits = self._network.run([*ids, self._separator])
        by_word = np.maximum.reduceat(logits[:-1], first_tokens)
        return Reading(
            starts=by_word[:, 0],
            ends=by_word[:, 1],
            no_answer=float(logits[0].sum()),
            states=states[first_tokens],
            summary=states[0],
        )
