"""One stage of a sleep: a draft, the memories under review in it, and a tally of what was done."""

from collections import Counter
from dataclasses import dataclass, field

from ecphora.core import Draft
from ecphora.core.records.links import new_link
from ecphora.core.records.memories import CAPTURED_TAG, Entry
from ecphora.memories.notes import Note
from ecphora.memories.remember import read_note, write
from ecphora.memories.similarity import Similar, similar_memories
from ecphora.sleep.progress import PATTERN

_MIN_SIMILARITY = 0.34  # in overlap or closeness; less similar memories are not read
_MAX_LINKS = 8  # a memory that has as many gets no more from sleep


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)  # by the field of `SleepReport`
    # The ids of merged memories. A dry run commits nothing, so later stages need this to skip them.
    merged: set[str] = field(default_factory=set)
    patterns: dict[str, Note] = field(default_factory=dict)  # by key

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.merged |= other.merged
        self.patterns |= other.patterns


@dataclass
class Stage:
    """A stage is one commit. It starts afresh if another writer gets in first."""

    draft: Draft
    tally: Tally = field(default_factory=Tally)
    entries: list[Entry] = field(default_factory=list)  # oldest first
    # By the id of a memory that joined a pattern: higher if the pattern has fewer cases.
    pattern_gaps: dict[str, float] = field(default_factory=dict)
    replayed: list[Entry] = field(default_factory=list)  # highest priority first
    _earlier: dict[str, list[tuple[Entry, Similar]]] = field(default_factory=dict)

    def similar_earlier(self, entry: Entry) -> list[tuple[Entry, Similar]]:
        """The older memories that resemble one and are still current, the closest first."""
        if entry.id not in self._earlier:
            found = similar_memories(self.draft, entry, earlier=True)
            found = [one for one in found if max(one.overlap, one.closeness) >= _MIN_SIMILARITY]
            ids = self.draft.index.memories.ids_of([other.row for other in found])
            entries = self.draft.get_many(Entry, ids)
            self._earlier[entry.id] = [
                (entries[id], other)
                for id, other in zip(ids, found, strict=True)
                if id in entries and entries[id].state.kind != PATTERN
            ]
        return [pair for pair in self._earlier[entry.id] if self.is_current(pair[0])]

    def is_current(self, entry: Entry) -> bool:
        """False for a memory that this stage has merged away."""
        return entry.id not in self.tally.merged

    def linked_ids(self, id: str) -> list[str]:
        """The other ends of a memory's stored links."""
        links = self.draft.links(id, 2 * _MAX_LINKS)
        return [link.end if link.start == id else link.start for link in links]

    def link_if_unconnected(
        self, first: str, kind: str, second: str, *, origin: str, weight: float
    ) -> bool:
        """Link two memories, unless links already tie them directly or through a third."""
        near, far = self.linked_ids(first), self.linked_ids(second)
        if max(len(near), len(far)) >= _MAX_LINKS or {first, *near} & {second, *far}:
            return False
        self.draft.put(
            new_link(first, kind, second, origin=origin, at=self.draft.now, weight=weight)
        )
        return True

    def remember(self, note: Note) -> str:
        """Write a memory. It gets its vectors when the sleep ends, so no lock waits on a model."""
        return write(self.draft, read_note(note, self.draft.now, self.draft.zone), rehearse=False)

    def keep_pattern(self, note: Note) -> None:
        """Write a pattern in place of its last version, unless the user has forgotten that."""
        versions = self.draft.labelled(f"key:{note.key}", 1)
        if not any(last.id == note.id or self.draft.state(last.id).forgotten for last in versions):
            self.remember(note)
            self.tally.patterns[note.key or ""] = note

    def pattern_of(self, id: str) -> Entry | None:
        """The latest version of the pattern that a memory or an attempt was counted in."""
        derived = self.draft.labelled(f"from:{id}", 2)
        for pattern in (entry for entry in derived if entry.state.kind == PATTERN):
            return self.draft.labelled(f"key:{pattern.key}", 1)[0]
        return None


def is_episode_member(entry: Entry) -> bool:
    """Whether a memory's place in an episode matters, so that it must not be merged or counted.

    This is wider than `Entry.is_turn`: it also covers the keyed sections of a document.
    """
    return entry.episode is not None and CAPTURED_TAG not in entry.state.tags
