"""Read the table definitions (DDL) in an SQL script or dump. Nothing is run, and rows are ignored.

This uses regular expressions rather than an SQL parser. Only names, types and keys are needed, and
all dialects write those alike. A parser rejects a whole table for one vendor's keyword that it
doesn't know, whereas these patterns ignore the keyword.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecphora.importers.files import File
from ecphora.importers.items import Item, Skipped
from ecphora.importers.schemas.sql_statements import split_statements
from ecphora.importers.schemas.tables import Column, ForeignKey, Table, schema_items

# The default schemas of PostgreSQL, SQL Server and SQLite: "public.orders" is just "orders".
_DEFAULT_SCHEMAS = ("public", "dbo", "main")

# orders, "orders", `orders` or [orders]
_IDENTIFIER = r'(?:"[^"]+"|`[^`]+`|\[[^\][]+\]|[\w$#\u0300-\u036f]+)'
# orders or shop."orders"
_NAME = rf"(?P<name>{_IDENTIFIER}(?:\s*\.\s*{_IDENTIFIER})*)"
# 'it''s'
_STRING = r"'(?P<string>(?>(?:[^']|'')*))'"
# (id, name(10)), with at most one level of inner parentheses
_COLUMN_LIST = r"\((?P<list>[^()]*+(?>(?:\([^()]*\)[^()]*+)*))\)"


def _sql_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that ignores case, and in which a space matches any white space."""
    return re.compile(pattern.replace(" ", r"\s+"), re.IGNORECASE | re.DOTALL)


# Statements. Up to three words, such as GLOBAL TEMPORARY, may come between CREATE and TABLE.
_CREATE_TABLE = _sql_pattern(
    rf"CREATE (?:\w+ ){{0,3}}?TABLE (?:IF NOT EXISTS )?{_NAME}\s*(?P<rest>.*)"
)
_ALTER_TABLE = _sql_pattern(
    rf"ALTER TABLE (?:IF EXISTS )?(?:ONLY )?{_NAME}\s*(?:WITH \w+ )?(?P<rest>.*)"
)
_DROP_TABLE = _sql_pattern(rf"DROP TABLE (?:IF EXISTS )?{_NAME}")
_COMMENT_ON = _sql_pattern(rf"COMMENT ON (?P<kind>TABLE|COLUMN) {_NAME} IS {_STRING}")

# The actions of ALTER TABLE.
_ADD = _sql_pattern(r"ADD\b\s*(?:COLUMN )?(?:IF NOT EXISTS )?")
_DROP_COLUMN = _sql_pattern(rf"DROP COLUMN (?:IF EXISTS )?{_NAME}")

# The start of a definition that is not a column: "PRIMARY KEY (id)", or MySQL's "KEY by_day (day)".
# A column that is named "key", as in "key varchar(20)" or "key nvarchar(max)", doesn't match.
_TABLE_CONSTRAINT = _sql_pattern(
    r"(?:CONSTRAINT|PRIMARY KEY|FOREIGN KEY|UNIQUE|FULLTEXT|SPATIAL|LIKE|DEFAULT|EXCLUDE USING)\b"
    rf"|CHECK\s*\(|(?:KEY|INDEX)\b\s*(?:{_IDENTIFIER}\s*)?(?:USING \w+\s*)?\((?!\d|max\))"
)
# The clauses of a definition.
_PRIMARY_KEY = _sql_pattern(rf"\bPRIMARY KEY\b(?:\s*(?:\w*CLUSTERED\s*)?{_COLUMN_LIST})?")
_FOREIGN_KEY = _sql_pattern(rf"\bFOREIGN KEY\b[^(]{{0,200}}+{_COLUMN_LIST}")
_REFERENCES = _sql_pattern(rf"\bREFERENCES\b\s*{_NAME}")
_NOT_NULL = _sql_pattern(r"(?<!IS\s)\bNOT NULL\b")  # but not the "IS NOT NULL" of a CHECK
_INLINE_COMMENT = _sql_pattern(rf"\bCOMMENT\s*+=?\s*+{_STRING}")
# A column's type runs from its name up to the first of these keywords.
_KEYWORD_AFTER_TYPE = _sql_pattern(
    r"\b(?:NOT|NULL|DEFAULT|PRIMARY|REFERENCES|FOREIGN|UNIQUE|CHECK|CONSTRAINT|COLLATE|COMMENT|AS"
    r"|GENERATED|IDENTITY|AUTO_?INCREMENT|CHARACTER SET)\b"
)
# A parenthesis or a comma. Quoted text is matched whole, so that punctuation inside it is skipped.
_PUNCTUATION_OR_QUOTED = re.compile(rf"{_STRING}|\"[^\"]*\"|`[^`]*`|\[[^\][]*\]|[(),]")


class _CommaList(NamedTuple):
    parts: list[str]
    text_after: str  # what follows the parenthesis that closes the list


