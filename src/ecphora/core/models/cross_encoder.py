"""Judge how well a passage answers a cue, by reading the two together."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ecphora.core.models.catalogue import CROSS_ENCODER
from ecphora.core.models.files import find_model
from ecphora.core.models.network import Network
from ecphora.core.models.parallel import on_all_cores

_MAX_CUE_TOKENS = 64
_MAX_PASSAGE_TOKENS = 256


class CrossEncoder:
    def __init__(self, adapter: Path | None = None) -> None:
        files = find_model(CROSS_ENCODER, may_download=False)
        self._network = Network(CROSS_ENCODER, files, adapter)
        self._start, self._separator = self._network.tokenizer.special_ids

    def scores(self, cue: str, passages: Sequence[str]) -> list[float]:
        """A logit for each passage: from about -11 if it is unrelated, to 10 if it answers."""
        return on_all_cores(partial(self._score, cue), passages)

    def encode(self, cue: str, passage: str) -> tuple[list[int], int]:
        """The tokens of the pair, and where the passage starts among them."""
        # A long prompt usually asks its question at the end.
        opening = [self._start, *self._network.token_ids(cue)[-_MAX_CUE_TOKENS:], self._separator]
        ids = [*opening, *self._network.token_ids(passage)[:_MAX_PASSAGE_TOKENS], self._separator]
        return ids, len(opening)

    def _score(self, cue: str, passage: str) -> float:
        _, logits = self._network.run(*self.encode(cue, passage))
        return float(logits[0])
