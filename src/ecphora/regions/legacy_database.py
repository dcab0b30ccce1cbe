"""Read a database that was made with the regions' original tables. It is never written to."""

from contextlib import closing
from pathlib import Path
from typing import Any

import apsw

from ecphora.errors import FormatError

_TABLES = ("declarative_memory", "emotional_memory")


def old_rows(path: Path, table: str, columns: str) -> list[tuple[Any, ...]] | None:
    """The rows of one table, or None if the file is no such database."""
    if not path.is_file():
        return None
    try:
        with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as database:
            database.set_busy_timeout(60_000)
            names = {name for (name,) in database.execute("SELECT name FROM sqlite_schema")}
            if names.isdisjoint(_TABLES):
                return None
            query = f"SELECT {columns} FROM {table} ORDER BY rowid"
            return list(database.execute(query)) if table in names else []
    except apsw.NotADBError:
        return None  # opening it as a store will say what is wrong
    except (apsw.Error, UnicodeDecodeError) as error:
        raise FormatError(f"The database {path} can't be read ({error}).") from None
