"""Read Markdown and text: one memory a section, keyed so that an edit supersedes the old text."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from pathlib import PurePath
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.dates import AmbiguousDateError, Dates
from ecphora.importers.decisions import Decisions
from ecphora.importers.fields import describe, label_of, roles_of
from ecphora.importers.files import File
from ecphora.importers.items import Edition, EditionEnd, Item, Note
from ecphora.importers.sections import Passage, passages
from ecphora.language.secrets import mask_secrets

_LONGEST_LINE = 1_000_000
_LONGEST_FRONT_MATTER = 16_000  # more is taken for text, since nested YAML is slow to read
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_DATE_LINE = re.compile(
    r"^[-*_ \t]{0,6}(?:date|created|decided)[*_ ]{0,3}:[*_\s]{0,4}(\S.{3,60}?)[*_ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_ISO_DAY = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")


def read_document(file: File) -> Iterator[Item]:
    dates = Dates(file)
    fields, front_length = _front_matter(file.head)
    base = _about(file, fields, dates, file.head[front_length:][:1000])
    title = [label] if (label := label_of(fields.get("title"))) else []
    seen: Counter[str] = Counter()
    decisions = Decisions()
    yield Edition(file.name)
    with file.text() as stream:
        stream.read(front_length)
        for passage in passages(iter(lambda: stream.readline(_LONGEST_LINE), "")):
            if _DATE_LINE.fullmatch(passage.text):
                continue
            name = _name_of(passage)
            seen[name] += 1
            key = f"{file.name}#{name}" + (f" ({seen[name]})" if seen[name] > 1 else "")
            heading = " › ".join(dict.fromkeys([*title, *passage.headings]))
            text = f"{heading}\n{passage.text}" if heading else passage.text
            yield {**base, "text": text, "key": key, "at": _day_in(heading) or base["at"]}
            decisions.add(passage.headings, key)
    yield EditionEnd()
    yield from decisions.links()


def _front_matter(head: str) -> tuple[dict[str, Any], int]:
    """The fields of the YAML block that opens a file, and its length."""
    if found := _FRONT_MATTER.match(head, 0, _LONGEST_FRONT_MATTER):
        import yaml

        with suppress(yaml.YAMLError, RecursionError):
            # The base loader leaves every value as text, so "no" and 1.10 stay as written.
            fields = yaml.load(found[1], yaml.BaseLoader)
            if isinstance(fields, dict):
                return {name.lower(): value for name, value in fields.items()}, found.end()
    return {}, 0


def _about(file: File, fields: dict[str, Any], dates: Dates, opening: str) -> Note:
    """What all of a file's sections share. Its date is the first that it states, in any way."""
    roles = roles_of(tuple(fields))
    shared = {role: name for role, name in roles.items() if role in ("who", "tags")}
    note = describe(fields, shared, Note(text="", source=file.name, episode=file.name), dates)
    at = None
    for stated in [fields.get(roles.get("at", "")), *_DATE_LINE.findall(opening)]:
        try:
            at = at or dates.read(stated if isinstance(stated, str) else None)
        except AmbiguousDateError:
            raise
        except InputError:
            continue  # such as "Date: to be agreed"
    note["at"] = at or _day_in(PurePath(file.name).name) or file.modified
    return note


def _day_in(text: str) -> datetime | None:
    for day in reversed(_ISO_DAY.findall(text)):
        with suppress(ValueError):
            return datetime.fromisoformat(day)
    return None


def _name_of(passage: Passage) -> str:
    """What stays the same when other parts of the file are edited."""
    if passage.headings:
        return mask_secrets(" › ".join(passage.headings[1:] or passage.headings))[:300]
    return blake2b(mask_secrets(passage.text).encode(errors="replace"), digest_size=6).hexdigest()