def read_ddl(file: File) -> Iterator[Item]:
    tables: dict[str, Table] = {}  # by name in lower case
    is_mysql = "`" in file.head  # MySQL quotes names with backticks
    with file.text() as stream:
        for line_number, statement in split_statements(stream, has_backslash_escapes=is_mysql):
            if match := _CREATE_TABLE.match(statement):
                name = _clean_name(match["name"])
                if match["rest"].startswith("("):
                    tables[name.lower()] = _parse_table(name, match["rest"])
                else:  # such as CREATE TABLE ... AS SELECT
                    place = f"{file.name}, line {line_number}"
                    yield Skipped(place, f"{name} has no list of columns")
            elif match := _ALTER_TABLE.match(statement):
                if table := tables.get(_clean_name(match["name"]).lower()):
                    _alter_table(table, match["rest"])
            elif match := _DROP_TABLE.match(statement):
                tables.pop(_clean_name(match["name"]).lower(), None)
            elif match := _COMMENT_ON.match(statement):
                _set_comment(tables, match)
    yield from schema_items(file.name, list(tables.values()))


def _parse_table(name: str, body: str) -> Table:
    """`body` is what follows the name in CREATE TABLE: "(id int, ...) COMMENT 'Orders'"."""
    definitions, table_options = _split_at_commas(body.removeprefix("("))
    table = Table(name, comment=_matched_string(_INLINE_COMMENT.search(table_options)))
    for definition in definitions:
        _add_definition(table, definition)
    return table


def _alter_table(table: Table, actions: str) -> None:
    for action in _split_at_commas(actions).parts:
        if match := _ADD.match(action):
            definitions = action[match.end() :].removeprefix("(")  # as in "ADD (a int, b int)"
            for definition in _split_at_commas(definitions).parts:
                _add_definition(table, definition)
        elif match := _DROP_COLUMN.match(action):
            name = _unquote(match["name"])
            table.columns = [column for column in table.columns if column.name != name]
            table.foreign_keys = [key for key in table.foreign_keys if name not in key.columns]


def _add_definition(table: Table, definition: str) -> None:
    """Add a column, such as "id int PRIMARY KEY", or a constraint, such as "PRIMARY KEY (id)"."""
    # Strings are emptied, so that the words in DEFAULT 'not null' aren't taken for keywords.
    clauses = re.sub(_STRING, "''", definition)
    defined_columns = []  # stays empty for a constraint, which lists its columns in parentheses
    if not _TABLE_CONSTRAINT.match(clauses) and (identifier := re.match(_IDENTIFIER, clauses)):
        clauses = clauses[identifier.end() :]
        column = Column(
            name=_unquote(identifier[0]),
            type=_column_type(definition[identifier.end() :]),
            is_required=bool(_NOT_NULL.search(clauses)),
            comment=_matched_string(_INLINE_COMMENT.search(definition)),
        )
        table.columns.append(column)
        defined_columns = [column.name]
    if primary_key := _PRIMARY_KEY.search(clauses):
        table.primary_key += defined_columns or _matched_columns(primary_key)
    if reference := _REFERENCES.search(clauses):
        columns = defined_columns or _matched_columns(_FOREIGN_KEY.search(clauses))
        table.foreign_keys.append(ForeignKey(columns, _clean_name(reference["name"])))


def _column_type(text_after_name: str) -> str:
    type_name = " ".join(_KEYWORD_AFTER_TYPE.split(text_after_name, maxsplit=1)[0].split())
    return re.sub(r"\[(\w+)\]", r"\1", type_name)  # SQL Server writes [int]


def _set_comment(tables: dict[str, Table], comment_on: re.Match[str]) -> None:
    """Apply a COMMENT ON statement to the table or column that it names."""
    name = _clean_name(comment_on["name"]).lower()
    if comment_on["kind"].upper() == "TABLE" and name in tables:
        tables[name].comment = _matched_string(comment_on)
    table_name, _, column_name = name.rpartition(".")
    if table_name in tables:
        for column in tables[table_name].columns:
            if column.name.lower() == column_name:
                column.comment = _matched_string(comment_on)


def _split_at_commas(text: str) -> _CommaList:
    """Split at commas outside of quotes and parentheses, up to an unmatched ")" or the end.

    "a int, b decimal(9, 2)) ENGINE=InnoDB" has the parts "a int" and "b decimal(9, 2)".
    """
    parts = []
    depth = start = 0
    for token in _PUNCTUATION_OR_QUOTED.finditer(text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth < 0 or (depth == 0 and token[0] == ","):
            parts.append(text[start : token.start()].strip())
            start = token.end()
        if depth < 0:
            return _CommaList(parts, text[start:])
    return _CommaList([*parts, text[start:].strip()], "")


def _matched_columns(match: re.Match[str] | None) -> list[str]:
    """The column names in a match of a pattern that includes `_COLUMN_LIST`."""
    parts = _split_at_commas(match["list"] or "").parts if match else []
    return [_unquote(name[0]) for part in parts if (name := re.match(_IDENTIFIER, part))]


def _matched_string(match: re.Match[str] | None) -> str:
    """The string's value in a match of a pattern that includes `_STRING`."""
    return match["string"].replace("''", "'") if match else ""


def _clean_name(name: str) -> str:
    """A dotted name without its quotes or a default schema: "Orders" for "[dbo].[Orders]"."""
    parts = [_unquote(part) for part in re.findall(_IDENTIFIER, name)]
    has_default_schema = len(parts) > 1 and parts[0].lower() in _DEFAULT_SCHEMAS
    return ".".join(parts[1:] if has_default_schema else parts)


def _unquote(identifier: str) -> str:
    return identifier.strip('"`[]')
