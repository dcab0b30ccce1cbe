"""Read a source as an import would, and store nothing."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing

from ecphora.brain import Brain
from ecphora.errors import InputError
from ecphora.importers.items import (
    Concept,
    Conversation,
    Export,
    FileStart,
    Item,
    LeftOut,
    MailText,
    Note,
    ProjectNotes,
    Relation,
    Skipped,
)
from ecphora.importers.report import ImportReport, Sample, Tally
from ecphora.importers.sanitizing import sanitized
from ecphora.importers.transcripts.writer import CAPTURE_IS_OFF, ProjectWriter

_SAMPLES_PER_FORMAT = 5
_READ_PER_PROGRESS = 5000


class DryRun:
    """Takes the place of a `Writer`. The report's `brains` says where conversations would go."""

    def __init__(
        self,
        brain: Brain,
        progress: Callable[[ImportReport], None] | None,
        on_skip: Callable[[Skipped], None] | None,
        *,
        by_project: bool,
    ) -> None:
        self._progress, self._tally = progress, Tally(on_skip)
        self._report = self._tally.report
        self._projects = ProjectWriter(brain, self._tally, lambda: "", by_project=by_project)
        self._file = self._format = ""
        self._sample_counts: Counter[str] = Counter()  # by format

    def read_all(self, items: Iterable[Item]) -> ImportReport:
        with closing(self._projects):
            for item in items:
                try:
                    self._read(item)
                except InputError as error:
                    self._tally.count(Skipped(self._file, str(error)))
        return self._report

    def _read(self, item: Item) -> None:
        match item:
            case FileStart():
                self._file, self._format = item.name, item.format
                self._tally.count(item)
            case LeftOut() | Skipped():
                self._tally.count(item)
            case Concept():
                self._report.concepts += 1
            case Relation():
                self._report.links += 1
            case Export():
                self._report.read += sum(1 for _ in item.lines)
            case Conversation() | ProjectNotes():
                self._read_for_project(item)
            case MailText(notes, attribution=None):  # a quoted one is mostly a copy
                for note in notes:
                    self._read_note(note)
            case dict():
                self._read_note(item)

    def _read_for_project(self, item: Conversation | ProjectNotes) -> None:
        if (name := self._projects.brain_name_for(item)) is None:
            self._tally.count(CAPTURE_IS_OFF)
            return
        read_before = self._report.read
        if isinstance(item, Conversation):
            for turn in item.turns:
                self._read_note(Note(text=turn.text, who=turn.who, at=turn.at, source=""))
        else:
            for part in item.items:
                self._read(part)
        brains = self._report.brains
        brains[name] = brains.get(name, 0) + self._report.read - read_before

    def _read_note(self, note: Note) -> None:
        self._report.read += 1
        if self._sample_counts[self._format] < _SAMPLES_PER_FORMAT:
            self._sample_counts[self._format] += 1
            note = sanitized(note)
            self._report.samples.append(Sample(note["text"], note.get("who"), note.get("at")))
        if self._progress and self._report.read % _READ_PER_PROGRESS == 0:
            self._progress(self._report)
