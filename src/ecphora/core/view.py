"""A brain as it stands at one moment: its index, and its records on demand."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import cast
from zoneinfo import ZoneInfo

from ecphora.core.confidence import confidence
from ecphora.core.indexes.index import Index
from ecphora.core.indexes.links import node_code
from ecphora.core.models.base import Vector
from ecphora.core.records.base import R, Stored, decode
from ecphora.core.records.links import NAME, StoredLink
from ecphora.core.records.memories import Entry, State
from ecphora.core.records.voices import voice_of
from ecphora.core.results import Link, Memory, Span, Status
from ecphora.core.stores.base import Record, Store
from ecphora.core.strength import retention
from ecphora.errors import InputError, NotFoundError
from ecphora.language.codes import code
from ecphora.settings import Settings

DAY = 86_400.0

_STATUSES: tuple[Status, ...] = ("current", "superseded", "forgotten")


def present_link(link: StoredLink) -> Link:
    return Link(
        start=link.start.removeprefix(NAME),
        end=link.end.removeprefix(NAME),
        kind=link.kind,
        weight=link.weight,
        origin=link.origin,
        evidence=link.evidence,
        quote=link.quote,
    )


class View:
    """Valid only inside `Engine.view`. A record is read from the store once, and then kept."""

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
        self._records: dict[str, Stored | None] = {}

    def get(self, kind: type[R], id: str) -> R | None:
        return self.get_many(kind, [id]).get(id)

    def get_many(self, kind: type[R], ids: Iterable[str]) -> dict[str, R]:
        """The records that exist, by id, in the order asked for."""
        keys = {id: kind.key_of(id) for id in ids}
        self._load(dict.fromkeys(keys.values(), kind))
        return {id: cast(R, record) for id, key in keys.items() if (record := self._records[key])}

    def find(self, kind: type[R], label: str = "", limit: int | None = None) -> list[R]:
        """The records of a kind that bear a label, or all of them; the newest first."""
        ids = self.index.catalog.ids(kind.prefix, label, limit)
        return list(self.get_many(kind, ids).values())

    def nearest(self, kind: type[R], vector: Vector, limit: int) -> list[tuple[R, float]]:
        """The `Embedded` records of a kind that are closest in meaning, with their cosines."""
        cosines = self.index.catalog.nearest(kind.prefix, vector, limit)
        return [(record, cosines[id]) for id, record in self.get_many(kind, cosines).items()]

    def links(self, end: str, limit: int | None = None) -> list[StoredLink]:
        """The stored links that start or end at a memory's id or a "name:..."."""
        ids = self.index.links.touching(node_code(end), limit)["id"].tolist()
        return list(self.get_many(StoredLink, (id.decode() for id in ids)).values())

    def entry(self, id: str) -> Entry:
        """The entry with an id that a user gave."""
        if not isinstance(id, str):
            raise InputError(f"A memory's id must be a string, not {type(id).__name__}.")
        if entry := (self.get(Entry, id) if id.isascii() else None):
            return entry
        raise NotFoundError(f"There is no memory with the id {id!r:.40} in the brain {self.name}.")

    def entries(self, rows: Iterable[int]) -> list[Entry]:
        """The entries at rows of the index, less any that another process has just erased."""
        return list(self.get_many(Entry, self.index.memories.ids_of(list(rows))).values())

    def labelled(self, label: str, limit: int) -> list[Entry]:
        """The newest entries that bear a label, whatever their status."""
        return self.entries(self.index.memories.labels.latest(code(label), limit))

    def state(self, id: str) -> State:
        return self.get(State, id) or self.entry(id).state

    def status(self, id: str) -> Status:
        row = self.index.memories.row(id)
        return "current" if row is None else _STATUSES[self.index.memories.status.values[row]]

    def memory(self, id: str) -> Memory:
        return self._present(self.entry(id))

    def memories(self, ids: Iterable[str]) -> list[Memory]:
        """The memories that exist among `ids`, in order."""
        ids = list(ids)
        self._load({kind.key_of(id): kind for id in ids for kind in (Entry, State)})
        entries = self.get_many(Entry, ids)
        return [self._present(entries[id]) for id in ids if id in entries]

    def _load(self, kinds: dict[str, type[Stored]] | dict[str, type[R]]) -> None:
        if keys := [key for key in kinds if key not in self._records]:
            found = self._read(keys)
            for key in keys:
                body = found[key].body if key in found else None
                self._records[key] = decode(kinds[key], body) if body else None

    def _read(self, keys: list[str]) -> dict[str, Record]:
        return self.store.get(self.name, keys)

    def _present(self, entry: Entry) -> Memory:
        state, zone = self.state(entry.id), self.zone
        elapsed = (self.now - state.used_at).total_seconds() / DAY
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
            strength=1.0 if state.pinned else retention(state.stability, elapsed),
            confidence=confidence(len(state.confirmed_by), len(state.doubted_by)),
            confirmed_by=state.confirmed_by,
            doubted_by=state.doubted_by,
            origin=state.origin,
        )
