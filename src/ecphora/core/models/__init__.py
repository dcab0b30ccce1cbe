"""Load an embedder, which turns texts into vectors: an ONNX model, or a user's function."""

import importlib
import re
from pathlib import Path

from ecphora.core.models.base import Embedder, EmbeddingFunction
from ecphora.core.models.catalogue import DEFAULT_MODEL
from ecphora.core.models.function import FunctionEmbedder
from ecphora.errors import ModelError
from ecphora.forks import ProcessLock
from ecphora.language.wording import is_mostly_non_latin

_FUNCTION_NAME = re.compile(r"[A-Za-z_][\w.]+:[A-Za-z_]\w*")  # such as "my_app.search:embed"
_loaded_models: dict[str, Embedder] = {}
_loading_locks: dict[str, ProcessLock] = {}  # by name, so that a download holds up no other model


def load_embedder(choice: str | EmbeddingFunction, *, may_download: bool = True) -> Embedder:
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
    return load_model(str(folder.resolve()) if is_folder else choice, may_download=may_download)


def can_embed(model: str, text: str) -> bool:
    """Whether the model's vector for this text is meaningful.

    The default model knows only English, and gives similar vectors to all texts in a non-Latin
    script. Any other model is assumed to handle any text.
    """
    return model != DEFAULT_MODEL or not is_mostly_non_latin(text)


def load_model(name: str, *, may_download: bool = True) -> Embedder:
    """Load an ONNX model by its name or folder. All brains in the process share one copy."""
    if not may_download and name not in _loaded_models:
        from ecphora.core.models.files import find_model

        find_model(name, may_download=False)  # raises, without waiting for another's download
    with _loading_locks.setdefault(name, ProcessLock()):
        if name not in _loaded_models:
            from ecphora.core.models.onnx import OnnxEmbedder

            _loaded_models[name] = OnnxEmbedder(name)
        return _loaded_models[name]
