"""Read a git repository: its commits, the files that it doesn't ignore, and those files' dates."""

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

# An imported repository's config is untrusted. These overrides, and the "--no-..." options below,
# stop it from making git run a program or change its output format.
_GIT_COMMAND = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]
# Prints for each commit: NUL, the hash, author, date and message on their own lines, NUL, and then
# the changed files, one on each line.
_LOG_COMMITS = (
    "log --reverse --no-show-signature --no-renames --name-only --encoding=UTF-8 --no-color "
    "--format=%x00%H%n%aN%n%aI%n%B%x00"
)
# Prints for each commit, newest first: a line with its date, and for each changed file a line like
# ":100644 100644 OLD_BLOB_ID NEW_BLOB_ID M<tab>PATH".
_LOG_BLOBS = "log --raw -c --no-abbrev --no-show-signature --no-renames --no-color --format=%aI"
_MAX_FILES_LISTED = 10  # in a commit's memory
_MAX_HASHED_FILE_BYTES = 1 << 24  # a larger file gets no commit date
_SHA1_HEX_DIGITS = 40
# A line such as "Signed-off-by: Ana" or "Change-Id: I8f2".
_TRAILER = re.compile(r"^(?:[A-Z][a-z]+(?:-[A-Za-z]+)*-[Bb]y|Change-Id): .*\n?", re.MULTILINE)
_DEFAULT_MERGE_MESSAGE = re.compile(r"Merge (?:remote-tracking )?branch .*")


def is_git_folder(folder: Path) -> bool:
    """Whether this is a `.git` folder or a bare repository."""
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def unignored_files(folder: Path) -> list[Path]:
    """The files that git tracks, and the untracked ones that it is not told to ignore."""
    arguments = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing = "".join(_run_git(folder, *arguments))
    paths = {folder / name for name in listing.split("\0") if name}
    return sorted(path for path in paths if path.exists())


class CommitDates:
    """When each file at or under a path was last committed.

    A file's modification time is no substitute: in a fresh clone, it is the time of cloning.

    A file is looked up by its blob id, git's hash of its content, so a file with uncommitted edits
    has no date. `git status` could list those files too, but would run any filter program that the
    repository's config names.
    """

    def __init__(self, path: Path) -> None:
        self._folder, self._name = (path, ".") if path.is_dir() else (path.parent, path.name)

    def last_commit_date(self, path: Path) -> datetime | None:
        dates = self._dates_by_blob_id
        if not dates or path.stat().st_size > _MAX_HASHED_FILE_BYTES:
            return None
        content = path.read_bytes()
        algorithm = "sha1" if len(next(iter(dates))) == _SHA1_HEX_DIGITS else "sha256"
        # On Windows, git may check out with CRLF a file that it stores with LF.
        for blob in (content, content.replace(b"\r\n", b"\n")):
            blob_id = hashlib.new(algorithm, b"blob %d\0%b" % (len(blob), blob)).hexdigest()
            if blob_id in dates:
                return dates[blob_id]
        return None

    @cached_property
    def _dates_by_blob_id(self) -> dict[str, datetime]:
        dates: dict[str, datetime] = {}
        commit_date = ""
        pathspec = f":(literal){self._name}"  # "literal", since a file's name may hold a "*"
        with suppress(InputError):  # the path is not in a repository
            for line in _run_git(self._folder, *_LOG_BLOBS.split(), "--", pathspec):
                if line.startswith(":"):
                    with suppress(ValueError):
                        new_blob_id = line.partition("\t")[0].split()[-2]
                        dates.setdefault(new_blob_id, datetime.fromisoformat(commit_date))
                else:
                    commit_date = line.strip() or commit_date
        return dates


def read_history(folder: Path) -> Iterator[Item]:
    """A memory for each commit of the current branch, oldest first."""
    if not list(_run_git(folder, "rev-list", "--all", "--max-count=1")):
        yield Skipped(str(folder), "the repository has no commits yet")
        return
    fields = _split_at_nuls(_run_git(folder, *_LOG_COMMITS.split()))
    next(fields)  # the empty text before the first NUL
    for commit, changed_files in zip(fields, fields, strict=True):  # two fields at a time
        commit_hash, author, date, message = commit.split("\n", 3)
        text = _TRAILER.sub("", message).strip()
        if _DEFAULT_MERGE_MESSAGE.fullmatch(text):
            continue
        if paths := changed_files.strip().splitlines():
            text += f"\n\nFiles: {_list_paths(paths)}"
        try:
            at = datetime.fromisoformat(date)
        except ValueError:
            yield Skipped(f"{folder}, commit {commit_hash}", f"{date!r} is not a date")
            continue
        yield Note(text=text, who=author or None, at=at, source=f"git:{commit_hash}", kind="event")


def _list_paths(paths: list[str]) -> str:
    listed = ", ".join(paths[:_MAX_FILES_LISTED])
    unlisted_count = len(paths) - _MAX_FILES_LISTED
    return f"{listed} and {unlisted_count} more" if unlisted_count > 0 else listed


def _split_at_nuls(lines: Iterator[str]) -> Iterator[str]:
    """Split a stream of lines at each NUL. This is safe, since no commit message contains a NUL."""
    unfinished_field: list[str] = []
    for line in lines:
        *field_ends, rest = line.split("\0")
        for field_end in field_ends:
            yield "".join([*unfinished_field, field_end])
            unfinished_field.clear()
        unfinished_field.append(rest)
    yield "".join(unfinished_field)


def _run_git(folder: Path, *arguments: str) -> Iterator[str]:
    """The lines that git prints, as it prints them. If git fails, it is an InputError."""
    # Errors go to a file: a second pipe could fill up and block git while its output is read.
    with tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                [*_GIT_COMMAND, "-C", str(folder), *arguments],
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
