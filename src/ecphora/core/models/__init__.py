"""Embedders: the default model, another ONNX model, or a user's function."""

import importlib
import re
from pathlib import Path

from ecphora.core.models.base import Embedder, EmbeddingFunction
from ecphora.core.models.function import FunctionEmbedder
from ecphora.errors import ModelError
from ecphora.forks import ProcessLock

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_FUNCTION_NAME = re.compile(r"[A-Za-z_][\w.]+:[A-Za-z_]\w*")
_LAST_LATIN = "\u024f"
_loaded: dict[str, Embedder] = {}
_loading = ProcessLock()


def load_embedder(choice: str | EmbeddingFunction) -> Embedder:
    """The embedder for a function, a "module:function", a folder or a model's name."""
    if not isinstance(choice, str):
        return FunctionEmbedder(choice)
    if _FUNCTION_NAME.fullmatch(choice):
        module, _, function = choice.partition(":")
        try:
            return FunctionEmbedder(getattr(importlib.import_module(module), function))
        except Exception as error:
            raise ModelError(f"The embedder {choice} can't be imported: {error!r}.") from error
    folder = Path(choice).expanduser()
    is_folder = choice != DEFAULT_MODEL and folder.is_dir()
    return load_model(str(folder.resolve()) if is_folder else choice)


def can_read(model: str, text: str) -> bool:
    """The default model knows English. To it, all texts in another script look much alike."""
    if model != DEFAULT_MODEL or text.isascii():
        return True
    letters = [sign for sign in text if sign.isalpha()]
    return sum(sign > _LAST_LATIN for sign in letters) <= len(letters) / 2


def load_model(name: str) -> Embedder:
    """An ONNX model. One copy serves all brains in the process."""
    with _loading:
        if name not in _loaded:
            from ecphora.core.models.onnx import OnnxEmbedder

            _loaded[name] = OnnxEmbedder(name)
        return _loaded[name]
