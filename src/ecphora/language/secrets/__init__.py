"""Mask passwords, keys and tokens, so that captured and imported text never stores a secret.

Each module finds secrets by a different clue: `commands` by the syntax around them, `settings` and
`tables` by their names, `prose` by the sentence that they are in, and `tokens` and `cards` by
their own format. `private` hides what the writer has marked.
"""

from typing import Any

from ecphora.language.secrets.cards import mask_cards
from ecphora.language.secrets.commands import mask_in_commands
from ecphora.language.secrets.private import mask_private
from ecphora.language.secrets.prose import mask_in_prose
from ecphora.language.secrets.settings import mask_settings
from ecphora.language.secrets.tables import is_secret_field, mask_tables
from ecphora.language.secrets.tokens import mask_private_keys, mask_vendor_tokens
from ecphora.language.secrets.values import MASK

__all__ = ["MASK", "mask_data", "mask_secrets"]


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by `[secret]`, and each private part by `[private]`."""
    # Each step first looks for clue words in `lowered`, which is quicker than its patterns.
    lowered = text.lower()
    if "<private" in lowered:
        text = mask_private(text)
    if "private key" in lowered:
        text = mask_private_keys(text)
    for mask in (mask_in_commands, mask_settings, mask_in_prose, mask_tables, mask_cards):
        text = mask(text, lowered)
    return mask_vendor_tokens(text)


def mask_data(value: Any) -> Any:
    """Mask every string in nested lists and dicts. A key such as "password" masks its value."""
    if isinstance(value, str):
        return mask_secrets(value)
    if isinstance(value, list | tuple):
        return [mask_data(part) for part in value]
    if isinstance(value, dict):
        return {name: _mask_field(name, part) for name, part in value.items()}
    return value


def _mask_field(name: object, value: object) -> Any:
    if isinstance(value, str) and is_secret_field(str(name), value):
        return MASK
    return mask_data(value)
