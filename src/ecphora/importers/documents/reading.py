"""Read a PDF, a Word document, RTF or a web page as sections, and a workbook as rows."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from ecphora.errors import InputError
from ecphora.importers.documents.flow import Document
from ecphora.importers.documents.recognition import PARSERS
from ecphora.importers.documents.worker import MAX_FILE_BYTES, parse_in_worker
from ecphora.importers.files import File
from ecphora.importers.items import Item, LeftOut, Skipped
from ecphora.importers.notes.blocks import Block, Heading, Text
from ecphora.importers.notes.document import document_items
from ecphora.importers.records.duplicates import with_duplicates_told
from ecphora.importers.records.tables import read_table

_EARLIEST_YEAR = 1985  # programs write 1601, 1970 or 1980 where they know no date
_MAX_NAME_CHARS = 200
_OPENING_BLOCKS = 20


def read_document(kind: str, file: File) -> Iterator[Item]:
    encoding = [file.options.encoding] if kind == "html" else []
    document: Document = parse_in_worker(PARSERS[kind], _content(file), *encoding)
    texts = [block.text for block in document.blocks if isinstance(block, Heading | Text)]
    if not texts:
        skips = (block.reason for block in document.blocks if isinstance(block, Skipped))
        advice = "; if scripts draw the page, print it to PDF" if kind == "html" else ""
        raise InputError(next(skips, f"it has no text{advice}"))
    opening = _words(" ".join(texts[:_OPENING_BLOCKS]))
    if date := _plausible(document.date):  # a date in the text or in the file's name comes first
        file = replace(file, modified=date)
    # A browser shows a page's title. Elsewhere nobody sees it, so it is often a file's name, or is
    # left over from the document that this one was copied from.
    title = (document.title or "").strip()[:_MAX_NAME_CHARS]
    is_title_trusted = kind in ("html", "mht") or _words(title) in opening
    yield from document_items(
        file,
        placed(document.blocks, file.name),
        title=title if is_title_trusted else None,
        author=_person((document.author or "").strip(), opening),
    )


def read_workbook(file: File) -> Iterator[Item]:
    sheets, left_out = parse_in_worker("excel:parse", _content(file))
    options = replace(file.options, encoding="utf-8")
    for name, text in sheets.items():
        as_csv = partial(io.BytesIO, text.encode(errors="replace"))
        try:
            sheet = File(f"{file.name}#{name}", as_csv, file.modified, options)
            yield from with_duplicates_told(read_table(sheet)) if text else ()
        except InputError as error:
            yield Skipped(sheet.name, str(error))
    yield from (LeftOut(*pair) for pair in left_out.items())


def _content(file: File) -> bytes:
    with file.open() as stream:
        return stream.read(MAX_FILE_BYTES + 1)


def placed(blocks: Iterable[Block], place: str) -> Iterator[Block]:
    """The blocks, with `place` put before that of each skip."""
    for block in blocks:
        if isinstance(block, Skipped):
            yield Skipped(f"{place}, {block.place}".removesuffix(", "), block.reason)
        else:
            yield block


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "


def _person(author: str, opening: str) -> str | None:
    """The author, unless it looks like an account: "admin", "jsmith", "Microsoft Office User"."""
    if not author or len(author) > _MAX_NAME_CHARS or " user " in _words(author):
        return None
    return author if " " in author or _words(author) in opening else None


def _plausible(date: datetime | None) -> datetime | None:
    return date if date and _EARLIEST_YEAR <= date.year <= datetime.now(UTC).year else None
