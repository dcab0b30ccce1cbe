"""Find the date of a document, and of each of its sections."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from itertools import accumulate
from pathlib import PurePath
from typing import Any

from ecphora.errors import InputError
from ecphora.importers.dates import AmbiguousDateError, DateParser
from ecphora.importers.files import File
from ecphora.importers.notes.passages import Passage
from ecphora.importers.records.fields import fields_by_role

# "Date: 2025-03-01" or "- **Decided:** 1 March 2025". The group is the date.
_DATE_LINE = re.compile(
    r"^[-*_ \t]{0,6}(?:date|created|decided)[*_ ]{0,3}:[*_\s]{0,4}(\S.{3,60}?)[*_ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
# How a changelog's section may start: "Released on 2023-09-30", "*Release date: 3 May 2020*".
_RELEASE_LINE = re.compile(r"\W{0,6}(?:released?\b|date\b|(?=\d)).{0,60}$", re.I | re.MULTILINE)
_ISO_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_OTHER_DATE = re.compile(
    rf"\b(?:{_DAY}[ -]{_MONTH},?[ -]\d{{4}}|{_MONTH} {_DAY},? \d{{4}}|\d{{4}}[/-]\d\d?[/-]\d\d?"
    r"|\d\d?[/-]\d\d?[/-]\d{4}|\d\d\.\d\d\.\d{4})\b",
    re.IGNORECASE,
)


class Dating:
    def __init__(self, file: File) -> None:
        self._file = file
        self._parser = DateParser(file)
        self._by_headings: dict[tuple[str, ...], datetime | None] = {}  # of the open sections

    def parse(self, value: object) -> datetime | None:
        """None for what is no date, such as "to be agreed"."""
        try:
            return self._parser.parse(value)
        except AmbiguousDateError:
            raise
        except InputError:
            return None

    def of_properties(self, properties: Mapping[str, Any]) -> tuple[str, datetime | None]:
        """The first property that gives a date, by its name. "at: Cafe Nero" gives none."""
        names = [*properties]
        while name := fields_by_role(tuple(names)).get("at"):
            if at := self.parse(properties[name]):
                return name, at
            names.remove(name)
        return "", None

    def of_document(self, opening: str, title: str) -> datetime:
        """For a document that is not given a date. `opening` is the start of its text."""
        stated = filter(None, map(self.parse, _DATE_LINE.findall(opening)))
        named = filter(None, map(self._date_in, [title, PurePath(self._file.name).name]))
        return next(stated, None) or next(named, self._file.modified)

    def of_section(self, passage: Passage) -> datetime | None:
        """Call it with each passage in turn. A section with no date has that of the one above."""
        if passage.opens_section:
            *parents, own = accumulate((heading,) for heading in passage.headings)
            at = self._date_in(own[-1])
            if not at and (line := _RELEASE_LINE.match(passage.text)):
                at = self._date_in(line[0], is_alone=line[0].lstrip("*_( ")[:1].isdigit())
            self._by_headings = {
                parent: self._by_headings.get(parent) or self._date_in(parent[-1])
                for parent in parents
            } | {own: at}
        return next(filter(None, reversed(self._by_headings.values())), None)

    def is_only_a_date(self, text: str) -> bool:
        match = _DATE_LINE.fullmatch(text)
        with suppress(InputError):
            return bool(match and self._parser.parse(match[1]))
        return False

    def _date_in(self, text: str, *, is_alone: bool = False) -> datetime | None:
        """The last date in a text. With `is_alone`, only if the text has no other words."""
        for date in reversed(_ISO_DATE.findall(text) or _OTHER_DATE.findall(text)):
            with suppress(InputError):
                if not (is_alone and re.search(r"\w", text.replace(date, ""))):
                    return self._parser.parse(date)
        return None
