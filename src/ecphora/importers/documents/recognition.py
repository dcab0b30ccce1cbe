"""Tell what kind of document a file is from its first bytes, whatever its name is."""

import codecs
import re
import zipfile
from collections.abc import Callable
from typing import IO

from ecphora.importers.documents.charsets import BYTE_ORDER_MARKS
from ecphora.language.grammar import word_set

# By kind, the function that `worker.py` calls. Mail and workbooks have readers of their own.
PARSERS = {
    "pdf": "pdf.reading:parse",
    "docx": "word:parse",
    "rtf": "rtf:parse",
    "html": "html:parse",
    "mht": "mail.mime:parse_web_archive",
}
_AS_IT_IS = "or give --format text to store it as it is"
# By kind, why it is not read and what to do.
REFUSALS = {
    "doc": "Word's old format (.doc) is not read; save it as .docx or PDF",
    "text document": "of word processors' files, only .docx and RTF are read; save it as .docx",
    "spreadsheet": "of spreadsheets, only .xlsx and CSV are read; save it as .xlsx",
    "slides": "slides are not read; export them as PDF",
    "outlook": "Outlook's files are not read; save the mail as .eml or mbox",
    "locked": "it is encrypted; save a copy without the password",
    "other": "this kind of document is not read; export it as PDF",
    "xml": f"XML and SVG are not read; convert it to JSON, CSV or PDF, {_AS_IT_IS}",
    "typesetting": f"LaTeX and PostScript are not read; make a PDF of it, {_AS_IT_IS}",
}
# What a file with one of these extensions is, if it is an archive of the right kind.
REFUSED_BY_SUFFIX = {
    ".doc": "doc",
    **dict.fromkeys((".odt", ".pages"), "text document"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "spreadsheet"),
    **dict.fromkeys((".ppt", ".pptx", ".odp"), "slides"),
    ".msg": "outlook",
    ".epub": "other",
}
# The kinds that `--format` doesn't override, since their bytes are no text.
BINARY_KINDS = {"pdf", "docx", "xlsx", *REFUSALS} - {"xml", "typesetting"}
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
MAIL_SUFFIXES = (".eml", ".emlx", ".mbox")
# "From ana@example.com Tue Mar 25 09:16:00 2025", which starts each message of an mbox (RFC 4155).
MBOX_SEPARATOR = re.compile(rb"From \S* +\w{3},? [^\n]{0,20}\d:\d\d[^\n]{0,40}\n")
# Apple Mail puts a message's length before it, and its own flags after it.
EMLX_LENGTH = re.compile(rb"(\d{1,12}) *\r?\n")

_HEAD_BYTES = 1 << 18
_COMPOUND_FILE = (
    b"\xd0\xcf\x11\xe0"  # the container of Office's old formats, and encrypted new ones
)
# A zip file whose first member is named as in an Office or OpenDocument file.
_PACKAGE = re.compile(
    rb"PK\x03\x04.{26}(?:\[Content_Types|_rels/|docProps/|customXml/|word/|xl/|ppt/|mimetype)", re.S
)
_KINDS_BY_MEMBER = {"word/": "docx", "xl/": "xlsx", "ppt/": "slides"}
MARKDOWN_SUFFIXES = word_set(".md .markdown .mdx .rst")

_HEADERS = re.compile(r"(?>(?:[!-9;-~]{1,80}:.*+\n(?>(?:[ \t].*+\n)*))+)")
_HEADER_NAME = re.compile(r"^([\w-]+):", re.MULTILINE)
# Headers that programs write, and that nobody types at the top of a note.
_MACHINE_HEADERS = word_set(
    "message-id mime-version received return-path content-transfer-encoding"
)

# An XML declaration and comments, which may come before the first tag.
_PROLOGUE = r"\s*+(?>(?:(?:<\?.*?\?>|<!--.*?-->)\s*+)*)"
_FIRST_TAG = re.compile(_PROLOGUE + r"<(!doctype\s+[\w:]+|[a-z][\w:.-]*)(?=[\s/>])", re.I | re.S)
_PAGE_TAGS = word_set("html head body")
_HTML_TAGS = word_set(
    "a article aside b blockquote br center code dd details div dl dt em figure font footer form "
    "h1 h2 h3 h4 h5 h6 header hr i img li link main meta nav ol p pre script section span strong "
    "style table tbody td th thead title tr u ul"
)
_TAG = re.compile(r"<(/?)([a-z][\w:.-]*+)(?:\s[^<>]*+)?/?>", re.IGNORECASE)
_MARKDOWN = re.compile(r"^(?:#{1,6} \S|```|~~~)|\]\(", re.MULTILINE)
_CODE = re.compile(r"<(script|style|pre)\b.*?(?:</\1>|\Z)|`[^`\n]*+`", re.IGNORECASE | re.DOTALL)
# These two are set by hand.
_MIN_END_TAGS = 3
_MIN_TAGGED_LINE_SHARE = 0.5


