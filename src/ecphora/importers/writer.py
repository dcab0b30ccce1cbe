"""Write the items that readers yield to a brain, in batches, and count them for the report."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from ecphora.brain import Brain
from ecphora.errors import FormatError, InputError
from ecphora.importers.items import (
    Concept,
    Conversation,
    Export,
    FileStart,
    Item,
    LeftOut,
    Note,
    Relation,
    SectionsEnd,
    SectionsStart,
    Skipped,
)
from ecphora.importers.notes.reimport import SectionComparer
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
        self._brain = brain
        self._progress = progress
        self._tally = Tally(on_skip)
        self._report = self._tally.report
        self._projects = ProjectWriter(brain, self._tally, by_project=by_project)
        self._batch: list[Note] = []
        self._batch_chars = 0
        # The comparer for the latest `SectionsStart`. It is kept after `SectionsEnd`, because the
        # links between the sections come later and need the memory ids that it has collected.
        self._comparer: SectionComparer | None = None

    def write_all(self, items: Iterable[Item]) -> ImportReport:
        memories_before = self._brain.health().memories
        with closing(self._projects):
            self.write_uncounted(items)
        added = self._projects.added_elsewhere.copy()
        added[self._brain.name] = self._brain.health().memories - memories_before
        self._report.brains = dict((+added).most_common())
        self._report.added = sum(self._report.brains.values())
        return self._report

    def write_uncounted(self, items: Iterable[Item]) -> None:
        """Write without counting the new memories, which is slow in a large brain."""
        for item in items:
            if isinstance(item, dict):  # a Note
                self._write_note_if_changed(item)
            else:
                self._write(item)
        self._flush()

    def _write_note_if_changed(self, raw_note: Note) -> None:
        self._report.read += 1
        note = sanitized(raw_note)
        if self._comparer and "key" in note:
            for item in self._comparer.compare(note):
                self._write(item)
        else:
            self._write(note)  # the brain itself ignores a note that it already holds

    def _write(self, item: Item) -> None:
        match item:
            case FileStart() | LeftOut() | Skipped():
                self._tally.count(item)
            case SectionsStart(source):
                self._flush()
                self._comparer = SectionComparer(self._brain, without_surrogates(source))
            case SectionsEnd():
                self._finish_sections()
            case Conversation(episode=episode):
                with self._skip_if_refused(f"conversation {episode}"):
                    self._projects.write(item)
                self._flush()
            case Export(source):
                with self._skip_if_refused(source):
                    self._load_export(item)
            case Concept(name):
                with self._skip_if_refused(f"concept {name}"):
                    self._add_concept(item)
            case Relation(start, end):
                with self._skip_if_refused(f"link from {start} to {end}"):
                    self._write_link(item)
            case _:
                self._add_to_batch(item)

    def _add_to_batch(self, note: Note) -> None:
        note.setdefault("voice", "document")
        self._batch.append(note)
        self._batch_chars += len(note["text"])
        if len(self._batch) >= _MAX_BATCH_NOTES or self._batch_chars >= _MAX_BATCH_CHARS:
            self._flush()

    def _finish_sections(self) -> None:
        assert self._comparer
        for item in self._comparer.finish():
            self._write(item)
        self._report.superseded += self._comparer.superseded_count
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
        for memory in self._brain.remember_many(notes, rehearse=False):
            if self._comparer and memory.key:
                self._comparer.memory_ids_by_key[memory.key] = memory.id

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
        ends = [relation.start, relation.end]
        if relation.between == "keys":
            assert self._comparer
            memory_ids = self._comparer.memory_ids_by_key
            start, end = (memory_ids.get(without_surrogates(key)) for key in ends)
        else:
            start, end = mask_data(ends)
        if not (start and end):
            return  # such as a link to a section that was skipped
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
        except (InputError, FormatError) as error:
            # `remember_many` words its errors for a batch, which would mislead in an import.
            reason = str(error).removeprefix("Item 0: ").removesuffix(" Nothing was stored.")
            self._tally.count(Skipped(place, reason))
