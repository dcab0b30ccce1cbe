"""The inverted index: which passages contain each term, and the term's BM25 weight in each.

A term is a stemmed word, given here as its 64-bit code (hash). A passage is a part of a memory's
text, given as its number in the brain. BM25 is as in Robertson and Zaragoza (2009).
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from ecphora.core.indexes.arrays import Array, Column, Part, Postings
from ecphora.language.codes import Codes

# A posting is a uint32 that says that a passage contains a term. From the highest bit down:
#   25 bits  the passage's number
#    2 bits  how often the term occurs in the passage, minus 1; more than 4 times counts as 4
#    5 bits  the passage's length in terms, as a rounded logarithm to the base `_LENGTH_BASE`
# The BM25 weight depends only on the low 7 bits, so it is looked up in a table of 128 weights.
_LENGTH_BITS = 5
_COUNT_BITS = 2
_PASSAGE_SHIFT = _COUNT_BITS + _LENGTH_BITS
_COUNT_AND_LENGTH_MASK = (1 << _PASSAGE_SHIFT) - 1
_MAX_TERM_COUNT = 1 << _COUNT_BITS
_LENGTH_CLASSES = 1 << _LENGTH_BITS
_LENGTH_BASE = 1.22  # the longest class is 1.22**31, about 475 terms

# The term count and the passage length that each value of the low 7 bits stands for.
_COUNT_TABLE = np.arange(1, _MAX_TERM_COUNT + 1).repeat(_LENGTH_CLASSES)
_LENGTH_TABLE = np.tile(_LENGTH_BASE ** np.arange(_LENGTH_CLASSES), _MAX_TERM_COUNT)

# These four are hand-set. benchmarks/recall.py measures the ranking that they feed into.
_K1 = 1.2  # BM25's k1: how slowly a term's weight levels off as the term is repeated
_B = 0.6  # BM25's b: how much a long passage is penalised
_PRIOR_PASSAGES = 50  # added to the number of passages when computing a term's rarity
_PRIOR_LENGTH = 15  # in terms; one passage this long is assumed, so the mean length is never 0


class TermMatches(NamedTuple):
    passages: Array  # the passages that contain a term
    weights: Array  # the term's BM25 weight in each passage, not yet multiplied by its rarity


class Words(Part):
    def __init__(self) -> None:
        self.postings = Postings()  # a term's code -> a posting for each passage that contains it
        self.totals = Column(np.int64, length=2)  # the number of passages, and of terms in them

    def add(self, passage: int, terms: Codes) -> int:
        """Index a passage. Returns how many of its distinct terms are in no other passage."""
        maybe_new = []
        for term, posting in _postings(passage, terms):
            is_first_in_tail = self.postings.add(term, posting)
            if is_first_in_tail:
                maybe_new.append(term)
        self.totals.values += (1, len(terms))
        return int((self.counts(np.array(maybe_new)) == 1).sum()) if maybe_new else 0

    def remove(self, is_removed: Array, term_count: int) -> None:
        """Remove the passages in a mask, which have `term_count` terms between them."""
        self.postings.remove_where(lambda postings: is_removed[postings >> _PASSAGE_SHIFT])
        self.totals.values -= (is_removed.sum(), term_count)

    def renumber(self, new_numbers: Array, removed_terms: int) -> None:
        """Give each passage its number in `new_numbers`, which must keep their order.

        A passage whose new number is negative is removed. Those have `removed_terms` terms.
        """
        is_removed = new_numbers < 0
        self.remove(is_removed, removed_terms)
        if (new_numbers != np.arange(len(new_numbers)))[~is_removed].any():
            self.postings.map_values(
                lambda postings: (
                    (new_numbers[postings >> _PASSAGE_SHIFT] << _PASSAGE_SHIFT)
                    | (postings & _COUNT_AND_LENGTH_MASK)
                )
            )

    def insert(self, terms_by_passage: dict[int, Codes]) -> None:
        """Like `add`, for passages that are not the newest."""
        self.postings.insert(
            pair
            for passage, terms in terms_by_passage.items()
            for pair in _postings(passage, terms)
        )
        self.totals.values += (len(terms_by_passage), sum(map(len, terms_by_passage.values())))

    def first_passages(self) -> Array:
        """For each term, the first passage that contains it."""
        return self.postings.first_values() >> _PASSAGE_SHIFT

    def counts(self, terms: Codes) -> Array:
        """How many passages contain each term."""
        return self.postings.counts(terms)

    def rarity(self, counts: Array) -> Array:
        """Each term's inverse document frequency, given how many passages contain it.

        Without `_PRIOR_PASSAGES`, a term in a new brain's only passage would count as very common.
        """
        passage_count = self.totals.values[0] + _PRIOR_PASSAGES
        rarity: Array = np.log1p((passage_count - counts + 0.5) / (counts + 0.5))
        return rarity

    def passages(self, term: int) -> Array:
        """The passages that contain a term, in rising order."""
        return self.postings.get(term) >> _PASSAGE_SHIFT

    def matches(self, terms: Codes, aliases: dict[int, list[int]]) -> list[TermMatches]:
        """The matches of each term. `aliases` gives other terms that count as the same term."""
        weight_table = self._weight_table()
        matches = []
        for term in terms.tolist():
            postings = self.postings.get(term)
            for alias in aliases.get(term, ()):
                postings = np.union1d(postings, self.postings.get(alias))
            passages = (postings >> _PASSAGE_SHIFT).astype(np.intp)
            weights = weight_table.take(postings & _COUNT_AND_LENGTH_MASK)
            matches.append(TermMatches(passages, weights))
        return matches

    def _weight_table(self) -> Array:
        """The BM25 weight for each value of a posting's low 7 bits."""
        passage_count, term_count = self.totals.values.tolist()
        mean_length = (term_count + _PRIOR_LENGTH) / (passage_count + 1)
        damping = _K1 * (1 - _B + _B * _LENGTH_TABLE / mean_length)
        weights: Array = _COUNT_TABLE * (_K1 + 1) / (_COUNT_TABLE + damping)
        return weights.astype(np.float32)


def _postings(passage: int, terms: Codes) -> list[tuple[int, int]]:
    """Each distinct term of a passage, with its posting."""
    log_length = math.log(max(len(terms), 1), _LENGTH_BASE)
    length_class = min(round(log_length), _LENGTH_CLASSES - 1)
    passage_and_length = (passage << _PASSAGE_SHIFT) | length_class
    return [
        (term, passage_and_length | ((min(count, _MAX_TERM_COUNT) - 1) << _LENGTH_BITS))
        for term, count in Counter(terms.tolist()).items()
    ]
