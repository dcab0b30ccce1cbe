"""The default store: one SQLite file, shared by any number of threads and processes.

base.py defines the interface, with its revisions, cursors and feed. sqlite_file.py has the schema.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar
from weakref import WeakSet

import apsw
import msgspec

from ecphora.core.stores.base import START, Batch, Changes, Cursor, Record, StaleError
from ecphora.core.stores.sqlite_file import (
    SIDE_FILE_ERRORS,
    connect,
    read_without_side_files,
    resolve_path,
    set_lock_timeout,
    to_store_error,
    update_format_version,
)
from ecphora.errors import StoreError
from ecphora.forks import before_fork, no_fork

Result = TypeVar("Result")

_POLL_SECONDS = 0.02
_SHORT_LOCK_TIMEOUT = 0.2  # seconds; used when `Batch.wait_for_lock` is false
_MAX_CHECKPOINT_SECONDS = 10

# The keys come as one JSON array. CROSS JOIN makes SQLite loop over them, and look each one up.
_SELECT_RECORDS = """
SELECT records.key, revision, body FROM json_each(?) AS wanted CROSS JOIN records
WHERE brain = (SELECT id FROM brains WHERE name = ?) AND records.key = wanted.value
    AND body IS NOT NULL
"""
_SELECT_PAGE = """
SELECT key, revision, body FROM records
WHERE brain = :brain AND revision > :after AND (:skip IS NULL OR instr(key, :skip) != 1)
ORDER BY revision LIMIT :limit
"""
# The token of the commit that wrote a given revision.
_SELECT_COMMIT_TOKEN = (
    "SELECT token FROM commits WHERE brain = ? AND head >= ? ORDER BY head LIMIT 1"
)
# Reserves `count` revisions, and creates the brain if it is new. The head is the latest revision.
_ADVANCE_HEAD = """
INSERT INTO brains (name, head, token) VALUES (:name, :count, :token)
ON CONFLICT (name) DO UPDATE SET head = head + :count, token = :token
RETURNING id, head
"""
_UPSERT_RECORD = """
INSERT INTO records VALUES (?, ?, ?, ?)
ON CONFLICT (brain, key) DO UPDATE SET revision = excluded.revision, body = excluded.body
"""


class SqliteStore:
    """A `Store` in a file. Each call borrows a connection from a pool."""

    def __init__(self, path: str | os.PathLike[str], lock_timeout: float = 60.0) -> None:
        self._lock_timeout = lock_timeout  # seconds to wait for another process's write
        self.path = resolve_path(path)
        self._idle_connections: list[apsw.Connection] = []
        with no_fork:
            _open_stores.add(self)
        self._read(lambda _: None)  # connect, so that a file that is not a store is refused now

    @property
    def location(self) -> str:
        return str(self.path)

    def get(self, brain: str, keys: Sequence[str]) -> dict[str, Record]:
        return self._read(lambda connection: _read_records(connection, brain, keys))

    def write(self, brain: str, batch: Batch) -> None:
        with self._write_transaction(wait_for_lock=batch.wait_for_lock) as connection:
            current = _read_records(connection, brain, list(batch.expected_revisions))
            for key, revision in batch.expected_revisions.items():
                if revision != (current[key].revision if key in current else 0):
                    raise StaleError
            if not batch.puts:
                return
            update_format_version(connection, self.path)
            token = os.urandom(8).hex()
            advance = {"name": brain, "count": len(batch.puts), "token": token}
            brain_id, head = connection.execute(_ADVANCE_HEAD, advance).get
            numbered = enumerate(batch.puts.items(), start=head - len(batch.puts) + 1)
            connection.executemany(
                _UPSERT_RECORD,
                ((brain_id, key, revision, body) for revision, (key, body) in numbered),
            )
            connection.execute("INSERT INTO commits VALUES (?, ?, ?)", (brain_id, head, token))

    def changes(
        self, brain: str, after: Cursor, *, limit: int = 2000, skip: str | None = None
    ) -> Changes:
        if self._head(brain) == after:
            return Changes([], after)
        return self._read(partial(_read_page, brain=brain, after=after, limit=limit, skip=skip))

    def wait(self, brain: str, after: Cursor, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while self._head(brain) == after and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def brains(self) -> list[str]:
        names = self._read(lambda connection: list(connection.execute("SELECT name FROM brains")))
        return sorted(name for (name,) in names)

    def drop(self, brain: str) -> None:
        with self._write_transaction() as connection:
            brain_id, _ = _find_brain(connection, brain)
            connection.execute("DELETE FROM records WHERE brain = ?", (brain_id,))
            connection.execute("DELETE FROM commits WHERE brain = ?", (brain_id,))
            connection.execute("DELETE FROM brains WHERE id = ?", (brain_id,))

    def purge(self, brain: str) -> None:
        # VACUUM rewrites the whole file. `PRAGMA secure_delete` would be cheaper, but it misses
        # text that SQLite had earlier moved between pages. The write-ahead log must be emptied
        # too, and that checkpoint reports "busy" for as long as another connection reads the log.
        with self._translate_errors(), self._connection() as connection:
            connection.execute("VACUUM")
            deadline = time.monotonic() + _MAX_CHECKPOINT_SECONDS
            while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").get[0]:
                if time.monotonic() > deadline:
                    raise StoreError(f"Another program is keeping the log of {self.path} open.")
                time.sleep(_POLL_SECONDS)

    def advice(self) -> list[str]:
        return []

    def close(self) -> None:
        with no_fork:
            self.close_idle()

    def close_idle(self) -> None:
        while self._idle_connections:
            self._idle_connections.pop().close()

    def _head(self, brain: str) -> Cursor:
        """The cursor at the end of the brain's feed."""
        return self._read(lambda connection: _find_brain(connection, brain)[1])

    def _read(self, read: Callable[[apsw.Connection], Result]) -> Result:
        with self._translate_errors():
            try:
                with self._connection() as connection:
                    return read(connection)
            except SIDE_FILE_ERRORS:
                if not self.path.stat().st_size:  # an empty file: there is nothing to read
                    raise
                with no_fork:
                    return read_without_side_files(self.path, self._lock_timeout, read)

    @contextmanager
    def _write_transaction(self, *, wait_for_lock: bool = True) -> Iterator[apsw.Connection]:
        with self._translate_errors(), self._connection() as connection:
            try:
                set_lock_timeout(
                    connection, self._lock_timeout if wait_for_lock else _SHORT_LOCK_TIMEOUT
                )
                connection.execute("BEGIN IMMEDIATE")
                yield connection
                connection.execute("COMMIT")
            finally:
                set_lock_timeout(connection, self._lock_timeout)
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    @contextmanager
    def _connection(self) -> Iterator[apsw.Connection]:
        with no_fork:
            try:
                connection = self._idle_connections.pop()
            except IndexError:
                connection = connect(self.path, self._lock_timeout)
            try:
                yield connection
            finally:
                self._idle_connections.append(connection)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (apsw.Error, OSError) as error:
            raise to_store_error(error, self.path) from error


