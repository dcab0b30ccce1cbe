"""Finds every record that is not a memory: by its labels, by its sources, and by meaning."""

import numpy as np

from ecphora.core.indexes.arrays import Array, Column, Part, Postings, best
from ecphora.core.indexes.vectors import Vectors
from ecphora.core.models.base import Vector, unit
from ecphora.core.records.base import Embedded
from ecphora.language.codes import code

_SLOT = np.dtype([("key", "S56"), ("kind", "i8"), ("labels", "i8"), ("live", "?")])


class Catalog(Part):
    """A slot for each record. A record whose labels change moves to a new slot."""

    def __init__(self) -> None:
        self.slots = Column(_SLOT)
        self.postings = Postings()
        self.vectors = Vectors()

    def __contains__(self, key: str) -> bool:
        return self._slot(key) is not None

    def put(self, key: str, record: Embedded, model: str | None) -> None:
        prefix = key.partition("/")[0]
        labels = [f"{prefix}:{label}" for label in ("", *record.labels)]
        labels += [f"from {source}" for source in record.sources]
        codes = dict.fromkeys(map(code, labels))
        signature = sum(codes) % 2**63
        slot = self._slot(key)
        if slot is None or self.slots.values["labels"][slot] != signature:
            self.remove(key)
            slot = self.slots.append((key, code(prefix), signature, True))
            self.vectors.grow_to(slot + 1)
            for label in (code(key), *codes):
                self.postings.add(label, slot)
        if record.vector and record.model == model:
            self.vectors.put(np.array([slot]), np.frombuffer(record.vector, np.int8)[None])

    def remove(self, key: str) -> None:
        if (slot := self._slot(key)) is not None:
            self.slots.values[slot] = (b"", 0, 0, False)
            self.vectors.clear(np.array([slot]))

    def ids(self, prefix: str, label: str = "", limit: int | None = None) -> list[str]:
        """The ids of the records of one kind that bear a label, the latest to get it first."""
        return self._ids(self._live(f"{prefix}:{label}")[::-1][:limit])

    def count(self, prefix: str, label: str = "") -> int:
        return len(self._live(f"{prefix}:{label}"))

    def derived_from(self, id: str) -> list[str]:
        """The keys of the records that name `id` among their sources."""
        return [key.decode() for key in self.slots.values["key"][self._live(f"from {id}")]]

    def nearest(self, prefix: str, vector: Vector, limit: int) -> dict[str, float]:
        """The ids of the records closest in meaning, closest first, with their cosines."""
        if len(vector) != self.vectors.size:
            return {}
        slots = self.vectors.nearest(vector, 3 * limit, self.slots.values["kind"] != code(prefix))
        cosines = self.vectors.units(slots) @ unit(vector)
        order = best(cosines, limit)
        return dict(zip(self._ids(slots[order]), cosines[order].tolist(), strict=True))

    def unembedded(self, prefix: str) -> list[str]:
        slots = self._live(f"{prefix}:")
        return self._ids(slots[~self.vectors.filled.values[slots]])

    def _slot(self, key: str) -> int | None:
        slot = self.postings.last(code(key))
        return slot if slot is not None and self.slots.values["live"][slot] else None

    def _live(self, label: str) -> Array:
        slots = self.postings.get(code(label))
        return np.asarray(slots[self.slots.values["live"][slots]])

    def _ids(self, slots: Array) -> list[str]:
        return [key.decode().partition("/")[2] for key in self.slots.values["key"][slots].tolist()]
