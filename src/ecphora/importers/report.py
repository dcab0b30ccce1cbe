"""What an import has done, and what it has left out."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ecphora.importers.items import FileStart, LeftOut, Skipped
from ecphora.importers.sanitizing import without_surrogates
from ecphora.language.secrets import mask_secrets

_MAX_SKIPS_IN_REPORT = 1000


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
    formats: dict[str, int] = field(default_factory=dict)  # how many files of each were recognized
    # By reason, how much was left out by design, such as a conversation's tool calls.
    left_out: dict[str, int] = field(default_factory=dict)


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
        if len(self.report.skips) < _MAX_SKIPS_IN_REPORT:
            self.report.skips.append(skip)
        if self._on_skip:
            self._on_skip(skip)


def _add(counts: dict[str, int], name: str, count: int) -> None:
    if count:
        counts[name] = counts.get(name, 0) + count


def _printable(text: str) -> str:
    return mask_secrets(without_surrogates(text))