_open_stores: WeakSet[SqliteStore] = WeakSet()


@before_fork
def _close_connections() -> None:
    """Close every connection before a fork, because a child must not inherit an open one.

    A child inherits SQLite's in-memory record of which file locks it holds, but not the locks.
    Even new connections in the child would then take no lock, and the parent could delete the
    write-ahead log while they use it.
    """
    for store in list(_open_stores):
        store.close_idle()


def _read_page(
    connection: apsw.Connection, brain: str, after: Cursor, limit: int, skip: str | None
) -> Changes:
    connection.execute("BEGIN")  # so that the head and the records are read at the same moment
    try:
        brain_id, head = _find_brain(connection, brain)
        token = connection.execute(_SELECT_COMMIT_TOKEN, (brain_id, after.number)).get
        reset = after != START and token != after.token
        start = 0 if reset else after.number
        parameters = {"brain": brain_id, "after": start, "skip": skip, "limit": limit}
        records = [Record(*row) for row in connection.execute(_SELECT_PAGE, parameters)]
        if len(records) < limit or records[-1].revision == head.number:
            return Changes(records, head, reset=reset)
        number = records[-1].revision
        cursor = Cursor(number, connection.execute(_SELECT_COMMIT_TOKEN, (brain_id, number)).get)
        return Changes(records, cursor, more=True, reset=reset)
    finally:
        if connection.in_transaction:
            connection.execute("COMMIT")


def _find_brain(connection: apsw.Connection, brain: str) -> tuple[int | None, Cursor]:
    """The brain's row id (None for an unknown brain), and the cursor at the end of its feed."""
    row = connection.execute("SELECT id, head, token FROM brains WHERE name = ?", (brain,)).get
    return (row[0], Cursor(row[1], row[2])) if row else (None, START)


def _read_records(
    connection: apsw.Connection, brain: str, keys: Sequence[str]
) -> dict[str, Record]:
    rows = connection.execute(_SELECT_RECORDS, (msgspec.json.encode(keys).decode(), brain))
    return {row[0]: Record(*row) for row in rows}
