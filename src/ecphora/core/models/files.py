"""Find a model's files in a folder or in the Hugging Face cache, downloading them only once."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ecphora.errors import ModelError

# Where a model's ONNX file may be within its folder, in order of preference.
_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")  # such as "Xenova/all-MiniLM-L6-v2"


class ModelFiles(NamedTuple):
    graph: Path  # the .onnx file, which holds the network and its weights
    tokenizer: Path


def find_model(name: str) -> ModelFiles:
    """The files of a model. `name` is a folder, or a name on the Hugging Face Hub."""
    folder = Path(name)
    if folder.is_absolute() or not _HUB_NAME.fullmatch(name):
        if files := _files_in(folder):
            return files
        raise ModelError(
            f"There is no folder {name} with a {_TOKENIZER_FILE} and a model.onnx in it."
        )
    # Search the cache without `huggingface_hub`. That package is slow to import, which matters
    # because a hook starts a new process for every prompt.
    for snapshot in sorted(_hub_cache().glob(f"models--{name.replace('/', '--')}/snapshots/*")):
        if files := _files_in(snapshot):
            return files
    if os.environ.get("HF_HUB_OFFLINE") == "1":
        raise ModelError(f"The model {name} has not been downloaded yet: run `ecphora doctor`.")
    return _download(name)


def _files_in(folder: Path) -> ModelFiles | None:
    for graph in _ONNX_FILES:
        if (folder / graph).is_file() and (folder / _TOKENIZER_FILE).is_file():
            return ModelFiles(folder / graph, folder / _TOKENIZER_FILE)
    return None


def _hub_cache() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    home = Path(os.environ.get("HF_HOME") or caches / "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or home / "hub").expanduser()


def _download(name: str) -> ModelFiles:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        # This request fails fast when offline, where a download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(name, _TOKENIZER_FILE), timeout=10)
        tokenizer = hf_hub_download(name, _TOKENIZER_FILE, cache_dir=_hub_cache())
        for graph in _ONNX_FILES:
            try:
                path = hf_hub_download(name, graph, cache_dir=_hub_cache())
            except RemoteEntryNotFoundError:
                continue
            return ModelFiles(Path(path), Path(tokenizer))
    except Exception as error:  # the client raises its own errors, its HTTP library's and OSError
        reason = type(error).__name__
        raise ModelError(f"The model {name} could not be downloaded ({reason}).") from error
    raise ModelError(f"The model {name} has no ONNX file: name one that has.")
