"""Let a record take the place of a memory that has its text and lacks its other fields.

Storage format 1 kept only a record's text. A row that has been filled in since is the same case.
"""

from collections import defaultdict
from datetime import datetime
from functools import lru_cache, partial
from typing import NamedTuple

from ecphora.brain import Brain
from ecphora.core.results import RECORD_KIND
from ecphora.importers.items import LeftOut, Note

_MAX_CACHED_SOURCES = 1000  # a row can name a source of its own


class _Bare(NamedTuple):
    id: str
    at: datetime
    is_forgotten: bool


class _Stored:
    """What a brain holds from one source. Texts are kept as hashes, to save room."""

    def __init__(self, brain: Brain, source: str) -> None:
        self.whole: set[int] = set()
        self.bare: defaultdict[int, list[_Bare]] = defaultdict(list)
        self.corrected: set[str | None] = set()
        self.filled_in: set[str | None] = set()
        for memory in brain.memories(source=source, history=True, forgotten=True):
            if memory.kind == RECORD_KIND:
                self.whole.add(hash(memory.text))
                self.filled_in.add(memory.replaces)
            else:
                bare = _Bare(memory.id, memory.at, memory.status == "forgotten")
                self.bare[hash(memory.text)].append(bare)
                self.corrected.add(memory.replaces)


class BareVersions:
    def __init__(self, brain: Brain) -> None:
        self._stored = lru_cache(_MAX_CACHED_SOURCES)(partial(_Stored, brain))

    def compare(self, note: Note) -> Note | LeftOut:
        """What to write for a record."""
        bare_text, stored = note.pop("bare_text"), self._stored(note["source"])
        if bare_text == note["text"] or hash(note["text"]) in stored.whole:
            return note
        for bare in stored.bare.get(hash(bare_text), ()):
            if bare.id not in stored.filled_in and _is_same_time(note.get("at"), bare.at):
                stored.filled_in.add(bare.id)
                if bare.is_forgotten or bare.id in stored.corrected:
                    return LeftOut("rows that were forgotten or corrected after an earlier import")
                return {**note, "replaces": bare.id}
        return note


def _is_same_time(stated: datetime | None, stored: datetime) -> bool:
    return stated is None or stated.replace(tzinfo=stated.tzinfo or stored.tzinfo) == stored
