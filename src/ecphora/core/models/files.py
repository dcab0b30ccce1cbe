"""Find a model's files in a folder or in the Hugging Face cache, downloading them only once."""

import logging
import os
import re
from pathlib import Path
from typing import NamedTuple

from ecphora.core.models.catalogue import DEFAULT_MODEL, PINNED_REVISIONS
from ecphora.errors import ModelError
from ecphora.settings import cache_folder, digest

_SAFETENSORS_FILE = "model.safetensors"
# Where a model's weights may be within its folder, in order of preference. A model's own graph
# comes first, since it may be of an architecture that convert.py can't build.
_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_WEIGHT_FILES = (*_ONNX_FILES, _SAFETENSORS_FILE)
_TOKENIZER_FILE = "tokenizer.json"
_SETTINGS_FILES = (
    "config.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")  # such as "Xenova/all-MiniLM-L6-v2"
_GRAPH_VERSION = "1"  # raise it when convert.py changes, so that cached graphs are built again

_log = logging.getLogger("ecphora")


class NotDownloadedError(ModelError):
    """A model is not on this machine, and may not be downloaded now."""


class ModelFiles(NamedTuple):
    graph: Path  # the .onnx file, which holds the network and its weights
    tokenizer: Path

    @property
    def folder(self) -> Path:
        """The folder that holds the model's settings."""
        return self.tokenizer.parent


def find_model(name: str, *, may_download: bool = True) -> ModelFiles:
    """The files of a model. `name` is a folder, or a name on the Hugging Face Hub."""
    if Path(name).is_absolute() or not _HUB_NAME.fullmatch(name):
        if not _is_complete(Path(name)):
            raise ModelError(
                f"There is no folder {name} with a {_TOKENIZER_FILE} in it, and a "
                f"{_SAFETENSORS_FILE} or a model.onnx."
            )
        return _files_in(Path(name))
    if snapshot := cached_snapshot(name):
        return _files_in(snapshot)
    if not may_download or os.environ.get("HF_HUB_OFFLINE") == "1":
        raise NotDownloadedError(
            f"The model {name} has not been downloaded yet: run `ecphora doctor`."
        )
    return _files_in(_download(name))


def cached_snapshot(name: str) -> Path | None:
    """The folder of a Hub model that has been downloaded whole, or None.

    This doesn't use `huggingface_hub`, which is slow to import: a hook starts a new process for
    every prompt.
    """
    snapshots = _hub_cache() / f"models--{name.replace('/', '--')}" / "snapshots"
    candidates = sorted(snapshots.glob(PINNED_REVISIONS.get(name, "*")))
    return next(filter(_is_complete, candidates), None)


def _is_complete(folder: Path) -> bool:
    has_weights = any((folder / name).is_file() for name in _WEIGHT_FILES)
    return has_weights and (folder / _TOKENIZER_FILE).is_file()


def _files_in(folder: Path) -> ModelFiles:
    own_graph = next((folder / name for name in _ONNX_FILES if (folder / name).is_file()), None)
    return ModelFiles(own_graph or _built_graph(folder), folder / _TOKENIZER_FILE)


def _built_graph(folder: Path) -> Path:
    """The graph for a folder's safetensors, which is built at its first use and then cached."""
    weights = (folder / _SAFETENSORS_FILE).resolve()
    identity = digest(_GRAPH_VERSION, str(weights), str(weights.stat().st_mtime_ns))
    graph = cache_folder() / "models" / f"{identity}.onnx"
    if not graph.is_file():
        from ecphora.core.models.convert import build_once

        build_once(weights, folder / "config.json", graph)
    return graph


def _hub_cache() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    home = Path(os.environ.get("HF_HOME") or caches / "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or home / "hub").expanduser()


def _download(name: str) -> Path:
    """Download a model, with the Hub client's progress bar. Returns its folder."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, model_info

    try:
        # This request fails fast when offline, where a download would retry for half a minute.
        model = model_info(name, revision=PINNED_REVISIONS.get(name), timeout=10)
        wanted = _files_to_download(name, [file.rfilename for file in model.siblings or ()])
        urls = [hf_hub_url(name, file, revision=model.sha) for file in wanted]
        megabytes = sum(get_hf_file_metadata(url).size or 0 for url in urls) / 1e6
        _log.warning("Downloading the model %s (%.0f MB). This happens once.", name, megabytes)
        paths = {
            file: hf_hub_download(name, file, revision=model.sha, cache_dir=_hub_cache())
            for file in wanted
        }
    except ModelError:
        raise
    except Exception as error:  # the client raises its own errors, its HTTP library's and OSError
        reason = type(error).__name__
        raise ModelError(f"The model {name} could not be downloaded ({reason}).") from error
    return Path(paths[_TOKENIZER_FILE]).parent


def _files_to_download(name: str, available: list[str]) -> list[str]:
    """The weights come last, so that a download that was cut short is never taken as whole."""
    # Ecphora was tuned on the graphs that convert.py builds, so a pinned model's own is not used.
    is_built_here = name in PINNED_REVISIONS and name != DEFAULT_MODEL
    choices = [_SAFETENSORS_FILE] if is_built_here else _WEIGHT_FILES
    weights = next((file for file in choices if file in available), None)
    if weights is None or _TOKENIZER_FILE not in available:
        raise ModelError(
            f"The model {name} lacks a {_TOKENIZER_FILE}, or has neither a {_SAFETENSORS_FILE} "
            "nor an ONNX file: name one that has them."
        )
    settings = [file for file in _SETTINGS_FILES if file in available]
    # A large ONNX graph keeps its weights beside it, in files such as model.onnx_data.
    external = [file for file in available if file.startswith(weights) and file != weights]
    return [*settings, _TOKENIZER_FILE, *external, weights]
