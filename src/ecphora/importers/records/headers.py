"""Find a table's separator and its header, if it has one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, islice, zip_longest
from typing import TYPE_CHECKING, Literal, NamedTuple

from ecphora.importers.dates import PLACEHOLDERS
from ecphora.importers.files import File
from ecphora.importers.records.fields import fields_by_role
from ecphora.language.secrets.tables import is_label_and_secret, is_secret_name

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
SAMPLE_ROWS = 50
_HEADER_SEARCH_ROWS = 10  # examined for known column names
_MAX_COLUMN_NAME_CHARS = 100
MAX_LINE_CHARS = 8_000_000
MIN_KNOWN_COLUMNS = 2
# ="007", which is how a CSV file stops Excel from reading 007 as the number 7.
_EXCEL_TEXT_FORMULA = re.compile(r'^="(.*)"$')
# A value that no column is named by: a number, a date, an amount, a code, an address.
_DATUM = re.compile(
    r"\S+@\S+|\w+://\S+|(?=.*\d)[^\W\d]{0,4}[\W\d_]++(?:[^\W\d]{1,9}[\W\d_]*+){0,3}"
)
_PERIOD = re.compile(r"(?:Q\d )?(?:19|20)\d\d(?:\W\d\d){0,2}")  # a column's name in a time series
_WORD = re.compile(r"[^\W\d_]{2,}")
_UNIT = re.compile(r"\D{1,8}")
_MIN_SENTENCE_WORDS = 4
_SURE_VOTES = 3  # a word above numbers is not enough, since a row of data can have "unknown" there


class Layout(NamedTuple):
    """What the start of a file looks like when it is split at one separator."""

    separator: str
    rows: list[list[str]]  # the first few
    header_index: int = 0  # the number of rows above the header, or above the first full row
    known_columns: int = 0  # how many column names have a role, as "Author" and "Date" do
    fitting_row_share: float = 0.0  # the share of rows whose number of cells fits the header
    column_count: int = 0
    has_quotes: bool = True  # False if a quotation mark is an ordinary character

    def sort_key(self) -> tuple[int, bool, float, int]:
        """Greatest for the layout that is most likely right."""
        return self.known_columns, self.column_count > 1, self.fitting_row_share, self.column_count


def detect_layout(file: File) -> Layout:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    return max((_layout_with(separator, file) for separator in _SEPARATORS), key=Layout.sort_key)


def split_cells(lines: Iterable[str], separator: str, *, has_quotes: bool) -> "Reader":
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)


def clean_cells(row: list[str]) -> list[str]:
    """The cells without padding, byte-order marks or Ctrl-Z, and without empty cells at the end."""
    stripped = [cell.strip().strip("\ufeff\x1a") for cell in row]
    cells = [_EXCEL_TEXT_FORMULA.sub(r"\1", cell) for cell in stripped]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def has_header(rows: list[list[str]]) -> bool | None:
    """Whether the first of these rows names the columns. None if it may, with little to show it."""
    first, *others = rows or [[]]
    if is_label_and_secret(first):
        return False
    body = [row for row in others if row and row != first]
    if sum(bool(_PERIOD.fullmatch(cell)) for cell in first) > 1 and not any(
        _PERIOD.fullmatch(cell) for row in body[:1] for cell in row
    ):
        return True
    columns = [
        (cell, [row[index][:_MAX_COLUMN_NAME_CHARS] for row in body if row[index:] and row[index]])
        for index, cell in enumerate(cell[:_MAX_COLUMN_NAME_CHARS] for cell in first)
        if cell
    ]
    votes = sum(_vote(cell, column) for cell, column in columns) or _vote_by_capitals(columns)
    return None if 0 <= votes < _SURE_VOTES else votes > 0


def units_row(header: list[str], body: list[list[str]]) -> list[str]:
    """The row under the header, if it has only the units of numbers, such as "kg"; or else []."""
    if len(body) < 2 or len(body[0]) > len(header) or body[0][0]:
        return []
    is_units = all(
        _UNIT.fullmatch(cell)
        and _is_most(row[index:] and row[index][-1:].isdigit() for row in body[1:])
        for index, cell in enumerate(body[0])
        if cell
    )
    return body[0] if is_units else []


def column_names(header: list[str], units: list[str], groups: list[str]) -> tuple[str, ...]:
    """Distinct names, such as "Weight (kg)", "Comment 2", or "column 4" for an empty one.

    `groups` is the row above the header, which tells apart the columns of one name: "Q1 Plan".
    """
    repeated = {name for name, count in Counter(header).items() if count > 1}
    padded = [*groups, *[""] * len(header)]
    spans: Iterable[str] = accumulate(padded, lambda left, own: own or left)
    header = [
        f"{group} {name}".strip() if name in repeated else name
        for name, group in zip(header, spans, strict=False)
    ]
    names: dict[str, None] = {}  # used as an ordered set
    counts: Counter[str] = Counter()
    for position, (name, unit) in enumerate(zip_longest(header, units), start=1):
        name = (name or f"column {position}") + (f" ({unit})" if unit else "")
        while name in names:
            counts[name] += 1
            name = f"{name} {counts[name] + 1}"
        names[name] = None
    return tuple(names)


def _vote(first: str, column: list[str]) -> int:
    """Above 0 if a column's first cell looks like its name, and below if like one of its values."""
    is_of_data = _is_most(_DATUM.fullmatch(cell) for cell in column)
    if first in column or (_DATUM.fullmatch(first) and (is_of_data or not column)):
        return -_SURE_VOTES
    if fields_by_role((first,)) or is_secret_name(first):
        return _SURE_VOTES
    if is_of_data:
        return -1 if first.lower() in PLACEHOLDERS else 2
    words = _WORD.findall(first.lower())
    is_like_others = len(words) > 1 and _is_most(
        not set(words).isdisjoint(_WORD.findall(cell.lower())) for cell in column
    )
    is_sentence = len(words) >= _MIN_SENTENCE_WORDS and not first.endswith(("?", ")", ":"))
    return -1 if is_like_others or is_sentence else 0


