"""Open a store's SQLite file: check that it is a store, create its tables, and translate errors.

"Side files" are the two that SQLite keeps beside the store: the write-ahead log (STORE-wal) and
the log's shared-memory index (STORE-shm).
"""

import os
import random
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import apsw

from ecphora.core.stores.base import FORMAT
from ecphora.errors import FormatError, InputError, StoreError

_APPLICATION_ID = int.from_bytes(b"Ecph")  # in the file's header; it marks the file as a store
# What SQLite may raise when it can't create its side files: see `read_without_side_files`.
SIDE_FILE_ERRORS = (apsw.ReadOnlyError, apsw.CantOpenError, apsw.FullError, apsw.IOError)
_MEAN_PAUSE_SECONDS = 0.002  # between attempts to take a lock

Result = TypeVar("Result")

# brains:  `head` is the brain's latest revision, and `token` is the token of its latest commit.
# records: the latest version of each key. `body` is NULL for a deleted record.
# commits: the last revision and the random token of each commit, for checking a reader's `Cursor`.
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS brains (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, head INTEGER NOT NULL, token TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS records (
    brain INTEGER NOT NULL, key TEXT NOT NULL, revision INTEGER NOT NULL, body BLOB
);
CREATE UNIQUE INDEX IF NOT EXISTS by_key ON records (brain, key);
CREATE UNIQUE INDEX IF NOT EXISTS feed ON records (brain, revision);
CREATE TABLE IF NOT EXISTS commits (
    brain INTEGER, head INTEGER, token TEXT NOT NULL, PRIMARY KEY (brain, head)
) WITHOUT ROWID;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
"""


def resolve_path(location: str | os.PathLike[str]) -> Path:
    """The absolute path of a store."""
    try:
        path = Path(location).expanduser().resolve()
        str(path).encode()  # SQLite takes only names that are valid Unicode
    except (RuntimeError, OSError, UnicodeError) as error:
        raise InputError(f"The path {location!r} can't be used ({error}): name another.") from None
    return path


def connect(path: Path, lock_timeout: float) -> apsw.Connection:
    """A connection to a store, which is created if the file is missing or empty."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # memories are private; SQLite gives its side files the same mode
    if path.is_dir():
        raise StoreError(f"The store {path} is a folder: name a file, such as {path / 'brain.db'}.")
    if not os.access(path.parent, os.W_OK) and not _has_write_ahead_log(path):
        raise apsw.ReadOnlyError("its folder is read-only")
    connection = apsw.Connection(str(path))
    try:
        set_lock_timeout(connection, lock_timeout)
        connection.pragma("fullfsync", True)  # on macOS, plain fsync stops at the drive's cache
        if _needs_schema(connection, path):
            _create_schema(connection, lock_timeout)
        connection.pragma("synchronous", "FULL")
        connection.pragma("journal_size_limit", 16 << 20)  # bytes
        connection.pragma("cache_size", -16_000)  # a negative size is in kB
        # Windows can't shorten a mapped file, so VACUUM would leave erased text at its end.
        connection.pragma("mmap_size", 0 if sys.platform == "win32" else 64 << 20)
    except BaseException:
        connection.close()
        raise
    return connection


def read_without_side_files(
    path: Path, lock_timeout: float, read: Callable[[apsw.Connection], Result]
) -> Result:
    """Call `read` on a store whose side files can't be created: a read-only folder, a full disk.

    If a write-ahead log exists, SQLite can use it read-only. Otherwise the file must be opened as
    "immutable", and SQLite then takes no lock against writers. So each read gets a new connection,
    and is repeated if the file changed while it ran.
    """
    deadline = time.monotonic() + lock_timeout
    flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    while time.monotonic() < deadline:
        before = _file_state(path)
        uses_log = bool(before.log_size)
        option = "readonly_shm" if uses_log else "immutable"
        uri = f"{path.as_uri()}?{option}=1"
        try:
            with closing(apsw.Connection(uri, flags=flags)) as connection:
                set_lock_timeout(connection, lock_timeout)
                _needs_schema(connection, path)  # raises if the file is not a store
                result = read(connection)
            if uses_log or _file_state(path) == before:
                return result
        except apsw.Error:
            if _file_state(path) == before:
                raise
    raise apsw.BusyError


def update_format_version(connection: apsw.Connection, path: Path) -> None:
    """Set the file's format to `FORMAT` before a write, so that older versions refuse the file."""
    if (version := connection.pragma("user_version")) != FORMAT:
        _refuse_newer_format(version, path)
        connection.pragma("user_version", FORMAT)


def set_lock_timeout(connection: apsw.Connection, seconds: float) -> None:
    connection.set_busy_handler(partial(_pause_and_retry, seconds))


def to_store_error(error: apsw.Error | OSError, path: Path) -> StoreError:
    """The error to show for a failure of SQLite or of the disk."""
    match error:
        case apsw.NotADBError():
            return _not_a_store(path)
        case apsw.ReadOnlyError() | PermissionError():
            problem = "is read-only: allow writing to it and its folder, or name another store"
        case apsw.FullError():
            problem = "can't grow because the disk is full: free some space and try again"
        case apsw.IOError():
            problem = f"can't be read or written ({error}): check whether the disk is full"
        case apsw.BusyError():
            problem = "is locked by another process: try again later"
        case apsw.CorruptError():
            problem = "is damaged: restore it from a backup"
        case _:
            problem = f"can't be used ({error}): check the path and its permissions"
    return StoreError(f"The store {path} {problem}.")


class _FileState(NamedTuple):
    """Enough about a store's files to tell whether they have changed."""

    modified_ns: int
    size: int
    log_size: int | None  # None if there is no write-ahead log


def _file_state(path: Path) -> _FileState:
    status = path.stat()
    try:
        log_size = Path(f"{path}-wal").stat().st_size
    except FileNotFoundError:
        log_size = None
    return _FileState(status.st_mtime_ns, status.st_size, log_size)


def _has_write_ahead_log(path: Path) -> bool:
    return Path(f"{path}-wal").exists()


def _pause_and_retry(seconds: float, tries: int) -> bool:
    """SQLite's busy handler: pause, then say whether to try again. Gives up after `seconds`."""
    # Short random pauses share the lock fairly. SQLite's own pauses grow longer, so the writer that
    # has waited longest would keep losing the lock to newer ones.
    time.sleep(random.uniform(0, 2 * _MEAN_PAUSE_SECONDS))
    return tries < seconds / _MEAN_PAUSE_SECONDS


def _needs_schema(connection: apsw.Connection, path: Path) -> bool:
    """Whether the database is empty. Raises if it is another program's, or in a newer format."""
    application, version, tables = connection.execute(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
           FROM pragma_application_id, pragma_user_version"""
    ).get
    # SQLite treats a file of 1 byte as empty, but that is someone's file and must not be replaced.
    if application == 0 and tables == 0 and path.stat().st_size != 1:
        return True
    if application != _APPLICATION_ID:
        raise _not_a_store(path)
    _refuse_newer_format(version, path)
    return False


def _refuse_newer_format(version: int, path: Path) -> None:
    if version > FORMAT:
        raise FormatError(
            f"The store {path} has format {version}, from a newer version of Ecphora; "
            f"this one reads up to format {FORMAT}: upgrade Ecphora."
        )


def _create_schema(connection: apsw.Connection, lock_timeout: float) -> None:
    tries = 0
    while True:
        try:
            connection.pragma("journal_mode", "wal")
            break
        except apsw.BusyError:  # SQLite may skip the busy handler for this pragma
            tries += 1
            if not _pause_and_retry(lock_timeout, tries):
                raise
    connection.execute(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT")


def _not_a_store(path: Path) -> FormatError:
    return FormatError(f"The file {path} is not an Ecphora store: name another file.")
