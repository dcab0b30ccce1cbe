"""A `Draft` is a `View` that also collects changes, which `Engine.commit` writes all at once.

Concurrency is optimistic. The draft notes the revision of every record that it reads. If another
writer changes one of those before the commit, the store raises `StaleError`, and the engine
runs the caller's function again on a new draft.
"""

import math
from collections.abc import Collection
from functools import cached_property
from typing import Any, Literal

import msgspec

from ecphora.core.indexes.links import SUPERSEDES, node_code
from ecphora.core.indexes.memories import CURRENT, SUPERSEDED
from ecphora.core.records.base import Guard, Stored, encode, make_id
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry, Model, Reading, State
from ecphora.core.results import Status
from ecphora.core.stores.base import Batch, Record, StaleError
from ecphora.core.view import View
from ecphora.language.codes import code, unpack_codes

# Rewritten whenever a record with `sources` is written: see `guard_derived_records`.
_DERIVATION_GUARD = Guard(id=make_id("deriving"))

_Side = Literal["start", "end"]  # of a link
_OrderedIds = dict[str, None]  # a set of ids that keeps the order in which they were added


class Draft(View):
    """The changes of one commit, on top of the brain as it was read.

    `get`, `state`, `status`, `labelled`, `links`, `supersedes` and `superseded_by` see the draft's
    own changes. The index, and so `find` and `nearest`, see them only after the commit.
    """

    imported_from: str | None = None  # the file, if this commit is an import's

    @cached_property
    def batch(self) -> Batch:
        return Batch()

    @cached_property
    def _new_entries(self) -> dict[int, list[Entry]]:
        """The entries that this draft adds, by the `code` (hash) of each of their labels."""
        return {}

    @cached_property
    def _new_episode_positions(self) -> dict[str, int]:
        """For each new entry's id, how many entries this draft added to its episode before it."""
        return {}

    @cached_property
    def _new_links(self) -> dict[str, _OrderedIds]:
        """The links that this draft writes, each listed under both its start and its end."""
        return {}

    @cached_property
    def _new_supersedes_links(self) -> dict[tuple[_Side, str], _OrderedIds]:
        """The ids of this draft's valid "supersedes" links, by ("start" or "end", memory's id).

        An empty value means that the draft has ended or deleted a link of that memory.
        """
        return {}

    @cached_property
    def _key_holders(self) -> dict[str, list[str]]:
        """For each key passed to `take_key` in this draft, a list of just the last id given."""
        return {}

    def put(self, record: Stored, *, expires: float | None = None) -> None:
        """Add or overwrite a record. The store may drop it after `expires` seconds, if given."""
        key = record.key_of(record.id)
        self._records[key] = record
        self.put_bytes(key, encode(record))
        if expires is not None:
            self.batch.expires[key] = expires
        if record.sources:
            # Written without being read, so two writers of derived records don't conflict.
            self.put_bytes(Guard.key_of(_DERIVATION_GUARD.id), encode(_DERIVATION_GUARD))
        if isinstance(record, Entry):
            self._track_new_entry(record)
        elif isinstance(record, StoredLink):
            self._track_new_link(record)
        elif isinstance(record, Reading) and record.analysis:
            entry = msgspec.structs.replace(self.entry(record.id), analysis=record.analysis)
            self._records[Entry.key_of(record.id)] = entry

    def put_bytes(self, key: str, body: bytes | None) -> None:
        """Write raw bytes under a key, or delete the key if `body` is None."""
        # Move the key to the end, so that the change feed lists keys in the order last written.
        self.batch.puts.pop(key, None)
        self.batch.puts[key] = body

    def delete(self, kind: type[Stored], id: str) -> None:
        record = self._records.get(kind.key_of(id))
        if isinstance(record, StoredLink) and record.kind == "supersedes":
            # The older memory may become current again, so `status` must not rely on the index.
            self._new_supersedes_links.setdefault(("end", record.end), {})
        self._records[kind.key_of(id)] = None
        self.put_bytes(kind.key_of(id), None)

    def change(self, id: str, **changes: Any) -> State:
        """Change fields of a memory's state."""
        self.entry(id)  # read, so that the commit is retried if the memory is erased meanwhile
        before = self.state(id)
        after = msgspec.structs.replace(before, **changes)
        if after != before:
            self.put(after)
        return after

    def guard_readings(self, ids: Collection[str]) -> None:
        """Have the commit retried if another writer meanwhile reads one of these memories again.

        Whatever writes or deletes a record for each passage needs this.
        """
        self.get_many(Reading, ids)

    def model_tag(self) -> str | None:
        """The tag of the brain's embedding model. The commit is retried if the model changes."""
        model = self.get(Model, "current")
        return model.tag if model else None

    def guard(self, label: str) -> None:
        """Make commits that guard the same label take effect one after the other.

        If two race, the second to commit is retried, and then sees what the first one wrote.
        """
        self.get(Guard, make_id(label))
        self.put(Guard(id=make_id(label)))

    def guard_version(self, id: str) -> None:
        """Like `guard`, for all commits that might supersede the memory with this id."""
        self.guard(f"version:{id}")

    def guard_derived_records(self) -> None:
        """Have the commit retried if another writer meanwhile stores a record with `sources`.

        Erasing a memory needs this, because it must also erase every record derived from the
        memory. This draft's index would not list a record that was stored meanwhile.
        """
        self.get(Guard, _DERIVATION_GUARD.id)

    def take_key(self, key: str, id: str) -> list[str]:
        """Give an `Entry.key` to memory `id`. Returns the ids of the memories that had the key."""
        self.guard(f"key:{key}")
        memories = self.index.memories
        rows = memories.labelled(f"key:{key}")
        statuses = memories.status.values[rows]
        # Skip superseded memories only if a current one has the key. Otherwise the last memory with
        # the key may have been superseded by one without it, and must still be returned.
        if CURRENT in statuses:
            rows = rows[statuses != SUPERSEDED]
        holders = self._key_holders.get(key) or memories.ids_of(rows)
        self._key_holders[key] = [id]
        return holders

    def labelled(self, label: str, limit: int) -> list[Entry]:
        newest_first = self._new_entries.get(code(label), [])[: -limit - 1 : -1]
        if len(newest_first) >= limit:
            return newest_first
        return newest_first + super().labelled(label, limit - len(newest_first))

    def written_before(self, new: Entry) -> Entry | None:
        """For an entry that this draft adds: the one written just before it in its episode."""
        label = f"episode:{new.episode}"
        if position := self._new_episode_positions[new.id]:
            return self._new_entries[code(label)][position - 1]
        return next(iter(super().labelled(label, 1)), None)

    def links(self, end: str, limit: int | None = None) -> list[StoredLink]:
        new = self.get_many(StoredLink, self._new_links.get(end, ()))
        committed = [link for link in super().links(end, limit) if link.id not in new]
        return [*new.values(), *committed]

    def superseded_by(self, id: str) -> list[StoredLink]:
        """The links by which newer memories supersede this one. `link.start` is the newer id."""
        return self._supersedes_links(id, "end")

    def supersedes(self, id: str) -> list[StoredLink]:
        """The links by which this memory supersedes older ones. `link.end` is the older id."""
        return self._supersedes_links(id, "start")

    def _supersedes_links(self, id: str, side: _Side) -> list[StoredLink]:
        """The "supersedes" links that are still valid, and have this memory on the given side.

        A fact that keeps changing back and forth leaves many links that are no longer valid. They
        are filtered out in the index, to save reading them from the store.
        """
        node = node_code(id)
        rows = self.index.links.touching(node)
        holds = (rows["kind"] == SUPERSEDES) & (rows[side] == node) & (rows["until"] == math.inf)
        committed_ids = rows["id"][holds].astype(str).tolist()
        new_ids = self._new_supersedes_links.get((side, id), ())
        links = self.get_many(StoredLink, [*new_ids, *committed_ids])
        return [link for link in links.values() if link.until is None]

    def status(self, id: str) -> Status:
        state = self._records.get(State.key_of(id))
        if isinstance(state, State) and state.forgotten:
            return "forgotten"
        indexed_status = super().status(id)
        is_restored = indexed_status == "forgotten" and state is not None
        if indexed_status == "forgotten" and not is_restored:
            return indexed_status
        if is_restored or ("end", id) in self._new_supersedes_links:
            return "superseded" if self.superseded_by(id) else "current"
        return indexed_status

    def _track_new_entry(self, entry: Entry) -> None:
        episode_code = code(f"episode:{entry.episode}")
        self._new_episode_positions[entry.id] = len(self._new_entries.get(episode_code, ()))
        analysis_codes = unpack_codes(entry.analysis.labels).tolist()
        for label_code in {*map(code, entry.labels), episode_code, *analysis_codes}:
            self._new_entries.setdefault(label_code, []).append(entry)

    def _track_new_link(self, link: StoredLink) -> None:
        ends: dict[_Side, str] = {"start": link.start, "end": link.end}
        for side, id in ends.items():
            self._new_links.setdefault(id, {})[link.id] = None
            if link.kind == "supersedes":
                link_ids = self._new_supersedes_links.setdefault((side, id), {})
                if link.until:
                    link_ids.pop(link.id, None)
                else:
                    link_ids[link.id] = None

    def _read(self, keys: list[str]) -> dict[str, Record]:
        records = super()._read(keys)
        for key in keys:
            revision = records[key].revision if key in records else 0
            if revision > self.index.cursor.number:
                raise StaleError  # the record is newer than the index, so the two may disagree
            self.batch.expected_revisions.setdefault(key, revision)
        return records
