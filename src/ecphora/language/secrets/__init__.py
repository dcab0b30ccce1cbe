"""Mask passwords, keys and tokens, so that captured and imported text never stores one."""

from typing import Any

from ecphora.language.secrets.names import mask_named
from ecphora.language.secrets.places import mask_by_place
from ecphora.language.secrets.prose import mask_in_prose
from ecphora.language.secrets.shapes import mask_private_keys, mask_tokens
from ecphora.language.secrets.tables import is_secret_field, mask_tables
from ecphora.language.secrets.values import MASK

__all__ = ["MASK", "mask_data", "mask_secrets"]


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by `[secret]`, and nothing else changed."""
    lowered = text.lower()  # each step looks here first for a word that it needs
    if "private key" in lowered:
        text = mask_private_keys(text)
    for mask in (mask_by_place, mask_named, mask_in_prose, mask_tables):
        text = mask(text, lowered)
    return mask_tokens(text)


def mask_data(value: Any) -> Any:
    """Plain data with the secrets of every string masked. A field's name counts as a clue."""
    if isinstance(value, str):
        return mask_secrets(value)
    if isinstance(value, list | tuple):
        return [mask_data(part) for part in value]
    if isinstance(value, dict):
        return {name: _mask_field(name, part) for name, part in value.items()}
    return value


def _mask_field(name: object, value: object) -> Any:
    return (
        MASK if isinstance(value, str) and is_secret_field(str(name), value) else mask_data(value)
    )
