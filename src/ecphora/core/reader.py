"""Load the two models that read memories at the time of asking, each at its first use.

The cross-encoder judges how well a passage answers a cue. The extractor finds the answer's words.
Neither is needed to write, or for a plain recall.
"""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from ecphora.core.models.catalogue import (
    CROSS_ENCODER,
    EXTRACTOR,
    HELP_ADAPTER,
    READER_MEGABYTES,
    READING_MODELS,
)
from ecphora.errors import InputError, ModelError
from ecphora.forks import ProcessLock, in_child

if TYPE_CHECKING:
    from ecphora.core.models.cross_encoder import CrossEncoder
    from ecphora.core.models.extractor import Extractor

ReaderChoice = Literal["default", "local", "none"] | None
M = TypeVar("M")

_RETRY_SECONDS = 300.0  # how long to wait before trying again to download or load a model
_NOT_DOWNLOADED = (
    f"The reader is not downloaded yet: run `ecphora doctor` to get it ({READER_MEGABYTES} MB)."
)
_CONSEQUENCE = "For now, rules alone answer `why`, and hits may not be reranked."

# A logger of its own lets a hook tell a missing reader from a fault.
_log = logging.getLogger("ecphora.reader")


class _Failure:
    def __init__(self, error: ModelError) -> None:
        self.message = str(error)
        self._retry_at = time.monotonic() + _RETRY_SECONDS

    @property
    def is_recent(self) -> bool:
        return time.monotonic() < self._retry_at


class _SharedModels:
    """The reading models of this process, which all of its brains share."""

    def __init__(self) -> None:
        self._loaded: dict[str, Any] = {}
        self._load_failures: dict[str, _Failure] = {}
        self._loading_lock = ProcessLock()
        # One failure stands for both models, so that a dead network is waited for only once.
        self._download_failure: _Failure | None = None
        self._is_downloading = False
        self._has_warned = False
        self._lock = ProcessLock()  # for the three fields above; never held for long

    def get(
        self, name: str, kind: Callable[[], M], *, may_download: bool, variant: str = ""
    ) -> M | None:
        """A `variant` is another model that is made from the same download."""
        key = name + variant
        if key not in self._loaded:
            # The files are looked for every time, since another process may have downloaded them.
            if may_download and not _is_downloaded(name):
                self._download(name)
            if _is_downloaded(name):
                self._load(key, kind)
            if key not in self._loaded:
                self._warn_once()
        return self._loaded.get(key)

    def trouble(self) -> str | None:
        """Why a model is unavailable, and what follows. This loads nothing."""
        for name in READING_MODELS:
            if name not in self._loaded and not _is_downloaded(name):
                failure = self._download_failure
                return f"{failure.message if failure else _NOT_DOWNLOADED} {_CONSEQUENCE}"
        for key, failure in list(self._load_failures.items()):
            if key not in self._loaded:
                return f"{failure.message} {_CONSEQUENCE}"
        return None

    def forget_download(self) -> None:
        """The thread that was downloading does not exist in the child of a fork."""
        self._is_downloading = False

    def _download(self, name: str) -> None:
        """While one thread downloads, the others go on without the model."""
        from ecphora.core.models.files import find_model

        with self._lock:
            failure = self._download_failure
            if self._is_downloading or (failure and failure.is_recent):
                return
            self._is_downloading = True
        try:
            find_model(name)
            self._download_failure = None
            self._load_failures.pop(name, None)
        except ModelError as error:
            self._download_failure = _Failure(error)
        finally:
            self._is_downloading = False

    def _load(self, name: str, kind: Callable[[], object]) -> None:
        with self._loading_lock:
            failure = self._load_failures.get(name)
            if name in self._loaded or (failure and failure.is_recent):
                return
            try:
                self._loaded[name] = kind()
            except ModelError as error:
                self._load_failures[name] = _Failure(error)

    def _warn_once(self) -> None:
        with self._lock:
            # A download has announced itself, and its thread will warn if it fails.
            if self._has_warned or self._is_downloading:
                return
            self._has_warned = True
        if trouble := self.trouble():
            _log.warning(trouble)


_shared = _SharedModels()
in_child(_shared.forget_download)


class BrainReader:
    """The reading models of one open brain. A model that is unavailable is given as None.

    Asking for a model may download it, so do that before taking a view.
    """

    def __init__(self, choice: object) -> None:
        if choice not in ("default", "local", "none", None):
            raise InputError('The reader must be "default", "local" or None.')
        # The variable can only hold a reader back: it never lets a "local" one download.
        if choice in ("default", "local") and (variable := _read_variable()) != "default":
            choice = variable
        self.choice: ReaderChoice = None if choice == "none" else choice

    def cross_encoder(self) -> CrossEncoder | None:
        return self._get(CROSS_ENCODER, _load_cross_encoder)

    def help_judge(self) -> CrossEncoder | None:
        """The cross-encoder, adapted to tell whether a memory helps with a coding prompt."""
        return self._get(CROSS_ENCODER, partial(_load_cross_encoder, HELP_ADAPTER), " for help")

    def extractor(self) -> Extractor | None:
        return self._get(EXTRACTOR, _load_extractor)

    def trouble(self) -> str | None:
        """What to tell the user if the reader is wanted but missing. This loads nothing."""
        return _shared.trouble() if self.choice else None

    def _get(self, name: str, kind: Callable[[], M], variant: str = "") -> M | None:
        if self.choice is None:
            return None
        return _shared.get(name, kind, may_download=self.choice == "default", variant=variant)


def _read_variable() -> ReaderChoice:
    choice = os.environ.get("ECPHORA_READER") or "default"
    if choice not in ("default", "local", "none"):
        raise InputError(f"ECPHORA_READER must be default, local or none, not {choice!r:.60}.")
    return cast("ReaderChoice", choice)


def _is_downloaded(name: str) -> bool:
    from ecphora.core.models.files import downloaded_files

    return downloaded_files(name) is not None


def _load_cross_encoder(adapter: Path | None = None) -> CrossEncoder:
    from ecphora.core.models.cross_encoder import CrossEncoder

    return CrossEncoder(adapter)


def _load_extractor() -> Extractor:
    from ecphora.core.models.extractor import Extractor

    return Extractor()
