"""Mask secrets by the name of their field, or of their column in CSV, SQL or a Markdown table."""

import re

from ecphora.language.grammar import pattern
from ecphora.language.secrets.settings import mask_settings
from ecphora.language.secrets.values import MASK, PLACEHOLDER, looks_like_password, mask_value_group

# The part of a name to ignore: "Password (prod)", "password for staging" and "Password 2".
_NAME_QUALIFIER = (
    r"(?i)\([^()]*\)|\[[^\][]*\]|[\W_](?:for|of|on|-|–)[\W_].*"
    r"|[\W_]*(?:\d+|prod|production|staging|dev|test|old|new)?[\W_]*$"
)
# "password", "db_pwd", "Admin PIN", and a second factor: "login_totp", "Recovery codes"
_PASSWORD_NAME = (
    r"(?i)(?:.*[\W_])?(?:\w*pass(?:word|wd|phrase|code)s?|pwd?|pass|pin"
    r"|totp|(?:recovery|backup)[ _-]?codes?)"
)
# The line under a table's headings: "|---|:--:|".
_MARKDOWN_DIVIDER = r"[ \t]*+\|?(?>(?:[ \t]*+:?-++:?[ \t]*+\|)+)(?:[ \t]*+:?-++:?)?\s*+"
# For speed, CSV and SQL are looked for only in a text that has one of these strings.
_CLUES = ("pass", "pw", "secret", "token", "key")
_UNESCAPED_BAR = r"(?<!\\)\|"
# A line of short names between commas, semicolons or tabs, and the lines with the same delimiter.
_CSV_TABLE = (
    r"(?m)^(?P<names>[\w ()\"-]{1,40}+(?P<delimiter>[,;\t])[\w ()\",;\t-]{1,500}+)\r?\n"
    r"(?P<rows>(?>(?:(?=.*?(?P=delimiter)).*+\n?)+))"
)
# "(id, password) VALUES (1, 'x'), (2, 'y')"
_SQL_INSERT = r"(?i)\((?P<names>[\w\s\"`,]{1,1000}+)\)\s*+values\s*+(?P<rows>\([^;]*+)"
# "(1, 'x', now())"
_SQL_ROW = r"\((?>(?:'[^']*+'|\([^()]*+\)|[^'()])*)\)"
# One cell of a row. Only a quoted string has the group "value".
_SQL_CELL = r"\s*+'(?P<value>(?>(?:[^']|'')*))'\s*+|(?>(?:'[^']*+'|\([^()]*+\)|[^'(),])+)"
_MAX_NAME_CHARS = 100
_MIN_AMBIGUOUS_VALUE_CHARS = 4


def is_secret_field(name: str, value: str) -> bool:
    """Whether a value is a secret, given the name of its field or column."""
    name = pattern(_NAME_QUALIFIER).sub("", name[:_MAX_NAME_CHARS]).strip(" *`")
    value = value.strip()
    if not value or pattern(PLACEHOLDER).match(value):
        return False
    if pattern(_PASSWORD_NAME).fullmatch(name):
        if not name.lower().endswith(("pass", "pin", "pwd")):
            return True
        # "Pass" may be a column of test results, "pin" a chip's pin, and "pwd" a directory.
        is_words_or_path = re.fullmatch(r"[A-Za-z ]+|/.*", value)
        return len(value) >= _MIN_AMBIGUOUS_VALUE_CHARS and not is_words_or_path
    setting = f'{name}="{value}"'
    return mask_settings(setting, setting.lower()) == f'{name}="{MASK}"'


def is_secret_name(name: str) -> bool:
    return is_secret_field(name, "s3cr3t-Value")


def is_label_and_secret(cells: list[str]) -> bool:
    """Whether a row is one such as "Wi-Fi password | Blue!Horse77", and so names no columns."""
    label, value, *_ = [*cells, "", ""]
    is_secret = value == MASK or (" " not in value and looks_like_password(value))
    return is_secret and is_secret_name(label)


def mask_tables(text: str, lowered: str) -> str:
    if any(clue in lowered for clue in _CLUES):
        text = pattern(_CSV_TABLE).sub(_mask_csv, text)
        text = pattern(_SQL_INSERT).sub(_mask_sql_insert, text)
    return _mask_markdown_tables(text)


def _mask_csv(table: re.Match[str]) -> str:
    delimiter = table["delimiter"]
    names = table["names"].split(delimiter)
    # A cell in double quotes (it may contain the delimiter), or else the text up to a delimiter.
    cell_regex = rf'(?<![^{delimiter}])(")?(?P<value>(?(1)[^"]*+|[^{delimiter}\r]*+))"?'
    rows = [_mask_cells(row, cell_regex, names) for row in table["rows"].split("\n")]
    return table[0].removesuffix(table["rows"]) + "\n".join(rows)


def _mask_sql_insert(statement: re.Match[str]) -> str:
    names = statement["names"].split(",")

    def mask_row(row: re.Match[str]) -> str:
        inside_brackets = row[0][1:-1]
        return f"({_mask_cells(inside_brackets, _SQL_CELL, names)})"

    rows = pattern(_SQL_ROW).sub(mask_row, statement["rows"])
    return statement[0].removesuffix(statement["rows"]) + rows


def _mask_cells(row: str, cell_regex: str, names: list[str]) -> str:
    """Mask the secret cells of a row. A line with the wrong number of cells is left alone."""
    cells = list(pattern(cell_regex).finditer(row))
    if len(cells) != len(names):
        return row
    # From the right, so that masking a cell doesn't move the cells that are still to do.
    for name, cell in reversed(list(zip(names, cells, strict=True))):
        if is_secret_field(name.strip(' \n"`'), cell["value"] or ""):
            row = row[: cell.start()] + mask_value_group(cell) + row[cell.end() :]
    return row


def _mask_markdown_tables(text: str) -> str:
    if "|" not in text or "-" not in text:
        return text
    lines = text.split("\n")
    headings: list[str] = []
    for index, line in enumerate(lines):
        if "|" not in line:
            headings = []
        elif pattern(_MARKDOWN_DIVIDER).fullmatch(line):
            _, heading_cells = _split_markdown_row(lines[index - 1]) if index else ("", [])
            headings = [cell.strip() for cell in heading_cells]
            if is_label_and_secret(headings):  # the table has no header, so that is its first row
                headings = [""] * len(headings)
                lines[index - 1] = _mask_markdown_row(lines[index - 1], headings)
        elif headings:
            lines[index] = _mask_markdown_row(line, headings)
    return "\n".join(lines)


def _mask_markdown_row(line: str, headings: list[str]) -> str:
    """Judge a cell by its heading or, in a row like "| Password | hunter2 |", by the first cell."""
    leading_bar, cells = _split_markdown_row(line)
    has_two_cells = sum(bool(cell.strip()) for cell in cells) == 2
    for column, (heading, cell) in enumerate(zip(headings, list(cells), strict=False)):
        value = cell.strip().strip("`")
        is_named_by_row = has_two_cells and column > 0
        if is_secret_field(heading, value) or (
            is_named_by_row and is_secret_field(cells[0], value)
        ):
            cells[column] = cell.replace(value, MASK)
    return leading_bar + "|".join(cells)


def _split_markdown_row(line: str) -> tuple[str, list[str]]:
    """A row's leading bar with its indent, if it has one, and the cells after it."""
    leading_bar = line[: line.index("|") + 1] if line.lstrip().startswith("|") else ""
    return leading_bar, pattern(_UNESCAPED_BAR).split(line[len(leading_bar) :])
