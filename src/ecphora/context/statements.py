"""Search a brain's statements: the sentences that may hold something lasting."""

from functools import cached_property
from typing import TypeGuard

import numpy as np

from ecphora.context.excerpts import Excerpt, of_sentence
from ecphora.core import View
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.vectors import nearest_k
from ecphora.core.models.base import sign_bits
from ecphora.core.results import Memory
from ecphora.language.codes import pack_codes, unpack_codes
from ecphora.language.grammar import Range
from ecphora.language.words import terms
from ecphora.memories.filters import Filters

_MAX_COMPARED_EXACTLY = 2000  # with more statements, a scan of sign bits picks some to compare
_SCAN_OVERSAMPLING = 4
# In a brain that large, a change is looked for only among the newest and those worded like one.
_MIN_CHANGE_WORDING = 50
_SIMILARITY_OF_ALL_TERMS = 0.9  # without vectors: that of a memory with all of a text's terms


class StatementSearch:
    """The statements of the memories that pass some filters, in one view."""

    def __init__(self, view: View, filters: Filters, bearing: Array | None = None) -> None:
        """`bearing` is a unit vector that is close to the statements that bear on the cue."""
        self.view = view
        self.memories, self.index = view.index.memories, view.index.statements
        self.table, self.owners = self.index.table.values, self.index.owner.values
        self.allowed_rows = filters.allowed(view.index)
        self._memory_by_row: dict[int, Memory | None] = {}
        self.bearing = bearing if self.can_compare(bearing) else None

    def can_compare(self, vector: Array | None) -> TypeGuard[Array]:
        vectors = self.index.vectors
        return vector is not None and len(vector) == vectors.size and vectors.count > 0

    @cached_property
    def allowed(self) -> Array:
        return np.asarray(self.allowed_rows.take(self.owners) & (self.owners != NO_ROW))

    @cached_property
    def said_at(self) -> Array:
        return self.memories.at.values.take(self.owners)

    @cached_property
    def _all_units(self) -> Array:
        return self.index.vectors.units(np.arange(len(self.table)))

    def memory(self, row: int) -> Memory | None:
        """None if another process has just erased it."""
        self.load([row])
        return self._memory_by_row[row]

    def load(self, rows: list[int]) -> None:
        """Read some memories from the store at once, for `memory` to give."""
        if missing := [row for row in rows if row not in self._memory_by_row]:
            ids = self.memories.ids_of(missing)
            found = {memory.id: memory for memory in self.view.memories(ids)}
            self._memory_by_row |= zip(missing, map(found.get, ids), strict=True)

    def range_of(self, slot: int) -> Range:
        return int(self.table["start"][slot]), int(self.table["end"][slot])

    def excerpt(self, slot: int) -> Excerpt | None:
        memory = self.memory(int(self.owners[slot]))
        return of_sentence(memory, *self.range_of(slot)) if memory else None

    def vector(self, slot: int) -> Array | None:
        vectors = self.index.vectors
        return vectors.units(np.array(slot)) if vectors.filled.values[slot] else None

    def bearing_of(self, slot: int) -> float:
        """How much a statement bears on the cue."""
        vector = None if self.bearing is None else self.vector(slot)
        return 0.0 if vector is None else float(vector @ self.bearing)

    def closest(
        self, vector: Array | None, text: str, among: Array, count: int
    ) -> tuple[Array, Array]:
        """The statements of the mask `among` most like a text, best first, and how alike."""
        vectors = self.index.vectors
        if vector is None:
            similarities = _SIMILARITY_OF_ALL_TERMS * self._share_of_terms(text).take(self.owners)
        elif len(self.table) <= _MAX_COMPARED_EXACTLY:
            similarities = self._all_units @ vector
        else:
            slots = vectors.nearest(vector, _SCAN_OVERSAMPLING * max(count, 4), ~among)
            return self._best_of(slots, vector, count)
        slots = np.flatnonzero(among)
        slots = slots[top_k(similarities[slots], count)]
        return slots, similarities[slots]

    def closest_later(
        self, row: int, vector: Array | None, text: str, count: int
    ) -> tuple[Array, Array, int]:
        """Like `closest`, among those said after a memory. It also gives how many those are."""
        said_at = self.memories.at.values[row]
        if vector is None or len(self.table) <= _MAX_COMPARED_EXACTLY:
            among = self.allowed & _is_later(self.said_at, self.owners, said_at, row)
            return *self.closest(vector, text, among, count), int(np.count_nonzero(among))
        slots, times, owners, bits = self._possible_changes
        is_later = _is_later(times, owners, said_at, row)
        distances = np.bitwise_count(bits ^ sign_bits(vector)[:, None]).sum(axis=0, dtype=np.uint16)
        distances[~is_later] = np.iinfo(np.uint16).max
        nearest = slots[nearest_k(distances, _SCAN_OVERSAMPLING * count)]
        return *self._best_of(nearest, vector, count), int(np.count_nonzero(is_later))

    @cached_property
    def _possible_changes(self) -> tuple[Array, Array, Array, Array]:
        """Their slots, times, owners and sign bits."""
        is_possible = self.table["change"] >= _MIN_CHANGE_WORDING
        is_possible[-_MAX_COMPARED_EXACTLY:] = True
        slots = np.flatnonzero(is_possible & self.allowed)
        owners = self.owners[slots]
        return slots, self.memories.at.values[owners], owners, self.index.vectors.bits_of(slots)

    def _best_of(self, slots: Array, vector: Array, count: int) -> tuple[Array, Array]:
        similarities = self.index.vectors.units(slots) @ vector
        best = np.argsort(-similarities)[:count]
        return slots[best], similarities[best]

    def _share_of_terms(self, text: str) -> Array:
        """For each row, the share of a text's terms that it has. Rare terms count for more."""
        words, shares = self.memories.words, np.zeros(len(self.memories))
        codes = np.unique(unpack_codes(pack_codes(terms(text))))
        rarities = words.rarity(words.counts(codes))
        for term, rarity in zip(codes.tolist(), rarities, strict=True):
            shares[self.memories.owner.values[words.passages(term)]] += rarity / rarities.sum()
        return shares


def _is_later(times: Array, owners: Array, said_at: float, row: int) -> Array:
    return np.asarray((times > said_at) | ((times == said_at) & (owners > row)))
