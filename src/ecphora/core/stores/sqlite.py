"""The default store: one SQLite file, shared by any number of threads and processes."""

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
    NO_SIDE_FILES,
    connect,
    explain,
    locate,
    mark_format,
    read_without_side_files,
    set_patience,
)
from ecphora.errors import StoreError
from ecphora.forks import before_fork, no_fork

Result = TypeVar("Result")

_POLL = 0.02  # seconds
_MOMENT = 0.2

_GET = """
SELECT records.key, revision, body FROM json_each(?) AS wanted CROSS JOIN records
WHERE brain = (SELECT id FROM brains WHERE name = ?) AND records.key = wanted.value
    AND body IS NOT NULL
"""
_PAGE = """
SELECT key, revision, body FROM records
WHERE brain = :brain AND revision > :after AND (:skip IS NULL OR instr(key, :skip) != 1)
ORDER BY revision LIMIT :limit
"""
_TOKEN = "SELECT token FROM commits WHERE brain = ? AND head >= ? ORDER BY head LIMIT 1"
_ADVANCE = """
INSERT INTO brains (name, head, token) VALUES (:name, :count, :token)
ON CONFLICT (name) DO UPDATE SET head = head + :count, token = :token
RETURNING id, head
"""
_PUT = """
INSERT INTO records VALUES (?, ?, ?, ?)
ON CONFLICT (brain, key) DO UPDATE SET revision = excluded.revision, body = excluded.body
"""


class SqliteStore:
    """A store in a file."""

    def __init__(self, path: str | os.PathLike[str], patience: float = 60.0) -> None:
        self._patience = patience  # seconds to wait for another process's write
        self.path = locate(path)
        self._idle: list[apsw.Connection] = []
        with no_fork:
            _stores.add(self)
        self._read(lambda _: None)  # a file that is no store is refused here, not at its first use

    @property
    def location(self) -> str:
        return str(self.path)

    def get(self, brain: str, keys: Sequence[str]) -> dict[str, Record]:
        return self._read(lambda connection: _get(connection, brain, keys))

    def write(self, brain: str, batch: Batch) -> None:
        with self._writing(patient=batch.patient) as connection:
            found = _get(connection, brain, list(batch.expects))
            for key, revision in batch.expects.items():
                if revision != (found[key].revision if key in found else 0):
                    raise StaleError
            if not batch.puts:
                return
            mark_format(connection, self.path)
            token = os.urandom(8).hex()
            advance = {"name": brain, "count": len(batch.puts), "token": token}
            brain_id, head = connection.execute(_ADVANCE, advance).get
            numbered = enumerate(batch.puts.items(), start=head - len(batch.puts) + 1)
            connection.executemany(
                _PUT, ((brain_id, key, revision, body) for revision, (key, body) in numbered)
            )
            connection.execute("INSERT INTO commits VALUES (?, ?, ?)", (brain_id, head, token))

    def changes(
        self, brain: str, after: Cursor, *, limit: int = 2000, skip: str | None = None
    ) -> Changes:
        if self._head(brain) == after:
            return Changes([], after)
        return self._read(partial(_page, brain=brain, after=after, limit=limit, skip=skip))

    def wait(self, brain: str, after: Cursor, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while self._head(brain) == after and time.monotonic() < deadline:
            time.sleep(_POLL)

    def brains(self) -> list[str]:
        names = self._read(lambda connection: list(connection.execute("SELECT name FROM brains")))
        return sorted(name for (name,) in names)

    def drop(self, brain: str) -> None:
        with self._writing() as connection:
            brain_id, _ = _find(connection, brain)
            connection.execute("DELETE FROM records WHERE brain = ?", (brain_id,))
            connection.execute("DELETE FROM commits WHERE brain = ?", (brain_id,))
            connection.execute("DELETE FROM brains WHERE id = ?", (brain_id,))

    def purge(self, brain: str) -> None:
        # Only a rewrite of the file leaves no trace: `secure_delete` misses text that SQLite
        # had earlier moved between pages. The log goes too, once its readers have left.
        with self._explaining(), self._connection() as connection:
            connection.execute("VACUUM")
            deadline = time.monotonic() + 10
            while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").get[0]:
                if time.monotonic() > deadline:
                    raise StoreError(f"Another program is keeping the log of {self.path} open.")
                time.sleep(_POLL)

    def advice(self) -> list[str]:
        return []

    def close(self) -> None:
        with no_fork:
            self.close_idle()

    def close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _head(self, brain: str) -> Cursor:
        return self._read(lambda connection: _find(connection, brain)[1])

    def _read(self, read: Callable[[apsw.Connection], Result]) -> Result:
        with self._explaining():
            try:
                with self._connection() as connection:
                    return read(connection)
            except NO_SIDE_FILES:
                if not self.path.stat().st_size:  # it could not even be created
                    raise
                with no_fork:
                    return read_without_side_files(self.path, self._patience, read)

    @contextmanager
    def _writing(self, *, patient: bool = True) -> Iterator[apsw.Connection]:
        with self._explaining(), self._connection() as connection:
            try:
                set_patience(connection, self._patience if patient else _MOMENT)
                connection.execute("BEGIN IMMEDIATE")
                yield connection
                connection.execute("COMMIT")
            finally:
                set_patience(connection, self._patience)
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    @contextmanager
    def _connection(self) -> Iterator[apsw.Connection]:
        with no_fork:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = connect(self.path, self._patience)
            try:
                yield connection
            finally:
                self._idle.append(connection)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (apsw.Error, OSError) as error:
            raise explain(error, self.path) from error


_stores: WeakSet[SqliteStore] = WeakSet()


@before_fork
def _close_connections() -> None:
    """A child would inherit SQLite's note of the locks that it holds, but not the locks.

    Even its own connections would then take none, and the parent would delete the log under them.
    """
    for store in list(_stores):
        store.close_idle()


def _page(
    connection: apsw.Connection, brain: str, after: Cursor, limit: int, skip: str | None
) -> Changes:
    connection.execute("BEGIN")  # so that the head and the records agree
    try:
        brain_id, head = _find(connection, brain)
        token = connection.execute(_TOKEN, (brain_id, after.number)).get
        reset = after != START and token != after.token
        page = {"brain": brain_id, "after": 0 if reset else after.number, "skip": skip}
        records = [Record(*row) for row in connection.execute(_PAGE, page | {"limit": limit})]
        if len(records) < limit or records[-1].revision == head.number:
            return Changes(records, head, reset=reset)
        number = records[-1].revision
        cursor = Cursor(number, connection.execute(_TOKEN, (brain_id, number)).get)
        return Changes(records, cursor, more=True, reset=reset)
    finally:
        if connection.in_transaction:
            connection.execute("COMMIT")


def _find(connection: apsw.Connection, brain: str) -> tuple[int | None, Cursor]:
    row = connection.execute("SELECT id, head, token FROM brains WHERE name = ?", (brain,)).get
    return (row[0], Cursor(row[1], row[2])) if row else (None, START)


def _get(connection: apsw.Connection, brain: str, keys: Sequence[str]) -> dict[str, Record]:
    rows = connection.execute(_GET, (msgspec.json.encode(keys).decode(), brain))
    return {row[0]: Record(*row) for row in rows}
