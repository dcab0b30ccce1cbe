"""Read Markdown and plain text, as one memory for each section.

Each memory has a key such as "/docs/runbook.md#Backups". When the file is edited and imported
again, the section's new text supersedes the memory that has the same key.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from pathlib import PurePath
from typing import Any, NamedTuple

from ecphora.errors import InputError
from ecphora.importers.dates import AmbiguousDateError, DateParser
from ecphora.importers.files import File
from ecphora.importers.items import Item, Note, SectionsEnd, SectionsStart
from ecphora.importers.notes.decisions import DecisionRecords
from ecphora.importers.notes.sections import Passage, split_into_passages
from ecphora.importers.records.fields import as_name, fields_by_role, with_metadata
from ecphora.language.secrets import mask_secrets

_MAX_LINE_CHARS = 1_000_000  # a longer line is read in pieces
_MAX_FRONT_MATTER_CHARS = 16_000  # a longer block is read as text: nested YAML is slow to parse
_DATE_SEARCH_CHARS = 1000  # how far into the text a "Date:" line counts as the file's date
_MAX_SECTION_NAME_CHARS = 300
# YAML between two lines of "---", of which the second may also be "...".
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
# "Date: 2025-03-01" or "- **Decided:** 1 March 2025". The group is the date.
_DATE_LINE = re.compile(
    r"^[-*_ \t]{0,6}(?:date|created|decided)[*_ ]{0,3}:[*_\s]{0,4}(\S.{3,60}?)[*_ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_ISO_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")


class _FrontMatter(NamedTuple):
    """The YAML block that a Markdown file may start with."""

    fields: dict[str, Any]  # with their names in lower case
    length: int  # in characters; 0 if the file has no such block


def read_document(file: File) -> Iterator[Item]:
    front_matter = _parse_front_matter(file.head)
    defaults = _section_defaults(file, front_matter)
    title = as_name(front_matter.fields.get("title"))
    title_heading = [title] if title else []
    name_counts: Counter[str] = Counter()
    decisions = DecisionRecords()
    yield SectionsStart(file.name)
    with file.text() as stream:
        stream.read(front_matter.length)
        lines = iter(lambda: stream.readline(_MAX_LINE_CHARS), "")
        for passage in split_into_passages(lines):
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


def _parse_front_matter(head: str) -> _FrontMatter:
    if match := _FRONT_MATTER.match(head, 0, _MAX_FRONT_MATTER_CHARS):
        import yaml

        with suppress(yaml.YAMLError, RecursionError):
            # The base loader leaves every value as text, so "no" and 1.10 stay as written.
            parsed = yaml.load(match[1], yaml.BaseLoader)
            if isinstance(parsed, dict):
                fields = {name.lower(): value for name, value in parsed.items()}
                return _FrontMatter(fields, match.end())
    return _FrontMatter({}, 0)


def _section_defaults(file: File, front_matter: _FrontMatter) -> Note:
    """What all of a file's sections share: source, episode, author, tags and date."""
    dates = DateParser(file)
    fields = front_matter.fields
    roles = fields_by_role(tuple(fields))
    author_and_tags = {role: name for role, name in roles.items() if role in ("who", "tags")}
    note = Note(text="", source=file.name, episode=file.name)
    note = with_metadata(note, fields, author_and_tags, dates)
    opening = file.head[front_matter.length :][:_DATE_SEARCH_CHARS]
    stated_dates = [fields.get(roles.get("at", "")), *_DATE_LINE.findall(opening)]
    note["at"] = (
        _first_valid_date(stated_dates, dates)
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
