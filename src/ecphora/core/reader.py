"""Load the two models that read memories at the time of asking, each at its first use.

The cross-encoder judges how well a passage answers a cue. The extractor finds the answer's words.
Neither is needed to write, or for a plain recall.
"""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from ecphora.errors import InputError, ModelError
from ecphora.forks import ProcessLock

if TYPE_CHECKING:
    from ecphora.core.models.cross_encoder import CrossEncoder
    from ecphora.core.models.extractor import Extractor

ReaderChoice = Literal["default", "local"] | None
M = TypeVar("M")

_RETRY_SECONDS = 300.0  # how long to wait before trying again to download a model

_log = logging.getLogger("ecphora")
# All brains in the process share these. Each is keyed by the model's class.
_loaded_models: dict[object, Any] = {}
_retry_times: dict[object, float] = {}  # by `time.monotonic`
_loading_lock = ProcessLock()
_reported: set[str] = set()


class BrainReader:
    """The reading models of one open brain. A model that is unavailable is given as None."""

    def __init__(self, choice: object) -> None:
        # The variable can only hold a reader back: it never lets a "local" one download.
        variable = os.environ.get("ECPHORA_READER") or "default"
        if choice == "default" or (choice == "local" and variable == "none"):
            choice = variable
        if choice not in ("default", "local", "none", None):
            raise InputError('The reader must be "default", "local" or None.')
        self.choice = cast("ReaderChoice", None if choice == "none" else choice)

    def cross_encoder(self) -> CrossEncoder | None:
        if self.choice is None:
            return None
        from ecphora.core.models.cross_encoder import CrossEncoder

        return self._load(CrossEncoder, "hits are not reranked, and rules alone answer `why`")

    def extractor(self) -> Extractor | None:
        if self.choice is None:
            return None
        from ecphora.core.models.extractor import Extractor

        return self._load(Extractor, "rules alone answer `why`")

    def _load(self, kind: Callable[[bool], M], consequence: str) -> M | None:
        if model := _loaded_models.get(kind):
            return cast("M", model)
        with _loading_lock:
            # The files are looked for every time, since another process may have downloaded them.
            may_download = self.choice == "default" and time.monotonic() >= _retry_times.get(
                kind, 0
            )
            try:
                if kind not in _loaded_models:
                    _loaded_models[kind] = kind(may_download)
            except ModelError as error:
                if may_download:
                    _retry_times[kind] = time.monotonic() + _RETRY_SECONDS
                if consequence not in _reported:
                    _reported.add(consequence)
                    _log.warning("%s For now, %s.", error, consequence)
            return _loaded_models.get(kind)
