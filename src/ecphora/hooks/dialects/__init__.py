"""Translate between each client's JSON and the neutral `Event`. A client is one module here.

A dialect may run in the MCP server's process, so it never reads `os.environ` or the working folder.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Protocol, cast

from ecphora.hooks.dialects.fields import Fields
from ecphora.hooks.events import Event
from ecphora.hooks.faults import HookError


class Dialect(Protocol):
    def read(self, fields: Fields, environment: Mapping[str, str]) -> Event | None:
        """None if the event is of no interest."""

    def write(self, fields: Fields, text: str) -> dict[str, Any] | None:
        """The reply that gives the agent `text`, which may be empty. None to print nothing."""


DEFAULT_CLIENT = "claude-code"
_CLIENTS = (DEFAULT_CLIENT, "codex", "cursor", "gemini", "opencode")


def dialect_of(client: str) -> Dialect:
    if client not in _CLIENTS:
        raise HookError(f"A hook's --client is one of {', '.join(_CLIENTS)}.")
    return cast(Dialect, import_module(f"{__name__}.{client.replace('-', '_')}"))
