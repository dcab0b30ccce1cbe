"""Find a model in the Hugging Face cache, and download one into it."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ecphora.core.models.catalogue import PINNED_REVISIONS
from ecphora.core.models.config import read_architecture
from ecphora.core.models.usage import USAGE_FILES
from ecphora.errors import ModelError

TOKENIZER_FILE = "tokenizer.json"
SAFETENSORS_FILE = "model.safetensors"
_TIMEOUT_SECONDS = 10

_log = logging.getLogger("ecphora")


def hub_home() -> Path:
    """The folder of the Hub's client, which is too slow to import in every hook's process."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return Path(os.environ.get("HF_HOME") or caches / "huggingface").expanduser()


def snapshots_of(name: str) -> list[Path]:
    """A folder for each revision of a model of which anything has been downloaded."""
    try:
        return sorted((_hub_cache() / f"models--{name.replace('/', '--')}/snapshots").iterdir())
    except OSError:
        return []


def download(name: str, weight_files: Sequence[str]) -> Path:
    """Download a model, with the first of `weight_files` that it has. Returns its folder."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import HfApi, hf_hub_url

    hub = HfApi(endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None)
    try:
        # This request fails fast when offline, where a download would retry for half a minute.
        model = hub.model_info(name, revision=PINNED_REVISIONS.get(name), timeout=_TIMEOUT_SECONDS)
        available = [file.rfilename for file in model.siblings or ()]
        weights = _choose_weights(name, weight_files, available)
        get = partial(hub.hf_hub_download, name, revision=model.sha, cache_dir=_hub_cache())
        settings = [Path(get(file)) for file in USAGE_FILES if file in available]
        if weights == SAFETENSORS_FILE:
            read_architecture(settings[0].parent)  # refuse a model before its weights are fetched
        # A large ONNX graph keeps its weights beside it, in files such as model.onnx_data.
        large_files = [file for file in available if file.startswith(weights) and file != weights]
        large_files.append(weights)
        size = sum(
            hub.get_hf_file_metadata(url=url, timeout=_TIMEOUT_SECONDS).size or 0
            for file in large_files
            for url in [hf_hub_url(name, file, revision=model.sha, endpoint=hub.endpoint)]
        )
        _log.warning("Downloading the model %s (%.0f MB). This happens once.", name, size / 1e6)
        return _fetch_in_order(get, large_files, available, is_pinned=name in PINNED_REVISIONS)
    except ModelError:
        raise
    except Exception as error:  # the client raises its own errors, its HTTP library's and OSError
        raise ModelError(f"The model {name} could not be downloaded ({_reason(error)}).") from error


def _hub_cache() -> Path:
    return Path(os.environ.get("HF_HUB_CACHE") or hub_home() / "hub").expanduser()


def _choose_weights(name: str, weight_files: Sequence[str], available: list[str]) -> str:
    weights = next((file for file in weight_files if file in available), None)
    if weights is None:
        raise ModelError(
            f"The model {name} has no {SAFETENSORS_FILE} and no model.onnx: name one that has."
        )
    needed = [TOKENIZER_FILE, USAGE_FILES[0]] if weights == SAFETENSORS_FILE else [TOKENIZER_FILE]
    if missing := [file for file in needed if file not in available]:
        raise ModelError(f"The model {name} has no {missing[0]}: name one that has.")
    return weights


def _fetch_in_order(
    get: Callable[[str], str], large_files: list[str], available: list[str], *, is_pinned: bool
) -> Path:
    """The tokenizer comes last, so that a download that was cut short is never taken as whole."""
    *_, weights = [Path(get(file)) for file in large_files]
    if weights.suffix == ".onnx" and not is_pinned:
        folder = Path(large_files[-1]).parent
        named = {(folder / file).as_posix() for file in _external_files(weights)}
        for file in sorted(named.intersection(available)):
            get(file)
    return Path(get(TOKENIZER_FILE)).parent


def _external_files(graph: Path) -> set[str]:
    """The files in which an ONNX graph says that its weights are. They may have any name."""
    import onnx

    content = onnx.load(graph, format="protobuf", load_external_data=False).graph
    constants = [attribute.t for node in content.node for attribute in node.attribute]
    return {
        entry.value
        for tensor in (*content.initializer, *constants)
        for entry in tensor.external_data
        if entry.key == "location"
    }


def _reason(error: Exception) -> str:
    """The client's own messages run to many lines, and may show a URL's password."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return "the Hub has no such model, or asks for a token"
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror}: {error.filename}"
    return getattr(error, "strerror", None) or type(error).__name__
