"""Write what the readers yield to a brain, in batches, through its public verbs."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, cast

from ecphora.brain import Brain
from ecphora.errors import FormatError, InputError
from ecphora.importers.editions import Revision
from ecphora.importers.items import (
    Concept,
    Edition,
    EditionEnd,
    Export,
    Item,
    Note,
    Relation,
    Skipped,
)
from ecphora.language.secrets import mask_data, mask_secrets

_BATCH_NOTES = 500
_BATCH_CHARACTERS = 1_000_000
_MOST_SKIPS_KEPT = 1000


@dataclass
class ImportReport:
    """What an import has done so far."""

    read: int = 0  # messages, rows, sections, commits, tables and lines of exports
    added: int = 0  # new memories, counting those of concepts; known at the end
    superseded: int = 0
    concepts: int = 0
    links: int = 0
    skipped: int = 0
    skips: list[Skipped] = field(default_factory=list)  # the first 1,000


class Feed:
    def __init__(
        self,
        brain: Brain,
        progress: Callable[[ImportReport], None] | None,
        on_skip: Callable[[Skipped], None] | None,
    ) -> None:
        self._brain = brain
        self._progress = progress
        self._on_skip = on_skip
        self._report = ImportReport()
        self._batch: list[Note] = []
        self._characters = 0
        self._revision: Revision | None = None  # of the latest source that has keyed sections

    def run(self, items: Iterable[Item]) -> ImportReport:
        before = self._brain.health().memories
        for item in items:
            if isinstance(item, dict):
                self._read_note(item)
            else:
                self._take(item)
        self._flush()
        self._report.added = max(self._brain.health().memories - before, 0)
        return self._report

    def _read_note(self, raw: Note) -> None:
        self._report.read += 1
        note = _cleaned(raw)
        for item in self._revision.compare(note) if self._revision and "key" in note else [note]:
            self._take(item)

    def _take(self, item: Item) -> None:
        match item:
            case Skipped():
                self._skip(item)
            case Edition(source):
                self._flush()
                self._revision = Revision(self._brain, _encodable(source))
            case EditionEnd():
                self._end_edition()
            case Export(source):
                self._attempt(source, self._load, item)
            case Concept(name):
                self._attempt(f"concept {name}", self._add_concept, item)
            case Relation(start, end):
                self._attempt(f"link from {start} to {end}", self._link, item)
            case _:
                item.setdefault("voice", "document")
                self._batch.append(item)
                self._characters += len(item["text"])
                if len(self._batch) >= _BATCH_NOTES or self._characters >= _BATCH_CHARACTERS:
                    self._flush()

    def _end_edition(self) -> None:
        assert self._revision
        for item in self._revision.finish():
            self._take(item)
        self._report.superseded += self._revision.superseded
        self._flush()

    def _flush(self) -> None:
        batch, self._batch, self._characters = self._batch, [], 0
        try:
            self._remember(batch)
        except InputError:  # nothing of the batch was stored, so find the notes at fault
            for note in batch:
                place = f"{note['source']}, at {note['text'][:40]!r}"
                self._attempt(place, self._remember, [note])
        if self._progress:
            self._progress(self._report)

    def _remember(self, notes: list[Note]) -> None:
        for memory in self._brain.remember_many(notes, rehearse=False) if notes else ():
            if self._revision and memory.key:
                self._revision.ids[memory.key] = memory.id

    def _add_concept(self, concept: Concept) -> None:
        name, parent = mask_data([concept.name, concept.parent])
        traits = {trait: text and mask_secrets(text) for trait, text in concept.attributes.items()}
        if parent and parent.casefold() == name.casefold():
            parent = None
        self._brain.concepts.add(name, parent=parent, attributes=traits)
        self._report.concepts += 1

    def _link(self, relation: Relation) -> None:
        ends = [relation.start, relation.end]
        if relation.between == "keys":
            assert self._revision
            start, end = (self._revision.ids.get(_encodable(key)) for key in ends)
        else:
            start, end = mask_data(ends)
        if start and end and relation.holds:
            self._brain.link(start, end, relation.kind)
            self._report.links += 1
        elif start and end:
            self._brain.unlink(start, end, relation.kind)

    def _load(self, export: Export) -> None:
        """An export is a brain's own text coming back, so it is not masked."""
        count = itertools.count()
        self._brain.load(line for line, _ in zip(export.lines, count, strict=False))
        self._report.read += next(count)

    def _attempt(self, place: str, write: Callable[[Any], None], item: object) -> None:
        try:
            write(item)
        except (InputError, FormatError) as error:
            reason = str(error).removeprefix("Item 0: ").removesuffix(" Nothing was stored.")
            self._skip(Skipped(place, reason))

    def _skip(self, raw: Skipped) -> None:
        skip = Skipped(*(mask_secrets(_encodable(text)) for text in (raw.place, raw.reason)))
        self._report.skipped += 1
        if len(self._report.skips) < _MOST_SKIPS_KEPT:
            self._report.skips.append(skip)
        if self._on_skip:
            self._on_skip(skip)


def _cleaned(note: Note) -> Note:
    """Without secrets. A key and its source are a file's path, which must stay as it is."""
    fields = cast("dict[str, Any]", note)
    unmasked = ("key", "source", "episode") if "key" in note else ()
    cleaned = {
        name: _encodable(value if name in unmasked else mask_data(value))
        for name, value in fields.items()
    }
    return cast("Note", cleaned)


def _encodable(value: Any) -> Any:
    """Exports hold halves of emoji where a message was cut. Each becomes a question mark."""
    if isinstance(value, dict):
        return {name: _encodable(part) for name, part in value.items()}
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
