"""Import the rows of a legacy database into a brain. The database is never written to.

A legacy database is a SQLite file that the original `Hippocampus` and `Amygdala` classes wrote,
with one plain table for each of them. See "An old database" in docs/regions.md.
"""

from collections.abc import Callable
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import Any

import apsw

from ecphora import Brain
from ecphora.errors import FormatError

Row = tuple[Any, ...]

_LEGACY_TABLES = ("declarative_memory", "emotional_memory")
_BUSY_TIMEOUT_MS = 60_000


def read_rows(path: Path, table: str, columns: str) -> list[Row] | None:
    """The rows of one table, or None if the file is not a legacy database."""
    if not path.is_file():
        return None
    try:
        with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as database:
            database.set_busy_timeout(_BUSY_TIMEOUT_MS)
            names = {name for (name,) in database.execute("SELECT name FROM sqlite_schema")}
            if names.isdisjoint(_LEGACY_TABLES):
                return None
            query = f"SELECT {columns} FROM {table} ORDER BY rowid"
            return list(database.execute(query)) if table in names else []
    except apsw.NotADBError:
        return None  # the caller then opens the file as a `Brain`, which reports what is wrong
    except (apsw.Error, UnicodeDecodeError) as error:
        raise FormatError(f"The database {path} can't be read ({error}).") from None


def import_rows(
    brain: Brain, table: str, rows: list[Row], to_arguments: Callable[..., dict[str, Any]]
) -> None:
    """Remember the rows that this brain has not imported before.

    Importing a row twice would undo a later change or erasure, so the digests of imported rows are
    kept in working memory. One working item has a size limit, so they are spread over sixteen
    items by their first hex digit.

    `to_arguments` turns the columns of a row into the arguments of `Brain.remember`.
    """
    buckets: dict[str, dict[str, Row]] = {}  # working item's key -> digest -> row
    for row in rows:
        digest = sha256(repr(row).encode()).hexdigest()[:16]
        buckets.setdefault(f"rows of {table} {digest[0]}", {})[digest] = row
    for key, bucket in buckets.items():
        imported = set(brain.working.get(key, "").split())
        if new_rows := [row for digest, row in bucket.items() if digest not in imported]:
            brain.remember_many([to_arguments(*row) for row in new_rows], rehearse=False)
            digests = " ".join(sorted(imported | bucket.keys()))
            brain.working.put(key, digests, kind="bookkeeping", pinned=True)
