"""Open a store's SQLite file: check what it is, set it up once, and explain what goes wrong."""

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

APPLICATION_ID = int.from_bytes(b"Ecph")
NO_SIDE_FILES = (apsw.ReadOnlyError, apsw.CantOpenError, apsw.FullError, apsw.IOError)
_PAUSE = 0.002

Result = TypeVar("Result")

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
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
"""


def locate(given: str | os.PathLike[str]) -> Path:
    """The absolute path of a store."""
    try:
        path = Path(given).expanduser().resolve()
        str(path).encode()  # SQLite takes only names that are valid Unicode
    except (RuntimeError, OSError, UnicodeError) as error:
        raise InputError(f"The path {given!r} can't be used ({error}): name another.") from None
    return path


def connect(path: Path, patience: float) -> apsw.Connection:
    """A connection to a store, which is created if the file is missing or empty."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # memories are private; SQLite gives its side files the same mode
    if path.is_dir():
        raise StoreError(f"The store {path} is a folder: name a file, such as {path / 'brain.db'}.")
    if not os.access(path.parent, os.W_OK) and not _has_log(path):
        raise apsw.ReadOnlyError("its folder is read-only")
    connection = apsw.Connection(str(path))
    try:
        set_patience(connection, patience)
        connection.pragma("fullfsync", True)  # on macOS, plain fsync stops at the drive's cache
        if _is_blank(connection, path):
            _create(connection, patience)
        connection.pragma("synchronous", "FULL")
        connection.pragma("journal_size_limit", 1 << 24)
        connection.pragma("cache_size", -16_000)  # in kB
        # Windows can't shorten a mapped file, so VACUUM would leave erased text at its end.
        connection.pragma("mmap_size", 0 if sys.platform == "win32" else 1 << 26)
    except BaseException:
        connection.close()
        raise
    return connection


def read_without_side_files(
    path: Path, patience: float, read: Callable[[apsw.Connection], Result]
) -> Result:
    """Read a store beside which nothing can be written: a read-only folder, or a full disk.

    With no log to share, SQLite reads the file only if told that it is fixed, and then takes no
    lock. So the connection serves one read, which is made again if the file changed meanwhile.
    """
    deadline = time.monotonic() + patience
    flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    while time.monotonic() < deadline:
        before = _stamp(path)
        is_shared = bool(before.log_size)
        uri = f"{path.as_uri()}?{'readonly_shm' if is_shared else 'immutable'}=1"
        try:
            with closing(apsw.Connection(uri, flags=flags)) as connection:
                set_patience(connection, patience)
                _is_blank(connection, path)  # refuses a file that is no store
                result = read(connection)
            if is_shared or _stamp(path) == before:
                return result
        except apsw.Error:
            if _stamp(path) == before:
                raise
    raise apsw.BusyError


def mark_format(connection: apsw.Connection, path: Path) -> None:
    """Before a write: the file now holds what only this format's readers understand."""
    if (version := connection.pragma("user_version")) != FORMAT:
        _refuse_newer(version, path)
        connection.pragma("user_version", FORMAT)


def set_patience(connection: apsw.Connection, seconds: float) -> None:
    connection.set_busy_handler(partial(_keep_waiting, seconds))


def explain(error: apsw.Error | OSError, path: Path) -> StoreError:
    """The error to show for a failure of SQLite or of the disk."""
    match error:
        case apsw.NotADBError():
            return _foreign(path)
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


class _Stamp(NamedTuple):
    modified: int
    size: int
    log_size: int | None


def _stamp(path: Path) -> _Stamp:
    status = path.stat()
    try:
        log_size = Path(f"{path}-wal").stat().st_size
    except FileNotFoundError:
        log_size = None
    return _Stamp(status.st_mtime_ns, status.st_size, log_size)


def _has_log(path: Path) -> bool:
    return Path(f"{path}-wal").exists()


def _keep_waiting(seconds: float, tries: int) -> bool:
    # Short random pauses share the lock fairly. SQLite's own back-off starves a patient writer.
    time.sleep(random.uniform(0, 2 * _PAUSE))
    return tries < seconds / _PAUSE


def _is_blank(connection: apsw.Connection, path: Path) -> bool:
    application, version, tables = connection.execute(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
           FROM pragma_application_id, pragma_user_version"""
    ).get
    if application == 0 and tables == 0 and path.stat().st_size != 1:  # SQLite takes 1 byte for 0
        return True
    if application != APPLICATION_ID:
        raise _foreign(path)
    _refuse_newer(version, path)
    return False


def _refuse_newer(version: int, path: Path) -> None:
    if version > FORMAT:
        raise FormatError(
            f"The store {path} has format {version}, from a newer version of Ecphora; "
            f"this one reads up to format {FORMAT}: upgrade Ecphora."
        )


def _create(connection: apsw.Connection, patience: float) -> None:
    tries = 0
    while True:
        try:
            connection.pragma("journal_mode", "wal")
            break
        except apsw.BusyError:  # this switch can fail at once, without the busy handler
            tries += 1
            if not _keep_waiting(patience, tries):
                raise
    connection.execute(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT")


def _foreign(path: Path) -> FormatError:
    return FormatError(f"The file {path} is not an Ecphora store: name another file.")
