"""Judge how well a passage answers a cue, by reading the two together."""

from collections.abc import Sequence
from functools import partial

from ecphora.core.models.catalogue import CROSS_ENCODER
from ecphora.core.models.files import find_model
from ecphora.core.models.network import Network
from ecphora.core.models.parallel import on_all_cores

_MAX_CUE_TOKENS = 64
_MAX_PASSAGE_TOKENS = 256


class CrossEncoder:
    def __init__(self) -> None:
        files = find_model(CROSS_ENCODER, may_download=False)
        self._network = Network(CROSS_ENCODER, files)
        self._start, self._separator = self._network.tokenizer.special_ids

    def scores(self, cue: str, passages: Sequence[str]) -> list[float]:
        """A logit for each passage: from about -11 if it is unrelated, to 10 if it answers."""
        # A long prompt usually asks its question at the end.
        cue_ids = self._network.token_ids(cue)[-_MAX_CUE_TOKENS:]
        return on_all_cores(
            partial(self._score, [self._start, *cue_ids, self._separator]), passages
        )

    def _score(self, opening: list[int], passage: str) -> float:
        ids = [*opening, *self._network.token_ids(passage)[:_MAX_PASSAGE_TOKENS], self._separator]
        _, logits = self._network.run(ids, second_text_at=len(opening))
        return float(logits[0])
