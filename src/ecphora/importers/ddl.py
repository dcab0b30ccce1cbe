"""Read the tables of an SQL script or dump. Nothing is run, and rows are passed over.

Only names, types and keys are wanted, and all dialects write those alike. A full parser refuses a
whole table for one vendor's word that it lacks; this reads past the word.
"""

import re
from collections.abc import Iterator

from ecphora.importers.files import File
from ecphora.importers.items import Item, Skipped
from ecphora.importers.schemas import Column, ForeignKey, Table, schema_items
from ecphora.importers.statements import statements

_DEFAULT_SCHEMAS = ("public", "dbo", "main")
_WORD = r'(?:"[^"]+"|`[^`]+`|\[[^\][]+\]|[\w$#\u0300-\u036f]+)'
_NAME = rf"(?P<name>{_WORD}(?:\s*\.\s*{_WORD})*)"
_STRING = r"'(?P<string>(?>(?:[^']|'')*))'"
_LIST = r"\((?P<list>[^()]*+(?>(?:\([^()]*\)[^()]*+)*))\)"


def _pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", r"\s+"), re.IGNORECASE | re.DOTALL)


_CREATE = _pattern(rf"CREATE (?:\w+ ){{0,3}}?TABLE (?:IF NOT EXISTS )?{_NAME}\s*(?P<rest>.*)")
_ALTER = _pattern(rf"ALTER TABLE (?:IF EXISTS )?(?:ONLY )?{_NAME}\s*(?:WITH \w+ )?(?P<rest>.*)")
_DROP = _pattern(rf"DROP TABLE (?:IF EXISTS )?{_NAME}")
_COMMENT_ON = _pattern(rf"COMMENT ON (?P<kind>TABLE|COLUMN) {_NAME} IS {_STRING}")
_ADD = _pattern(r"ADD\b\s*(?:COLUMN )?(?:IF NOT EXISTS )?")
_DROP_COLUMN = _pattern(rf"DROP COLUMN (?:IF EXISTS )?{_NAME}")
_CONSTRAINT = _pattern(
    r"(?:CONSTRAINT|PRIMARY KEY|FOREIGN KEY|UNIQUE|FULLTEXT|SPATIAL|LIKE|DEFAULT|EXCLUDE USING)\b"
    rf"|CHECK\s*\(|(?:KEY|INDEX)\b\s*(?:{_WORD}\s*)?(?:USING \w+\s*)?\((?!\d|max\))"
)
_PRIMARY_KEY = _pattern(rf"\bPRIMARY KEY\b(?:\s*(?:\w*CLUSTERED\s*)?{_LIST})?")
_FOREIGN_KEY = _pattern(rf"\bFOREIGN KEY\b[^(]{{0,200}}+{_LIST}")
_REFERENCES = _pattern(rf"\bREFERENCES\b\s*{_NAME}")
_NOT_NULL = _pattern(r"(?<!IS\s)\bNOT NULL\b")
_COMMENT = _pattern(rf"\bCOMMENT\s*+=?\s*+{_STRING}")
_END_OF_TYPE = _pattern(
    r"\b(?:NOT|NULL|DEFAULT|PRIMARY|REFERENCES|FOREIGN|UNIQUE|CHECK|CONSTRAINT|COLLATE|COMMENT|AS"
    r"|GENERATED|IDENTITY|AUTO_?INCREMENT|CHARACTER SET)\b"
)
_STRUCTURE = re.compile(rf"{_STRING}|\"[^\"]*\"|`[^`]*`|\[[^\][]*\]|[(),]")


def read_ddl(file: File) -> Iterator[Item]:
    tables: dict[str, Table] = {}
    has_escapes = "`" in file.head  # only MySQL lets a backslash escape a quote
    with file.text() as stream:
        for line, statement in statements(stream, has_escapes):
            if found := _CREATE.match(statement):
                name = _qualified(found["name"])
                if table := _created(name, found["rest"]):
                    tables[name.lower()] = table
                else:
                    yield Skipped(f"{file.name}, line {line}", f"{name} has no list of columns")
            elif found := _ALTER.match(statement):
                _alter(tables.get(_qualified(found["name"]).lower()), found["rest"])
            elif found := _DROP.match(statement):
                tables.pop(_qualified(found["name"]).lower(), None)
            elif found := _COMMENT_ON.match(statement):
                _comment(tables, found)
    yield from schema_items(file.name, list(tables.values()))


def _created(name: str, rest: str) -> Table | None:
    if not rest.startswith("("):
        return None
    definitions, options = _split(rest[1:])
    table = Table(name, comment=_string_in(_COMMENT.search(options)))
    for definition in definitions:
        _define(table, definition)
    return table


def _alter(table: Table | None, actions: str) -> None:
    if table is None:
        return
    for action in _split(actions)[0]:
        if added := _ADD.match(action):
            rest = action[added.end() :]
            for definition in _split(rest.removeprefix("("))[0]:
                _define(table, definition)
        elif dropped := _DROP_COLUMN.match(action):
            name = _unquoted(dropped["name"])
            table.columns = [column for column in table.columns if column.name != name]
            table.foreign_keys = [key for key in table.foreign_keys if name not in key.columns]


def _define(table: Table, definition: str) -> None:
    """Add a column or a constraint."""
    code = re.sub(_STRING, "''", definition)
    own = []
    if not _CONSTRAINT.match(code) and (named := re.match(_WORD, code)):
        own, code = [_unquoted(named[0])], code[named.end() :]
        type_name = " ".join(_END_OF_TYPE.split(definition[named.end() :], maxsplit=1)[0].split())
        type_name = re.sub(r"\[(\w+)\]", r"\1", type_name)
        comment = _string_in(_COMMENT.search(definition))
        table.columns.append(Column(own[0], type_name, bool(_NOT_NULL.search(code)), comment))
    if key := _PRIMARY_KEY.search(code):
        table.primary_key += own or _names_in(key)
    if target := _REFERENCES.search(code):
        columns = own or _names_in(_FOREIGN_KEY.search(code))
        table.foreign_keys.append(ForeignKey(columns, _qualified(target["name"])))


def _comment(tables: dict[str, Table], found: re.Match[str]) -> None:
    name = _qualified(found["name"]).lower()
    if found["kind"].upper() == "TABLE" and name in tables:
        tables[name].comment = _string_in(found)
    table_name, _, column_name = name.rpartition(".")
    for column in tables[table_name].columns if table_name in tables else ():
        if column.name.lower() == column_name:
            column.comment = _string_in(found)


def _split(text: str) -> tuple[list[str], str]:
    """The parts between commas, up to the bracket that closes the list, and what follows it."""
    parts = []
    depth = start = 0
    for mark in _STRUCTURE.finditer(text):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth < 0 or (depth == 0 and mark[0] == ","):
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
        if depth < 0:
            return parts, text[start:]
    return [*parts, text[start:].strip()], ""


def _names_in(found: re.Match[str] | None) -> list[str]:
    parts = _split(found["list"] or "")[0] if found else []
    return [_unquoted(name[0]) for part in parts if (name := re.match(_WORD, part))]


def _string_in(found: re.Match[str] | None) -> str:
    return found["string"].replace("''", "'") if found else ""


def _qualified(name: str) -> str:
    parts = [_unquoted(part) for part in re.findall(_WORD, name)]
    is_default = len(parts) > 1 and parts[0].lower() in _DEFAULT_SCHEMAS
    return ".".join(parts[1:] if is_default else parts)


def _unquoted(word: str) -> str:
    return word.strip('"`[]')
