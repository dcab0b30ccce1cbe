"""Find the memories that resemble one memory, at a cost that does not grow with the brain.

The candidates are the passages that contain the memory's rarest terms, so only a few vectors are
compared.
"""

from typing import NamedTuple

import numpy as np

from ecphora.core import View
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.memories import Entry
from ecphora.language.codes import unpack_codes

_MAX_RARE_TERMS = 6
# Of the passages that contain a term, this many written before the memory are candidates, and this
# many written after it.
_WINDOW_PASSAGES = 96
# A term in more passages than this is used only if the memory has no rarer one.
_MAX_PASSAGES_PER_TERM = 20_000
_MAX_RESULTS = 12


class SimilarMemory(NamedTuple):
    row: int  # the similar memory's row in the index
    overlap: float  # 0 to 1: the share of rare terms in common, reduced if the lengths differ
    closeness: float  # the cosine of the two vectors, or `overlap` if either is missing


def similar_memories(view: View, entry: Entry, *, earlier: bool = False) -> list[SimilarMemory]:
    """The current memories whose first passage is most like the entry's, the closest first.

    With `earlier`, only memories that were written before the entry are returned.
    """
    memories, vectors = view.index.memories, view.index.vectors
    if (row := memories.row(entry.id)) is None:
        return []
    table = memories.rows.values
    entry_passage = int(table["first"][row])
    passages, overlaps = _passages_sharing_terms(
        view, entry, entry_passage, 0 if earlier else _WINDOW_PASSAGES
    )
    rows = memories.owner.values[passages]
    lengths, entry_length = table["terms"][rows], table["terms"][row]
    overlaps *= np.sqrt(
        np.minimum(lengths, entry_length) / np.maximum(lengths, max(entry_length, 1))
    )
    is_first_passage = table["first"][rows] == passages
    overlaps *= is_first_passage & (rows != row) & (memories.status.values[rows] == CURRENT)
    best = top_k(overlaps, _MAX_RESULTS)
    best = best[overlaps[best] > 0]
    passages, rows, overlaps = passages[best], rows[best], overlaps[best]
    closeness = overlaps
    if len(best) and vectors.filled.values[entry_passage]:
        unit_vectors = vectors.units(np.append(passages, entry_passage))
        closeness = np.where(
            vectors.filled.values[passages], unit_vectors[:-1] @ unit_vectors[-1], overlaps
        )
    similar = map(SimilarMemory, rows.tolist(), overlaps.tolist(), closeness.tolist())
    return sorted(similar, key=lambda other: -other.closeness)


def _passages_sharing_terms(
    view: View, entry: Entry, entry_passage: int, max_later_passages: int
) -> tuple[Array, Array]:
    """The passages that contain the entry's rarest terms, and each one's overlap, from 0 to 1.

    For each term, at most `max_later_passages` passages written after the entry are included.
    """
    words = view.index.memories.words
    terms = np.unique(unpack_codes(entry.analysis.passages[0].terms))
    counts = words.counts(terms)
    shared_terms = np.flatnonzero(counts > 1)  # positions in `terms` of those seen elsewhere too
    rarest = shared_terms[counts[shared_terms].argsort()[:_MAX_RARE_TERMS]]
    if not len(rarest):
        return np.zeros(0, dtype=np.intp), np.zeros(0)
    rarest = rarest[counts[rarest] <= max(_MAX_PASSAGES_PER_TERM, counts[rarest[0]])]
    windows = []
    for term in terms[rarest].tolist():
        passages = words.passages(term)
        position = int(passages.searchsorted(np.uint32(entry_passage)))
        windows.append(
            passages[max(position - _WINDOW_PASSAGES, 0) : position + max_later_passages]
        )
    passages, match_counts = np.unique(np.concatenate(windows), return_counts=True)
    # Scale down by the share of the entry's terms that occur elsewhere, as no others can match.
    return passages, match_counts / len(rarest) * len(shared_terms) / len(terms)