def kind_of(data: bytes, suffix: str, open: Callable[[], IO[bytes]]) -> str | None:
    """A key of `PARSERS` or `REFUSALS`, "mail", "xlsx" or None. `data` may be only the start."""
    if data.startswith(_COMPOUND_FILE):
        is_new_format = suffix in (".docx", ".xlsx", ".pptx")
        return "locked" if is_new_format else REFUSED_BY_SUFFIX.get(suffix, "other")
    if data.startswith(b"PK\x03\x04"):
        return _kind_of_package(data, suffix, open)
    if data.startswith(b"\x1f\x8b"):
        return None  # it is asked again once it is unpacked
    if data.lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        return "pdf"
    head = _decoded(data[:_HEAD_BYTES]).lstrip()
    if head.startswith("{\\rtf"):
        return "rtf"
    if re.match(r"%!PS|(?>(?:%.*+\n\s*+)*)\\documentclass\b", head):
        return "typesetting"
    return _kind_of_mime(head, suffix) or _kind_of_markup(head, suffix)


def is_html(text: str) -> bool:
    return _kind_of_markup(text[:_HEAD_BYTES].lstrip(), "") == "html"


def is_mostly_html(text: str) -> bool:
    """Whether a text is a fragment of HTML, rather than a note that has or mentions some tags."""
    prose = _CODE.sub("", text)
    lines = [line for line in prose.split("\n") if line.strip()]
    tagged = sum(any(tag[2].lower() in _HTML_TAGS for tag in _TAG.finditer(line)) for line in lines)
    ends = sum(bool(tag[1]) or tag[2].lower() == "br" for tag in _TAG.finditer(prose))
    is_tagged = ends >= _MIN_END_TAGS and tagged > _MIN_TAGGED_LINE_SHARE * len(lines)
    return is_tagged and not _MARKDOWN.search(prose)


def _decoded(data: bytes) -> str:
    """Enough of the text to see its ASCII markup."""
    is_wide = data.startswith(BYTE_ORDER_MARKS[1:])
    encoding = "utf-16" if is_wide else "utf-8-sig"
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif not is_wide and b"\0" in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    return re.sub(r"\r\n?", "\n", data.decode(encoding, "replace"))


def _kind_of_package(data: bytes, suffix: str, open: Callable[[], IO[bytes]]) -> str | None:
    if suffix in (".docx", ".xlsx"):
        return suffix[1:]
    if suffix in REFUSED_BY_SUFFIX or not _PACKAGE.match(data):
        return REFUSED_BY_SUFFIX.get(suffix)
    with open() as stream, zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
    if "[Content_Types].xml" not in names:
        return "other" if names[:1] == ["mimetype"] else None
    kinds = (kind for name in names for at, kind in _KINDS_BY_MEMBER.items() if name.startswith(at))
    return next(kinds, "other")


def _kind_of_mime(head: str, suffix: str) -> str | None:
    start = head[:200].encode(errors="replace")
    envelope = MBOX_SEPARATOR.match(start) or EMLX_LENGTH.match(start)
    headers = _HEADERS.match(head, head.index("\n") + 1 if envelope else 0)
    if not headers:
        return None
    names = {name.lower() for name in _HEADER_NAME.findall(headers[0])}
    is_from_browser = "from" not in names or "from: <saved by" in headers[0].lower()
    if "multipart/related" in headers[0].lower() and is_from_browser:
        return "mht"
    if suffix in (".mht", ".mhtml") and "content-type" in names:
        return "mht"
    is_multipart = "content-type: multipart/" in headers[0].lower()
    is_by_program = is_multipart or (len(names) > 1 and names & _MACHINE_HEADERS)
    is_mailbox = envelope and start.startswith(b"From ") and "from" in names
    is_mail = is_mailbox or (is_by_program and suffix not in MARKDOWN_SUFFIXES)
    return "mail" if is_mail or suffix in MAIL_SUFFIXES else None


def _kind_of_markup(head: str, suffix: str) -> str | None:
    first_tag = _FIRST_TAG.match(head)
    name = first_tag[1].lower().split()[-1] if first_tag else ""
    if name in _PAGE_TAGS or (suffix in HTML_SUFFIXES and _TAG.search(head)):
        return "html"
    if head.startswith("<?xml") or (name == "svg" and not _MARKDOWN.search(head)):
        return "xml"
    if not name or suffix in MARKDOWN_SUFFIXES or _MARKDOWN.search(_CODE.sub("", head)):
        return None
    ends_in_tag = head.rstrip().endswith(">") or len(head) > _HEAD_BYTES / 4
    if name in _HTML_TAGS:
        is_fragment = ends_in_tag and not _has_bare_paragraph(head)
        return "html" if is_fragment or is_mostly_html(head) else None
    end_tags = sum(bool(tag[1]) or tag[0].endswith("/>") for tag in _TAG.finditer(head))
    is_xml = suffix == ".xml" or (ends_in_tag and end_tags > 1 and name != "private")
    return "xml" if is_xml else None


def _has_bare_paragraph(text: str) -> bool:
    """Whether words and a blank line stand outside every element, as in a note with some HTML."""
    closed_names = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1]}
    depth = position = 0
    for tag in _TAG.finditer(text):
        between, position = text[position : tag.start()], tag.end()
        if depth <= 0 and "\n\n" in between and between.strip():
            return True
        if tag[2].lower() in closed_names:
            depth += -1 if tag[1] else 1
    return False
