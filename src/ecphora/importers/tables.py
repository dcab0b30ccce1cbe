"""Read CSV and its kin, as spreadsheets save them: one memory a row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from ecphora.errors import InputError
from ecphora.importers.dates import Dates
from ecphora.importers.fields import describe, plain_name, roles_of
from ecphora.importers.files import File
from ecphora.importers.items import Item, Note, Skipped
from ecphora.language.secrets import mask_data

_SEPARATORS = ",;\t|"
_SPEAKERS = ("speaker", "role", "sender")  # a table with such a column is a conversation
_SAMPLE_ROWS = 50
_END = "\uffff"  # a last line of our own, which a quote that is never closed will swallow
_LONGEST_CELL = 8_000_000


class _Layout(NamedTuple):
    separator: str
    header_row: int
    names_known: int  # how many of the header's names have a role
    even_share: float  # of the rows that are as wide as the header
    width: int

    def merit(self) -> tuple[int, bool, float, int]:
        return self.names_known, self.width > 1, self.even_share, self.width


def looks_like_table(file: File) -> bool:
    layout = _layout(file)
    if file.suffix in (".csv", ".tsv"):
        return True
    is_markup = file.suffix in (".md", ".markdown") or file.head.lstrip().startswith(("|", "---"))
    return not is_markup and layout.names_known >= 2 and layout.even_share >= 0.8


def read_table(file: File) -> Iterator[Item]:
    layout = _layout(file)
    dates = Dates(file)
    with file.text() as stream:
        lines = chain(stream, [_END])
        rows = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True)
        names = _trimmed(next(islice(rows, layout.header_row, None), []))
        header = _distinct(names)
        roles = roles_of(header, file.options.text_field)
        if file.options.text_field and "text" not in roles:
            raise InputError(f"no column is named {file.options.text_field!r}; it has {header}")
        line = rows.line_num
        for cells in map(_trimmed, rows):
            place, line = f"{file.name}, line {line + 1}", rows.line_num
            if cells in ([], [_END], ["```"], names):
                continue
            try:
                if cells[-1].endswith(_END):
                    raise InputError(
                        "a quote is never closed, so the rest of the file was not read"
                    )
                cells = _fitted(cells, header, roles, layout.separator)
                yield _note(dict(zip(header, cells, strict=False)), roles, file.name, dates)
            except InputError as error:
                yield Skipped(place, str(error))


def _fitted(
    cells: list[str], header: tuple[str, ...], roles: dict[str, str], mark: str
) -> list[str]:
    """A row that is too wide has separators in its text, which is safe to mend only at the end."""
    if len(cells) <= len(header):
        return cells
    if roles.get("text") != header[-1]:
        raise InputError(
            f"{len(cells)} cells under {len(header)} columns; quote text that has {mark!r}"
        )
    return [*cells[: len(header) - 1], f"{mark} ".join(cells[len(header) - 1 :])]


def _note(row: dict[str, str], roles: dict[str, str], source: str, dates: Dates) -> Note:
    note = describe(row, roles, Note(text="", source=source), dates)
    if "text" in roles and plain_name(roles.get("who", "")) in _SPEAKERS:
        note.setdefault("episode", source)
    others = {name: cell for name, cell in row.items() if cell and name not in roles.values()}
    lines = [row.get(roles.get(role, ""), "") for role in ("title", "text")]
    if "text" not in roles:
        # With no column of text, the row itself is what there is to remember. It is masked
        # now, while a column's name is still a sure sign of what its cell holds.
        lines.append("; ".join(f"{name}: {cell}" for name, cell in mask_data(others).items()))
    elif others:
        note["data"] = {**others}
    note["text"] = "\n".join(filter(None, lines))
    if not note["text"]:
        raise InputError("the row has no text")
    return note


def _layout(file: File) -> _Layout:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    layouts = [_layout_with(separator, file) for separator in _SEPARATORS]
    return max(layouts, key=_Layout.merit)


def _layout_with(separator: str, file: File) -> _Layout:
    """The header is the first row with known names, or else of the usual width: not a title."""
    sample = csv.reader(io.StringIO(file.head), delimiter=separator, skipinitialspace=True)
    rows = [_trimmed(row) for row in islice(sample, _SAMPLE_ROWS)]
    widths = Counter(len(row) for row in rows if row)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    candidates = [number for number, row in enumerate(rows) if row and len(row) >= usual]
    if not candidates:
        return _Layout(separator, 0, 0, 0.0, 0)
    known = {number: _names_known(row, file) for number, row in enumerate(rows[:10])}
    named = [number for number, count in known.items() if count >= min(2, usual)]
    header_row = (named or candidates)[0]
    width = len(rows[header_row])
    body = [row for row in rows[header_row + 1 :] if row]
    ends_in_text = "text" in roles_of(tuple(rows[header_row][-1:]))
    widest = max(widths) if ends_in_text else width
    even_share = sum(min(width, 2) <= len(row) <= widest for row in body) / max(len(body), 1)
    return _Layout(separator, header_row, _names_known(rows[header_row], file), even_share, width)


def _names_known(row: list[str], file: File) -> int:
    if any(len(cell) > 100 for cell in row):
        return 0
    return len(set(roles_of(tuple(row), file.options.text_field).values()))


def _trimmed(row: list[str]) -> list[str]:
    cells = [re.sub(r'^="(.*)"$', r"\1", cell.strip().strip("\ufeff\x1a")) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _distinct(names: list[str]) -> tuple[str, ...]:
    header: dict[str, None] = {}
    for number, name in enumerate(names, start=1):
        header[name if name and name not in header else f"{name or 'column'} {number}"] = None
    return tuple(header)
