"""The word index: which passages hold each term, and what that is worth under BM25."""

import math
from collections import Counter

import numpy as np

from ecphora.core.indexes.arrays import Array, Column, Part, Postings
from ecphora.language.codes import Codes

# A posting is a passage's number, then 2 bits of term count and 5 of the passage's length, so
# scoring needs one small table and no other lookup.
_SHIFT = 7
_MOST_COUNTED = 4
_LENGTH_STEP = 1.22

_K1, _B = 1.2, 0.6
_COUNTS = np.arange(1, _MOST_COUNTED + 1).repeat(32)
_LENGTHS = np.tile(_LENGTH_STEP ** np.arange(32), _MOST_COUNTED)


class Words(Part):
    def __init__(self) -> None:
        self.postings = Postings()
        self.totals = Column(np.int64, length=2)  # passages, terms

    def add(self, passage: int, terms: Codes) -> int:
        """Index a passage. Returns how many of its terms the brain had never met."""
        length = min(round(math.log(max(len(terms), 1), _LENGTH_STEP)), 31)
        posting = passage << _SHIFT | length
        add = self.postings.add
        fresh = [
            term
            for term, count in Counter(terms.tolist()).items()
            if add(term, posting | (min(count, _MOST_COUNTED) - 1) << 5)
        ]
        self.totals.values += (1, len(terms))
        return int((self.counts(np.array(fresh)) == 1).sum()) if fresh else 0

    def remove(self, first: int, passages: int, terms: int) -> None:
        self.postings.remove(first << _SHIFT, first + passages << _SHIFT)
        self.totals.values -= (passages, terms)

    def counts(self, terms: Codes) -> Array:
        """How many passages hold each term."""
        return self.postings.counts(terms)

    def rarity(self, counts: Array) -> Array:
        """Inverse document frequency. A small brain is taken to be part of a larger one."""
        size = self.totals.values[0] + 50
        rarity: Array = np.log1p((size - counts + 0.5) / (counts + 0.5))
        return rarity

    def passages(self, term: int) -> Array:
        """The passages that hold a term, in order."""
        return self.postings.get(term) >> _SHIFT

    def matches(self, terms: Codes, aliases: dict[int, list[int]]) -> list[tuple[Array, Array]]:
        """For each term: its passages, and its weight in each (Robertson and Zaragoza, 2009)."""
        passages, length = self.totals.values.tolist()
        damping = _K1 * (1 - _B + _B * _LENGTHS / ((length + 15) / (passages + 1)))
        table = (_COUNTS * (_K1 + 1) / (_COUNTS + damping)).astype(np.float32)
        found = []
        for term in terms.tolist():
            postings = self.postings.get(term)
            for alias in aliases.get(term, ()):
                postings = np.union1d(postings, self.postings.get(alias))
            found.append(((postings >> _SHIFT).astype(np.intp), table.take(postings & 127)))
        return found
