"""All that is known about one brain without reading its store. Only the feed changes it."""

import numpy as np

from ecphora.core.indexes.arrays import Array, Part
from ecphora.core.indexes.catalog import Catalog
from ecphora.core.indexes.links import SUPERSEDES, Links, node_code
from ecphora.core.indexes.memories import CURRENT, FORGOTTEN, SUPERSEDED, Memories
from ecphora.core.indexes.vectors import Vectors
from ecphora.core.records import memories as records
from ecphora.core.records.base import Embedded, Guard, decode
from ecphora.core.records.header import Header
from ecphora.core.records.links import StoredLink
from ecphora.core.stores.base import START, Record


class _AnyRecord(Embedded, frozen=True, kw_only=True):
    """The fields that the catalog needs, of a record of any kind."""

    id: str = ""  # a record that is the only one of its kind leaves it out


class Index(Part):
    def __init__(self) -> None:
        self.cursor = START
        self.model: records.Model | None = None
        self.header: Header | None = None
        self.memories = Memories()
        self.vectors = Vectors()  # by passage
        self.links = Links()
        self.catalog = Catalog()
        self.unsaved = 0  # changes since the snapshot
        self.saw_erasure = False  # snapshots up to here may hold traces of an erased memory

    def apply(self, changes: list[Record]) -> None:
        """Take in a page of the feed."""
        self.unsaved += len(changes)
        arrived: dict[int, bytes] = {}  # vectors by row, to be placed together
        for key, revision, body in changes:
            prefix, _, id = key.partition("/")
            if prefix == records.Entry.prefix:
                self._apply_entry(id, revision, body)
            elif prefix == records.Vectors.prefix:
                arrived |= self._read_vectors(id, body)
            elif prefix == records.State.prefix:
                self._apply_state(id, body)
            elif prefix == records.Model.prefix and body:
                arrived.clear()  # they are the last model's
                self._apply_model(decode(records.Model, body))
            elif prefix == Header.prefix and body:
                self.header = decode(Header, body)
            elif prefix != Guard.prefix:
                self._apply_other(key, body)
        self.vectors.grow_to(len(self.memories.owner))
        if arrived:
            slots = np.concatenate([self.memories.passages_of(row) for row in arrived])
            values = np.frombuffer(b"".join(arrived.values()), dtype=np.int8)
            self.vectors.put(slots, values.reshape(len(slots), -1))

    def unembedded(self) -> Array:
        """The rows of the memories that have no vectors from the brain's model."""
        if self.vectors.count == self.memories.words.totals.values[0]:
            return np.zeros(0, dtype=np.intp)
        has_vectors = self.vectors.filled.values[self.memories.rows.values["first"]]
        return np.flatnonzero(~has_vectors & (self.memories.status.values <= FORGOTTEN))

    def holding_at(self, moment: float) -> Array:
        """For each row, whether it had been said by then and not yet superseded."""
        memories, links = self.memories, self.links.table.values
        holding: Array = (memories.status.values < FORGOTTEN) & (memories.at.values <= moment)
        in_force = (
            (links["kind"] == SUPERSEDES) & (links["at"] <= moment) & (links["until"] > moment)
        )
        successors: dict[int, list[int]] = {}
        for newer, older in links[["start", "end"]][in_force].tolist():
            successors.setdefault(older, []).append(newer)
        for older, newer in successors.items():
            if (row := memories.ids.last(older)) is not None and self._any_stands(
                newer, successors
            ):
                holding[row] = False
        return holding

    def _apply_entry(self, id: str, revision: int, body: bytes | None) -> None:
        # An entry is written once. To meet its id again means that it was erased in between.
        if (row := self.memories.row(id)) is not None:
            self.vectors.grow_to(len(self.memories.owner))
            self.vectors.clear(self.memories.passages_of(row))
            self.memories.erase(row)
            self.saw_erasure = True
            self._settle(node_code(id))
        if body:
            self.memories.add(decode(records.Entry, body), revision)

    def _read_vectors(self, id: str, body: bytes | None) -> dict[int, bytes]:
        row = self.memories.row(id)
        if row is None or body is None or self.model is None:
            return {}
        vectors = decode(records.Vectors, body)
        return {row: vectors.values} if vectors.model == self.model.tag else {}

    def _apply_state(self, id: str, body: bytes | None) -> None:
        if body and (row := self.memories.row(id)) is not None:
            status = self.memories.status.values[row]
            self.memories.set_state(row, decode(records.State, body))
            if status != self.memories.status.values[row]:
                self._settle(node_code(id))

    def _apply_model(self, model: records.Model) -> None:
        self.model = model
        self.vectors = Vectors(len(model.probe))
        self.catalog.vectors = Vectors(len(model.probe))
        self.catalog.vectors.grow_to(len(self.catalog.slots))

    def _apply_other(self, key: str, body: bytes | None) -> None:
        prefix, _, id = key.partition("/")
        if body is None:
            self.catalog.remove(key)
            if prefix == StoredLink.prefix and (end := self.links.remove(id)):
                self._settle(end)
            return
        self.catalog.put(key, decode(_AnyRecord, body), self.model.tag if self.model else None)
        if prefix == StoredLink.prefix:
            link = decode(StoredLink, body)
            self.links.put(link)
            if link.kind == "supersedes":
                self._settle(node_code(link.end))

    def _settle(self, node: int) -> None:
        """Work out whether a memory is superseded, and then the older ones that depend on it."""
        waiting, seen = [node], set()
        while waiting:
            seen.add(current := waiting.pop())
            row = self.memories.ids.last(current)
            pairs = self.links.successions(current)
            is_shown = row is not None and self.memories.status.values[row] < FORGOTTEN
            if row is not None and is_shown:
                newer = [start for start, end in pairs if end == current]
                is_over = self.links.is_merged(current) or self._any_stands(newer)
                self.memories.set_status(row, SUPERSEDED if is_over else CURRENT)
            if current == node or not is_shown:
                waiting += [end for start, end in pairs if start == current and end not in seen]

    def _any_stands(self, nodes: list[int], successors: dict[int, list[int]] | None = None) -> bool:
        """Whether any of these memories is unforgotten, or in turn superseded by one that is."""
        waiting, seen = list(nodes), set()
        while waiting:
            seen.add(node := waiting.pop())
            row = self.memories.ids.last(node)
            if row is not None and self.memories.status.values[row] < FORGOTTEN:
                return True
            if successors is None:
                newer = [start for start, end in self.links.successions(node) if end == node]
            else:
                newer = successors.get(node, [])
            waiting += [start for start in newer if start not in seen]
        return False
