"""The index of records other than memories, such as links, concepts and attempts.

It finds them by label, by the records that they were derived from, and by embedding. A record's
key is "prefix/id", where the prefix names its type. A code is the 64-bit hash of a string.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array, Column, Part, Postings, top_k
from ecphora.core.indexes.vectors import Vectors
from ecphora.core.models.base import Vector, unit
from ecphora.core.records.base import Embedded
from ecphora.language.codes import code

_SLOT = np.dtype(
    [
        ("key", "S56"),  # the record's key
        ("kind", "i8"),  # the code of the key's prefix
        ("labels", "i8"),  # a checksum of the record's labels and sources, to notice a change
        ("live", "?"),  # false once the record is deleted or has moved to another slot
    ]
)
_CANDIDATES_PER_RESULT = 3  # hand-set: how many results of the rough scan get an exact cosine


class Catalog(Part):
    """Gives each record a numbered slot.

    Removing a slot from `postings` is slow. So when a record's labels change, its slot is marked
    as not live and the record gets a new one.
    """

    def __init__(self) -> None:
        self.slots = Column(_SLOT)
        # Maps the code of a string to slots. The string is a record's key, or "prefix:label", or
        # "prefix:" (all records of a type), or "from ID" (the records derived from the record ID).
        self.postings = Postings()
        self.vectors = Vectors()  # by slot

    def __contains__(self, key: str) -> bool:
        return self._slot_of(key) is not None

    def put(self, key: str, record: Embedded, model_tag: str | None) -> None:
        """Add or update a record. A vector from a model other than `model_tag` is ignored."""
        prefix = key.partition("/")[0]
        labels = [f"{prefix}:{label}" for label in ("", *record.labels)]
        labels += [f"from {source}" for source in record.sources]
        codes = dict.fromkeys(map(code, labels))
        checksum = sum(codes) % 2**63
        slot = self._slot_of(key)
        if slot is None or self.slots.values["labels"][slot] != checksum:
            self.remove(key)
            slot = self.slots.append((key, code(prefix), checksum, True))
            self.vectors.grow_to(slot + 1)
            for lookup_code in (code(key), *codes):
                self.postings.add(lookup_code, slot)
        if record.vector and record.model == model_tag:
            self.vectors.put(np.array([slot]), np.frombuffer(record.vector, np.int8)[None])

    def remove(self, key: str) -> None:
        if (slot := self._slot_of(key)) is not None:
            self.slots.values[slot] = (b"", 0, 0, False)
            self.vectors.clear(np.array([slot]))

    def ids(self, prefix: str, label: str = "", limit: int | None = None) -> list[str]:
        """The ids of the records of one type that have a label, most recently labelled first."""
        return self._ids_at(self._live_slots(f"{prefix}:{label}")[::-1][:limit])

    def count(self, prefix: str, label: str = "") -> int:
        return len(self._live_slots(f"{prefix}:{label}"))

    def derived_from(self, id: str) -> list[str]:
        """The keys of the records that name `id` among their sources."""
        slots = self._live_slots(f"from {id}")
        return [key.decode() for key in self.slots.values["key"][slots]]

    def nearest(self, prefix: str, vector: Vector, limit: int) -> dict[str, float]:
        """{id: cosine} for the records of one type that are closest to a vector, closest first."""
        if len(vector) != self.vectors.size:
            return {}
        is_other_type = self.slots.values["kind"] != code(prefix)
        slots = self.vectors.nearest(vector, _CANDIDATES_PER_RESULT * limit, is_other_type)
        cosines = self.vectors.units(slots) @ unit(vector)
        order = top_k(cosines, limit)
        return dict(zip(self._ids_at(slots[order]), cosines[order].tolist(), strict=True))

    def unembedded(self, prefix: str) -> list[str]:
        """The ids of the records of one type that have no vector from the brain's model."""
        slots = self._live_slots(f"{prefix}:")
        return self._ids_at(slots[~self.vectors.filled.values[slots]])

    def _slot_of(self, key: str) -> int | None:
        slot = self.postings.last(code(key))
        return slot if slot is not None and self.slots.values["live"][slot] else None

    def _live_slots(self, label: str) -> Array:
        slots = self.postings.get(code(label))
        return np.asarray(slots[self.slots.values["live"][slots]])

    def _ids_at(self, slots: Array) -> list[str]:
        keys = self.slots.values["key"][slots].tolist()
        return [key.decode().partition("/")[2] for key in keys]
