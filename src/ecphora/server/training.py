"""The server's `train` operation, which imports files, but only from the allowed folders."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ecphora.errors import InputError
from ecphora.operations import Done, Operation
from ecphora.operations.plain_text import count_text, done_text, one_line
from ecphora.operations.table import parameters_of
from ecphora.operations.topics import REMEMBERING
from ecphora.server.tokens import ForbiddenError

if TYPE_CHECKING:
    from ecphora import Brain


def train_within(folders: Sequence[Path]) -> Operation:
    """Build the `train` operation, limited to files inside `folders`."""
    allowed = [folder.expanduser().resolve() for folder in folders]
    for folder in allowed:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder} to allow reading from.")

    def train(
        brain: "Brain",
        path: Annotated[str, "A file or folder, within those that the server may read."],
    ) -> Done:
        source = _resolve_allowed_path(path, allowed)
        from ecphora.importers import import_into

        report = import_into(brain, source)
        added = count_text(report.added, "new memory", "new memories")
        lines = [f"Imported {count_text(report.read, 'item')}: {added}."]
        if report.skipped:
            lines += [
                f"Skipped {report.skipped:,}:",
                *(one_line(str(skip)) for skip in report.skips),
            ]
        return Done("\n".join(lines), report.added)

    return Operation(
        command="train",
        topic=REMEMBERING,
        help="Import documents, chat exports, git history or a database's schema.\n\n"
        "A second run adds only what is new. The server must be started with --allow-read.",
        parameters=parameters_of(train),
        result=Done,
        effect="write",
        text=done_text,
        function=train,
    )


def _resolve_allowed_path(path: str, allowed: list[Path]) -> Path:
    """Resolve a path and its symbolic links, and refuse it unless it is in an allowed folder.

    A relative path starts from the first allowed folder.
    """
    if not allowed:
        raise ForbiddenError(
            "Reading files is off: pass the text to remember, "
            "or start the server with --allow-read FOLDER."
        )
    folder_list = ", ".join(map(os.fspath, allowed))
    outside_error = ForbiddenError(
        f"{path!r:.200} is outside the folders that may be read: {folder_list}."
    )
    # Refuse a network path before resolving it: on Windows, just resolving \\host\share sends the
    # user's credentials to that host.
    drive = Path(path).drive.lower()
    if drive.startswith("\\\\") and drive not in {folder.drive.lower() for folder in allowed}:
        raise outside_error
    try:
        target = (allowed[0] / Path(path).expanduser()).resolve()
    except (OSError, ValueError, RuntimeError):
        raise InputError(f"{path!r:.200} is not a usable path.") from None
    if not any(target.is_relative_to(folder) for folder in allowed):
        raise outside_error
    return target
