"""Get a page's lines from PDFium, in the order in which they were written to the file.

That is the reading order for nearly every program, even with several columns.
"""

import ctypes
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfPage

from ecphora.importers.documents import flow as reasons
from ecphora.importers.documents.flow import LIST_MARKER, Run, check_depth, joined
from ecphora.importers.documents.pdf.lines import Line, Tag

# These lengths are in ems, and set by hand.
_COLUMN_GAP = 0.8  # a wider gap is more than a space between words
_RULED_COLUMN_GAP = 0.2  # enough where a line is drawn down the gap
_STRIKE_HEIGHTS = (0.15, 0.5)  # above the baseline
_SUPERSCRIPT_HEIGHT = 0.2
_MAX_RULE_POINTS = 3  # of a drawn line's thickness
_LEADER = re.compile(r"(?:\. ?){5,}")  # the dots that lead the eye to a page number or a price
_LINE_END_HYPHEN = "\x02"  # as PDFium gives it


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class _Style(NamedTuple):
    size: float
    quarter_turns: int
    tag: Tag


class PageReader:
    def __init__(self, page: PdfPage, number: int, left_out: Counter[str]) -> None:
        self._page, self._number, self._left_out = page, number, left_out
        self._text_page = page.get_textpage()
        self._tags = _tags_by_content_id(page)
        self._styles: dict[int, _Style] = {}  # by the address of a text object
        self._across: dict[int, list[_Box]] = defaultdict(list)  # horizontal rules, by their y
        self._down: dict[int, list[_Box]] = defaultdict(list)  # vertical edges, by their x
        self._struck_areas: list[_Box] = []
        self.has_picture = False

    def read(self) -> list[Line]:
        self._read_drawings()
        asides = list(self._read_annotations())
        lines = list(self._read_lines())
        for box, text in asides:
            if not lines:
                lines.append(Line(self._number, box.left, box.right, box.bottom, 10, Tag()))
            min(lines, key=lambda line: _distance(line, box)).text += f" [{text}]"
        return lines

    def _read_drawings(self) -> None:
        curves = 0
        for one in self._page.get_objects():
            if one.type == pdfium.FPDF_PAGEOBJ_IMAGE:
                self._left_out[reasons.IMAGES] += 1
                self.has_picture = True
            elif one.type == pdfium.FPDF_PAGEOBJ_PATH:
                box = _page_bounds(one)
                curves += pdfium.FPDFPath_CountSegments(one) > 5  # more than a rectangle has
                if box.top - box.bottom <= _MAX_RULE_POINTS:
                    self._across[round((box.top + box.bottom) / 2)].append(box)
                else:
                    self._down[round(box.left)].append(box)
                    self._down[round(box.right)].append(box)
        self.has_picture |= curves > 0  # letters may be drawn as outlines

    def _read_annotations(self) -> Iterator[tuple[_Box, str]]:
        """Comments and the values of a form's fields, each with its place."""
        for index in range(pdfium.FPDFPage_GetAnnotCount(self._page)):
            annotation = pdfium.FPDFPage_GetAnnot(self._page, index)
            kind, rect = pdfium.FPDFAnnot_GetSubtype(annotation), pdfium.FS_RECTF()
            pdfium.FPDFAnnot_GetRect(annotation, rect)
            box = _Box(rect.left, rect.bottom, rect.right, rect.top)
            if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
                self._struck_areas += list(_marked_areas(annotation)) or [box]
            if kind == pdfium.FPDF_ANNOT_LINK:
                self._left_out[reasons.LINK_ADDRESSES] += 1
            elif kind == pdfium.FPDF_ANNOT_WIDGET:
                if text := _field_text(self._page.formenv, annotation):
                    yield box, text
            elif kind == pdfium.FPDF_ANNOT_FILEATTACHMENT:
                self._left_out[reasons.EMBEDDED] += 1
            elif kind != pdfium.FPDF_ANNOT_POPUP:
                author = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"T")
                if text := _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"):
                    yield box, f"comment by {author}: {text}" if author else f"comment: {text}"
            pdfium.FPDFPage_CloseAnnot(annotation)

    def _read_lines(self) -> Iterator[Line]:
        line: Line | None = None
        runs: list[Run] = []
        for char, glyph in self._glyphs():
            if glyph and not (line and self._continues(line, glyph, runs)):
                if line:
                    yield _finished(line, runs)
                line, runs = glyph, []
            if not (line and glyph):
                runs.append(runs[-1]._replace(text=" ") if runs else Run(""))
                continue
            is_raised = glyph.y - line.y > _SUPERSCRIPT_HEIGHT * line.size
            runs.append(Run(char, self._is_struck(glyph), is_raised))
            line.left, line.right = min(line.left, glyph.left), max(line.right, glyph.right)
            if glyph.size > line.size:  # it began with a superscript, or with code in a small font
                line.size, line.y = glyph.size, glyph.y
        if line:
            yield _finished(line, runs)

    def _glyphs(self) -> Iterator[tuple[str, Line | None]]:
        """Each character with its place. White space has none."""
        text_page = self._text_page.raw
        rect, x, y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        for index in range(self._text_page.count_chars()):
            char = chr(min(pdfium.FPDFText_GetUnicode(text_page, index), 0x10FFFF))
            if char in "\r\n":  # PDFium's guesses, which it also makes after a superscript
                continue
            if char in " \t\xa0":
                yield char, None
                continue
            style = self._style(index)
            pdfium.FPDFText_GetLooseCharBox(text_page, index, rect)
            pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
            left, right, baseline = (
                (rect.left, rect.right, y.value),
                (rect.bottom, rect.top, -x.value),
                (-rect.right, -rect.left, -y.value),
                (-rect.top, -rect.bottom, x.value),
            )[style.quarter_turns]
            if char == _LINE_END_HYPHEN and pdfium.FPDFText_IsHyphen(text_page, index):
                char = "-"
            yield char, Line(self._number, left, right, baseline, style.size, style.tag)

    def _style(self, index: int) -> _Style:
        text_object = pdfium.FPDFText_GetTextObject(self._text_page.raw, index)
        address = ctypes.addressof(text_object.contents) if text_object else 0
        if address not in self._styles:
            matrix = pdfium.FS_MATRIX()
            pdfium.FPDFText_GetMatrix(self._text_page, index, matrix)
            scale = math.hypot(matrix.c, matrix.d)
            self._styles[address] = _Style(
                abs(pdfium.FPDFText_GetFontSize(self._text_page, index)) * scale or 1,
                round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4,
                self._tags.get(pdfium.FPDFPageObj_GetMarkedContentID(text_object), Tag()),
            )
        return self._styles[address]

    def _continues(self, line: Line, glyph: Line, runs: list[Run]) -> bool:
        if not line.is_level_with(glyph) or line.tag.cell != glyph.tag.cell:
            return False
        gap = (glyph.left - line.right) / max(line.size, glyph.size)
        if gap < _RULED_COLUMN_GAP:
            return True
        if gap < _COLUMN_GAP:
            xs = range(round(line.right), round(glyph.left) + 1)
            return not any(
                box.bottom < line.y < box.top for x in xs for box in self._down.get(x, ())
            )
        return len(runs) < 7 and bool(LIST_MARKER.fullmatch(joined(runs)))

    def _is_struck(self, glyph: Line) -> bool:
        if not (self._across or self._struck_areas):
            return False
        x = (glyph.left + glyph.right) / 2
        low, high = (glyph.y + height * min(glyph.size, 100) for height in _STRIKE_HEIGHTS)
        ys = range(round(low), round(high) + 1)
        return any(box.left < x < box.right for y in ys for box in self._across.get(y, ())) or any(
            box.left < x < box.right and box.bottom < low < box.top for box in self._struck_areas
        )


