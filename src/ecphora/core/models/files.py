"""Find a model's files in a folder or in the Hugging Face cache, downloading them only once."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ecphora.errors import ModelError

_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class ModelFiles(NamedTuple):
    graph: Path
    tokenizer: Path


def find_model(name: str) -> ModelFiles:
    """The files of a folder, or of a model on the hub such as "Xenova/all-MiniLM-L6-v2"."""
    folder = Path(name)
    if folder.is_absolute() or not _HUB_NAME.fullmatch(name):
        if files := _files_in(folder):
            return files
        raise ModelError(f"There is no folder {name} with a {_TOKENIZER} and a model.onnx in it.")
    # Read the cache directly: the hub's client is slow to import, and a hook starts per prompt.
    for snapshot in sorted(_hub_cache().glob(f"models--{name.replace('/', '--')}/snapshots/*")):
        if files := _files_in(snapshot):
            return files
    if os.environ.get("HF_HUB_OFFLINE") == "1":
        raise ModelError(f"The model {name} has not been downloaded yet: run `ecphora doctor`.")
    return _download(name)


def _files_in(folder: Path) -> ModelFiles | None:
    for graph in _GRAPHS:
        if (folder / graph).is_file() and (folder / _TOKENIZER).is_file():
            return ModelFiles(folder / graph, folder / _TOKENIZER)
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
        # One quick question first, since a download retries for half a minute when offline.
        get_hf_file_metadata(hf_hub_url(name, _TOKENIZER), timeout=10)
        tokenizer = hf_hub_download(name, _TOKENIZER, cache_dir=_hub_cache())
        for graph in _GRAPHS:
            try:
                path = hf_hub_download(name, graph, cache_dir=_hub_cache())
            except RemoteEntryNotFoundError:
                continue
            return ModelFiles(Path(path), Path(tokenizer))
    except Exception as error:  # the client raises its own errors, its HTTP library's and OSError
        reason = type(error).__name__
        raise ModelError(f"The model {name} could not be downloaded ({reason}).") from error
    raise ModelError(f"The model {name} has no ONNX file: name one that has.")
