"""Find the few memories that may be relevant to a clause or a name, with bounded work.

A row is a memory's position in the index; newer memories have higher rows. A memory is current
if it is neither forgotten nor superseded. A long memory is indexed as several passages.
"""

from typing import Literal, NamedTuple

import numpy as np

from ecphora.core import View
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.links import NAME_PREFIX, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.records.structure import Range
from ecphora.language.codes import code, pack_codes, phrase_code, phrase_codes, unpack_codes
from ecphora.language.gists import Gist
from ecphora.language.words import search_terms

_MAX_ROWS_PER_WORD = 20_000  # only the newest; an older memory must be found by a rarer word
_MAX_QUERY_WORDS = 24
_MAX_ALIASES = 8  # of one name
# Fetch this many times more rows than are wanted, because some are repeats or no longer current.
_OVERSAMPLING = 8

Side = Literal["before", "after"]


class Mentions(NamedTuple):
    rows: list[int]  # current memories, the newest first
    total: int  # roughly how many memories mention the name, current or not


class Alias(NamedTuple):
    name: str  # the name that was found in a text
    other_name: str


def current_rows(view: View, rows: Array) -> Array:
    return np.asarray(rows[view.index.memories.status.values[rows] == CURRENT])


def is_in_sorted(values: Array, sorted_values: Array) -> Array:
    """Like `np.isin`, by binary search. `sorted_values` must not be empty."""
    return np.asarray(sorted_values.take(sorted_values.searchsorted(values), mode="clip") == values)


def rows_by_clause_words(view: View, role: str, clause: Gist, limit: int) -> list[int]:
    """The current rows that best match a clause's key words in one role. Rare words count more.

    `role` is the label prefix `EFFECT`, `CAUSE` or `RELATED`. For example, "The backup failed
    because the disk was full" is found by "backup" as an effect, and by "disk" as a cause.
    """
    memories = view.index.memories
    rows_per_word = [
        memories.labelled(role + key) for key in clause.index_keys()[:_MAX_QUERY_WORDS]
    ]
    return _rank_by_shared_words(view, rows_per_word, limit)


def rows_by_words(view: View, text: str, limit: int) -> list[int]:
    """The current rows that share the most words with a text. Rare words count more."""
    memories = view.index.memories
    rows_per_word = []
    for term in _query_terms(text):
        passages = memories.words.passages(code(term))[-_MAX_ROWS_PER_WORD:]
        rows = memories.owner.values[passages]
        is_first_of_its_memory = np.diff(rows, prepend=-1) != 0
        rows_per_word.append(rows[is_first_of_its_memory])
    return _rank_by_shared_words(view, rows_per_word, limit)


def mentions_of(view: View, name: str, limit: int) -> Mentions:
    """The newest memories that have all the words of a name, or whose speaker has that name."""
    memories = view.index.memories
    terms = search_terms(name)[:_MAX_QUERY_WORDS]
    passages_per_word = [memories.words.passages(code(term)) for term in terms]
    with_rarest_word, *with_other_words = sorted(passages_per_word, key=len)
    passages = with_rarest_word[-_MAX_ROWS_PER_WORD:]
    if len(passages):
        for with_word in with_other_words:
            passages = passages[is_in_sorted(passages, with_word)]
    rows_in_text = memories.owner.values[passages]
    rows_as_speaker = memories.speakers.get(phrase_code(name))
    sample = _OVERSAMPLING * limit
    recent = np.concatenate((rows_in_text[-sample:], rows_as_speaker[-sample:]))
    newest_first = np.unique(current_rows(view, recent))[::-1]
    return Mentions(newest_first[:limit].tolist(), len(rows_in_text) + len(rows_as_speaker))


