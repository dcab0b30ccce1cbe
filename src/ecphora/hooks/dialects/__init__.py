"""Translate between each client's JSON and the neutral `Event`. A client is one module here."""

from collections.abc import Mapping
from typing import Any, Protocol

from ecphora.hooks.dialects import claude_code
from ecphora.hooks.dialects.fields import Fields
from ecphora.hooks.events import Event
from ecphora.hooks.faults import HookError


class Dialect(Protocol):
    def read(self, fields: Fields, environment: Mapping[str, str]) -> Event | None:
        """None if the event is of no interest."""

    def write(self, fields: Fields, text: str) -> dict[str, Any] | None:
        """The reply that gives the agent `text`, which may be empty. None to print nothing."""


DEFAULT_CLIENT = "claude-code"
_DIALECTS: dict[str, Dialect] = {"claude-code": claude_code}


def dialect_of(client: str) -> Dialect:
    if client not in _DIALECTS:
        raise HookError(f"A hook's --client is one of {', '.join(_DIALECTS)}.")
    return _DIALECTS[client]
