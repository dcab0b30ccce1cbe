"""Read the tables, columns and keys of a database, and none of its rows."""

from ecphora.importers.files import Format
from ecphora.importers.schemas.databases import is_sqlite, read_sqlite
from ecphora.importers.schemas.ddl import read_ddl

FORMATS = [
    Format("sqlite", "binary", is_sqlite, read_sqlite),
    Format("sql", "sql", lambda file: True, read_ddl),
]
