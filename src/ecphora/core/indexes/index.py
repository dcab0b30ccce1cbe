"""The whole in-memory index of one brain, and how each changed record updates it.

Only the store's change feed updates the index, even for this process's own writes. So every
process that has read the feed up to the same point has the same index.

A row is a memory's position in `Index.memories`. A node is a memory's id as an int64 (`node_code`).
"""

from collections.abc import Callable

import numpy as np

from ecphora.core.indexes.arrays import Array, Part
from ecphora.core.indexes.catalog import Catalog
from ecphora.core.indexes.links import SUPERSEDES, Links, node_code
from ecphora.core.indexes.memories import CURRENT, FORGOTTEN, SUPERSEDED, Memories
from ecphora.core.indexes.statements import Statements
from ecphora.core.indexes.vectors import Vectors
from ecphora.core.records import memories as records
from ecphora.core.records.base import Embedded, Guard, decode
from ecphora.core.records.header import Header
from ecphora.core.records.links import StoredLink
from ecphora.core.records.voices import keeps_statements, voice_of
from ecphora.core.stores.base import START, Record


class _AnyRecord(Embedded, frozen=True, kw_only=True):
    """Decodes a record of any type, keeping only the fields that the catalog needs."""

    id: str = ""  # absent from the stored form of a record whose class has a default id


