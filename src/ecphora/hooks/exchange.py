"""From what a hook was given to what it prints. A lone hook and a server both go through this."""

import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from ecphora.hooks.brains import Brains, Loans
from ecphora.hooks.dialects import DEFAULT_CLIENT, dialect_of
from ecphora.hooks.dialects.fields import read_fields
from ecphora.hooks.faults import HookError
from ecphora.hooks.handlers import respond

_OPTIONS = ("--client", "--store", "--brain", "--embedder", "--reader")


class Request(NamedTuple):
    """All that a hook's answer may depend on. A server's own folder and variables are not its."""

    event_id: str
    words: list[str]  # the command line, after `hook`
    folder: str
    environment: dict[str, str]
    input: bytes


class Exchange:
    """One event and its reply. Making it changes nothing: only `texts` does."""

    def __init__(self, request: Request, loans: Loans | None = None) -> None:
        options, self._fields = _parse_options(request.words), read_fields(request.input)
        self._dialect = dialect_of(options.get("client", DEFAULT_CLIENT))
        self.event_name = self._fields.name
        self.brains = Brains.named(options, request.environment, request.folder)._replace(
            event_id=request.event_id, loans=loans
        )
        event = self._dialect.read(self._fields, request.environment)
        self.event = event and event._replace(
            folder=os.path.join(request.folder, event.folder) if event.folder else request.folder,
            project=event.project and os.path.join(request.folder, event.project),
            environment=request.environment,
            brains=self.brains,
        )

    def texts(self) -> Iterator[str]:
        """Handle the event, and yield the texts for the agent."""
        return respond(self.event) if self.event else iter(())

    def reply(self, texts: list[str]) -> bytes:
        """What to print, to give the agent these texts."""
        reply = self._dialect.write(self._fields, "\n".join(dict.fromkeys(texts)))
        return b"" if reply is None else json.dumps(reply).encode() + b"\n"


def _parse_options(words: list[str]) -> dict[str, str]:
    """Read `--store FILE` or `--store=FILE`, and the like, as {"store": "FILE"}."""
    options = {}
    remaining = iter(words)
    for word in remaining:
        name, _, value = word.partition("=")
        if name not in _OPTIONS or not (value := value or next(remaining, "")):
            raise HookError(f"A hook takes {', '.join(_OPTIONS)}, each with a value: {name!r}.")
        options[name.removeprefix("--")] = value
    return options
