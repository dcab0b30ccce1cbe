"""Read a git repository's history: one memory a commit, oldest first."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from ecphora.errors import InputError
from ecphora.importers.items import Item, Note, Skipped

# A repository's own settings must not make git run a program or change what it prints.
_GIT = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]
_LOG = "log --reverse --no-show-signature --no-renames --name-only --encoding=UTF-8 --no-color"
_FORMAT = "--format=%x00%H%n%aN%n%aI%n%B%x00"
_MOST_FILES = 10
_TRAILER = re.compile(r"^(?:[A-Z][a-z]+(?:-[A-Za-z]+)*-[Bb]y|Change-Id): .*\n?", re.MULTILINE)
_BARE_MERGE = re.compile(r"Merge (?:remote-tracking )?branch .*")


def is_git_folder(folder: Path) -> bool:
    """Whether this is a `.git` folder or a bare repository."""
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def unignored_files(folder: Path) -> list[Path]:
    listing = "".join(_git(folder, "ls-files", "-z", "-co", "--exclude-standard"))
    paths = {folder / name for name in listing.split("\0") if name}
    return sorted(path for path in paths if path.exists())


def read_history(folder: Path) -> Iterator[Item]:
    if not list(_git(folder, "rev-list", "--all", "--max-count=1")):
        yield Skipped(str(folder), "the repository has no commits yet")
        return
    fields = _fields(_git(folder, *_LOG.split(), _FORMAT))
    next(fields)
    for commit, files in zip(fields, fields, strict=True):
        name, author, date, message = commit.split("\n", 3)
        text = _TRAILER.sub("", message).strip()
        if _BARE_MERGE.fullmatch(text):
            continue
        if paths := files.strip().splitlines():
            more = f" and {len(paths) - _MOST_FILES} more" if len(paths) > _MOST_FILES else ""
            text += f"\n\nFiles: {', '.join(paths[:_MOST_FILES])}{more}"
        try:
            at = datetime.fromisoformat(date)
        except ValueError:
            yield Skipped(f"{folder}, commit {name}", f"{date!r} is not a date")
            continue
        yield Note(text=text, who=author or None, at=at, source=f"git:{name}", kind="event")


def _fields(lines: Iterator[str]) -> Iterator[str]:
    """The text between NULs, which no commit message can hold."""
    held: list[str] = []
    for line in lines:
        *ended, rest = line.split("\0")
        for piece in ended:
            yield "".join([*held, piece])
            held.clear()
        held.append(rest)
    yield "".join(held)


def _git(folder: Path, *arguments: str) -> Iterator[str]:
    with tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                [*_GIT, "-C", str(folder), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
                errors="replace",
            )
        except FileNotFoundError:
            raise InputError("git is not installed; install it to import a history") from None
        with process:
            yield from process.stdout or ()
        if process.returncode:
            errors.seek(0)
            raise InputError(f"git can't read it: {errors.read().decode(errors='replace').strip()}")
