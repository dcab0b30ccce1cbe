"""Find the memories that resemble one memory, at a cost that does not grow with the brain.

Candidates come from the postings of its rarest terms, so no vectors are scanned.
"""

from typing import NamedTuple

import numpy as np

from ecphora.core import View
from ecphora.core.indexes.arrays import Array, best
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.memories import Entry
from ecphora.language.codes import unpack

_RAREST = 6  # terms
_WINDOW = 96  # passages on each side of the memory's own, for each term
_COMMON = 20_000  # passages; such a term is followed only if the memory has no rarer one
_MOST_ALIKE = 12


class Similar(NamedTuple):
    row: int
    overlap: float  # the share of the rarest terms that it holds, less for another length
    closeness: float  # the cosine of the two, or without vectors their overlap


def similar_memories(view: View, entry: Entry, *, earlier: bool = False) -> list[Similar]:
    """The current memories whose opening passages are most like this one's, closest first.

    With `earlier`, only those that were written before it.
    """
    memories, vectors = view.index.memories, view.index.vectors
    if (row := memories.row(entry.id)) is None:
        return []
    table = memories.rows.values
    own = int(table["first"][row])
    passages, overlaps = _sharing_terms(view, entry, own, 0 if earlier else _WINDOW)
    rows = memories.owner.values[passages]
    lengths, length = table["terms"][rows], table["terms"][row]
    overlaps *= np.sqrt(np.minimum(lengths, length) / np.maximum(lengths, max(length, 1)))
    is_opening = table["first"][rows] == passages
    overlaps *= is_opening & (rows != row) & (memories.status.values[rows] == CURRENT)
    kept = best(overlaps, _MOST_ALIKE)
    kept = kept[overlaps[kept] > 0]
    passages, rows, overlaps = passages[kept], rows[kept], overlaps[kept]
    closeness = overlaps
    if len(kept) and vectors.filled.values[own]:
        units = vectors.units(np.append(passages, own))
        closeness = np.where(vectors.filled.values[passages], units[:-1] @ units[-1], overlaps)
    found = map(Similar, rows.tolist(), overlaps.tolist(), closeness.tolist())
    return sorted(found, key=lambda other: -other.closeness)


def _sharing_terms(view: View, entry: Entry, own: int, ahead: int) -> tuple[Array, Array]:
    """Passages near `own` that share its rarest terms, and the share that each holds."""
    words = view.index.memories.words
    terms = np.unique(unpack(entry.analysis.passages[0].terms))
    counts = words.counts(terms)
    shared = np.flatnonzero(counts > 1)
    rarest = shared[counts[shared].argsort()[:_RAREST]]
    if not len(rarest):
        return np.zeros(0, dtype=np.intp), np.zeros(0)
    rarest = rarest[counts[rarest] <= max(_COMMON, counts[rarest[0]])]
    windows = []
    for term in terms[rarest].tolist():
        passages = words.passages(term)
        place = int(passages.searchsorted(np.uint32(own)))
        windows.append(passages[max(place - _WINDOW, 0) : place + ahead])
    passages, held = np.unique(np.concatenate(windows), return_counts=True)
    return passages, held / len(rarest) * len(shared) / len(terms)
