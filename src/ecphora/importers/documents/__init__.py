"""Read PDF, Word, Excel, RTF, HTML and mail, and refuse other markup rather than store it.

`recognition.py` tells the kinds apart. Each kind's parser runs in the process of `worker.py` and
writes to a `Flow`, whose blocks `reading.py` makes into sections.
"""

from functools import partial

from ecphora.errors import InputError
from ecphora.importers.documents import recognition
from ecphora.importers.documents.mail.reading import read_mail
from ecphora.importers.documents.reading import read_document, read_workbook
from ecphora.importers.files import File, Format


def _kind(file: File) -> str | None:
    if "document" not in file.samples:
        kind = recognition.kind_of(file.first_bytes, file.suffix, file.open)
        if file.options.format and kind not in recognition.BINARY_KINDS:
            kind = None  # `formats.py` takes the one that the user named
        if kind in recognition.REFUSALS:
            raise InputError(recognition.REFUSALS[kind])
        file.samples["document"] = kind
    return file.samples["document"] or None


def _format(kind: str, *suffixes: str) -> Format:
    read = {"mail": read_mail, "xlsx": read_workbook}.get(kind) or partial(read_document, kind)
    # All count as binary, since each names its own encodings.
    return Format(kind, "binary", lambda file: _kind(file) == kind, read, suffixes)


def _is_html_fragment(file: File) -> bool:
    is_free = not file.options.format and file.suffix not in recognition.MARKDOWN_SUFFIXES
    return is_free and recognition.is_mostly_html(file.head)


FORMATS = [
    # A file of a refused kind is opened too, so that its skip says what to do.
    _format("pdf", ".pdf", *recognition.REFUSED_BY_SUFFIX),
    _format("docx", ".docx"),
    _format("xlsx", ".xlsx"),
    _format("rtf", ".rtf"),
    _format("html", *recognition.HTML_SUFFIXES),
    _format("mht", ".mht", ".mhtml"),
    _format("mail", *recognition.MAIL_SUFFIXES),
    # One that doesn't start with a tag is looked for last, since JSON and CSV may hold HTML too.
    Format("html", "text", _is_html_fragment, partial(read_document, "html")),
]
