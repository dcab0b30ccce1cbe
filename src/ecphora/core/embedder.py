"""Choose a brain's embedder, and make sure that vectors from two models never mix."""

import logging
import os
import time
from collections.abc import Sequence

import numpy as np

from ecphora.core.models import DEFAULT_MODEL, load_embedder, load_model
from ecphora.core.models.base import Embedder, Embedding, EmbeddingFunction, unit
from ecphora.core.records.memories import Model
from ecphora.errors import InputError, ModelError
from ecphora.forks import ProcessLock

EmbedderChoice = str | os.PathLike[str] | EmbeddingFunction | None

_PROBE = "The quick inventory of 27 blue kettles was moved to the old warehouse on Friday."
_SAME_MODEL = 0.995  # the cosine between two probes of one model, on different machines
_RETRY_AFTER = 300.0  # seconds

_log = logging.getLogger("ecphora")


class BrainEmbedder:
    """The embedder of one open brain. When it can't serve, the brain works by words and says so."""

    def __init__(self, choice: EmbedderChoice) -> None:
        if choice == "default":
            choice = os.environ.get("ECPHORA_EMBEDDER") or "default"
        if isinstance(choice, os.PathLike):
            choice = os.fspath(choice)
        if not (choice is None or callable(choice) or (isinstance(choice, str) and choice)):
            raise InputError(
                'The embedder must be "default", None, the name or folder of an ONNX model, '
                "or a function from a list of texts to their vectors."
            )
        self.choice = None if choice == "none" else choice
        self.trouble: str | None = None
        self._embedder: Embedder | None = None
        self._fits: str | None = None  # the tag of the model that the embedder was found to be
        self._failed: tuple[str | None, float] | None = None
        self._lock = ProcessLock()

    def matching(self, model: Model | None) -> Embedder | None:
        """The embedder, if there is one and it is the brain's model, or the brain has none yet."""
        tag = model.tag if model else None
        with self._lock:
            if self.choice is None:
                return None
            if self._embedder and self._fits == tag:
                return self._embedder
            if self._failed and self._failed[0] == tag and time.monotonic() < self._failed[1]:
                return None
            try:
                embedder = self.load(model)
                if model and not is_model(embedder, model):
                    raise ModelError(
                        f"This brain was embedded with {model.name}, which is not the same as "
                        f"{embedder.name}: open it with the first, or run `ecphora reindex`."
                    )
            except ModelError as error:
                self._failed = (tag, time.monotonic() + _RETRY_AFTER)
                self._complain(error)
                return None
            self._embedder, self._fits, self.trouble = embedder, tag, None
            return embedder

    def load(self, model: Model | None) -> Embedder:
        """The chosen embedder. The default is the brain's own model, or else MiniLM."""
        if self.choice is None:
            raise ModelError("This brain was opened with no embedder: name one to embed with.")
        if self.choice != "default":
            return self._embedder or load_embedder(self.choice)
        return load_model(model.name if model and model.loadable else DEFAULT_MODEL)

    def embed(self, texts: Sequence[str], model: Model | None) -> list[Embedding] | None:
        """Embeddings that are comparable with the brain's, or None if there can be none."""
        if (embedder := self.matching(model)) is None:
            return None
        try:
            return embedder.embed(texts) if texts else []
        except ModelError as error:
            self._complain(error)
            return None

    def new_model(self) -> Model | None:
        """A record of the embedder, for a brain that has no model yet."""
        try:
            return describe(embedder) if (embedder := self.matching(None)) else None
        except ModelError as error:
            self._complain(error)
            return None

    def try_again(self) -> None:
        self._failed = self.trouble = None

    def _complain(self, error: ModelError) -> None:
        trouble = f"{error} For now, memories are kept and found by their words alone."
        if self.trouble is None:
            _log.warning(trouble)
        self.trouble = trouble


def describe(embedder: Embedder) -> Model:
    probe = embedder.embed([_PROBE])[0].vector.tobytes()
    tag = os.urandom(4).hex()
    return Model(name=embedder.name, loadable=embedder.loadable, probe=probe, tag=tag)


def is_model(embedder: Embedder, model: Model) -> bool:
    """Names can't tell two functions apart, nor a folder from its copy, so compare a vector."""
    if embedder.name == model.name == DEFAULT_MODEL:
        return True
    probe, known = embedder.embed([_PROBE])[0].vector, np.frombuffer(model.probe, np.int8)
    if len(probe) != len(known):
        return False
    return bool((probe == known).all() or unit(probe) @ unit(known) >= _SAME_MODEL)
