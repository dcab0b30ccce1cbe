"""Make what was read from a file fit to be stored or shown."""

from typing import Any, cast

from ecphora.importers.items import Note
from ecphora.language.secrets import mask_data


def sanitized(note: Note) -> Note:
    """The note with its secrets masked and its lone surrogates replaced.

    A section's key, source and episode are not masked. They hold its file's path, by which the
    next import finds the section, and masking could make two paths the same.
    """
    fields = cast("dict[str, Any]", note)
    unmasked = ("key", "source", "episode") if "key" in note else ()
    clean = {
        name: without_surrogates(value if name in unmasked else mask_data(value))
        for name, value in fields.items()
    }
    return cast("Note", clean)


def without_surrogates(value: Any) -> Any:
    """Replace each lone surrogate, which can't be stored as UTF-8, by a question mark.

    Chat exports contain one where a message was cut in the middle of an emoji.
    """
    if isinstance(value, dict):
        return {name: without_surrogates(part) for name, part in value.items()}
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
