"""Read how a sentence-transformer is meant to be run: its pooling, length and prefixes."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ecphora.errors import ModelError

POOLINGS = ("mean", "cls", "max", "lasttoken")
_DEFAULT_MAX_TOKENS = 512
# The E5 models need these prefixes, but say so only in their model cards.
_E5_NAME = re.compile(r"\be5-(?:small|base|large)(?!.*instruct)")
_E5_PREFIXES = {"query": "query: ", "passage": "passage: "}


class Usage(NamedTuple):
    pooling: str  # one of `POOLINGS`: how the tokens' vectors become one
    max_tokens: int  # the longest input that the model was trained on
    is_lower_case: bool
    query_prefix: str
    passage_prefix: str


def read_usage(name: str, folder: Path) -> Usage:
    """The settings in a model's folder, which are in the format of sentence-transformers."""
    config = _read(folder / "config.json")
    input_config = _read(folder / "sentence_bert_config.json")
    prefixes = _read(folder / "config_sentence_transformers.json").get("prompts") or {}
    if not any(prefixes.values()) and _E5_NAME.search(Path(name).name):
        prefixes = _E5_PREFIXES
    # RoBERTa's table of positions has two rows that no token uses.
    positions = config.get("max_position_embeddings", _DEFAULT_MAX_TOKENS + 2) - 2
    return Usage(
        pooling=_pooling(_read(folder / "1_Pooling" / "config.json")),
        max_tokens=min(input_config.get("max_seq_length") or positions, positions),
        is_lower_case=bool(input_config.get("do_lower_case")),
        query_prefix=prefixes.get("query") or "",
        passage_prefix=prefixes.get("passage") or prefixes.get("document") or "",
    )


def _pooling(config: dict[str, Any]) -> str:
    """The config names its pooling, or else has flags such as "pooling_mode_cls_token"."""
    flagged = [key.split("_")[2] for key in config if "pooling_mode_" in key and config[key]]
    pooling = str(config.get("pooling_mode") or "+".join(flagged) or "mean")
    if pooling not in POOLINGS:
        raise ModelError(f"The model pools by {pooling}, which is none of {', '.join(POOLINGS)}.")
    return pooling


def _read(path: Path) -> dict[str, Any]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Any]) if path.exists() else {}
    except (OSError, msgspec.DecodeError) as error:
        raise ModelError(f"The model's file {path} can't be read: {error}.") from error
