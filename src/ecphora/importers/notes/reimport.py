"""Keep a brain in step with the documents and schemas that are imported into it again.

`catalog.py` finds which stored document a file is, and `comparing.py` which of its sections differ.
"""

from collections.abc import Callable, Iterable, Iterator

from ecphora.brain import Brain
from ecphora.errors import InputError
from ecphora.importers.items import (
    FileStart,
    FolderEnd,
    FolderStart,
    Item,
    LeftOut,
    Note,
    Relation,
    SectionsEnd,
    SectionsStart,
)
from ecphora.importers.notes.catalog import Catalog
from ecphora.importers.notes.comparing import SectionComparer
from ecphora.importers.notes.places import Places
from ecphora.importers.notes.stored import StoredDocument, memories_from
from ecphora.importers.report import ImportReport
from ecphora.importers.sanitizing import without_surrogates

_MAX_OPENING_CHARS = 1_000_000  # a longer document is known by this much of its content


class Reimport:
    """`flush` stores the notes that have been yielded so far."""

    def __init__(self, brain: Brain, report: ImportReport, flush: Callable[[], None]) -> None:
        self._brain = brain
        self._report = report
        self._flush = flush
        self._places = Places()
        self._catalog = Catalog(brain, self._places)
        self._sources: set[str] = set()
        # The rest describe the latest list of sections. Its links come after its end.
        self._start: SectionsStart | None = None  # None once the list has ended
        self._opening: list[Note] = []  # held back until it is known which document they are of
        self._opening_chars = 0
        self._source = self._name = ""
        self._comparer: SectionComparer | None = None
        self._is_copy = False

    def changes(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with each list of sections reduced to what has changed in it."""
        for item in items:
            if isinstance(item, FileStart | FolderStart | FolderEnd | SectionsStart):
                yield from self._end_sections(is_complete=False)
            match item:
                case SectionsStart():
                    self._start_sections(item)
                case dict() if self._start and "key" in item:
                    yield from self._add_section(item)
                case SectionsEnd():
                    yield from self._end_sections(is_complete=True)
                case Relation() if item.between != "names":
                    yield from self._with_memory_ids(item)
                case FolderStart(source, members):
                    self._catalog.enter_folder(source)
                    if members:
                        self._places.add_archive(source, members)
                case FolderEnd(source):
                    self._flush()
                    yield from self._retire(self._catalog.deleted_from(source))
                case _:
                    yield item
        yield from self._end_sections(is_complete=False)

    def _start_sections(self, start: SectionsStart) -> None:
        self._start, self._source = start, without_surrogates(start.source)
        self._comparer, self._is_copy = None, False
        if self._source in self._sources:  # an archive can hold two files of one name
            self._flush()
        self._sources.add(self._source)

    def _add_section(self, note: Note) -> Iterator[Item]:
        if self._comparer:
            yield from self._comparer.compare(self._in_document(note))
        elif not self._is_copy:
            self._opening.append(note)
            self._opening_chars += len(note["text"])
            if self._opening_chars > _MAX_OPENING_CHARS:
                yield from self._identify()

    def _identify(self) -> Iterator[Item]:
        assert self._start
        opening, self._opening, self._opening_chars = self._opening, [], 0
        texts = [note["text"] for note in opening]
        if not self._start.is_document:
            stored = StoredDocument(self._source, memories_from(self._brain, self._source))
        elif documents := self._catalog.identify(self._source, texts):
            stored, *doubles = documents
            yield from self._retire(doubles)
        else:
            self._is_copy = True
            yield LeftOut("copies of documents that are stored")
            return
        self._name = stored.name
        self._comparer = SectionComparer(self._brain, stored, self._places.is_gone)
        for note in opening:
            yield from self._add_section(note)

    def _end_sections(self, *, is_complete: bool) -> Iterator[Item]:
        if self._start and not (self._comparer or self._is_copy):
            yield from self._identify()
        if self._start and self._comparer:
            yield from self._comparer.finish(is_complete=is_complete)
            self._report.superseded += self._comparer.superseded_count
        self._start = None

    def _retire(self, documents: Iterable[StoredDocument]) -> Iterator[Item]:
        for document in documents:
            comparer = SectionComparer(self._brain, document, self._places.is_gone)
            yield from comparer.finish()
            self._report.superseded += comparer.superseded_count

    def _in_document(self, note: Note) -> Note:
        """A reader names a note for its file. A document that has moved keeps its first name."""
        if self._start and self._start.is_document:
            note["key"], note["episode"] = self._in_name(note["key"]), self._name
            if repository := self._places.in_repository(self._source):
                note["data"] = {**note.get("data", {}), "repository": repository}
        return note

    def _in_name(self, key: str) -> str:
        return self._name + key.removeprefix(self._source)

    def _with_memory_ids(self, link: Relation) -> Iterator[Relation]:
        self._flush()
        start = link.start if link.between == "name and key" else self._memory_id(link.start)
        end = link.end if link.between == "key and name" else self._memory_id(link.end)
        if start and end:  # a section may have been skipped or forgotten
            yield Relation(without_surrogates(start), without_surrogates(end), link.kind)

    def _memory_id(self, key: str) -> str | None:
        if not self._comparer:
            return None
        key = self._in_name(without_surrogates(key))
        try:
            memory = self._brain.get(key=self._comparer.stored_keys.get(key, key))
        except InputError:  # the key is too long, which has been reported for its section
            return None
        return memory.id if memory else None
