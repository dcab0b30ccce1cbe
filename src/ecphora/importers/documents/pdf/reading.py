"""Turn a PDF into blocks, under its own headings or else under the numbers of its pages."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError

from ecphora.errors import InputError
from ecphora.importers.documents import flow as reasons
from ecphora.importers.documents.flow import LIST_MARKER, Document, Flow
from ecphora.importers.documents.pdf.lines import Line
from ecphora.importers.documents.pdf.margins import repeated_rows
from ecphora.importers.documents.pdf.pages import PageReader
from ecphora.importers.documents.pdf.paragraphs import Typesetting
from ecphora.importers.documents.pdf.tables import Table, with_tables

_MAX_PAGES = 5000
_HEADING_SIZE = 1.15  # times that of the body; set by hand
_MIN_HEADINGS = 2  # a title alone doesn't divide a document
_MAX_UNREADABLE_SHARE = 0.3  # of a page's characters
_UNREADABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_OCR_ADVICE = "add text with an OCR program, such as ocrmypdf"


def parse(data: bytes) -> Document:
    flow = Flow()
    with closing(_open(data)) as pdf:
        if len(pdf) > _MAX_PAGES:
            raise InputError(
                f"it has over {_MAX_PAGES:,} pages, which is the limit; split it first"
            )
        if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            raise InputError("it is an XFA form; print it to a new PDF from Adobe Reader")
        pdf.init_forms()
        flow.left_out[reasons.EMBEDDED] += pdf.count_attachments()
        pages = [_read_page(pdf, number, flow) for number in range(1, len(pdf) + 1)]
        metadata = pdf.get_metadata_dict()
    sizes: Counter[float] = Counter()
    for line in (line for lines, _ in pages for line in lines):
        sizes[round(line.size, 1)] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    lines, margins = _without_margins(pages, body_size, flow)
    _write(lines, body_size, len(pages), flow)
    flow.add_text("\n".join(margins))
    date = _date(metadata["ModDate"]) or _date(metadata["CreationDate"])
    return Document(flow.blocks(), metadata["Title"], metadata["Author"], date)


def _open(data: bytes) -> PdfDocument:
    try:
        return PdfDocument(data)
    except PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError("it is encrypted; save a copy without the password") from None
        raise InputError("it is a damaged or incomplete PDF; get a new copy") from None


def _read_page(pdf: PdfDocument, number: int, flow: Flow) -> tuple[list[Line], bool]:
    """A page's lines, and whether it has a picture."""
    try:
        with closing(pdf[number - 1]) as page:
            reader = PageReader(page, number, flow.left_out)
            lines = reader.read()
    except PdfiumError:
        flow.skip(f"page {number}", "it is damaged")
        return [], False
    text = "".join(line.text for line in lines)
    if len(_UNREADABLE.findall(text)) > _MAX_UNREADABLE_SHARE * len(text):
        flow.skip(f"page {number}", f"its font doesn't say which letters it draws; {_OCR_ADVICE}")
        return [], False
    for line in lines:
        line.text = _UNREADABLE.sub("\ufffd", re.sub("^[\uf000-\uf0ff]", "•", line.text))
    return [line for line in lines if line.text], reader.has_picture


def _without_margins(
    pages: list[tuple[list[Line], bool]], body_size: float, flow: Flow
) -> tuple[list[Line], list[str]]:
    """The lines of the body, and one copy of each header and footer."""
    rows = {
        id(row[0]): (text, row) for text, row in repeated_rows([one for one, _ in pages], body_size)
    }
    flow.left_out["page numbers and repeated headers"] += len(rows)
    in_margins = {id(line) for _, row in rows.values() for line in row}
    body: list[Line] = []
    for number, (lines, has_picture) in enumerate(pages, 1):
        kept = [line for line in lines if id(line) not in in_margins]
        if has_picture and not kept:
            flow.skip(
                f"page {number}", f"it is a picture with no text, such as a scan; {_OCR_ADVICE}"
            )
        body += kept
    first_copies = {
        text: row for text, row in reversed(rows.values()) if re.search(r"[^\W\d]", text)
    }
    return body, [" ".join(line.text for line in row) for row in reversed(first_copies.values())]


def _write(lines: list[Line], body_size: float, page_count: int, flow: Flow) -> None:
    typesetting = Typesetting(lines)
    blocks = list(_blocks(lines, typesetting))
    headings = [one[0] for one in blocks if isinstance(one, list) and _is_heading(one, body_size)]
    sizes = sorted({round(line.size) for line in headings}, reverse=True)
    is_by_page = len(headings) < _MIN_HEADINGS and page_count > 1
    page = 0
    for block in blocks:
        block_page = block.page if isinstance(block, Table) else block[0].page
        if is_by_page and block_page != page:
            page = block_page
            flow.add(f"Page {page}")
            flow.end_paragraph(heading_level=1)
        if isinstance(block, Table):
            names, *rows = [
                [" ".join(typesetting.text(one).split()) for one in row] for row in block.rows
            ]
            flow.add_table([names, *(row for row in rows if row != names)])  # each page has them
        elif _is_heading(block, body_size) and not is_by_page:
            flow.add(typesetting.text(block))
            flow.end_paragraph(sizes.index(round(block[0].size)) + 1)
        else:
            text = typesetting.text(block)
            flow.add_text(text, is_list_item=bool(LIST_MARKER.match(text)))


def _blocks(lines: list[Line], typesetting: Typesetting) -> Iterator[list[Line] | Table]:
    paragraph: list[Line] = []
    for one in with_tables(lines):
        if paragraph and (isinstance(one, Table) or not typesetting.continues(paragraph[-1], one)):
            yield paragraph
            paragraph = []
        if isinstance(one, Table):
            yield one
        else:
            paragraph.append(one)
    if paragraph:
        yield paragraph


def _is_heading(paragraph: list[Line], body_size: float) -> bool:
    is_large = min(line.size for line in paragraph) >= _HEADING_SIZE * body_size
    has_word = any(re.search(r"[^\W\d]{2}", line.text) for line in paragraph)
    return has_word and len(paragraph) <= 3 and (is_large or paragraph[0].tag.heading_level > 0)


def _date(text: str) -> datetime | None:
    """Read a date such as "D:20250325091600+01'00'"."""
    if match := re.match(r"(?:D:)?(\d{8})(\d{6})?(Z|[-+]\d\d(?:'\d\d)?)?", text):
        with suppress(ValueError):
            zone = (match[3] or "").replace("'", "")
            return datetime.fromisoformat(f"{match[1]}T{match[2] or '00'}{zone}")
    return None