def _vote_by_capitals(columns: list[tuple[str, list[str]]]) -> int:
    """A header has one style across, whereas a row of data has each column's own."""
    is_like_column = [
        _is_most(cell[0].isupper() == first[0].isupper() for cell in column)
        for first, column in columns
        if column
    ]
    if len({first[0].isupper() for first, _ in columns if first[0].isalpha()}) > 1:
        return -_is_most(is_like_column)
    return int(not all(is_like_column))


def _is_most(values: Iterable[object]) -> bool:
    return sum(1 if value else -1 for value in values) > 0


def _layout_with(separator: str, file: File) -> Layout:
    has_quotes = separator != "\t" or _are_quotes_sound(file.head)
    reader = split_cells(io.StringIO(file.head), separator, has_quotes=has_quotes)
    rows = [clean_cells(row) for row in islice(reader, SAMPLE_ROWS)]
    if not any(rows):
        return Layout(separator, rows)
    header_index = _find_header(rows, file)
    header = rows[header_index]
    # A row may be short, since its empty last cells were dropped. It may be too long only if the
    # text is the last column, since then its extra cells can be joined to that.
    ends_in_text = "text" in fields_by_role(tuple(header[-1:]))
    min_cells = min(len(header), 2)
    max_cells = max(map(len, rows)) if ends_in_text else len(header)
    body = [row for row in rows[header_index + 1 :] if row]
    fitting_share = sum(min_cells <= len(row) <= max_cells for row in body) / max(len(body), 1)
    known_columns = _count_known_columns(header, file)
    return Layout(
        separator, rows, header_index, known_columns, fitting_share, len(header), has_quotes
    )


def _are_quotes_sound(head: str) -> bool:
    """Many programs write tab-separated text with no quoting, so a cell may start with a mark."""
    try:
        list(islice(csv.reader(io.StringIO(head), delimiter="\t", strict=True), SAMPLE_ROWS))
    except csv.Error as error:
        return "expected after" not in str(error)
    return True


def _find_header(rows: list[list[str]], file: File) -> int:
    """The index of the header, which may come after title rows.

    It is the first row with known column names, or else the first that is as wide as most rows.
    """
    width_counts = Counter(len(row) for row in rows if row)
    usual_width = max(width_counts, key=lambda width: (width_counts[width], width))
    first_full = next(index for index, row in enumerate(rows) if len(row) >= usual_width)
    for index, row in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        if _count_known_columns(row, file) >= min(MIN_KNOWN_COLUMNS, usual_width):
            return index
    return first_full


def _count_known_columns(row: list[str], file: File) -> int:
    if any(len(cell) > _MAX_COLUMN_NAME_CHARS for cell in row):
        return 0
    return len(set(fields_by_role(tuple(row), file.options.text_field).values()))