def _finished(line: Line, runs: list[Run]) -> Line:
    # A character beyond U+FFFF may come as two surrogates.
    text = joined(runs).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    line.text = _LEADER.sub("… ", " ".join(text.split())).rstrip()
    if runs[-1].text == "\xad":
        line.text += "\xad"  # the word goes on in the next line
    return line


def _distance(line: Line, box: _Box) -> float:
    """How far a line is from an annotation. Height counts more, since a label is on its level."""
    across = max(line.left - box.right, box.left - line.right, 0)
    return across + 20 * max(line.y - box.top, box.bottom - line.y, 0)


def _page_bounds(page_object: Any) -> _Box:
    bounds = page_object.get_bounds()
    while (page_object := page_object.container) is not None:
        bounds = page_object.get_matrix().on_rect(*bounds)
    return _Box(*bounds)


def _marked_areas(annotation: Any) -> Iterator[_Box]:
    quad = pdfium.FS_QUADPOINTSF()
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield _Box(min(xs), min(ys), max(xs), max(ys))


def _field_text(form: Any, widget: Any) -> str:
    """Such as "Surname: Dunn" or "Smoker: not ticked"; "" for a field that is not filled in."""
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
    value = _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
        value = "ticked" if pdfium.FPDFAnnot_IsChecked(form, widget) else "not ticked"
    return f"{name}: {value}" if value else ""


def _tags_by_content_id(page: PdfPage) -> dict[int, Tag]:
    tags: dict[int, Tag] = {}
    numbers = count(1)

    def visit(element: Any, tag: Tag, depth: int) -> None:
        check_depth(depth)
        kind = _string(pdfium.FPDF_StructElement_GetType, element)
        if re.fullmatch("H[1-6]", kind):
            tag = tag._replace(heading_level=int(kind[1]))
        elif part := {"Table": "table", "TR": "row", "TD": "cell", "TH": "cell"}.get(kind):
            tag = tag._replace(**{part: next(numbers)})
        for index in range(pdfium.FPDF_StructElement_CountChildren(element)):
            if child := pdfium.FPDF_StructElement_GetChildAtIndex(element, index):
                visit(child, tag, depth + 1)
            elif (id := pdfium.FPDF_StructElement_GetChildMarkedContentID(element, index)) >= 0:
                tags[id] = tag

    if tree := pdfium.FPDF_StructTree_GetForPage(page):
        for index in range(pdfium.FPDF_StructTree_CountChildren(tree)):
            if root := pdfium.FPDF_StructTree_GetChildAtIndex(tree, index):
                visit(root, Tag(), 0)
        pdfium.FPDF_StructTree_Close(tree)
    return tags


def _string(function: Callable[..., int], *arguments: object) -> str:
    """Call one of PDFium's functions that give their length first, and then fill a buffer."""
    size = function(*arguments, None, 0)
    buffer = (pdfium.FPDF_WCHAR * (size // 2))()
    function(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").split())
