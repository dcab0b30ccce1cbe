"""Read how a sentence-transformer is meant to be run: its pooling, length and prefixes."""

import re
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from ecphora.core.models.config import CONFIG_FILE, read_settings
from ecphora.errors import ModelError

POOLINGS = ("mean", "cls", "max", "lasttoken")
_POOLING_FILE = "1_Pooling/config.json"
_INPUT_FILE = "sentence_bert_config.json"
_PROMPTS_FILE = "config_sentence_transformers.json"
USAGE_FILES = (CONFIG_FILE, _POOLING_FILE, _INPUT_FILE, _PROMPTS_FILE)

_UNUSED_POSITIONS = 2  # RoBERTa's table of positions starts with two rows that no token uses
# The E5 models need these prefixes, but say so only in their model cards.
_E5_NAME = re.compile(r"(?<![a-z\d])e5[-_](?:small|base|large)(?!.*instruct)", re.IGNORECASE)
_E5_PREFIXES = ("query: ", "passage: ")

_Length = Annotated[int, msgspec.Meta(ge=8)]


class Usage(NamedTuple):
    pooling: str  # one of `POOLINGS`: how the tokens' vectors become one
    max_tokens: int  # the longest input that the model was trained on
    is_lower_case: bool
    query_prefix: str
    passage_prefix: str


class _Positions(msgspec.Struct):
    max_position_embeddings: _Length = 514


class _Input(msgspec.Struct):
    max_seq_length: _Length | None = None
    do_lower_case: bool | None = None


class _Prompts(msgspec.Struct):
    prompts: dict[str, str | None] | None = None
    default_prompt_name: str | None = None


class _Pooling(msgspec.Struct):
    """A newer file names its pooling, and an older one has a flag for each."""

    pooling_mode: str | list[str] | None = None
    pooling_mode_mean_tokens: bool = False
    pooling_mode_mean_sqrt_len_tokens: bool = False  # the mean, at another length
    pooling_mode_cls_token: bool = False
    pooling_mode_max_tokens: bool = False
    pooling_mode_lasttoken: bool = False
    pooling_mode_weightedmean_tokens: bool = False


def read_usage(name: str, folder: Path) -> Usage:
    """The settings in a model's folder, which are in the format of sentence-transformers."""
    positions = read_settings(folder / CONFIG_FILE, _Positions).max_position_embeddings
    positions -= _UNUSED_POSITIONS
    input_settings = read_settings(folder / _INPUT_FILE, _Input)
    query_prefix, passage_prefix = _read_prefixes(name, folder / _PROMPTS_FILE)
    return Usage(
        pooling=_read_pooling(folder / _POOLING_FILE),
        max_tokens=min(input_settings.max_seq_length or positions, positions),
        is_lower_case=bool(input_settings.do_lower_case),
        query_prefix=query_prefix,
        passage_prefix=passage_prefix,
    )


def _read_prefixes(name: str, path: Path) -> tuple[str, str]:
    """What goes before a query, and what goes before a passage."""
    settings = read_settings(path, _Prompts)
    prompts = settings.prompts or {}
    default = prompts.get(settings.default_prompt_name or "") or ""
    query = prompts.get("query") or default
    passage = prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or default
    if not query and not passage and _E5_NAME.search(Path(name).name):
        return _E5_PREFIXES
    return query, passage


def _read_pooling(path: Path) -> str:
    settings = msgspec.structs.asdict(read_settings(path, _Pooling))
    named = settings.pop("pooling_mode")
    flagged = sorted({flag.split("_")[2] for flag, is_set in settings.items() if is_set})
    pooling = (named if isinstance(named, str) else " and ".join(named or flagged)) or "mean"
    if pooling not in POOLINGS:
        raise ModelError(f"{path} pools by {pooling}, which is none of {', '.join(POOLINGS)}.")
    return pooling
