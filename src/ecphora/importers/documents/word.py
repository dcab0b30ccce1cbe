"""Read a Word document (.docx), as it reads with its tracked changes accepted.

Every element is entered unless it is named here, so text in an unknown one is not lost. The format
is ECMA-376, part 1. Names are used without their namespaces, which differ between its editions.
"""

import re
from contextlib import suppress
from datetime import datetime
from xml.etree.ElementTree import Element

from ecphora.errors import InputError
from ecphora.importers.documents import flow as reasons
from ecphora.importers.documents.flow import Document, Flow, check_depth, spanning
from ecphora.importers.documents.packages import Package
from ecphora.importers.documents.word_styles import Numbering, Styles, is_on, value_of

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_REASONS_BY_TAG = {
    **dict.fromkeys(("del", "moveFrom"), reasons.DELETIONS),
    **dict.fromkeys(("blip", "imagedata"), reasons.IMAGES),
    **dict.fromkeys(("OLEObject", "chart", "subDoc"), reasons.EMBEDDED),
}
# What goes around the parts of an equation, without which a half would read as "12".
_EQUATION_MARKS = {
    "num": ("(", ")/"),
    "den": ("(", ")"),
    "sup": ("^(", ")"),
    "sub": ("_(", ")"),
    "rad": ("√(", ")"),
    "d": ("(", ")"),
}
_WINGDINGS = {"F0FE": "☑", "F0FD": "☒", "F0A8": "☐", "F06F": "☐", "F0FC": "✓", "F0FB": "✗"}


