"""Turn a document's headings and text into items, whatever format it was read from.

Each section becomes a memory with a key such as "/docs/runbook.md#Backups". When the file is edited
and imported again, the section's new text supersedes the memory that has the same key.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from itertools import chain
from pathlib import PurePath
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.dates import AmbiguousDateError, DateParser
from ecphora.importers.files import File
from ecphora.importers.items import Item, Note, SectionsEnd, SectionsStart
from ecphora.importers.notes.blocks import Block, Heading, Text
from ecphora.importers.notes.decisions import DecisionRecords
from ecphora.importers.notes.passages import Passage, split_into_passages
from ecphora.importers.records.fields import as_name, fields_by_role, with_metadata
from ecphora.language.secrets import mask_secrets

__all__ = ["Block", "Heading", "Text", "document_items"]

_DATE_SEARCH_CHARS = 1000  # how far into the text a "Date:" line counts as the file's date
_MAX_SECTION_NAME_CHARS = 300
# "Date: 2025-03-01" or "- **Decided:** 1 March 2025". The group is the date.
_DATE_LINE = re.compile(
    r"^[-*_ \t]{0,6}(?:date|created|decided)[*_ ]{0,3}:[*_\s]{0,4}(\S.{3,60}?)[*_ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_ISO_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")


def document_items(
    file: File,
    blocks: Iterable[Block],
    *,
    title: str | None = None,
    author: str | None = None,
    date: datetime | None = None,
    properties: Mapping[str, Any] | None = None,
) -> Iterator[Item]:
    """The items of one document: its sections, and the links between them.

    - `file`: gives the source, and the title and date if nothing else does.
    - `blocks`: in reading order. If they end in an error, no earlier section counts as deleted.
    - `title`, `author`, `date`: what the format itself says, such as a PDF's metadata.
    - `properties`: named texts, lists and mappings, such as front matter or a mail's headers. They
      give the title, author, date and tags if those are not given.
    """
    fields = {name.lower(): value for name, value in (properties or {}).items()}
    opening, blocks = _peek_at_opening(iter(blocks))
    defaults = _section_defaults(file, fields, opening, date)
    if author:
        defaults["who"] = author
    title = title or as_name(fields.get("title"))
    title_heading = [title] if title else []
    name_counts: Counter[str] = Counter()
    decisions = DecisionRecords()
    yield SectionsStart(file.name, is_document=True)
    for passage in split_into_passages(blocks):
        if not isinstance(passage, Passage):
            yield passage
            continue
        if _DATE_LINE.fullmatch(passage.text):
            continue  # a date alone is not worth a memory
        name = _stable_name(passage)
        name_counts[name] += 1
        suffix = f" ({name_counts[name]})" if name_counts[name] > 1 else ""
        key = f"{file.name}#{name}{suffix}"
        # `fromkeys` drops a repeat, as when the first heading is also the title.
        heading = " › ".join(dict.fromkeys([*title_heading, *passage.headings]))
        text = f"{heading}\n{passage.text}" if heading else passage.text
        at = _last_iso_date(heading) or defaults["at"]
        yield {**defaults, "text": text, "key": key, "at": at}
        decisions.add_passage(passage.headings, key)
    yield SectionsEnd()
    yield from decisions.links()


def _peek_at_opening(blocks: Iterator[Block]) -> tuple[str, Iterator[Block]]:
    """The start of the text, and all the blocks."""
    seen: list[Block] = []
    opening = ""
    for block in blocks:
        seen.append(block)
        opening += f"{block.text}\n" if isinstance(block, Heading | Text) else "\n"
        if len(opening) >= _DATE_SEARCH_CHARS:
            break
    return opening[:_DATE_SEARCH_CHARS], chain(seen, blocks)


def _section_defaults(
    file: File, fields: dict[str, Any], opening: str, date: datetime | None
) -> Note:
    """What all of a file's sections share: source, episode, author, tags and date."""
    dates = DateParser(file)
    roles = fields_by_role(tuple(fields))
    author_and_tags = {role: name for role, name in roles.items() if role in ("who", "tags")}
    note = Note(text="", source=file.name, episode=file.name)
    note = with_metadata(note, fields, author_and_tags)
    stated_dates = [fields.get(roles.get("at", "")), *_DATE_LINE.findall(opening)]
    note["at"] = (
        date
        or _first_valid_date(stated_dates, dates)
        or _last_iso_date(PurePath(file.name).name)
        or file.modified
    )
    return note


def _first_valid_date(values: list[Any], dates: DateParser) -> datetime | None:
    for value in values:
        try:
            if isinstance(value, str) and (at := dates.parse(value)):
                return at
        except AmbiguousDateError:
            raise
        except InputError:
            continue  # such as "Date: to be agreed"
    return None


def _last_iso_date(text: str) -> datetime | None:
    for date_text in reversed(_ISO_DATE.findall(text)):
        with suppress(ValueError):
            return datetime.fromisoformat(date_text)
    return None


def _stable_name(passage: Passage) -> str:
    """The part of a passage's key after the "#". Edits elsewhere in the file don't change it.

    It joins the passage's headings, except the outermost, which is usually the file's title. For a
    passage under no heading, it is a hash of the text.
    """
    if passage.headings:
        headings = passage.headings[1:] or passage.headings
        return mask_secrets(" › ".join(headings))[:_MAX_SECTION_NAME_CHARS]
    masked_text = mask_secrets(passage.text).encode(errors="replace")
    return blake2b(masked_text, digest_size=6).hexdigest()
