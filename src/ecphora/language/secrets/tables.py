"""Secrets that are known by the name of their field, or of their column in a table."""

import re

from ecphora.language.grammar import pattern
from ecphora.language.secrets.names import mask_named
from ecphora.language.secrets.values import MASK, PLACEHOLDER, masked

# "Password (prod)", "password for staging" and "Password 2" are all passwords.
_QUALIFIER = (
    r"(?i)\([^()]*\)|\[[^\][]*\]|[\W_](?:for|of|on|-|–)[\W_].*"
    r"|[\W_]*(?:\d+|prod|production|staging|dev|test|old|new)?[\W_]*$"
)
_A_PASSWORD = r"(?i)(?:.*[\W_])?(?:\w*pass(?:word|wd|phrase|code)s?|pwd?|pass|pin)"
_RULE = r"[ \t]*+\|?(?>(?:[ \t]*+:?-++:?[ \t]*+\|)+)(?:[ \t]*+:?-++:?)?\s*+"
_CLUES = ("pass", "pw", "secret", "token", "key")
_CELL_BREAK = r"(?<!\\)\|"
# Pasted CSV or a sheet's cells: a line of short names, and the lines after it.
_SHEET = (
    r"(?m)^(?P<names>[\w ()\"-]{1,40}+(?P<mark>[,;\t])[\w ()\",;\t-]{1,500}+)\r?\n"
    r"(?P<rows>(?>(?:(?=.*?(?P=mark)).*+\n?)+))"
)
_INSERT = r"(?i)\((?P<names>[\w\s\"`,]{1,1000}+)\)\s*+values\s*+(?P<rows>\([^;]*+)"
_SQL_ROW = r"\((?>(?:'[^']*+'|\([^()]*+\)|[^'()])*)\)"
_SQL_CELL = r"\s*+'(?P<value>(?>(?:[^']|'')*))'\s*+|(?>(?:'[^']*+'|\([^()]*+\)|[^'(),])+)"
_LONGEST_NAME = 100  # characters


def is_secret_field(name: str, value: str) -> bool:
    name, value = pattern(_QUALIFIER).sub("", name[:_LONGEST_NAME]).strip(" *`"), value.strip()
    if not value or pattern(PLACEHOLDER).match(value):
        return False
    if pattern(_A_PASSWORD).fullmatch(name):
        is_doubtful = name.lower().endswith(("pass", "pin", "pwd"))  # a result, a leg, a folder
        return not is_doubtful or (len(value) >= 4 and not re.fullmatch(r"[A-Za-z ]+|/.*", value))
    setting = f'{name}="{value}"'
    return mask_named(setting, setting.lower()) == f'{name}="{MASK}"'


def mask_tables(text: str, lowered: str) -> str:
    if any(clue in lowered for clue in _CLUES):
        text = pattern(_INSERT).sub(_masked_insert, pattern(_SHEET).sub(_masked_sheet, text))
    return _masked_markdown(text)


def _masked_sheet(table: re.Match[str]) -> str:
    mark = table["mark"]
    names = table["names"].split(mark)
    cell = rf'(?<![^{mark}])(")?(?P<value>(?(1)[^"]*+|[^{mark}\r]*+))"?'
    rows = [_masked_cells(row, cell, names) for row in table["rows"].split("\n")]
    return table[0].removesuffix(table["rows"]) + "\n".join(rows)


def _masked_insert(statement: re.Match[str]) -> str:
    names = statement["names"].split(",")
    rows = pattern(_SQL_ROW).sub(
        lambda row: f"({_masked_cells(row[0][1:-1], _SQL_CELL, names)})", statement["rows"]
    )
    return statement[0].removesuffix(statement["rows"]) + rows


def _masked_cells(row: str, cell: str, names: list[str]) -> str:
    """A row with as many cells as there are names, or else it is no row of that table."""
    cells = list(pattern(cell).finditer(row))
    if len(cells) != len(names):
        return row
    for name, found in reversed(list(zip(names, cells, strict=True))):
        if is_secret_field(name.strip(' \n"`'), found["value"] or ""):
            row = row[: found.start()] + masked(found) + row[found.end() :]
    return row


def _masked_markdown(text: str) -> str:
    """A cell is named by its column's heading, and in a table of two columns by its neighbour."""
    if "|" not in text or "-" not in text:
        return text
    lines = text.split("\n")
    names: list[str] = []
    for number, line in enumerate(lines):
        if "|" not in line:
            names = []
        elif pattern(_RULE).fullmatch(line):
            names = [cell.strip() for cell in _cells(lines[number - 1])[1]] if number else []
        elif names:
            lines[number] = _masked_row(line, names)
    return "\n".join(lines)


def _masked_row(line: str, names: list[str]) -> str:
    opening, cells = _cells(line)
    is_pair = len([name for name in cells if name.strip()]) == 2
    for column, (name, cell) in enumerate(zip(names, list(cells), strict=False)):
        value = cell.strip().strip("`")
        if is_secret_field(name, value) or (
            is_pair and column and is_secret_field(cells[0], value)
        ):
            cells[column] = cell.replace(value, MASK)
    return opening + "|".join(cells)


def _cells(line: str) -> tuple[str, list[str]]:
    """A row's opening bar, if it has one, and the cells after it."""
    opening = line[: line.index("|") + 1] if line.lstrip().startswith("|") else ""
    return opening, pattern(_CELL_BREAK).split(line[len(opening) :])
