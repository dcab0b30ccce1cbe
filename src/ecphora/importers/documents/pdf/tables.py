"""Find a PDF's tables: by its tags if it has any, or else as rows of text that line up."""

from collections.abc import Iterator
from typing import NamedTuple

from ecphora.importers.documents.pdf.lines import Line

Cell = list[Line]
Row = list[Cell]

# These are set by hand. Lengths are in ems.
_MAX_CELL_LINES = 25  # more is a column of the page
_MAX_LINE_PITCH = 1.5  # within a cell
_MAX_ROW_PITCH = 4
_MAX_LONE_CELL_PITCH = 2.4  # a line further from the row above is a caption, and no row


class Table(NamedTuple):
    page: int
    rows: list[Row]  # each has a cell for every column, which may be empty


def with_tables(lines: list[Line]) -> Iterator[Line | Table]:
    """The lines in their order, with a `Table` in place of those that make one."""
    run: list[Row] = []
    widest: Row = []
    for row in _rows(lines):
        if run and not _belongs(row, run, widest):
            yield from _table_or_lines(run)
            run, widest = [], []
        if run or _is_tabular(row):
            run.append(row)
            widest = max(widest, row, key=len)
        else:
            yield from (line for cell in row for line in cell)
    yield from _table_or_lines(run)


def _rows(lines: list[Line]) -> list[Row]:
    """Group lines that are side by side. Any other line is a row of one cell."""
    rows: list[Row] = []
    for line in lines:
        row = rows[-1] if rows else []
        last = row[-1][-1] if row else None
        if not last or (last.page, last.tag.row) != (line.page, line.tag.row):
            rows.append([[line]])
        elif line.tag.cell and line.tag.cell == last.tag.cell:
            row[-1].append(line)
        elif line.tag.cell:
            row.append([line])
        elif line.left >= last.right and line.y > min(one[-1].y for one in row) - line.size / 2:
            if len(row) == 1:
                _take_wrapped_lines(rows, beside=line)
            row.append([line])
        elif len(row) > 1 and line.left >= _span(row[-2])[1] and _is_just_below(line, last):
            row[-1].append(line)
        else:
            rows.append([[line]])
    return rows


def _take_wrapped_lines(rows: list[Row], beside: Line) -> None:
    """Give the last row's first cell its earlier lines, which were taken for rows of their own."""
    cell = rows[-1][0]
    while len(rows) > 1 and len(rows[-2]) == 1:
        above = rows[-2][0][-1]
        is_beside = cell[0].y < above.y < beside.y + beside.size
        if not (is_beside and above.page == beside.page and above.right <= beside.left):
            break
        cell[:0] = rows.pop(-2)[0]


def _is_just_below(line: Line, above: Line, pitch: float = _MAX_LINE_PITCH) -> bool:
    return line.page == above.page and 0 < above.y - line.y < pitch * line.size


def _is_tabular(row: Row) -> bool:
    return len(row) > 1 and max(map(len, row)) <= _MAX_CELL_LINES


def _belongs(row: Row, run: list[Row], widest: Row) -> bool:
    first = max((cell[0] for cell in row), key=lambda line: line.y)
    above = min((cell[-1] for cell in run[-1]), key=lambda line: line.y)
    if first.page == above.page and (first.tag.table or above.tag.table):
        return first.tag.table == above.tag.table
    if any(sum(_overlap(cell, column) > 0 for column in widest) > 1 for cell in row):
        return False
    if len(row) == 1:
        is_near = _is_just_below(first, above, _MAX_LONE_CELL_PITCH)
        return is_near and len(run[-1]) > 1 and first.has_size_of(above)
    is_near = first.page == above.page + 1 or _is_just_below(first, above, _MAX_ROW_PITCH)
    return is_near and _is_tabular(row)


def _table_or_lines(run: list[Row]) -> Iterator[Line | Table]:
    width = max(map(len, run), default=0)
    # Rows above the names of the columns have fewer cells. The names may lack the first.
    start = next((at for at, row in enumerate(run) if len(row) >= max(width - 1, 2)), 0)
    yield from (line for row in run[:start] for cell in row for line in cell)
    run = rest = run[start:]
    if sum(len(row) > 1 for row in run) > 1:
        rest = [run.pop()] if len(run[-1]) == 1 and not run[-1][0][0].tag.cell else []
        full_rows = [row for row in run if len(row) == width]
        columns = [_span([line for row in full_rows for line in row[at]]) for at in range(width)]
        yield Table(run[0][0][0].page, [_in_columns(row, columns) for row in run])
    yield from (line for row in rest for cell in row for line in cell)


def _in_columns(row: Row, columns: list[tuple[float, float]]) -> Row:
    if len(row) == len(columns):
        return row
    placed: Row = [[] for _ in columns]
    for cell in row:
        left, right = _span(cell)
        overlaps = [min(right, end) - max(left, start) for start, end in columns]
        placed[overlaps.index(max(overlaps))] += cell
    return placed


def _span(cell: Cell) -> tuple[float, float]:
    return min(line.left for line in cell), max(line.right for line in cell)


def _overlap(first: Cell, second: Cell) -> float:
    lefts, rights = zip(_span(first), _span(second), strict=True)
    return float(min(rights) - max(lefts))