def best_passages(view: View, entry: Entry, text: str, limit: int = 3) -> list[Range]:
    """The passages of a memory that share the most words with a text. Rare words count more."""
    memories, passages = view.index.memories, entry.analysis.passages
    row = memories.row(entry.id)
    if len(passages) == 1 or row is None:
        return [(0, len(entry.text))]
    # The index numbers the passages of all memories in one sequence.
    first_number = int(memories.passages_of(row)[0])
    scores = np.zeros(len(passages))
    for term in _query_terms(text):
        with_term = memories.words.passages(code(term))
        start, end = with_term.searchsorted([first_number, first_number + len(passages)])
        rarity = memories.words.rarity(np.array(len(with_term)))
        scores[with_term[start:end] - first_number] += rarity
    return [(passages[index].first, passages[index].last) for index in top_k(scores, limit)]


def passage_counts(view: View, terms: list[str]) -> list[int]:
    """How many passages have each term."""
    counts: list[int] = view.index.memories.words.counts(unpack_codes(pack_codes(terms))).tolist()
    return counts


def rarities(view: View, text: str) -> dict[str, float]:
    """How rare each term of a text is in the brain."""
    terms = _query_terms(text)
    values = view.index.memories.words.rarity(np.array(passage_counts(view, terms)))
    return dict(zip(terms, values.tolist(), strict=True))


def adjacent_turn(view: View, entry: Entry, side: Side) -> Entry | None:
    """The turn just before or after a memory in its episode, if that turn is current."""
    memories = view.index.memories
    row = memories.row(entry.id)
    adjacent_row = NO_ROW if row is None else int(memories.rows.values[side][row])
    if adjacent_row == NO_ROW or memories.status.values[adjacent_row] != CURRENT:
        return None
    return next(iter(view.entries([adjacent_row])), None)


def aliases_in(view: View, text: str) -> list[Alias]:
    """The aliases of every name in a text, including the aliases of those aliases."""
    links = view.index.links
    if not len(links.table):
        return []
    term_codes = unpack_codes(pack_codes(search_terms(text)[:_MAX_QUERY_WORDS]))
    phrases = np.concatenate(phrase_codes(term_codes))  # a code for each run of words in the text
    linked_phrases = phrases[links.by_node.counts(phrases) > 0]
    aliases = []
    for name_code in dict.fromkeys(linked_phrases.tolist()):
        names = _equivalent_names(view, name_code)
        if name_code in names:
            name = names.pop(name_code)
            aliases += [Alias(name, other_name) for other_name in names.values()]
    return aliases


def _equivalent_names(view: View, name_code: int) -> dict[int, str]:
    """A name and every name that "same_as" links join to it, keyed by their phrase codes."""
    names: dict[int, str] = {}
    to_visit = [name_code]
    for visited_code in to_visit:  # breadth first: the list grows as names are found
        table = view.index.links.touching(visited_code)
        ids = table["id"][table["kind"] == code("same_as")][:_MAX_ALIASES]
        for link in view.get_many(StoredLink, (id.decode() for id in ids)).values():
            for end in (link.start, link.end):
                if end.startswith(NAME_PREFIX) and len(names) <= _MAX_ALIASES:
                    name = end.removeprefix(NAME_PREFIX)
                    names[phrase_code(name)] = name
        to_visit += [new_code for new_code in names if new_code not in to_visit]
    return names


def _query_terms(text: str) -> list[str]:
    return list(dict.fromkeys(search_terms(text)))[:_MAX_QUERY_WORDS]


def _rank_by_shared_words(view: View, rows_per_word: list[Array], limit: int) -> list[int]:
    """The best current rows, where a row scores the summed rarity of the words that it has."""
    memories = view.index.memories
    rows_per_word = [rows for rows in rows_per_word if len(rows)]
    if not rows_per_word:
        return []
    rarities = memories.words.rarity(np.array([len(rows) for rows in rows_per_word]))
    rows_per_word = [rows[-_MAX_ROWS_PER_WORD:] for rows in rows_per_word]
    distinct_rows, positions = np.unique(np.concatenate(rows_per_word), return_inverse=True)
    weights = np.repeat(rarities, [len(rows) for rows in rows_per_word])
    scores = np.bincount(positions, weights)
    is_current = memories.status.values[distinct_rows] == CURRENT
    best_rows: list[int] = distinct_rows[is_current][top_k(scores[is_current], limit)].tolist()
    return best_rows
