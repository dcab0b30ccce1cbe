"""Read the schema of an SQLite file or a live database. No row is read and nothing is written."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecphora.errors import InputError
from ecphora.importers.files import File
from ecphora.importers.items import FileStart, Item, Skipped
from ecphora.importers.schemas.tables import Column, ForeignKey, Table, schema_items

if TYPE_CHECKING:
    from sqlalchemy import URL

_SYSTEM_SCHEMAS = {"information_schema", "sys", "mysql", "performance_schema"}
_SQLITE_SIGNATURE = b"SQLite format 3\0"


def is_sqlite(file: File) -> bool:
    return file.first_bytes.startswith(_SQLITE_SIGNATURE)


def read_sqlite(file: File) -> Iterator[Item]:
    if file.path is None:
        raise InputError("a database is not read from an archive; unpack it first")
    return _read_sqlite_at(file.path)


@contextmanager
def reading_sqlite(path: Path) -> Iterator[Any]:
    """A read-only connection. Any error of SQLite's within the block becomes an InputError."""
    import apsw

    # Even a read-only connection creates "-wal" and "-shm" files beside a database in WAL mode.
    # "immutable" prevents that, but is safe only if no other program is writing to the database.
    is_in_use = any(Path(f"{path}-{suffix}").exists() for suffix in ("wal", "journal"))
    address = path.as_uri() + ("" if is_in_use else "?immutable=1")
    try:
        connection = apsw.Connection(address, apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
        with closing(connection):
            connection.set_busy_timeout(5000)
            yield connection
    except apsw.Error as error:
        raise InputError(f"SQLite can't read it ({error})") from None


def _read_sqlite_at(path: Path) -> Iterator[Item]:
    import apsw

    tables = []
    with reading_sqlite(path) as connection:
        listing = "SELECT name FROM pragma_table_list WHERE type IN ('table', 'view', 'virtual')"
        for name in sorted(str(name) for (name,) in connection.execute(listing)):
            try:
                if not name.startswith("sqlite_"):
                    tables.append(_sqlite_table(connection, name))
            except apsw.SQLError as error:  # a broken view, or a missing SQLite extension
                yield Skipped(f"{path}, table {name}", str(error))
    yield from schema_items(str(path), tables)


def _sqlite_table(connection: Any, name: str) -> Table:
    table = Table(name)
    # "hidden = 1" marks the internal columns of a virtual table.
    query = 'SELECT name, type, "notnull", pk FROM pragma_table_xinfo(?) WHERE hidden != 1'
    for column, type_name, is_required, key_position in connection.execute(query, [name]):
        table.columns.append(Column(column, type_name, bool(is_required)))
        if key_position:
            table.primary_key.append(column)
    keys: dict[int, ForeignKey] = {}  # by id: a key of several columns has a row for each
    query = 'SELECT id, "table", "from" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for key_id, target, column in connection.execute(query, [name]):
        keys.setdefault(key_id, ForeignKey([], target)).columns.append(column)
    table.foreign_keys.extend(keys.values())
    return table


def is_database_url(source: str) -> bool:
    return re.match(r"[\w+]{2,}://", source) is not None


def source_of_url(address: str) -> str:
    """What a database's memories have as their source: no user, password, driver or options."""
    url = _parse_url(address)
    if url.get_backend_name() == "sqlite":
        return str(Path(url.database or "").resolve())
    return str(
        url.create(url.get_backend_name(), host=url.host, port=url.port, database=url.database)
    )


def _parse_url(address: str) -> "URL":
    try:
        import sqlalchemy
    except ImportError:
        raise InputError("A database URL needs SQLAlchemy: pip install 'ecphora[sql]'") from None
    try:
        return sqlalchemy.make_url(address.replace("postgres://", "postgresql://", 1))
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise InputError("That is no database URL; write it like postgresql://host/name") from None


def read_database(address: str) -> Iterator[Item]:
    """The schema of the database at a URL, such as postgresql://host/name."""
    url, source = _parse_url(address), source_of_url(address)
    yield FileStart(source, "database")
    if url.get_backend_name() == "sqlite":  # connecting would create a file that is missing
        yield from _read_sqlite_at(Path(source))
        return
    import sqlalchemy

    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        with engine.connect() as connection, warnings.catch_warnings(action="ignore"):
            connection.execution_options(postgresql_readonly=True)
            tables = list(_inspected_tables(sqlalchemy.inspect(connection)))
    except ImportError as error:
        raise InputError(f"The driver for {source} is missing: install {error.name}") from None
    except sqlalchemy.exc.NoSuchModuleError:
        raise InputError(
            f"{url.drivername}:// is no database that SQLAlchemy knows. "
            "To import a page or a repository, download it first."
        ) from None
    except sqlalchemy.exc.SQLAlchemyError as error:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        raise InputError(f"Can't read the schema of {source}: {cause}") from None
    yield from schema_items(source, tables)


def _inspected_tables(inspector: Any) -> Iterator[Table]:
    """The tables and views that an SQLAlchemy `Inspector` finds."""
    schemas = [None]  # None is the default schema
    # In other systems, such as MySQL, the other "schemas" are the server's other databases.
    if inspector.dialect.name in ("postgresql", "mssql"):
        others = set(inspector.get_schema_names()) - {inspector.default_schema_name}
        schemas += sorted(name for name in others if name.lower() not in _SYSTEM_SCHEMAS)
    for schema in schemas:
        for name in sorted(inspector.get_table_names(schema) + inspector.get_view_names(schema)):
            yield _inspected_table(inspector, schema, name)


def _inspected_table(inspector: Any, schema: str | None, name: str) -> Table:
    from sqlalchemy.types import NullType  # stands for a type that SQLAlchemy doesn't know

    table = Table(_qualified_name(schema, name))
    for column in inspector.get_columns(name, schema):
        has_known_type = not isinstance(column["type"], NullType)
        type_name = column["type"].compile(inspector.dialect) if has_known_type else ""
        comment = column.get("comment") or ""
        table.columns.append(Column(column["name"], type_name, not column["nullable"], comment))
    table.primary_key = inspector.get_pk_constraint(name, schema)["constrained_columns"]
    for key in inspector.get_foreign_keys(name, schema):
        target = _qualified_name(key["referred_schema"], key["referred_table"])
        table.foreign_keys.append(ForeignKey(key["constrained_columns"], target))
    if inspector.dialect.supports_comments:
        table.comment = inspector.get_table_comment(name, schema)["text"] or ""
    return table


def _qualified_name(schema: str | None, name: str) -> str:
    return f"{schema}.{name}" if schema else name
