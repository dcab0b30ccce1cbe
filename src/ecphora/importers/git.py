"""Read a git repository's history: one memory a commit, oldest first."""

import hashlib
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ecphora.errors import InputError
from ecphora.importers.items import Item, Note, Skipped

# A repository's own settings must not make git run a program or change what it prints.
_GIT = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]
_LOG = "log --reverse --no-show-signature --no-renames --name-only --encoding=UTF-8 --no-color"
_FORMAT = "--format=%x00%H%n%aN%n%aI%n%B%x00"
_BLOBS = "log --raw -c --no-abbrev --no-show-signature --no-renames --no-color --format=%aI"
_MOST_FILES = 10
_LARGEST_DATED = 1 << 24  # bytes
_TRAILER = re.compile(r"^(?:[A-Z][a-z]+(?:-[A-Za-z]+)*-[Bb]y|Change-Id): .*\n?", re.MULTILINE)
_BARE_MERGE = re.compile(r"Merge (?:remote-tracking )?branch .*")


def is_git_folder(folder: Path) -> bool:
    """Whether this is a `.git` folder or a bare repository."""
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def unignored_files(folder: Path) -> list[Path]:
    listing = "".join(_git(folder, "ls-files", "-z", "-co", "--exclude-standard"))
    paths = {folder / name for name in listing.split("\0") if name}
    return sorted(path for path in paths if path.exists())


class CommitDates:
    """When the files at or under a path were last committed. A clone dates them all today.

    A file is known by its content, so one with uncommitted edits has no such date. Asking git
    which files are edited would let the repository's settings run a filter program.
    """

    def __init__(self, path: Path) -> None:
        self._folder, self._name = (path, ".") if path.is_dir() else (path.parent, path.name)

    def of(self, path: Path) -> datetime | None:
        if not self._by_blob or path.stat().st_size > _LARGEST_DATED:
            return None
        content = path.read_bytes()
        algorithm = "sha1" if len(next(iter(self._by_blob))) == 40 else "sha256"
        for stored in (content, content.replace(b"\r\n", b"\n")):  # Windows checks out CRLF
            blob = hashlib.new(algorithm, b"blob %d\0%b" % (len(stored), stored)).hexdigest()
            if blob in self._by_blob:
                return self._by_blob[blob]
        return None

    @cached_property
    def _by_blob(self) -> dict[str, datetime]:
        found: dict[str, datetime] = {}
        date = ""
        with suppress(InputError):  # it is in no repository
            for line in _git(self._folder, *_BLOBS.split(), "--", f":(literal){self._name}"):
                if line.startswith(":"):
                    with suppress(ValueError):
                        blob = line.partition("\t")[0].split()[-2]
                        found.setdefault(blob, datetime.fromisoformat(date))
                else:
                    date = line.strip() or date
        return found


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
