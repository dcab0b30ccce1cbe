"""Turn each sheet of an Excel workbook (.xlsx) into CSV, for the reader of tables."""

import csv
import io
import re
from collections import Counter
from datetime import datetime, time
from typing import Any

import openpyxl

from ecphora.importers.documents.flow import EMBEDDED, HIDDEN, IMAGES, Run, joined
from ecphora.importers.documents.packages import Package

_EXCEL_DIGITS = 15  # it stores more than it shows: 0.1 + 0.2 is 0.30000000000000004
_REASONS_BY_FOLDER = {"xl/media": IMAGES, "xl/charts": EMBEDDED, "xl/embeddings": EMBEDDED}
# A formula that no spreadsheet has worked out yet, as in a file that a script wrote.
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def parse(data: bytes) -> tuple[dict[str, str], Counter[str]]:
    """The sheets by their names, and what was left out."""
    package = Package(data)
    left_out: Counter[str] = Counter()
    for name in package.names:
        if reason := _REASONS_BY_FOLDER.get(name.rpartition("/")[0]):
            left_out[reason] += 1
        elif name.endswith((".xml", ".rels")):  # openpyxl has no limit of its own
            left_out["formulas with no result"] += len(_NO_RESULT.findall(package.read(name)))
    sheets = {}
    for sheet in openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False):
        if sheet.sheet_state == "visible":
            sheets[sheet.title] = _as_csv(sheet)
        else:
            left_out[HIDDEN] += 1
    return sheets, left_out


def _as_csv(sheet: Any) -> str:
    # The public `iter_rows` makes every cell up to the last formatted one, which may be billions.
    texts = {place: text for place, cell in sheet._cells.items() if (text := _shown(cell))}
    for merged in sheet.merged_cells.ranges:  # a value beside several rows holds for each
        if value := texts.get((merged.min_row, merged.min_col)):
            texts |= dict.fromkeys(merged.left, value)
    rows: dict[int, list[str]] = {}
    for (number, column), text in sorted(texts.items()):
        row = rows.setdefault(number, [])
        row += [*[""] * (column - 1 - len(row)), text]
    output = io.StringIO()
    table = (rows.get(number, []) for number in range(1, max(rows, default=0) + 1))
    csv.writer(output, quoting=csv.QUOTE_ALL).writerows(table)
    return output.getvalue()


def _shown(cell: Any) -> str:
    value = cell.value
    text = "" if value is None else str(value)
    if isinstance(value, datetime) and value.time() == time():
        text = value.date().isoformat()
    elif type(value) in (int, float):
        text = _number(value, cell.number_format)
    text = joined([Run(text, is_struck=bool(cell.font.strike))]).strip()
    return f"{text} [comment: {cell.comment.text}]".strip() if cell.comment else text


def _number(value: float, style: str) -> str:
    if style.endswith("%"):
        return f"{value * 100:.{_EXCEL_DIGITS}g}%"
    text = f"{value:.{_EXCEL_DIGITS}g}"
    if re.fullmatch("0+", style):
        return text.zfill(len(style))  # such as a postcode
    currency = re.search("[$€£¥₹]", style.replace("[$", ""))
    return currency[0] + text if currency else text