class Index(Part):
    def __init__(self) -> None:
        self.cursor = START  # how far the change feed has been applied
        self.model: records.Model | None = None  # the brain's embedding model
        self.header: Header | None = None
        self.memories = Memories()
        self.vectors = Vectors()  # the memories' embeddings; a slot is a passage's number
        self.statements = Statements()
        self.links = Links()
        self.catalog = Catalog()  # the records that are not memories
        self.unsaved_changes = 0  # how many changes were applied since the last snapshot
        self.saw_erasure = False  # an erasure was applied, so earlier snapshots must be deleted

    def apply(self, changes: list[Record]) -> None:
        """Apply one page of the change feed."""
        self.unsaved_changes += len(changes)
        vectors_by_row: dict[int, records.Vectors] = {}  # collected, as one large `put` is faster
        readings: list[records.Reading] = []  # likewise
        erased_rows: list[int] = []  # likewise
        for key, revision, body in changes:
            prefix, _, id = key.partition("/")
            if prefix == records.Entry.prefix:
                self._apply_entry(id, revision, body, erased_rows)
            elif prefix == records.Vectors.prefix:
                vectors_by_row |= self._read_vectors(id, body)
            elif prefix == records.State.prefix:
                self._apply_state(id, body)
            elif prefix == records.Reading.prefix:
                readings += [decode(records.Reading, body)] if body else []
            elif prefix == records.Model.prefix and body:
                vectors_by_row.clear()  # these came from the previous model
                self._apply_model(decode(records.Model, body))
            elif prefix == Header.prefix and body:
                self.header = decode(Header, body)
            elif prefix != Guard.prefix:
                self._apply_other(key, body)
        self._wipe(erased_rows)
        self.vectors.grow_to(len(self.memories.owner))
        self._apply_readings(readings)  # first, since it decides the slots of the vectors
        self.statements.put_vectors({row: one.statements for row, one in vectors_by_row.items()})
        if vectors_by_row:
            slots = np.concatenate([self.memories.passages_of(row) for row in vectors_by_row])
            values = b"".join(one.values for one in vectors_by_row.values())
            self.vectors.put(slots, np.frombuffer(values, dtype=np.int8).reshape(len(slots), -1))

    def unembedded(self) -> Array:
        """The rows of the memories that have no vectors from the brain's model."""
        passage_count = self.memories.words.totals.values[0]
        if self.vectors.count == passage_count:
            return self.statements.unembedded()
        has_vectors = self.vectors.filled.values[self.memories.rows.values["first"]]
        has_vectors[self.statements.unembedded()] = False
        return np.flatnonzero(~has_vectors & (self.memories.status.values <= FORGOTTEN))

    def current_at(self, moment: float) -> Array:
        """For each row, whether the memory was current at a Unix time.

        Current means already said and not yet superseded. A memory that is now forgotten is false.
        """
        memories, links = self.memories, self.links.table.values
        was_current: Array = (memories.status.values < FORGOTTEN) & (memories.at.values <= moment)
        was_current &= ~memories.is_removal_notice(slice(None))
        held_then = (
            (links["kind"] == SUPERSEDES) & (links["at"] <= moment) & (links["until"] > moment)
        )
        superseded_by: dict[int, list[int]] = {}
        for newer, older in links[["start", "end"]][held_then].tolist():
            superseded_by.setdefault(older, []).append(newer)
        for older in superseded_by:
            row = memories.ids.last(older)
            if row is not None and self._has_newer_version(older, superseded_by.get):
                was_current[row] = False
        return was_current

    def _apply_entry(
        self, id: str, revision: int, body: bytes | None, erased_rows: list[int]
    ) -> None:
        # An entry is never rewritten. So if its id is already indexed, the memory has been erased,
        # and if there is a body, the same memory has also been stored again since.
        if (row := self.memories.row(id)) is not None:
            self.vectors.grow_to(len(self.memories.owner))
            self.vectors.clear(self.memories.passages_of(row))
            self.memories.erase(row)
            erased_rows.append(row)
            self.statements.replace(row, b"")
            self.saw_erasure = True
            self._update_status(node_code(id))
        if body:
            self._wipe(erased_rows)
            entry = decode(records.Entry, body)
            self.memories.add(entry, revision)
            is_kept = keeps_statements(voice_of(entry), entry.episode)
            self.statements.add_row(entry.analysis.statements, is_kept=is_kept)

    def _wipe(self, erased_rows: list[int]) -> None:
        """Finish erasing these rows, and empty the list."""
        if erased_rows:
            self.memories.wipe(erased_rows)
            erased_rows.clear()

    def _apply_readings(self, readings: list[records.Reading]) -> None:
        analyses, dropped_labels, with_new_passages = {}, {}, {}
        for reading in readings:
            if (row := self.memories.row(reading.id)) is None:
                continue
            self.memories.rows.values["version"][row] = reading.version
            if reading.analysis:
                analyses[row], dropped_labels[row] = reading.analysis, reading.dropped_labels
                self.statements.replace(row, reading.analysis.statements)
            if reading.analysis and not reading.keeps_passages:
                with_new_passages[row] = reading.analysis
        if with_new_passages:
            new_slots = self.memories.replace_passages(with_new_passages)
            self.vectors.renumber(new_slots, len(self.memories.owner))
        if analyses:
            self.memories.replace_analyses(analyses, dropped_labels)

    def _read_vectors(self, id: str, body: bytes | None) -> dict[int, records.Vectors]:
        """{row: the memory's vectors}, or {} if they are deleted or come from another model."""
        row = self.memories.row(id)
        if row is None or body is None or self.model is None:
            return {}
        vectors = decode(records.Vectors, body)
        return {row: vectors} if vectors.model == self.model.tag else {}

    def _apply_state(self, id: str, body: bytes | None) -> None:
        if body and (row := self.memories.row(id)) is not None:
            old_status = self.memories.status.values[row]
            self.memories.set_state(row, decode(records.State, body))
            if old_status != self.memories.status.values[row]:
                self._update_status(node_code(id))

    def _apply_model(self, model: records.Model) -> None:
        """Switch to a new embedding model, and drop all vectors of the previous one."""
        self.model = model
        dimensions = len(model.probe)
        self.vectors = Vectors(dimensions)
        self.statements.vectors = Vectors(dimensions)
        self.catalog.vectors = Vectors(dimensions)
        self.catalog.vectors.grow_to(len(self.catalog.slots))

    def _apply_other(self, key: str, body: bytes | None) -> None:
        prefix, _, id = key.partition("/")
        if body is None:
            self.catalog.remove(key)
            if prefix == StoredLink.prefix and (end := self.links.remove(id)):
                self._update_status(end)
            return
        self.catalog.put(key, decode(_AnyRecord, body), self.model.tag if self.model else None)
        if prefix == StoredLink.prefix:
            link = decode(StoredLink, body)
            self.links.put(link)
            if link.kind == "supersedes":
                self._update_status(node_code(link.end))

    def _update_status(self, changed_node: int) -> None:
        """Recompute whether a memory is superseded, and do so for the memories it supersedes.

        If C supersedes B and B supersedes A, forgetting C makes B current again. If B is forgotten
        or erased too, the search goes on past B, and A becomes current.
        """
        pending, seen = [changed_node], set()
        while pending:
            node = pending.pop()
            seen.add(node)
            row = self._row_unless_forgotten(node)
            if row is not None:
                # A merged copy stays superseded even if the copy that was kept is forgotten.
                is_superseded = (
                    self.links.is_merged(node)
                    or self._has_newer_version(node, self.links.superseded_by)
                    or self.memories.is_removal_notice(row)
                )
                self.memories.set_status(row, SUPERSEDED if is_superseded else CURRENT)
            if node == changed_node or row is None:
                pending += [older for older in self.links.supersedes(node) if older not in seen]

    def _has_newer_version(
        self, node: int, superseded_by: Callable[[int], list[int] | None]
    ) -> bool:
        """Whether a memory that is not forgotten supersedes this one, directly or through others.

        `superseded_by` gives the nodes that directly supersede a node.
        """
        pending, seen = list(superseded_by(node) or ()), set()
        while pending:
            newer = pending.pop()
            seen.add(newer)
            if self._row_unless_forgotten(newer) is not None:
                return True
            pending += [other for other in superseded_by(newer) or () if other not in seen]
        return False

    def _row_unless_forgotten(self, node: int) -> int | None:
        """A memory's row, or None if the memory is forgotten, erased or unknown."""
        row = self.memories.ids.last(node)
        return row if row is not None and self.memories.status.values[row] < FORGOTTEN else None
