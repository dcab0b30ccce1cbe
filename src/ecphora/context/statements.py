"""Search a brain's statements: the sentences that may hold something lasting."""

from functools import cached_property
from typing import TypeGuard

import numpy as np

from ecphora.context.excerpts import Excerpt, of_sentence
from ecphora.core import View
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.results import Memory
from ecphora.language.codes import pack_codes, unpack_codes
from ecphora.language.grammar import Range
from ecphora.language.words import terms
from ecphora.memories.filters import Filters

_MAX_COMPARED_EXACTLY = 2000  # with more statements, a scan of sign bits picks some to compare
_SCAN_OVERSAMPLING = 4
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
        if row not in self._memory_by_row:
            found = self.view.memories(self.memories.ids_of([row]))
            self._memory_by_row[row] = found[0] if found else None
        return self._memory_by_row[row]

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
            similarities = vectors.units(slots) @ vector
            best = np.argsort(-similarities)[:count]
            return slots[best], similarities[best]
        slots = np.flatnonzero(among)
        slots = slots[top_k(similarities[slots], count)]
        return slots, similarities[slots]

    def _share_of_terms(self, text: str) -> Array:
        """For each row, the share of a text's terms that it has. Rare terms count for more."""
        words, shares = self.memories.words, np.zeros(len(self.memories))
        codes = np.unique(unpack_codes(pack_codes(terms(text))))
        rarities = words.rarity(words.counts(codes))
        for term, rarity in zip(codes.tolist(), rarities, strict=True):
            shares[self.memories.owner.values[words.passages(term)]] += rarity / rarities.sum()
        return shares
