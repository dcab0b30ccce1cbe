"""Choose a brain's embedder, and make sure that vectors from two models never mix.

A brain's `Model` record says which model its stored vectors came from. An embedder is used only
if it is that same model.
"""

import logging
import os
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecphora.core.models import load_embedder, load_model
from ecphora.core.models.base import Embedder, Embedding, EmbeddingFunction, unit
from ecphora.core.models.catalogue import DEFAULT_MODEL, MULTILINGUAL_MODEL
from ecphora.core.records.memories import Model
from ecphora.errors import InputError, ModelError
from ecphora.forks import ProcessLock

EmbedderChoice = str | os.PathLike[str] | EmbeddingFunction | None

# A model is recognised by its vector for this text. That vector is stored, so never edit the text.
_PROBE_TEXT = "The quick inventory of 27 blue kettles was moved to the old warehouse on Friday."
# Hand-set. It is below 1 because one model gives slightly different vectors on different machines.
_MIN_PROBE_COSINE = 0.995
_RETRY_SECONDS = 300.0  # how long to wait before trying again to load a model that failed

_log = logging.getLogger("ecphora")


class _Failure(NamedTuple):
    """A failed attempt to load an embedder that matches the brain's model."""

    model_tag: str | None  # None if the brain had no model
    retry_at: float  # by `time.monotonic`


class BrainEmbedder:
    """The embedder of one open brain.

    If the embedder fails or is the wrong model, a warning is logged and no embeddings are given.
    The brain then stores and searches by words alone.
    """

    def __init__(self, choice: EmbedderChoice, *, may_download: bool = True) -> None:
        if choice == "default":
            choice = os.environ.get("ECPHORA_EMBEDDER") or "default"
        if isinstance(choice, os.PathLike):
            choice = os.fspath(choice)
        if not (choice is None or callable(choice) or (isinstance(choice, str) and choice)):
            raise InputError(
                'The embedder must be "default", "multilingual", None, the name or folder of a '
                "model, or a function from a list of texts to their vectors."
            )
        if choice == "multilingual":
            choice = MULTILINGUAL_MODEL
        self.choice = None if choice == "none" else choice
        self.error_message: str | None = None  # tells the user why embedding is not working
        self._may_download = may_download
        self._embedder: Embedder | None = None
        self._verified_tag: str | None = None  # the `Model.tag` that `_embedder` matches
        self._failure: _Failure | None = None
        self._lock = ProcessLock()

    def for_model(self, model: Model | None) -> Embedder | None:
        """The embedder, or None if there is none, it can't be loaded, or it is not `model`.

        A `model` of None means that the brain has no model yet, so any embedder matches.
        """
        tag = model.tag if model else None
        with self._lock:
            if self.choice is None:
                return None
            if self._embedder and self._verified_tag == tag:
                return self._embedder
            failure = self._failure
            if failure and failure.model_tag == tag and time.monotonic() < failure.retry_at:
                return None
            try:
                embedder = self.load(model)
                if model and not matches_model(embedder, model):
                    raise ModelError(_describe_mismatch(embedder, model))
            except ModelError as error:
                self._failure = _Failure(tag, time.monotonic() + _RETRY_SECONDS)
                self._report(error)
                return None
            self._embedder, self._verified_tag, self.error_message = embedder, tag, None
            return embedder

    def load(self, model: Model | None) -> Embedder:
        """Load the chosen embedder. "default" means the brain's own model, or else MiniLM."""
        if self.choice is None:
            raise ModelError("This brain was opened with no embedder: name one to embed with.")
        if self.choice != "default":
            return self._embedder or load_embedder(self.choice, may_download=self._may_download)
        name = model.name if model and model.loadable else DEFAULT_MODEL
        return load_model(name, may_download=self._may_download)

    def embed(
        self, texts: Sequence[str], model: Model | None, *, is_query: bool = False
    ) -> list[Embedding] | None:
        """Embed texts with the brain's `model`. None if that model is unavailable or fails."""
        if (embedder := self.for_model(model)) is None:
            return None
        try:
            return embedder.embed(texts, is_query=is_query) if texts else []
        except ModelError as error:
            self._report(error)
            return None

    def new_model(self) -> Model | None:
        """A `Model` record for the embedder, to store in a brain that has none yet."""
        try:
            embedder = self.for_model(None)
            return new_model_record(embedder) if embedder else None
        except ModelError as error:
            self._report(error)
            return None

    def clear_failure(self) -> None:
        """Forget the last failure, so that the next call tries to load the model at once."""
        self._failure = self.error_message = None

    def _report(self, error: ModelError) -> None:
        trouble = f"{error} For now, memories are kept and found by their words alone."
        if self.error_message is None:
            _log.warning(trouble)
        self.error_message = trouble


def new_model_record(embedder: Embedder) -> Model:
    """A new `Model` record for an embedder, with a new random tag."""
    probe = embedder.embed([_PROBE_TEXT])[0].vector.tobytes()
    tag = os.urandom(4).hex()
    return Model(name=embedder.name, loadable=embedder.loadable, probe=probe, tag=tag)


def matches_model(embedder: Embedder, model: Model) -> bool:
    """Whether the embedder is the model in the record, judged by its vector for a fixed text.

    Names are not enough: two functions can share a name, and a model's folder can be moved.
    """
    if embedder.name == model.name == DEFAULT_MODEL:
        return True
    probe = embedder.embed([_PROBE_TEXT])[0].vector
    stored_probe = np.frombuffer(model.probe, np.int8)
    if len(probe) != len(stored_probe):
        return False
    return bool(
        (probe == stored_probe).all() or unit(probe) @ unit(stored_probe) >= _MIN_PROBE_COSINE
    )


def _describe_mismatch(embedder: Embedder, model: Model) -> str:
    if embedder.name == model.name:
        return (
            f"{model.name} now gives other vectors than when this brain was embedded, since its "
            "weights, pooling or prefixes have changed: run `ecphora reindex`."
        )
    return (
        f"This brain was embedded with {model.name}, which is not the same as "
        f"{embedder.name}: open it with the first, or run `ecphora reindex`."
    )
