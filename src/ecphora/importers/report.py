"""What an import has done, and what it has left out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from ecphora.importers.items import FileStart, LeftOut, Skipped
from ecphora.importers.sanitizing import without_surrogates
from ecphora.language.secrets import mask_secrets

_MAX_SKIPS_IN_REPORT = 1000
_MAX_REASONS = 100
# What differs between two skips for one reason: a quoted value, a number or a date.
_PARTICULARS = re.compile(r"""(?<!\w)(?:'.*?'(?!\w)|".*?"|\d[\w/.,:-]*(?<=\w))""")


@dataclass(frozen=True)
class Sample:
    """A memory that a dry run would have stored."""

    text: str
    who: str | None
    at: datetime | None


@dataclass
class ImportReport:
    """What an import has done so far."""

    read: int = 0  # messages, rows, sections, commits, tables and lines of exports
    added: int = 0  # new memories, including those made for concepts; 0 until the import ends
    superseded: int = 0
    concepts: int = 0
    links: int = 0
    skipped: int = 0
    skips: list[Skipped] = field(default_factory=list)  # the first 1,000
    brains: dict[str, int] = field(default_factory=dict)  # how many of `added` each brain got
    skipped_by_reason: dict[str, int] = field(default_factory=dict)
    formats: dict[str, int] = field(default_factory=dict)  # how many files of each were recognized
    # By reason, how much was left out by design, such as a conversation's tool calls.
    left_out: dict[str, int] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)  # of a dry run: a few of each format


class Tally:
    """Enters in a report the items that are not stored."""

    def __init__(self, on_skip: Callable[[Skipped], None] | None) -> None:
        self.report = ImportReport()
        self._on_skip = on_skip

    def count(self, item: FileStart | LeftOut | Skipped) -> None:
        match item:
            case FileStart():
                _add(self.report.formats, item.format, 1)
            case LeftOut():
                _add(self.report.left_out, item.reason, item.count)
            case Skipped():
                self._count_skip(Skipped(_printable(item.place), _printable(item.reason)))

    def _count_skip(self, skip: Skipped) -> None:
        self.report.skipped += 1
        reasons, reason = self.report.skipped_by_reason, general_reason(skip)
        _add(reasons, reason if reason in reasons or len(reasons) < _MAX_REASONS else "other", 1)
        if len(self.report.skips) < _MAX_SKIPS_IN_REPORT:
            self.report.skips.append(skip)
        if self._on_skip:
            self._on_skip(skip)


def general_reason(skip: Skipped) -> str:
    """A skip's reason without its particulars or its advice: "… is not a date"."""
    return _PARTICULARS.sub("…", skip.reason[:300]).partition("; ")[0]


def _add(counts: dict[str, int], name: str, count: int) -> None:
    if count:
        counts[name] = counts.get(name, 0) + count


def _printable(text: str) -> str:
    return mask_secrets(without_surrogates(text))
