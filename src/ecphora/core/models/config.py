"""Read a model's JSON settings, and check their types."""

import json
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from ecphora.errors import ModelError

S = TypeVar("S", bound=msgspec.Struct)

CONFIG_FILE = "config.json"
_ARCHITECTURES = ("bert", "roberta", "xlm-roberta")

_Count = Annotated[int, msgspec.Meta(ge=1)]


class Architecture(msgspec.Struct, frozen=True):
    """What convert.py needs of a config.json. The defaults are those of `transformers`."""

    model_type: str | None = None
    hidden_act: str = "gelu"
    position_embedding_type: str = "absolute"
    num_hidden_layers: _Count = 12
    num_attention_heads: _Count = 12
    layer_norm_eps: Annotated[float, msgspec.Meta(gt=0)] = 1e-12
    pad_token_id: Annotated[int, msgspec.Meta(ge=0)] | None = None


def read_architecture(folder: Path) -> Architecture:
    """Raises a ModelError unless a graph can be built for the model in this folder."""
    path = folder / CONFIG_FILE
    if not path.is_file():
        raise ModelError(f"The model in {folder} has no {CONFIG_FILE}, which its weights need.")
    found = read_settings(path, Architecture)
    kind = (found.model_type, found.hidden_act, found.position_embedding_type)
    if kind not in [(name, "gelu", "absolute") for name in _ARCHITECTURES]:
        raise ModelError(
            f"{path} describes the model type {found.model_type!r}, with {found.hidden_act} and "
            f"{found.position_embedding_type} positions. Only plain BERT, RoBERTa and XLM-R are "
            "read from safetensors: name a model that has an ONNX file."
        )
    return found


def read_settings(path: Path, kind: type[S]) -> S:
    """A file's settings, or the defaults if there is no such file."""
    try:
        # Unlike msgspec, `json` accepts a byte order mark, and the NaN that Python may write.
        return msgspec.convert(json.loads(path.read_bytes()), kind, strict=False)
    except FileNotFoundError:
        return kind()
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise ModelError(f"The model's file {path} can't be read: {error}.") from error
