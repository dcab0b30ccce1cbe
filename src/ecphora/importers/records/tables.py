"""Read CSV, TSV and similar tables, as spreadsheets save them. Each row becomes a memory."""

from collections.abc import Iterator
from itertools import chain, groupby, islice
from pathlib import PurePath
from typing import IO, NamedTuple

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
    split_cells,
    units_row,
)
from ecphora.importers.records.pairs import Unnamed
from ecphora.importers.records.record import is_writing, note_of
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


class _Row(NamedTuple):
    place: str  # of its first line, for error reports
    cells: list[str]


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
    layout, dates = detect_layout(file), DateParser(file)
    table = _Table(file, dates, layout.separator, layout.rows, layout.header_index)
    yield from table.doubts()
    rows = _rows_of(file, layout)
    for _, group in groupby(rows, key=lambda row: bool(row.cells)):
        opening = list(islice(group, SAMPLE_ROWS))
        sample = [row.cells for row in opening]
        if table.has_read_rows and (header_index := _new_header_in(sample, file)) is not None:
            table = _Table(file, dates, layout.separator, sample, header_index)
        for row in chain(opening, group):
            yield from table.read(row)


def _new_header_in(rows: list[list[str]], file: File) -> int | None:
    """Where the header is, if the rows after a blank one are another table."""
    index = next((index for index, row in enumerate(rows) if len(row) > 1), len(rows))
    is_table = file.options.header is not False and len(rows) > index + 1
    return index if is_table and has_header(rows[index:]) else None


class _Table:
    """Reads the rows of one table in turn, from the first of `sample`."""

    def __init__(
        self, file: File, dates: DateParser, separator: str, sample: list[list[str]], start: int
    ) -> None:
        """`start` is the index of the header, or of the first full row."""
        self._file, self._separator, self._rows_above = file, separator, start
        self.has_read_rows = False
        chosen = file.options.header
        self._has_header = has_header(sample[start:]) if chosen is None else chosen
        self._header = sample[start] if any(sample) and self._has_header is not False else []
        above = [row for row in sample[:start] if row and self._header]
        body = [row for row in sample[start + 1 :] if row]
        self._has_body = bool(body) or len(sample) == SAMPLE_ROWS
        self._units = units_row(self._header, body)
        self._groups = above[-1] if above and _names_groups(above[-1]) else []
        self._names = column_names(self._header, self._units, self._groups)
        self._roles = fields_by_role(self._names, file.options.text_field)
        if file.options.text_field and "text" not in self._roles:
            raise InputError(
                f"no column is named {file.options.text_field!r}; it has {self._names}"
            )
        self._defaults = Note(text="", source=file.name)
        if "text" in self._roles and normalize_name(self._roles.get("who", "")) in _SPEAKER_COLUMNS:
            self._defaults["episode"] = file.name
        self._times = RecordTimes(
            dates, (dict(zip(self._names, row, strict=False)) for row in body)
        )
        self._titles = [row[0] for row in above if _is_title(row)]
        self._subject = self._subject_of_rows()

    def doubts(self) -> Iterator[LeftOut]:
        advice = "if one is data, use --no-header"
        if self._header and not self._has_body:
            yield LeftOut(f"headers with no rows under them; {advice}")
        elif self._header and self._has_header is None:
            yield LeftOut(f"first rows that were taken for headers; {advice}")

    def read(self, row: _Row) -> Iterator[Item]:
        cells, is_above_header = row.cells, self._rows_above > 0
        self._rows_above -= 1
        if cells in ([], self._header, self._units) or _is_fence(cells):
            return
        is_title = _is_title(cells) and cells[0] in self._titles
        if is_above_header and (is_title or cells == self._groups):
            if cells == self._groups or cells[0] not in self._subject.get("in", ""):
                yield LeftOut("title lines above a table's header")
            return
        self.has_read_rows |= not is_above_header
        try:
            names = () if is_above_header else self._names
            record = _record(cells, names, self._roles, self._separator) | self._subject
            yield note_of(record, self._defaults, self._times, self._file.options.text_field)
        except InputError as error:
            yield skip_malformed(row.place, error)

    def _subject_of_rows(self) -> dict[str, str]:
        """A field for each row: the table's title or, if there is no header, the file's name."""
        if not self._header:
            name = PurePath(self._file.name).name.partition(".")[0]
            return {"in": name} if self._file.suffix else {}
        are_messages = is_writing(self._names, self._roles, self._file.options.text_field)
        titles = [title for title in self._titles if not title.startswith(("sep=", "```", "#"))]
        is_wanted = titles and not are_messages and "in" not in self._names
        return {"in": " › ".join(titles)} if is_wanted else {}


def _is_title(cells: list[str]) -> bool:
    return len(cells) == 1 and len(cells[0]) <= _MAX_TITLE_CHARS


def _is_fence(cells: list[str]) -> bool:
    return len(cells) == 1 and cells[0].startswith("```")


def _names_groups(cells: list[str]) -> bool:
    """Whether a row above the header has names that span columns. "Account,,1234" has not."""
    is_spanning = "" in cells and sum(map(len, cells)) <= _MAX_TITLE_CHARS
    return is_spanning and not (cells[0] and any(map(str.isdigit, "".join(cells))))


def _rows_of(file: File, layout: Layout) -> Iterator[_Row]:
    with file.text() as stream:
        lines = chain(_lines_of(stream), [_END_SENTINEL])
        rows = split_cells(lines, layout.separator, has_quotes=layout.has_quotes)
        lines_read = 0
        for row in rows:
            cells = row if len(row) > _MAX_COLUMNS else clean_cells(row)
            if cells != [_END_SENTINEL]:
                yield _Row(f"{file.name}, line {lines_read + 1}", cells)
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
