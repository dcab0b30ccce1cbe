"""Open a store's SQLite file: check what it is, set it up once, and explain what goes wrong."""

import os
import random
import sys
import time
from functools import partial
from pathlib import Path

import apsw

from ecphora.errors import FormatError, InputError, StoreError
from ecphora.stores.base import FORMAT

APPLICATION_ID = int.from_bytes(b"Ecph")
_PAUSE = 0.002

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
    connection = _open(path)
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


def _open(path: Path) -> apsw.Connection:
    # Where no side file can be made, SQLite reads a WAL database only if told that it is fixed.
    if not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        return apsw.Connection(f"{path.as_uri()}?immutable=1", flags=flags)
    return apsw.Connection(str(path))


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
    if version > FORMAT:
        raise FormatError(
            f"The store {path} has format {version}, from a newer version of Ecphora; "
            f"this one reads up to format {FORMAT}: upgrade Ecphora."
        )
    return False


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
