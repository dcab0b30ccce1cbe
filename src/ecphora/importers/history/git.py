"""Read a git repository: its commits, the files that it doesn't ignore, and those files' dates."""

import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ecphora.core.results import COMMIT_PREFIX
from ecphora.errors import InputError
from ecphora.importers.items import Item, Note, Skipped

# An imported repository's config is untrusted. These overrides, and the "--no-..." options below,
# stop it from making git run a program or change its output format.
_GIT_COMMAND = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]
# Prints for each commit: NUL, the hash, author, date and message on their own lines, NUL, and then,
# with --name-only, the changed files, one on each line.
_LOG_COMMITS = (
    "log --no-show-signature --no-renames --encoding=UTF-8 --no-color "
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
    yield from _read_log(folder, "--reverse", "--name-only")


def read_commits(folder: Path, hashes: list[str], *, with_files: bool = True) -> Iterator[Item]:
    """A memory for each of these commits, in the order given."""
    if hashes:
        options = ["--name-only"] if with_files else []
        yield from _read_log(folder, *options, "--no-walk=unsorted", tips=hashes)


def list_commits(folder: Path, *arguments: str, tips: Collection[str] = ()) -> list[str]:
    """The hashes that `git rev-list` gives for the arguments and the commits in `tips`."""
    # Hooks run this unasked. A partial clone would fetch, with a program that its config names.
    no_fetching = {"GIT_ALLOW_PROTOCOL": "none"}
    # The "--" says that "HEAD" is no file's name.
    lines = _run_git(folder, "rev-list", *arguments, "--", tips=tips, variables=no_fetching)
    return [line.strip() for line in lines]


def commits_in_head_at(folder: Path, time: datetime) -> list[str]:
    """The commits that HEAD had at a time, by the reflog, or failing that by their dates."""
    date = f"{int(time.timestamp())} +0000"
    try:
        return list_commits(folder, f"--until={date}", f"HEAD@{{{date}}}")
    except InputError:  # there is no reflog
        return list_commits(folder, f"--until={date}", "HEAD")


def _read_log(folder: Path, *arguments: str, tips: Collection[str] = ()) -> Iterator[Item]:
    fields = _split_at_nuls(_run_git(folder, *_LOG_COMMITS.split(), *arguments, tips=tips))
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
        source = COMMIT_PREFIX + commit_hash
        yield Note(text=text, who=author or None, at=at, source=source, kind="event")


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


def _run_git(
    folder: Path, *arguments: str, tips: Collection[str] = (), variables: Mapping[str, str] = {}
) -> Iterator[str]:
    """The lines that git prints, as it prints them. If git fails, it is an InputError.

    `tips` are commits to start from. They go to standard input, since there may be many.
    """
    command, *options = arguments
    options = ["--stdin", *options] if tips else options
    # Errors go to a file: a second pipe could fill up and block git while its output is read.
    with tempfile.TemporaryFile() as errors, tempfile.TemporaryFile() as standard_input:
        standard_input.write("".join(f"{tip}\n" for tip in tips).encode())
        standard_input.seek(0)
        try:
            process = subprocess.Popen(
                [*_GIT_COMMAND, "-C", str(folder), command, *options],
                env={**os.environ, **variables},
                stdin=standard_input,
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