def parse(data: bytes) -> Document:
    package = Package(data)
    flow = _Reader(package).read()
    properties = package.part("docProps/core.xml")
    document = Document(flow.blocks(), properties.findtext("title"), properties.findtext("creator"))
    if document.author != "python-docx":  # which dates every file as its template, in 2013
        with suppress(ValueError):
            date = properties.findtext("modified") or properties.findtext("created")
            document.date = datetime.fromisoformat(date or "")
    return document


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._styles = Styles(package.parts("styles"))
        self._numbering = Numbering(package.parts("numbering"))
        self._addresses = {
            one.get("Id"): one.get("Target", "") for one in package.relationships(package.main_name)
        }
        self._asides = {
            (kind, one.get("id")): one
            for kind in ("footnote", "endnote", "comment")
            for part in package.parts(f"{kind}s")
            for one in part
        }
        self._text_boxes: list[Flow] = []  # those of the paragraph that is being read
        self._field_address = ""  # of the link whose text is being read
        self._depth = 0

    def read(self) -> Flow:
        flow = Flow()
        body = self._package.part(self._package.main_name).find("body")
        if body is None:
            raise InputError("it is damaged (it has no text part)")
        self._read_children(body, flow)
        for kind in ("diagramData", "header", "footer"):
            texts = (self._read_apart(part, flow).as_text() for part in self._package.parts(kind))
            for text in dict.fromkeys(texts):
                if not text.isdigit():  # a page number
                    flow.add_text(text)
        return flow

    def _read_children(self, parent: Element, flow: Flow) -> None:
        self._depth += 1
        check_depth(self._depth)
        for element in parent:
            self._read_element(element, flow)
        self._depth -= 1

    def _read_apart(self, element: Element, flow: Flow) -> Flow:
        inner = flow.inner()
        outer_boxes, self._text_boxes = self._text_boxes, []
        self._read_children(element, inner)
        self._text_boxes = outer_boxes
        return inner

    def _read_element(self, element: Element, flow: Flow) -> None:
        match tag := element.tag:
            case "p":
                self._read_paragraph(element, flow)
            case "r":
                self._read_run(element, flow)
            case "tbl":
                self._read_table(element, flow)
            case "txbxContent":
                box = self._read_apart(element, flow)
                self._text_boxes.append(box)
            case "AlternateContent":  # the same thing for newer and for older programs
                for choice in element[:1]:
                    self._read_children(choice, flow)
            case "footnoteReference" | "endnoteReference" | "commentReference":
                self._read_aside(tag.removesuffix("Reference"), element.get("id"), flow)
            case _ if tag in _REASONS_BY_TAG:
                flow.left_out[_REASONS_BY_TAG[tag]] += 1
            case "altChunk":
                flow.skip("an inserted file", "Word has not merged it yet; save it again in Word")
            case _ if not tag.endswith("Pr") or tag == "docPr":  # the others are formatting
                self._read_inline(element, flow)

    def _read_inline(self, element: Element, flow: Flow) -> None:
        before, after = _EQUATION_MARKS.get(element.tag, ("", "")) if len(element) else ("", "")
        flow.add(before + _field_text(element))
        self._read_children(element, flow)
        flow.add(after)
        if element.tag == "hyperlink":
            flow.add_address(self._addresses.get(element.get("id"), ""))
        elif element.tag == "docPr":
            flow.add_aside("image", element.get("descr", ""))
        elif element.tag == "instrText" and (link := re.search('LINK "(.+?)"', element.text or "")):
            self._field_address = link[1]
        elif element.get("fldCharType") == "end":
            flow.add_address(self._field_address)
            self._field_address = ""

    def _read_paragraph(self, paragraph: Element, flow: Flow) -> None:
        formats = self._styles.formats(paragraph, "pPr", "pStyle")
        if formats.style_name.startswith("toc "):
            flow.left_out[reasons.NAVIGATION] += 1
            return
        self._styles.paragraph_style = value_of(paragraph.find("pPr/pStyle"))
        if paragraph.find("pPr/rPr/del") is None:  # a deleted paragraph takes no number
            flow.marker = self._numbering.next_marker(formats)
        self._read_children(paragraph, flow)
        flow.end_paragraph(formats.heading_level)
        flow.marker = ""
        for box in self._text_boxes:
            flow.extend(box)
        self._text_boxes = []

    def _read_run(self, run: Element, flow: Flow) -> None:
        formats = self._styles.formats(run, "rPr", "rStyle")
        if is_on(formats.find("vanish")):
            flow.left_out[reasons.HIDDEN] += 1
            return
        is_struck = is_on(formats.find("strike")) or is_on(formats.find("dstrike"))
        is_raised = value_of(formats.find("vertAlign")) == "superscript"
        for element in run:
            if text := element.text if element.tag == "t" else _CHARACTERS.get(element.tag):
                flow.add(text, is_struck=is_struck, is_raised=is_raised)
            else:
                self._read_element(element, flow)

    def _read_aside(self, kind: str, id: str | None, flow: Flow) -> None:
        aside = self._asides.pop((kind, id), None)  # so that one can't include itself
        if aside is not None:
            label = f"{kind} by {aside.get('author')}" if aside.get("author") else kind
            style = self._styles.paragraph_style
            flow.add_aside(label, self._read_apart(aside, flow).as_line())
            self._styles.paragraph_style = style

    def _read_table(self, table: Element, flow: Flow) -> None:
        cell_rows = [_children(row, "tc") for row in _children(table, "tr")]
        if max(map(len, cell_rows), default=0) < 2 or table.find(".//tbl") is not None:
            self._read_children(table, flow)  # it only lays out the page
            return
        rows: list[list[str]] = []
        for row_element, cells in zip(_children(table, "tr"), cell_rows, strict=True):
            row = [""] * int(value_of(row_element.find("trPr/gridBefore")) or 0)
            for cell in cells:
                text = self._read_apart(cell, flow).as_line()
                if not text and cell.find("tcPr/vMerge") is not None and rows:
                    is_continued = value_of(cell.find("tcPr/vMerge")) != "restart"
                    text = "".join(rows[-1][len(row) :][:1]) if is_continued else ""
                row += spanning(text, int(value_of(cell.find("tcPr/gridSpan")) or 1))
            rows.append(row)
        flow.add_table(rows)


def _children(parent: Element, tag: str) -> list[Element]:
    """A table's rows or a row's cells, including those that a form's control wraps."""
    return [
        found
        for child in parent
        for found in ([child] if child.tag == tag else _children(child, tag))
    ]


def _field_text(element: Element) -> str:
    """What a symbol, a check box or a drop-down list shows."""
    match element.tag:
        case "sym":
            return _WINGDINGS.get(element.get("char", "").upper(), "\ufffd")
        case "checkBox":
            checked = element.find("checked")
            return "☒ " if is_on(element.find("default") if checked is None else checked) else "☐ "
        case "ddList":
            chosen = int(value_of(element.find("result")) or 0)
            return "".join(map(value_of, element.findall("listEntry")[chosen:][:1]))
    return ""
