"""Find the files to import in a path, a folder, a repository or a stream."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from hashlib import file_digest
from pathlib import Path, PurePath
from typing import BinaryIO

from ecphora import checks
from ecphora.errors import InputError
from ecphora.importers.archives import read_file
from ecphora.importers.damage import skip_on_error
from ecphora.importers.files import File
from ecphora.importers.history import git
from ecphora.importers.items import FileStart, FolderEnd, FolderStart, Item, Options, Skipped
from ecphora.importers.notes.titles import namesakes
from ecphora.importers.schemas.databases import is_database_url, read_database
from ecphora.importers.selection import (
    HIDDEN,
    PROGRAM_DATA,
    SOURCE_CODE_SUFFIXES,
    is_documentation,
    is_hidden,
    skip_reason_by_name,
)
from ecphora.importers.transcripts.homes import HIDDEN_HOMES, ClientFiles
from ecphora.importers.unpacking import Unpacking

_FINGERPRINTED_BYTES = 1 << 16


def read_source(source: str | os.PathLike[str] | BinaryIO, options: Options) -> Iterator[Item]:
    """The items of a file, an archive, a folder, a repository or a database."""
    if not isinstance(source, str | os.PathLike):
        return skip_on_error("standard input", partial(_read_stream, source, options))
    if isinstance(source, str) and is_database_url(source):
        return read_database(source)
    path = Path(source).expanduser().resolve()
    if not str(source) or not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
        raise InputError(f"There is no file or folder at {str(source)!r}. Check the path.")
    if path.is_dir() or options.format == "git":
        return _read_folder(path, options)
    dates = git.CommitDates(path)
    return skip_on_error(
        str(path), partial(_read_path, path, path.parent, options, dates, is_named_by_user=True)
    )


def _read_folder(folder: Path, options: Options) -> Iterator[Item]:
    is_history_only = options.format == "git" or git.is_git_folder(folder)
    has_history = _is_repository(folder) and options.format is None
    if is_history_only or has_history:
        yield FileStart(str(folder), "git")
        yield from skip_on_error(str(folder), partial(git.read_history, folder))
    if is_history_only:
        return
    dates = git.CommitDates(folder)
    paths = list(_files_in(folder))
    clients = ClientFiles(folder, [path for path in paths if isinstance(path, Path)])
    is_code_repository = has_history and any(
        isinstance(path, Path) and path.suffix in SOURCE_CODE_SUFFIXES for path in paths
    )
    listed_count = len(paths)
    paths = [
        path
        for path in paths
        if not (isinstance(path, Path) and is_hidden(path.relative_to(folder)))
    ]
    yield replace(HIDDEN, count=listed_count - len(paths))
    if not paths:
        return  # its documents are not taken for deleted: it may be where a drive is mounted
    readable = (
        one for one in paths if isinstance(one, Path) and not skip_reason_by_name(one, clients)
    )
    options.namesakes.update(namesakes(map(str, readable), _fingerprint))
    yield FolderStart(str(folder))
    for path in paths:
        if isinstance(path, Skipped):
            yield path
        elif not_read := clients.reason_not_to_read(path, str(path)):
            yield not_read
        elif reason := skip_reason_by_name(path, clients) or _skip_reason_on_disk(path, folder):
            yield Skipped(str(path), reason)
        elif is_code_repository and not is_documentation(path.relative_to(folder)):
            yield Skipped(str(path), PROGRAM_DATA)
        else:
            yield from skip_on_error(str(path), partial(_read_path, path, folder, options, dates))
    yield FolderEnd(str(folder))


def _fingerprint(source: str) -> int | None:
    path = Path(source)
    with suppress(OSError):
        if path.is_file():  # and not a pipe, which would wait for a writer
            with path.open("rb") as stream:
                return hash(stream.read(_FINGERPRINTED_BYTES))
    return None


def _is_repository(folder: Path) -> bool:
    """A client's home may be in git for its settings, which then ignores its transcripts."""
    return (folder / ".git").exists() and folder.name not in HIDDEN_HOMES


def _files_in(folder: Path) -> Iterator[Path | Skipped]:
    """The files under a folder, its hidden subfolders, and a skip for each unreadable one."""
    if _is_repository(folder):
        with suppress(InputError):  # git failed, so the folder is walked instead
            yield from git.unignored_files(folder)
            return
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        yield from (Path(parent, name) for name in folders if is_hidden(PurePath(name)))
        folders[:] = sorted(name for name in folders if not is_hidden(PurePath(name)))
        yield from (Path(parent, name) for name in sorted(names))
    yield from (Skipped(error.filename, str(error.strerror)) for error in errors)


def _skip_reason_on_disk(path: Path, folder: Path) -> str | None:
    if not path.is_file():
        return "not a regular file"
    return None if path.resolve().is_relative_to(folder) else "a link that leaves the folder"


def _read_stream(stream: BinaryIO, options: Options) -> Iterator[Item]:
    """Read a stream through a temporary copy, since readers open a file several times."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stream")
        with path.open("w+b") as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            # The name is a hash of the content. With one name for all streams, each import would
            # count as an edit of the previous one, and supersede its sections.
            name = f"stream:{file_digest(copy, 'sha256').hexdigest()[:12]}"
        file = File(name, lambda: path.open("rb"), datetime.now(UTC), options, path)
        yield from read_file(file, Unpacking(path.stat().st_size), depth=0, is_named_by_user=True)


def _read_path(
    path: Path,
    folder: Path,
    options: Options,
    dates: git.CommitDates,
    *,
    is_named_by_user: bool = False,
) -> Iterator[Item]:
    """`folder` is the one that is being imported."""
    if not path.is_file():
        raise InputError("a pipe or a device is read only as standard input: use -")
    status = path.stat()
    modified = dates.last_commit_date(path) or checks.unix_time(int(status.st_mtime))

    def nearby(relative_path: str) -> File | None:
        other = Path(os.path.normpath(path.parent / relative_path))
        return None if _skip_reason_on_disk(other, folder) else file_at(other)

    def file_at(path: Path) -> File:
        return File(str(path), lambda: path.open("rb"), modified, options, path, nearby)

    unpacking = Unpacking(status.st_size)
    return read_file(file_at(path), unpacking, depth=0, is_named_by_user=is_named_by_user)
