"""`ecphora export`: a brain as JSON Lines, or its graph for other tools."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import typer

from ecphora.cli.streams import escape_terminal_controls
from ecphora.cli.terminal import Terminal
from ecphora.errors import InputError
from ecphora.private_files import private_file

Format = Literal["jsonl", "graphml", "neo4j"]

_FORMAT_HELP = (
    "jsonl loses nothing, and `import` reads it. graphml is a file for Gephi or yEd, and neo4j a "
    "folder for `neo4j-admin database import`. Default: graphml for a .graphml file, else jsonl."
)
_SQLITE_HEADER = b"SQLite format 3\0"


def export(
    terminal: Terminal,
    path: Annotated[
        Path | None,
        typer.Argument(metavar="PATH", help="Where to write. Default: standard output."),
    ] = None,
    format: Annotated[Format | None, typer.Option(metavar="FORMAT", help=_FORMAT_HELP)] = None,
) -> None:
    """Write out a whole brain, or its graph."""
    path = None if path is None or path == Path("-") else path.expanduser()
    format = format or ("graphml" if path and path.suffix.lower() == ".graphml" else "jsonl")
    if path is None and format != "jsonl":
        raise InputError(f"The {format} format is written to a path: give one.")
    brain = terminal.brain
    terminal.note_brain_name()
    if path is None:
        _write_lines(brain.export(), sys.stdout.buffer)
        return
    _refuse_database(path)
    if format == "jsonl":
        with terminal.progress("Exporting records") as progress:
            _save_atomically(_with_progress(brain.export(), progress), path)
    else:
        from ecphora.exporters import write_graphml, write_neo4j

        with terminal.busy("Exporting the graph"):
            write = write_graphml if format == "graphml" else write_neo4j
            write(brain.whole_graph(), path)
    terminal.report({"path": str(path), "format": format}, f"Exported to {path}.")


def _refuse_database(path: Path) -> None:
    """Refuse to overwrite an SQLite file: `ecphora export brain.db` would destroy the store."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
                raise InputError(f"{path} is a database, which this would overwrite: name another.")


def _with_progress(lines: Iterable[str], progress: Callable[[int, int], None]) -> Iterator[str]:
    for done, line in enumerate(lines):
        progress(done, 0)
        yield line


def _write_lines(lines: Iterable[str], file: BinaryIO) -> None:
    """Write JSON lines as UTF-8, whatever the console's encoding."""
    for line in lines:
        file.write(escape_terminal_controls(line).encode())
    file.flush()


def _save_atomically(lines: Iterable[str], path: Path) -> None:
    """Write the file. If the export fails, an earlier file at this path is left unchanged."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}: make it first.")
    with private_file(path) as file:
        _write_lines(lines, file)
