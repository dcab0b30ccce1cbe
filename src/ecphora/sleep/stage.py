"""One stage of a sleep: a draft, the memories under review in it, and a tally of what was done."""

from collections import Counter
from dataclasses import dataclass, field

from ecphora.core import Draft
from ecphora.core.records.links import new_link
from ecphora.core.records.memories import CAPTURED_TAG, Entry
from ecphora.memories.notes import Note
from ecphora.memories.remember import prepare_without_embedding, write
from ecphora.memories.similarity import SimilarMemory, similar_memories
from ecphora.sleep.progress import PATTERN

_MIN_SIMILARITY = 0.34  # a memory is read only if its word overlap or its closeness reaches this
_MAX_LINKS = 8  # sleep adds no link to a memory that already has this many


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)  # keyed by `SleepReport` field name
    # The ids of the merged duplicates. This is a set and not a count, because a dry run commits
    # nothing, so a later stage may merge the same memory again.
    merged: set[str] = field(default_factory=set)
    patterns: dict[str, Note] = field(default_factory=dict)  # by the pattern's key

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.merged |= other.merged
        self.patterns |= other.patterns


@dataclass
class Stage:
    """The state of one commit of a sleep. If the commit is retried, it gets a new `Stage`."""

    draft: Draft
    tally: Tally = field(default_factory=Tally)
    entries: list[Entry] = field(default_factory=list)  # the memories under review, oldest first
    # For the id of each event that this stage added to a pattern: a value from 0 to 1, higher if
    # the pattern has few events so far. It raises the priority of the event for replay.
    pattern_rarity: dict[str, float] = field(default_factory=dict)
    replayed: list[Entry] = field(default_factory=list)  # highest priority first
    _similar_earlier_cache: dict[str, list[tuple[Entry, SimilarMemory]]] = field(
        default_factory=dict
    )

    def similar_earlier(self, entry: Entry) -> list[tuple[Entry, SimilarMemory]]:
        """The older memories that resemble `entry` and are still current, the closest first."""
        if entry.id not in self._similar_earlier_cache:
            matches = similar_memories(self.draft, entry, earlier=True)
            matches = [
                match for match in matches if max(match.overlap, match.closeness) >= _MIN_SIMILARITY
            ]
            ids = self.draft.index.memories.ids_of([similarity.row for similarity in matches])
            entries = self.draft.get_many(Entry, ids)
            self._similar_earlier_cache[entry.id] = [
                (entries[id], similarity)
                for id, similarity in zip(ids, matches, strict=True)
                if id in entries and entries[id].state.kind != PATTERN
            ]
        return [pair for pair in self._similar_earlier_cache[entry.id] if self.is_current(pair[0])]

    def is_current(self, entry: Entry) -> bool:
        """False if this stage has merged the memory into a newer duplicate."""
        return entry.id not in self.tally.merged

    def linked_ids(self, id: str) -> list[str]:
        """The other ends of a memory's stored links."""
        links = self.draft.links(id, 2 * _MAX_LINKS)
        return [link.end if link.start == id else link.start for link in links]

    def link_if_unconnected(
        self, first: str, kind: str, second: str, *, origin: str, weight: float
    ) -> bool:
        """Link two memories, and return whether a link was added.

        None is added if they are linked already, directly or through a shared neighbour, or if
        either has too many links.
        """
        first_neighbours, second_neighbours = self.linked_ids(first), self.linked_ids(second)
        if max(len(first_neighbours), len(second_neighbours)) >= _MAX_LINKS or {
            first,
            *first_neighbours,
        } & {second, *second_neighbours}:
            return False
        self.draft.put(
            new_link(first, kind, second, origin=origin, at=self.draft.now, weight=weight)
        )
        return True

    def remember(self, note: Note) -> str:
        """Write a memory without vectors, and return its id.

        It is embedded when the sleep ends, so that no commit keeps the brain locked while a model
        runs.
        """
        return write(
            self.draft,
            prepare_without_embedding(note, self.draft.now, self.draft.zone),
            rehearse=False,
        )

    def write_pattern(self, note: Note) -> None:
        """Write a pattern, superseding its previous version.

        Nothing is written if the pattern is unchanged, or if the user has forgotten that version.
        """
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
    """Whether a memory is part of an episode's sequence, like a turn of a conversation.

    Sleep neither merges such a memory nor counts it in a pattern. The sections of a document count
    too (unlike in `Entry.is_turn`). Memories that `capture` wrote do not.
    """
    return entry.episode is not None and CAPTURED_TAG not in entry.state.tags
