"""A view that also collects changes, to be committed together."""

import math
from functools import cached_property
from typing import Any, Literal

import msgspec

from ecphora.core.indexes.links import SUPERSEDES, node_code
from ecphora.core.indexes.memories import CURRENT, SUPERSEDED
from ecphora.core.records.base import Guard, Stored, encode, make_id
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry, Model, State
from ecphora.core.results import Status
from ecphora.core.stores.base import Batch, Record, StaleError
from ecphora.core.view import View
from ecphora.language.codes import code, unpack

_DERIVING = Guard(id=make_id("deriving"))  # rewritten along with any record that has sources


class Draft(View):
    """The commit fails, and is planned again, if any record that the draft read has changed.

    `get`, `state`, `status`, `labelled`, `links`, `supersedes` and `superseded_by` see the draft's
    own changes. The index, and so `find` and `nearest`, see them only after the commit.
    """

    @cached_property
    def batch(self) -> Batch:
        return Batch()

    @cached_property
    def _new_entries(self) -> dict[int, list[Entry]]:
        return {}  # by the code of a label

    @cached_property
    def _new_places(self) -> dict[str, int]:
        return {}  # by id: how many of its episode's new entries came before it

    @cached_property
    def _new_links(self) -> dict[str, dict[str, None]]:
        return {}  # ids, by either end

    @cached_property
    def _new_supersedes(self) -> dict[tuple[str, str], dict[str, None]]:
        return {}  # the ids of those that hold, by side and memory

    @cached_property
    def _key_holders(self) -> dict[str, list[str]]:
        return {}

    def put(self, record: Stored, *, expires: float | None = None) -> None:
        key = record.key_of(record.id)
        self._records[key] = record
        self.put_bytes(key, encode(record))
        if expires is not None:
            self.batch.expires[key] = expires
        if record.sources:
            self.put_bytes(Guard.key_of(_DERIVING.id), encode(_DERIVING))  # without relying on it
        if isinstance(record, Entry):
            labels = [*record.labels, f"episode:{record.episode}"]
            self._new_places[record.id] = len(self._new_entries.get(code(labels[-1]), ()))
            for label in {*map(code, labels), *unpack(record.analysis.labels).tolist()}:
                self._new_entries.setdefault(label, []).append(record)
        elif isinstance(record, StoredLink):
            self._note_link(record)

    def put_bytes(self, key: str, body: bytes | None) -> None:
        self.batch.puts.pop(key, None)  # the feed takes it at its latest place
        self.batch.puts[key] = body

    def delete(self, kind: type[Stored], id: str) -> None:
        known = self._records.get(kind.key_of(id))
        if isinstance(known, StoredLink) and known.kind == "supersedes":
            self._new_supersedes.setdefault(("end", known.end), {})  # its status may change
        self._records[kind.key_of(id)] = None
        self.put_bytes(kind.key_of(id), None)

    def change(self, id: str, **changes: Any) -> State:
        """Change fields of a memory's state."""
        self.entry(id)  # the change relies on the memory not being erased meanwhile
        before = self.state(id)
        after = msgspec.structs.replace(before, **changes)
        if after != before:
            self.put(after)
        return after

    def model_tag(self) -> str | None:
        """The tag of the brain's model, which the commit then relies on."""
        model = self.get(Model, "current")
        return model.tag if model else None

    def guard(self, label: str) -> None:
        """Make writers that guard the same label take turns, each seeing the other's work."""
        self.get(Guard, make_id(label))
        self.put(Guard(id=make_id(label)))

    def guard_version(self, id: str) -> None:
        """Make writers that would each supersede a memory take turns."""
        self.guard(f"version:{id}")

    def rely_on_derivations(self) -> None:
        """Plan again if another writer derives a record, which this draft's index would miss."""
        self.get(Guard, _DERIVING.id)

    def take_key(self, key: str, id: str) -> list[str]:
        """Note that a memory now holds a key. Returns those that may have held it until now."""
        self.guard(f"key:{key}")
        memories = self.index.memories
        rows = memories.labelled(f"key:{key}")
        statuses = memories.status.values[rows]
        # With none current, the last holder may have been replaced by a memory without the key.
        if CURRENT in statuses:
            rows = rows[statuses != SUPERSEDED]
        holders = self._key_holders.get(key) or memories.ids_of(rows)
        self._key_holders[key] = [id]
        return holders

    def labelled(self, label: str, limit: int) -> list[Entry]:
        new = self._new_entries.get(code(label), [])[: -limit - 1 : -1]
        return new + (super().labelled(label, limit - len(new)) if len(new) < limit else [])

    def written_before(self, new: Entry) -> Entry | None:
        """The entry that came before one of this draft's own in its episode."""
        label = f"episode:{new.episode}"
        if place := self._new_places[new.id]:
            return self._new_entries[code(label)][place - 1]
        return next(iter(super().labelled(label, 1)), None)

    def links(self, end: str, limit: int | None = None) -> list[StoredLink]:
        new = self.get_many(StoredLink, self._new_links.get(end, ()))
        return [*new.values(), *(link for link in super().links(end, limit) if link.id not in new)]

    def superseded_by(self, id: str) -> list[StoredLink]:
        """The links by which newer memories supersede this one. Each starts at a newer one."""
        return self._supersedes_links(id, "end")

    def supersedes(self, id: str) -> list[StoredLink]:
        """The links by which this memory supersedes older ones. Each ends at an older one."""
        return self._supersedes_links(id, "start")

    def _supersedes_links(self, id: str, side: Literal["start", "end"]) -> list[StoredLink]:
        """Only those in force are read: a value that keeps changing back leaves many that ended."""
        node = node_code(id)
        rows = self.index.links.touching(node)
        holds = (rows["kind"] == SUPERSEDES) & (rows[side] == node) & (rows["until"] == math.inf)
        ids = [*self._new_supersedes.get((side, id), ()), *rows["id"][holds].astype(str).tolist()]
        return [link for link in self.get_many(StoredLink, ids).values() if link.until is None]

    def status(self, id: str) -> Status:
        state = self._records.get(State.key_of(id))
        if isinstance(state, State) and state.forgotten:
            return "forgotten"
        stored = super().status(id)
        is_restored = stored == "forgotten" and state is not None
        if stored == "forgotten" and not is_restored:
            return stored
        if is_restored or ("end", id) in self._new_supersedes:
            return "superseded" if self.superseded_by(id) else "current"
        return stored

    def _note_link(self, link: StoredLink) -> None:
        for side, id in (("start", link.start), ("end", link.end)):
            self._new_links.setdefault(id, {})[link.id] = None
            if link.kind == "supersedes":
                holding = self._new_supersedes.setdefault((side, id), {})
                holding[link.id] = None
                if link.until:
                    del holding[link.id]

    def _read(self, keys: list[str]) -> dict[str, Record]:
        found = super()._read(keys)
        for key in keys:
            revision = found[key].revision if key in found else 0
            if revision > self.index.cursor.number:  # newer than the index that it is read with
                raise StaleError
            self.batch.expects.setdefault(key, revision)
        return found
