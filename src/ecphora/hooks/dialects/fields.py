"""The JSON object that a client sends. Any field may be missing, or of another type."""

import json
from typing import Any

from ecphora.hooks.faults import HookError


class Fields:
    def __init__(self, given: object) -> None:
        self._given = given

    @property
    def name(self) -> str:
        """The client's own name for the event."""
        return self.text("hook_event_name")

    def get(self, *path: str) -> Any:
        """A nested field, as in `get("tool_input", "command")`. None if it is missing."""
        value: Any = self._given
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def text(self, *path: str) -> str:
        """Like `get`, but "" unless the field is text.

        NULs and lone surrogates can't be stored, so they go. A lone surrogate appears when a client
        cuts a text inside an emoji.
        """
        value = self.get(*path)
        if not isinstance(value, str):
            return ""
        return value.encode(errors="replace").decode().replace("\0", "")

    def each(self, *path: str) -> list["Fields"]:
        """The items of a field that is a list."""
        value = self.get(*path)
        return list(map(Fields, value)) if isinstance(value, list) else []


def read_fields(given: bytes) -> Fields:
    """Parse standard input's raw bytes, ignoring the console's encoding."""
    try:
        fields = Fields(json.loads(given.decode(json.detect_encoding(given), "replace")))
    except ValueError:
        raise HookError("The hook's input is not JSON.") from None
    if not fields.name:
        raise HookError("The hook's input is not an event: it has no hook_event_name.")
    return fields


def parse_fields(text: str | bytes) -> Fields:
    """JSON from elsewhere, such as a transcript's line. If it is broken, every field is missing."""
    try:
        return Fields(json.loads(text))
    except ValueError:
        return Fields(None)
