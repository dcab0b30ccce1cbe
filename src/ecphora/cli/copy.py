"""`ecphora copy` and `ecphora backup`: copy a store's brains, even while they are in use."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ecphora.cli.terminal import Terminal
from ecphora.errors import NotFoundError
from ecphora.operations.plain_text import count_text

if TYPE_CHECKING:
    from ecphora import Copied

_ONLY_OPTION = typer.Option(metavar="NAME", help="Copy only this brain. Can be repeated.")


def copy(
    terminal: Terminal,
    source: Annotated[str, typer.Argument(help="The store to read: a file or a URL.")],
    target: Annotated[str, typer.Argument(help="The store to fill: a file or a URL.")],
    only: Annotated[list[str] | None, _ONLY_OPTION] = None,
) -> None:
    """Copy brains to another store, and check them by count and checksum."""
    terminal.store = source
    _require_existing_store(source)
    brain_names = [terminal.named_brain] if terminal.named_brain else []
    _report(terminal, terminal.brain.copy(target, [*brain_names, *(only or [])]))


def backup(
    terminal: Terminal,
    path: Annotated[str, typer.Argument(help="A new file, which will open as a store.")],
) -> None:
    """Back up every brain of the store, even while it is in use."""
    _require_existing_store(terminal.store)
    _report(terminal, terminal.brain.backup(path))


def _require_existing_store(store: str | None) -> None:
    """Raise if the store's file is missing: opening a mistyped path would create an empty store."""
    if store and "://" not in store and not Path(store).expanduser().exists():
        raise NotFoundError(f"There is no store at {store}: check the path.")


def _report(terminal: Terminal, copies: "list[Copied]") -> None:
    lines = [
        f"{copied.brain}: {count_text(copied.memories, 'memory', 'memories')} "
        f"copied and checked ({copied.checksum})"
        for copied in copies
    ]
    terminal.report(copies, "\n".join(lines))
