"""Find the headers, footers and page numbers that a PDF repeats on its pages."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ecphora.importers.documents.pdf.lines import Line

# These are set by hand. Lengths are in ems.
_MIN_GAP_TO_BODY = 1.8
_MAX_MARGIN_ROWS = 3
_MAX_PAGES_APART = 2  # left and right pages may have different headers
_MAX_NUMBER_OFFSET = 50  # between a page's number and its position. An invoice's is further off.
_NUMBER = re.compile(r"\d{1,5}")


def repeated_rows(pages: list[list[Line]], body_size: float) -> Iterator[tuple[str, list[Line]]]:
    """Each repeated row of lines, and its text without the page's number."""
    rows_by_form: dict[tuple[object, ...], dict[int, list[Line]]] = defaultdict(dict)
    for lines in pages:
        for row in _margin_rows(lines):
            if max(line.size for line in row) <= 1.1 * body_size:  # not a slide's title
                for form in _forms(row):
                    rows_by_form[round(row[0].y), *form][row[0].page] = row
    for (_, text, _), rows in rows_by_form.items():
        for page, row in rows.items():
            if any(page + step in rows or page - step in rows for step in (1, _MAX_PAGES_APART)):
                yield str(text), row


def _forms(row: list[Line]) -> Iterator[tuple[str, int | None]]:
    """A row's text as it is, and without each number that could be the page's."""
    text = " ".join(line.text for line in row)
    yield text, None
    for number in _NUMBER.finditer(text[:300]):
        if abs(offset := int(number[0]) - row[0].page) <= _MAX_NUMBER_OFFSET:
            yield text[: number.start()] + text[number.end() :], offset


def _margin_rows(lines: list[Line]) -> Iterator[list[Line]]:
    """The rows at the top and at the bottom that a gap sets apart from the rest."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and line.is_level_with(rows[-1][0]):
            rows[-1].append(line)
        else:
            rows.append([line])
    for from_edge in (rows, rows[::-1]):
        for count, row in enumerate(from_edge[:_MAX_MARGIN_ROWS], 1):
            inner = from_edge[count : count + 1]
            if not inner or abs(inner[0][0].y - row[0].y) > _MIN_GAP_TO_BODY * row[0].size:
                yield from (one for one in from_edge[:count] if not one[0].tag.cell)
                break
