"""Find a model's files in a folder or in the Hugging Face cache, downloading them only once."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ecphora.core.models import hub
from ecphora.core.models.catalogue import DEFAULT_MODEL, PINNED_REVISIONS, READING_MODELS
from ecphora.core.models.config import read_architecture
from ecphora.core.models.hub import SAFETENSORS_FILE, TOKENIZER_FILE
from ecphora.errors import ModelError

# Where a model's weights may be within its folder, in order of preference. A model's own graph
# comes first, since it may be of an architecture that convert.py can't build.
_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_WEIGHT_FILES = (*_ONNX_FILES, SAFETENSORS_FILE)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")  # such as "Xenova/all-MiniLM-L6-v2"


class NotDownloadedError(ModelError):
    """A model is not on this machine, and may not be downloaded now."""


class ModelFiles(NamedTuple):
    weights: Path  # an ONNX graph, or safetensors to build one from
    tokenizer: Path

    @property
    def folder(self) -> Path:
        """The folder that holds the model's settings."""
        return self.tokenizer.parent


def find_model(name: str, *, may_download: bool = True) -> ModelFiles:
    """The files of a model. `name` is a folder, or a name on the Hugging Face Hub."""
    if Path(name).is_absolute() or not _HUB_NAME.fullmatch(name):
        files = _files_in(Path(name), _WEIGHT_FILES)
    elif not (files := downloaded_files(name)):
        if not may_download or os.environ.get("HF_HUB_OFFLINE") == "1":
            raise NotDownloadedError(
                f"The model {name} has not been downloaded yet: run `ecphora doctor` with a "
                "network, and with HF_HUB_OFFLINE unset."
            )
        files = _files_in(hub.download(name, _weight_files(name)), _weight_files(name))
    if files is None:
        raise ModelError(
            f"There is no folder {name} with a {TOKENIZER_FILE} in it, and a "
            f"{SAFETENSORS_FILE} or a model.onnx."
        )
    return files


def downloaded_files(name: str) -> ModelFiles | None:
    """The files of a Hub model that has been downloaded whole, or None."""
    snapshots = hub.snapshots_of(name)
    pinned = [folder for folder in snapshots if folder.name == PINNED_REVISIONS.get(name)]
    choices = [(folder, _weight_files(name)) for folder in pinned]
    if name not in READING_MODELS:
        # An embedder's graph of any revision will do: a brain may have been embedded with it.
        choices += [(folder, _ONNX_FILES) for folder in snapshots]
    if name not in PINNED_REVISIONS:
        # Another program may have downloaded weights that only the model's own graph can run.
        choices += [(folder, [SAFETENSORS_FILE]) for folder in snapshots if _is_buildable(folder)]
    return next(filter(None, (_files_in(*choice) for choice in choices)), None)


def _weight_files(name: str) -> Sequence[str]:
    """Ecphora was tuned on one graph of each pinned model, so its other graphs are passed over."""
    if name not in PINNED_REVISIONS:
        return _WEIGHT_FILES
    return _ONNX_FILES[:1] if name == DEFAULT_MODEL else [SAFETENSORS_FILE]


def _files_in(folder: Path, weight_files: Sequence[str]) -> ModelFiles | None:
    tokenizer = folder / TOKENIZER_FILE
    for weights in (folder / name for name in weight_files):
        if os.path.isfile(weights) and os.path.isfile(tokenizer):  # noqa: PTH113 (is_file can raise)
            return ModelFiles(weights, tokenizer)
    return None


def _is_buildable(folder: Path) -> bool:
    try:
        read_architecture(folder)
    except ModelError:
        return False
    return True
