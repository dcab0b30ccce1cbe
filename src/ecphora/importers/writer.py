"""Write the items that readers yield to a brain, in batches, and count them for the report."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from ecphora.brain import Brain, for_import
from ecphora.core.results import REMOVAL_NOTICE
from ecphora.errors import FormatError, InputError, NotFoundError
from ecphora.importers.chats.stored import StoredChats
from ecphora.importers.documents.mail.once import StoredMail
from ecphora.importers.items import (
    Concept,
    Conversation,
    Export,
    FileStart,
    Item,
    LeftOut,
    Note,
    ProjectNotes,
    Relation,
    Skipped,
)
from ecphora.importers.notes.reimport import Reimport
from ecphora.importers.records.reimport import BareVersions
from ecphora.importers.report import ImportReport, Tally
from ecphora.importers.sanitizing import sanitized, without_surrogates
from ecphora.importers.transcripts.writer import ProjectWriter
from ecphora.language.secrets import mask_data, mask_secrets

_MAX_BATCH_NOTES = 500
_MAX_BATCH_CHARS = 1_000_000


class Writer:
    """Writes the items of one import. An item that the brain refuses is reported as skipped."""

    def __init__(
        self,
        brain: Brain,
        progress: Callable[[ImportReport], None] | None,
        on_skip: Callable[[Skipped], None] | None,
        *,
        by_project: bool = False,
    ) -> None:
        self._file = ""  # the name in the latest `FileStart`
        self._brain = for_import(brain, lambda: self._file)
        self._progress = progress
        self._tally = Tally(on_skip)
        self._report = self._tally.report
        self._projects = ProjectWriter(
            brain, self._tally, lambda: self._file, by_project=by_project
        )
        self._bare_versions = BareVersions(self._brain)
        self._batch: list[Note] = []
        self._batch_chars = 0

    def write_all(self, items: Iterable[Item]) -> ImportReport:
        memories_before = self._memory_count()
        with closing(self._projects):
            self.write_uncounted(items)
        added = self._projects.added_elsewhere.copy()
        added[self._brain.name] = self._memory_count() - memories_before
        self._report.brains = dict((+added).most_common())
        self._report.added = sum(self._report.brains.values())
        return self._report

    def write_uncounted(self, items: Iterable[Item]) -> None:
        """Write without counting the new memories, which is slow in a large brain."""
        items = StoredChats(self._brain, self._report, self._flush).changes(items)
        reimport = Reimport(self._brain, self._report, self._flush)
        items = reimport.changes(map(self._sanitized, items))
        for item in StoredMail(self._brain, self._report, self._flush).changes(items):
            self._write(item)
        self._flush()

    def _sanitized(self, item: Item) -> Item:
        if not isinstance(item, dict):
            return item
        self._report.read += 1
        note = sanitized(item)
        return self._bare_versions.compare(note) if "bare_text" in note else note

    def _memory_count(self) -> int:
        health = self._brain.health()
        notice_count = sum(1 for _ in self._brain.memories(kind=REMOVAL_NOTICE, history=True))
        # What comes back from an undo is added, and the notice of a deleted section is not.
        return health.memories - health.forgotten - notice_count

    def _write(self, item: Item) -> None:
        match item:
            case FileStart(name):
                # A section names its own file, so those of many small notes can share a batch.
                if any("key" not in note for note in self._batch):
                    self._flush()
                self._file = without_surrogates(name)
                self._tally.count(item)
            case LeftOut() | Skipped():
                self._tally.count(item)
            case Conversation(episode=episode):
                with self._skip_if_refused(f"conversation {episode}"):
                    self._projects.write(item)
                self._flush()
            case ProjectNotes(file=file):
                with self._skip_if_refused(file.name):
                    self._projects.write_notes(item, _write_all)
            case Export(source):
                with self._skip_if_refused(source):
                    self._load_export(item)
            case Concept(name):
                with self._skip_if_refused(f"concept {name}"):
                    self._add_concept(item)
            case Relation(start, end):
                with self._skip_if_refused(f"link from {start} to {end}"):
                    self._write_link(item)
            case dict():  # a Note. The brain itself ignores one that it already holds.
                self._add_to_batch(item)

    def _add_to_batch(self, note: Note) -> None:
        note.setdefault("voice", "document")
        self._batch.append(note)
        self._batch_chars += len(note["text"])
        if len(self._batch) >= _MAX_BATCH_NOTES or self._batch_chars >= _MAX_BATCH_CHARS:
            self._flush()

    def _flush(self) -> None:
        batch, self._batch, self._batch_chars = self._batch, [], 0
        try:
            self._remember(batch)
        except InputError:
            # One invalid note makes the brain refuse the whole batch, so retry note by note.
            for note in batch:
                with self._skip_if_refused(f"{note['source']}, at {note['text'][:40]!r}"):
                    self._remember([note])
        if self._progress:
            self._progress(self._report)

    def _remember(self, notes: list[Note]) -> None:
        if not notes:
            return
        # Without `rehearse=False`, importing a file again would strengthen all its memories.
        self._brain.remember_many(notes, rehearse=False)

    def _add_concept(self, concept: Concept) -> None:
        name, parent = mask_data([concept.name, concept.parent])
        attributes = {
            attribute: value and mask_secrets(value)
            for attribute, value in concept.attributes.items()
        }
        if parent and parent.casefold() == name.casefold():
            parent = None  # a concept can't be its own parent
        self._brain.concepts.add(name, parent=parent, attributes=attributes)
        self._report.concepts += 1

    def _write_link(self, relation: Relation) -> None:
        start, end = mask_data([relation.start, relation.end])
        if relation.is_removal:
            self._brain.unlink(start, end, relation.kind)
        else:
            self._brain.link(start, end, relation.kind)
            self._report.links += 1

    def _load_export(self, export: Export) -> None:
        """Secrets are not masked here, since an export must restore a brain's text exactly."""
        line_counter = itertools.count()  # `zip` advances it once for each line that is read
        self._brain.load(line for line, _ in zip(export.lines, line_counter, strict=False))
        self._report.read += next(line_counter)

    @contextmanager
    def _skip_if_refused(self, place: str) -> Iterator[None]:
        try:
            yield
        except (InputError, FormatError, NotFoundError) as error:
            # `remember_many` words its errors for a batch, which would mislead in an import.
            reason = str(error).removeprefix("Item 0: ").removesuffix(" Nothing was stored.")
            self._tally.count(Skipped(place, reason))


def _write_all(brain: Brain, items: Iterable[Item]) -> ImportReport:
    return Writer(brain, None, None).write_all(items)
