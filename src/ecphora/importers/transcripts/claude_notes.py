"""Read the notes that Claude Code keeps of a project: ~/.claude/projects/FOLDER/memory/*.md."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from ecphora.errors import InputError
from ecphora.importers.files import File, Format
from ecphora.importers.items import FileStart, Item, ProjectNotes
from ecphora.importers.transcripts.homes import CLAUDE_PROJECT
from ecphora.projects.recorded import known_folders

_NOTE = re.compile(rf"/({CLAUDE_PROJECT})/memory/.+\.md$")


def note_folder(file: File, folder: str) -> None:
    """Note a transcript's folder, for the notes that are read after it."""
    _folders_by_name(file)[_name_of(folder)] = folder


def project_of_note(path: str) -> str | None:
    """The name of the project's folder, if this is the path of a note."""
    found = _NOTE.search(PurePath(path).as_posix())
    return found[1] if found else None


def _read_note(file: File) -> Iterator[Item]:
    from ecphora.importers.notes.markdown import read_markdown

    if (name := project_of_note(file.name)) is None:
        raise InputError("it is not in the memory folder of one of Claude Code's projects")
    folders = _folders_by_name(file)
    if name not in folders:
        known = (folder for folder in known_folders() if _name_of(folder) == name)
        root = Path(f"{name[0]}:/" if name[0].isalpha() else "/")
        # A folder that can't be found is known by this name alone, and gets a brain of its own.
        folders[name] = next(known, None) or next(_folders_named(name, root), name)
    yield ProjectNotes(folders[name], FileStart(file.name, FORMAT.name), list(read_markdown(file)))


def _folders_by_name(file: File) -> dict[str, str]:
    folders: dict[str, str] = file.options.cache.setdefault("Claude Code's folders", {})
    return folders


def _folders_named(name: str, within: Path) -> Iterator[str]:
    """Transcripts are deleted after a month, and then only the name says whose the notes are."""
    with suppress(OSError):
        for entry in sorted(within.iterdir()):
            if f"{name}-".startswith(f"{_name_of(str(entry))}-") and os.path.isdir(entry):  # noqa: PTH112
                is_whole = _name_of(str(entry)) == name
                yield from [str(entry)] if is_whole else _folders_named(name, entry)


def _name_of(folder: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", folder)


FORMAT = Format(
    "claude-code-notes", "signed", lambda file: bool(project_of_note(file.name)), _read_note
)
