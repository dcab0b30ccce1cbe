"""Helpers for the region classes: check their `brain` argument, and turn any value into a key."""

import json
import os
from hashlib import sha256

from ecphora import Brain
from ecphora.errors import InputError
from ecphora.python_values import encode

FilePath = str | os.PathLike[str]

_MAX_PLAIN_KEY_CHARS = 500
# A user's key that starts with one of these could collide with the key of another region's memory,
# a concept or a pattern, so it is hashed.
_RESERVED_PREFIXES = ("association:", "concept:", "digest:", "emotion:", "pattern:", "procedure:")


def key_for(key: object, prefix: str = "") -> str:
    """A valid key for a `Brain`: `prefix`, then the key if it is plain text, or else its hash."""
    if _is_plain_text(key):
        return f"{prefix}{key}"
    return f"{prefix}digest:{_digest(key)}"


def choose_brain(path_or_brain: object, brain: Brain | None) -> Brain | None:
    """Check a region's arguments, and return the brain among them, if any.

    Both `Hippocampus(brain)` and `Hippocampus("old.db", brain=brain)` are allowed.
    """
    if not isinstance(brain, Brain | None):
        raise InputError(f"The brain must be a Brain, not {type(brain).__name__}.")
    is_right_type = isinstance(path_or_brain, Brain | str | os.PathLike | None)
    if not is_right_type or "\0" in str(path_or_brain):
        raise InputError(f"Give a path or a Brain, not {path_or_brain!r:.60}.")
    return path_or_brain if isinstance(path_or_brain, Brain) else brain


def _is_plain_text(key: object) -> bool:
    if not isinstance(key, str) or not key.isprintable() or key.startswith(_RESERVED_PREFIXES):
        return False
    text = str(key)
    return bool(text.strip()) and len(text) <= _MAX_PLAIN_KEY_CHARS


def _digest(value: object) -> str:
    """A hash of any storable value. Stored keys contain it, so the recipe must not change."""
    layout, arrays = encode(value)
    parts = [json.dumps(layout).encode(), *(array.tobytes() for array in arrays)]
    return sha256(repr(parts).encode()).hexdigest()
