"""Read a brain at one moment: search its in-memory index, and fetch records from its store.

A memory is stored as an `Entry` (its text, which never changes) and a `State` (what can change).
A "row" is a memory's position in the index.
"""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import compress
from typing import cast
from zoneinfo import ZoneInfo

import numpy as np
from msgspec.structs import replace

from ecphora.core.confidence import confidence
from ecphora.core.indexes.index import Index
from ecphora.core.indexes.links import node_code
from ecphora.core.models.base import Vector
from ecphora.core.records.base import R, Stored, decode, is_id
from ecphora.core.records.links import NAME_PREFIX, StoredLink
from ecphora.core.records.memories import Entry, Reading, State
from ecphora.core.records.voices import voice_of
from ecphora.core.results import Link, Memory, Span, Status
from ecphora.core.stores.base import Record, Store
from ecphora.core.strength import retention
from ecphora.errors import InputError, NotFoundError
from ecphora.language.codes import code
from ecphora.settings import Settings

SECONDS_PER_DAY = 86_400.0

# In the order of the numbers CURRENT, SUPERSEDED and FORGOTTEN in indexes/memories.py.
_STATUS_NAMES: tuple[Status, ...] = ("current", "superseded", "forgotten")


def to_public_link(link: StoredLink) -> Link:
    """Convert a stored link to the public `Link`."""
    return Link(
        start=link.start.removeprefix(NAME_PREFIX),
        end=link.end.removeprefix(NAME_PREFIX),
        kind=link.kind,
        weight=link.weight,
        origin=link.origin,
        evidence=link.evidence,
        quote=link.quote,
    )


