"""`ecphora watch`: a line for each change to a brain, as it happens."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from ecphora.cli.terminal import Terminal
from ecphora.operations.plain_text import one_line

if TYPE_CHECKING:
    from ecphora import Event

_TIMEOUT_OPTION = typer.Option(metavar="SECONDS", help="Stop after this long without an event.")


def watch(terminal: Terminal, timeout: Annotated[float | None, _TIMEOUT_OPTION] = None) -> None:
    """Print what any process does to the brain, as it happens."""
    events = terminal.brain.watch(timeout=timeout)
    terminal.note(f"Watching {terminal.brain_name}. Press Ctrl-C to stop.")
    with suppress(KeyboardInterrupt):
        for event in events:
            terminal.report(event, one_line(f"{event.kind} {_subject(event)}"))


def _subject(event: "Event") -> str:
    if event.id:
        return f"{event.id} {event.memory.text if event.memory else ''}"
    if event.link:
        return f"{event.link.start} {event.link.kind} {event.link.end}"
    return "(the brain was dropped or set back: what it holds now follows)"
