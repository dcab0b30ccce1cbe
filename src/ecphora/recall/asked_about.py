"""Find the memories that match only half of a question: its matter, or the name it asks about.

To a model, "Ben is allergic to nuts" is a close match for "What is Ana allergic to?", because one
name looks much like another. Only a comparison of the names shows that it is no answer.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array, isin_sorted, top_k
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.records.memories import Entry
from ecphora.language.codes import phrase_code
from ecphora.language.grammar import pattern
from ecphora.recall.search import Search

_MAX_TURNS_READ = 6  # hand-set; they are read to look for a pronoun, and a read is slow
_THIRD_PERSON = r"(?i)\b(?:s?he|him|his|her|its?|they|them|their)\b"


def about_another(search: Search, rows: Array, passages: Array) -> Array:
    """For each memory, whether the cue asks about a name, and the memory is not about that name.

    `passages` has each memory's best passage.
    """
    names = search.asked_names
    if not names:
        return np.zeros(len(rows), dtype=np.bool_)
    is_about = _mentions(search, rows, passages)
    speaker_names = set(search.cue.speaker_names)
    if any(phrase_code(word) in speaker_names for name in names for word in (name, *name.split())):
        is_about |= search.speaker_penalty(rows) == 0
    else:
        is_about |= _refers_back(search, rows, passages, undecided=~is_about)
    return ~is_about


def only_the_name(search: Search, other_matches: Array) -> Array:
    """For each memory, from 0 to 1, how far it matches nothing in the cue but the name asked about.

    "Ana plays the cello" is about the right person, and no answer either. `other_matches` says from
    0 to 1 how well each of the cue's other words (first axis) is matched in each memory (second).
    """
    # A speaker's name has little weight in a cue, so it is never mistaken for a good match.
    if not search.asked_names or search.cue.speakers or not len(other_matches):
        return np.zeros(other_matches.shape[1])
    return np.asarray(1.0 - other_matches.max(axis=0))


def _mentions(search: Search, rows: Array, passages: Array) -> Array:
    """Whether the passage has a word of a name or its alias, or the memory has a whole name."""
    mentions = search.has_terms(passages, only=search.is_asked_name).any(axis=0)
    for name_code in map(phrase_code, search.asked_names):
        mentions |= isin_sorted(search.memories.names.get(name_code), rows)
        mentions |= isin_sorted(search.memories.subjects.get(name_code), rows)
    return np.asarray(mentions)


def _refers_back(search: Search, rows: Array, passages: Array, undecided: Array) -> Array:
    """Whether a turn answers a question that has the name, or says "she" soon after the name."""
    table = search.memories.rows.values
    before = table["before"][rows]
    refers_back = np.zeros(len(rows), dtype=np.bool_)
    if not (undecided := undecided & (before != NO_ROW)).any():
        return refers_back
    earlier = np.stack((before, table["before"][before]))
    mentions = _mentions(search, earlier.ravel(), search.first_passages(earlier.ravel()))
    mentions = mentions.reshape(earlier.shape) & (earlier != NO_ROW) & undecided
    refers_back |= mentions[0] & table["asks"][before]
    to_read = np.flatnonzero(mentions.any(axis=0) & ~refers_back)
    to_read = to_read[top_k(search.word_scores[passages[to_read]], _MAX_TURNS_READ)]
    ids = search.memories.ids_of(rows[to_read])
    entries = search.view.get_many(Entry, ids)
    refers_back[to_read] = [
        id in entries and bool(pattern(_THIRD_PERSON).search(entries[id].text)) for id in ids
    ]
    return refers_back
