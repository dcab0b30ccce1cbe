"""Find the memories that resemble one memory, at a cost that does not grow with the brain.

Candidates come from the postings of its rarest terms, so no vectors are scanned.
"""

from typing import NamedTuple

import numpy as np

from ecphora.core import View
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.memories import Entry
from ecphora.language.codes import unpack_codes

_RAREST_TERMS = 6
# For each term, this many passages are read on each side of the memory's own, in order of writing.
_WINDOW = 96
# A term in more passages than this is used only if the memory has no rarer one.
_TOO_COMMON = 20_000
_MAX_RESULTS = 12


class Similar(NamedTuple):
    row: int
    overlap: float  # the share of the rarest terms that it has too, reduced if the lengths differ
    closeness: float  # the cosine of their vectors; the overlap if either has none


def similar_memories(view: View, entry: Entry, *, earlier: bool = False) -> list[Similar]:
    """The current memories whose opening passages are most like this one's, closest first.

    With `earlier`, only those that were written before it.
    """
    memories, vectors = view.index.memories, view.index.vectors
    if (row := memories.row(entry.id)) is None:
        return []
    table = memories.rows.values
    own_passage = int(table["first"][row])
    passages, overlaps = _sharing_terms(view, entry, own_passage, 0 if earlier else _WINDOW)
    rows = memories.owner.values[passages]
    lengths, length = table["terms"][rows], table["terms"][row]
    overlaps *= np.sqrt(np.minimum(lengths, length) / np.maximum(lengths, max(length, 1)))
    is_opening = table["first"][rows] == passages
    overlaps *= is_opening & (rows != row) & (memories.status.values[rows] == CURRENT)
    kept = top_k(overlaps, _MAX_RESULTS)
    kept = kept[overlaps[kept] > 0]
    passages, rows, overlaps = passages[kept], rows[kept], overlaps[kept]
    closeness = overlaps
    if len(kept) and vectors.filled.values[own_passage]:
        units = vectors.units(np.append(passages, own_passage))
        closeness = np.where(vectors.filled.values[passages], units[:-1] @ units[-1], overlaps)
    similar = map(Similar, rows.tolist(), overlaps.tolist(), closeness.tolist())
    return sorted(similar, key=lambda other: -other.closeness)


def _sharing_terms(view: View, entry: Entry, own_passage: int, ahead: int) -> tuple[Array, Array]:
    """The passages that share the entry's rarest terms, and the share of those terms in each.

    `ahead` is how many passages to read, for each term, that were written after the entry.
    """
    words = view.index.memories.words
    terms = np.unique(unpack_codes(entry.analysis.passages[0].terms))
    counts = words.counts(terms)
    shared = np.flatnonzero(counts > 1)
    rarest = shared[counts[shared].argsort()[:_RAREST_TERMS]]
    if not len(rarest):
        return np.zeros(0, dtype=np.intp), np.zeros(0)
    rarest = rarest[counts[rarest] <= max(_TOO_COMMON, counts[rarest[0]])]
    windows = []
    for term in terms[rarest].tolist():
        passages = words.passages(term)
        place = int(passages.searchsorted(np.uint32(own_passage)))
        windows.append(passages[max(place - _WINDOW, 0) : place + ahead])
    passages, counts_shared = np.unique(np.concatenate(windows), return_counts=True)
    return passages, counts_shared / len(rarest) * len(shared) / len(terms)
