"""Read CSV, TSV and similar tables, as spreadsheets save them. Each row becomes a memory."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePath
from typing import IO

from ecphora.errors import InputError
from ecphora.importers.dates import DateParser
from ecphora.importers.files import File
from ecphora.importers.items import Item, LeftOut, Note
from ecphora.importers.json_values import skip_malformed
from ecphora.importers.records.fields import fields_by_role, normalize_name
from ecphora.importers.records.headers import (
    MAX_LINE_CHARS,
    MIN_KNOWN_COLUMNS,
    SAMPLE_ROWS,
    Layout,
    clean_cells,
    column_names,
    detect_layout,
    has_header,
    units_row,
)
from ecphora.importers.records.pairs import Unnamed
from ecphora.importers.records.record import note_of
from ecphora.importers.records.times import RecordTimes

_SPEAKER_COLUMNS = ("speaker", "role", "sender")  # a table with one of these is a conversation
# A file without a ".csv" or ".tsv" extension must reach this to count as a table. Hand-set; the
# ".txt" tables in tests/importers/records/test_tables.py must pass.
_MIN_FITTING_ROW_SHARE = 0.8
_MAX_COLUMNS = 20_000
_MAX_TITLE_CHARS = 100  # a longer line above the header is a memory
# Appended as an extra last line, to detect a quote that is never closed. The csv module then
# silently reads the rest of the file into one cell, so that cell ends with this character.
_END_SENTINEL = "\uffff"

Row = tuple[str, list[str]]  # its place, for error reports, and its cells


def looks_like_table(file: File) -> bool:
    if file.suffix in (".csv", ".tsv"):
        return True
    if file.suffix in (".md", ".markdown") or file.head.lstrip().startswith(("|", "---")):
        return False
    layout = detect_layout(file)
    return (
        layout.known_columns >= MIN_KNOWN_COLUMNS
        and layout.fitting_row_share >= _MIN_FITTING_ROW_SHARE
    )


def read_table(file: File) -> Iterator[Item]:
    layout = detect_layout(file)
    return read_rows(file, layout, _rows_of(file, layout.separator))


def read_rows(file: File, layout: Layout, rows: Iterable[Row]) -> Iterator[Item]:
    """The memories of a table's rows, which include the blank ones and the header."""
    is_header = has_header(layout) if file.options.header is None else file.options.header
    header = layout.rows[layout.header_index] if any(layout.rows) and is_header is not False else []
    if header and is_header is None:
        yield LeftOut("first rows that were taken for headers; if one is data, use --no-header")
    body = [row for row in layout.rows[layout.header_index + 1 :] if row]
    units = units_row(header, body)
    names = column_names(header, units)
    roles = fields_by_role(names, file.options.text_field)
    if file.options.text_field and "text" not in roles:
        raise InputError(f"no column is named {file.options.text_field!r}; it has {names}")
    if header and not body and len(layout.rows) < SAMPLE_ROWS:
        yield LeftOut("headers with no rows under them; if one is data, use --no-header")
    defaults = Note(text="", source=file.name)
    if "text" in roles and normalize_name(roles.get("who", "")) in _SPEAKER_COLUMNS:
        defaults["episode"] = file.name
    times = RecordTimes(DateParser(file), (dict(zip(names, row, strict=False)) for row in body))
    # With no header, only the file's name says what the values are.
    subject = (
        {} if header or not file.suffix else {"in": PurePath(file.name).name.partition(".")[0]}
    )
    for number, (place, cells) in enumerate(rows):
        if cells in ([], header, units) or (len(cells) == 1 and cells[0].startswith("```")):
            continue
        is_above_header = number < layout.header_index
        if header and is_above_header and _is_title(cells):
            yield LeftOut("title lines above a table's header")
            continue
        try:
            record = _record(cells, () if is_above_header else names, roles, layout.separator)
            yield note_of(record | subject, defaults, times, file.options.text_field)
        except InputError as error:
            yield skip_malformed(place, error)


def _is_title(cells: list[str]) -> bool:
    """A short line, or the names of groups of columns. "Account, 1234" is not."""
    is_spanning = "" in cells[1:] and not any(map(str.isdigit, "".join(cells)))
    return (len(cells) == 1 or is_spanning) and sum(map(len, cells)) <= _MAX_TITLE_CHARS


def _rows_of(file: File, separator: str) -> Iterator[Row]:
    with file.text() as stream:
        rows = csv.reader(
            chain(_lines_of(stream), [_END_SENTINEL]), delimiter=separator, skipinitialspace=True
        )
        lines_read = 0
        for row in rows:
            cells = row if len(row) > _MAX_COLUMNS else clean_cells(row)
            if cells != [_END_SENTINEL]:
                yield f"{file.name}, line {lines_read + 1}", cells  # the first of the row's lines
            lines_read = rows.line_num


def _lines_of(stream: IO[str]) -> Iterator[str]:
    while line := stream.readline(MAX_LINE_CHARS):
        if len(line) == MAX_LINE_CHARS:
            raise InputError(
                f"a line is over {MAX_LINE_CHARS:,} characters; nothing after it was read"
            )
        yield line


def _record(
    cells: list[str], names: tuple[str, ...], roles: dict[str, str], separator: str
) -> dict[str, str]:
    """A row by its columns' names.

    More cells than columns come from an unquoted separator in a cell. If the last column is the
    text, they are joined to it. Otherwise there is no telling which cell was split.
    """
    if cells[-1].endswith(_END_SENTINEL):
        raise InputError("a quote is never closed, so the rest of the file was not read")
    if len(cells) > _MAX_COLUMNS:
        raise InputError(f"it has over {_MAX_COLUMNS:,} cells")
    if not names:
        return {Unnamed(f"column {number}"): cell for number, cell in enumerate(cells, start=1)}
    if len(cells) > len(names):
        if roles.get("text") != names[-1]:
            raise InputError(
                f"{len(cells)} cells under {len(names)} columns; quote text that has {separator!r}"
            )
        cells = [*cells[: len(names) - 1], f"{separator} ".join(cells[len(names) - 1 :])]
    return dict(zip(names, cells, strict=False))
