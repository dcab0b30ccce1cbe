"""What the regions share: how they take a brain, and how any value becomes a key."""

import os

from ecphora import Brain
from ecphora.errors import InputError
from ecphora.python_values import digest_of

File = str | os.PathLike[str]

_LONGEST_PLAIN_KEY = 500
# The beginnings of keys that belong to other kinds of memory.
_RESERVED = ("association:", "concept:", "digest:", "emotion:", "pattern:", "procedure:")


def key_for(key: object, prefix: str = "") -> str:
    """A key that the engine takes: the text itself where that will do, or else its digest."""
    is_text = isinstance(key, str) and key.isprintable() and not key.startswith(_RESERVED)
    if is_text and str(key).strip() and len(str(key)) <= _LONGEST_PLAIN_KEY:
        return f"{prefix}{key}"
    return f"{prefix}digest:{digest_of(key)}"


def brain_among(place: object, brain: Brain | None) -> Brain | None:
    """A region's brain, which may also be given in the place of its file or folder."""
    if not isinstance(brain, Brain | None):
        raise InputError(f"The brain must be a Brain, not {type(brain).__name__}.")
    if not isinstance(place, Brain | str | os.PathLike | None) or "\0" in str(place):
        raise InputError(f"Give a path or a Brain, not {place!r:.60}.")
    return place if isinstance(place, Brain) else brain