class View:
    """Valid only inside `with engine.view()`. Each record is read from the store at most once."""

    def __init__(
        self,
        store: Store,
        name: str,
        index: Index,
        now: datetime,
        zone: ZoneInfo,
        settings: Settings,
    ) -> None:
        self.store = store
        self.name = name
        self.index = index
        self.now = now
        self.zone = zone
        self.settings = settings
        self._records: dict[str, Stored | None] = {}  # a cache by key; None for a missing record

    def get(self, kind: type[R], id: str) -> R | None:
        key = kind.key_of(id)
        if key not in self._records:
            self._load({key: kind})
        return cast("R | None", self._records[key])

    def get_many(self, kind: type[R], ids: Iterable[str]) -> dict[str, R]:
        """The records that exist, by id, in the order asked for."""
        keys = {id: kind.key_of(id) for id in ids}
        self._load(dict.fromkeys(keys.values(), kind))
        return {id: cast(R, record) for id, key in keys.items() if (record := self._records[key])}

    def find(self, kind: type[R], label: str = "", limit: int | None = None) -> list[R]:
        """The records of a type that have a label, or all of that type; the newest first.

        For memories, use `labelled`.
        """
        ids = self.index.catalog.ids(kind.prefix, label, limit)
        return list(self.get_many(kind, ids).values())

    def nearest(self, kind: type[R], vector: Vector, limit: int) -> list[tuple[R, float]]:
        """The `Embedded` records of a type that are closest to a vector, each with its cosine."""
        cosines = self.index.catalog.nearest(kind.prefix, vector, limit)
        return [(record, cosines[id]) for id, record in self.get_many(kind, cosines).items()]

    def links(self, end: str, limit: int | None = None) -> list[StoredLink]:
        """The stored links that start or end at `end`: a memory's id, or a name as "name:Alice"."""
        ids = self.index.links.touching(node_code(end), limit)["id"].tolist()
        return list(self.get_many(StoredLink, (id.decode() for id in ids)).values())

    def entry(self, id: str) -> Entry:
        """The entry with this id. Raises `InputError` or `NotFoundError` for a bad id."""
        if not isinstance(id, str):
            raise InputError(f"A memory's id must be a string, not {type(id).__name__}.")
        if entry := (self.get(Entry, id) if id.isascii() else None):
            return entry
        raise NotFoundError(f"There is no memory with the id {id!r:.40} in the brain {self.name}.")

    def entries(self, rows: Iterable[int]) -> list[Entry]:
        """The entries at rows of the index, except any that another process has just erased."""
        return list(self.get_many(Entry, self.index.memories.ids_of(list(rows))).values())

    def labelled(self, label: str, limit: int) -> list[Entry]:
        """The newest entries that have a label, such as "tag:work", whatever their status."""
        return self.entries(self.index.memories.labels.latest(code(label), limit))

    def state(self, id: str) -> State:
        """A memory's present state: its `State` record, or else the first state in its entry."""
        return self.get(State, id) or self.entry(id).state

    def status(self, id: str) -> Status:
        row = self.index.memories.row(id)
        if row is None:  # not indexed yet, as for a memory that a draft has just added
            return "current"
        return _STATUS_NAMES[int(self.index.memories.status.values[row])]

    def memory(self, id: str) -> Memory:
        return self._to_memory(self.entry(id))

    def memories(self, ids: Iterable[str]) -> list[Memory]:
        """The memories that exist among `ids`, in order."""
        ids = list(ids)
        self._load({kind.key_of(id): kind for id in ids for kind in (Entry, State)})
        entries = self.get_many(Entry, ids)
        return [self._to_memory(entries[id]) for id in ids if id in entries]

    def _load(self, type_by_key: Mapping[str, type[Stored]]) -> None:
        """Fill the cache with the records that it lacks, in one read of the store."""
        missing = {key: kind for key, kind in type_by_key.items() if key not in self._records}
        if not missing:
            return
        reread_ids = self._reread_ids(missing)
        reading_keys = [key for key in map(Reading.key_of, reread_ids) if key not in self._records]
        missing |= dict.fromkeys(reading_keys, Reading)
        stored = self._read(list(missing))
        for key, kind in missing.items():
            body = stored[key].body if key in stored else None
            self._records[key] = decode(kind, body) if body else None
        for id in reread_ids:
            self._use_reading(id)

    def _reread_ids(self, type_by_key: Mapping[str, type[Stored]]) -> list[str]:
        """The ids of the entries among these keys whose analysis a `Reading` has replaced."""
        reread = self.index.memories.reread
        if not reread or Entry not in type_by_key.values():
            return []
        ids = [key.partition("/")[2] for key, kind in type_by_key.items() if kind is Entry]
        ids = list(filter(is_id, ids))
        return list(compress(ids, reread.counts(np.array(list(map(node_code, ids)), np.int64))))

    def _use_reading(self, id: str) -> None:
        """Give a cached entry the analysis of its cached `Reading`."""
        entry, reading = self._records[Entry.key_of(id)], self._records[Reading.key_of(id)]
        if not (isinstance(entry, Entry) and isinstance(reading, Reading) and reading.analysis):
            return
        analysis, memories = reading.analysis, self.index.memories
        if not reading.keeps_passages and (row := memories.row(id)) is not None:
            # Another process may have read the text yet again since this view was taken. Every
            # passage that the index knows must still exist.
            passages = analysis.passages
            shortfall = len(memories.passages_of(row)) - len(passages)
            analysis = replace(analysis, passages=passages + passages[-1:] * shortfall)
        self._records[Entry.key_of(id)] = replace(entry, analysis=analysis)

    def _read(self, keys: list[str]) -> dict[str, Record]:
        return self.store.get(self.name, keys)

    def _to_memory(self, entry: Entry) -> Memory:
        state, zone = self.state(entry.id), self.zone
        elapsed_days = (self.now - state.used_at).total_seconds() / SECONDS_PER_DAY
        return Memory(
            id=entry.id,
            text=entry.text,
            at=entry.at.astimezone(zone),
            who=entry.who,
            voice=voice_of(entry),
            episode=entry.episode,
            source=entry.source,
            key=entry.key,
            kind=state.kind,
            tags=state.tags,
            context=dict(state.context),
            data=json.loads(state.data) if state.data else None,
            importance=state.importance,
            valence=state.valence,
            pinned=state.pinned,
            replaces=entry.replaces,
            recorded_at=entry.recorded_at.astimezone(zone),
            when=tuple(
                Span(start.astimezone(zone), end.astimezone(zone))
                for start, end in entry.analysis.when
            ),
            status=self.status(entry.id),
            salience=state.salience,
            salience_parts={
                "surprise": state.surprise,
                "consequence": state.consequence,
                "novelty": state.novelty,
                "valence": state.valence,
            },
            strength=1.0 if state.pinned else retention(state.stability, elapsed_days),
            confidence=confidence(len(state.confirmed_by), len(state.doubted_by)),
            confirmed_by=state.confirmed_by,
            doubted_by=state.doubted_by,
            origin=state.origin,
        )
