"""Read CSV, TSV and similar tables, as spreadsheets save them. Each row becomes a memory.

`roles` in this file maps a role, such as "text" or "who", to its column's name; see `fields.py`.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from ecphora.errors import InputError
from ecphora.importers.dates import DateParser
from ecphora.importers.files import File
from ecphora.importers.items import Item, Note, Skipped
from ecphora.importers.records.fields import fields_by_role, normalize_name, with_metadata
from ecphora.language.secrets import mask_data

_SEPARATORS = ",;\t|"
_SPEAKER_COLUMNS = ("speaker", "role", "sender")  # a table with one of these is a conversation
_SAMPLE_ROWS = 50  # examined to find the separator and the header
_HEADER_SEARCH_ROWS = 10  # examined for known column names
_MAX_COLUMN_NAME_CHARS = 100
_MAX_CELL_CHARS = 8_000_000
# A file without a ".csv" or ".tsv" extension must reach both of these to count as a table.
# Hand-set; the ".txt" tables in tests/importers/test_tables.py must pass.
_MIN_KNOWN_COLUMNS = 2
_MIN_FITTING_ROW_SHARE = 0.8
# Appended as an extra last line, to detect a quote that is never closed. The csv module then
# silently reads the rest of the file into one cell, so that cell ends with this character.
_END_SENTINEL = "\uffff"
# ="007", which is how a CSV file stops Excel from reading 007 as the number 7.
_EXCEL_TEXT_FORMULA = re.compile(r'^="(.*)"$')


class _Layout(NamedTuple):
    """What the start of a file looks like when it is split at one separator."""

    separator: str
    header_index: int  # the number of rows above the header
    known_columns: int  # how many column names have a role, as "Author" and "Date" do
    fitting_row_share: float  # the share of rows whose number of cells fits the header
    column_count: int

    def sort_key(self) -> tuple[int, bool, float, int]:
        """Greatest for the layout that is most likely right."""
        return self.known_columns, self.column_count > 1, self.fitting_row_share, self.column_count


def looks_like_table(file: File) -> bool:
    layout = _detect_layout(file)
    if file.suffix in (".csv", ".tsv"):
        return True
    is_markdown = file.suffix in (".md", ".markdown") or file.head.lstrip().startswith(("|", "---"))
    return (
        not is_markdown
        and layout.known_columns >= _MIN_KNOWN_COLUMNS
        and layout.fitting_row_share >= _MIN_FITTING_ROW_SHARE
    )


def read_table(file: File) -> Iterator[Item]:
    layout = _detect_layout(file)
    dates = DateParser(file)
    with file.text() as stream:
        lines = chain(stream, [_END_SENTINEL])
        rows = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True)
        header_cells = _clean_cells(next(islice(rows, layout.header_index, None), []))
        header = _unique_names(header_cells)
        roles = fields_by_role(header, file.options.text_field)
        if file.options.text_field and "text" not in roles:
            raise InputError(f"no column is named {file.options.text_field!r}; it has {header}")
        lines_read = rows.line_num
        for cells in map(_clean_cells, rows):
            place = f"{file.name}, line {lines_read + 1}"  # the first of the row's lines
            lines_read = rows.line_num
            # Skip blank rows, the sentinel, the end of a Markdown code block, and repeated headers.
            if cells in ([], [_END_SENTINEL], ["```"], header_cells):
                continue
            try:
                if cells[-1].endswith(_END_SENTINEL):
                    raise InputError(
                        "a quote is never closed, so the rest of the file was not read"
                    )
                cells = _join_extra_cells(cells, header, roles, layout.separator)
                yield _row_to_note(dict(zip(header, cells, strict=False)), roles, file.name, dates)
            except InputError as error:
                yield Skipped(place, str(error))


def _join_extra_cells(
    cells: list[str], header: tuple[str, ...], roles: dict[str, str], separator: str
) -> list[str]:
    """Repair a row with more cells than columns, which comes from an unquoted separator in a cell.

    If the last column is the text, the extra cells are joined to it. Otherwise there is no telling
    which cell was split, and it is an InputError.
    """
    if len(cells) <= len(header):
        return cells
    if roles.get("text") != header[-1]:
        raise InputError(
            f"{len(cells)} cells under {len(header)} columns; quote text that has {separator!r}"
        )
    text_index = len(header) - 1
    return [*cells[:text_index], f"{separator} ".join(cells[text_index:])]


def _row_to_note(
    row: dict[str, str], roles: dict[str, str], source: str, dates: DateParser
) -> Note:
    note = with_metadata(Note(text="", source=source), row, roles, dates)
    if "text" in roles and normalize_name(roles.get("who", "")) in _SPEAKER_COLUMNS:
        note.setdefault("episode", source)
    other_cells = {name: cell for name, cell in row.items() if cell and name not in roles.values()}
    lines = [row.get(roles.get(role, ""), "") for role in ("title", "text")]
    if "text" not in roles:
        # With no text column, the memory is the row's "name: value" pairs. They are masked before
        # they are joined, while it is still certain which cell is in a column such as "password".
        pairs = [f"{name}: {cell}" for name, cell in mask_data(other_cells).items()]
        lines.append("; ".join(pairs))
    elif other_cells:
        note["data"] = {**other_cells}
    note["text"] = "\n".join(filter(None, lines))
    if not note["text"]:
        raise InputError("the row has no text")
    return note


def _detect_layout(file: File) -> _Layout:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARS))
    layouts = [_layout_with(separator, file) for separator in _SEPARATORS]
    return max(layouts, key=_Layout.sort_key)


def _layout_with(separator: str, file: File) -> _Layout:
    reader = csv.reader(io.StringIO(file.head), delimiter=separator, skipinitialspace=True)
    rows = [_clean_cells(row) for row in islice(reader, _SAMPLE_ROWS)]
    if not any(rows):
        return _Layout(separator, 0, known_columns=0, fitting_row_share=0.0, column_count=0)
    header_index = _find_header(rows, file)
    header = rows[header_index]
    # A row may be short, since its empty last cells were dropped. It may be too long only if
    # `_join_extra_cells` can repair it, which needs the text to be the last column.
    ends_in_text = "text" in fields_by_role(tuple(header[-1:]))
    min_cells = min(len(header), 2)
    max_cells = max(map(len, rows)) if ends_in_text else len(header)
    body = [row for row in rows[header_index + 1 :] if row]
    fitting_share = sum(min_cells <= len(row) <= max_cells for row in body) / max(len(body), 1)
    known_columns = _count_known_columns(header, file)
    return _Layout(separator, header_index, known_columns, fitting_share, len(header))


def _find_header(rows: list[list[str]], file: File) -> int:
    """The index of the header, which may come after title rows.

    It is the first row with known column names, or else the first that is as wide as most rows.
    """
    width_counts = Counter(len(row) for row in rows if row)
    usual_width = max(width_counts, key=lambda width: (width_counts[width], width))
    for index, row in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        if _count_known_columns(row, file) >= min(_MIN_KNOWN_COLUMNS, usual_width):
            return index
    return next(index for index, row in enumerate(rows) if len(row) >= usual_width)


def _count_known_columns(row: list[str], file: File) -> int:
    if any(len(cell) > _MAX_COLUMN_NAME_CHARS for cell in row):
        return 0
    return len(set(fields_by_role(tuple(row), file.options.text_field).values()))


def _clean_cells(row: list[str]) -> list[str]:
    """The cells without padding, byte-order marks or Ctrl-Z, and without empty cells at the end."""
    stripped = [cell.strip().strip("\ufeff\x1a") for cell in row]
    cells = [_EXCEL_TEXT_FORMULA.sub(r"\1", cell) for cell in stripped]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _unique_names(names: list[str]) -> tuple[str, ...]:
    """Add its position to each empty or repeated column name: "column 2", "note 3"."""
    unique_names: dict[str, None] = {}  # used as an ordered set
    for number, name in enumerate(names, start=1):
        if not name or name in unique_names:
            name = f"{name or 'column'} {number}"
        unique_names[name] = None
    return tuple(unique_names)
