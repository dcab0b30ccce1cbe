"""Find the few memories that can bear on a clause or a name, with bounded work."""

import numpy as np

from ecphora.core import View
from ecphora.core.indexes.arrays import Array, best
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.links import NAME, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.records.structure import Range
from ecphora.language.codes import code, pack, phrase_code, phrase_codes, unpack
from ecphora.language.gists import Gist
from ecphora.language.words import search_terms

_NEWEST = 20_000  # of the memories under one word; older ones are reached by rarer words
_MOST_WORDS = 24
_MOST_ALIASES = 8


def current(view: View, rows: Array) -> Array:
    return np.asarray(rows[view.index.memories.status.values[rows] == CURRENT])


def filed_under(view: View, role: str, wanted: Gist, limit: int) -> list[int]:
    """The current rows whose clauses in a role share the most, and the rarest, key words."""
    memories = view.index.memories
    lists = [memories.labelled(role + key) for key in wanted.filing()[:_MOST_WORDS]]
    return _most_shared(view, lists, limit)


def worded_like(view: View, text: str, limit: int) -> list[int]:
    """The current rows that share the most, and the rarest, words with a text."""
    memories = view.index.memories
    codes = [*map(code, dict.fromkeys(search_terms(text)))][:_MOST_WORDS]
    lists = [memories.owner.values[memories.words.passages(term)[-_NEWEST:]] for term in codes]
    return _most_shared(view, [rows[np.diff(rows, prepend=-1) != 0] for rows in lists], limit)


def mentioning(view: View, name: str, limit: int) -> tuple[list[int], int]:
    """The newest current rows with all the words of a name, or said by it; and how many exist."""
    memories = view.index.memories
    lists = [memories.words.passages(code(term)) for term in search_terms(name)[:_MOST_WORDS]]
    rarest, *others = sorted(lists, key=len)
    passages = rarest[-_NEWEST:]
    for other in others if len(passages) else ():
        passages = passages[other.take(other.searchsorted(passages), mode="clip") == passages]
    spoken = memories.speakers.get(phrase_code(name))
    rows = memories.owner.values[passages]
    newest = np.unique(current(view, np.concatenate((rows[-8 * limit :], spoken[-8 * limit :]))))
    return newest[::-1][:limit].tolist(), len(rows) + len(spoken)


def telling_parts(view: View, entry: Entry, text: str, limit: int = 3) -> list[Range]:
    """The passages of a memory that share most words with a text."""
    passages = entry.analysis.passages
    row = view.index.memories.row(entry.id)
    if len(passages) == 1 or row is None:
        return [(0, len(entry.text))]
    words, first = view.index.memories.words, int(view.index.memories.passages_of(row)[0])
    scores = np.zeros(len(passages))
    for term in [*dict.fromkeys(search_terms(text))][:_MOST_WORDS]:
        holders = words.passages(code(term))
        start, end = holders.searchsorted([first, first + len(passages)])
        scores[holders[start:end] - first] += words.rarity(np.array(len(holders)))
    return [(passages[place].first, passages[place].last) for place in best(scores, limit)]


def neighbour(view: View, entry: Entry, side: str) -> Entry | None:
    """The current turn "before" or "after" a memory in its episode."""
    memories = view.index.memories
    row = memories.row(entry.id)
    other = NO_ROW if row is None else int(memories.rows.values[side][row])
    if other == NO_ROW or memories.status.values[other] != CURRENT:
        return None
    return next(iter(view.entries([other])), None)


def holds(view: View, link: StoredLink) -> bool:
    """Whether a link is in force, and every memory that it rests on is current."""
    return link.until is None and all(view.status(id) == "current" for id in link.sources)


def aliases_in(view: View, text: str) -> list[tuple[str, str]]:
    """Each name in a text that has an alias, with that alias; also the aliases of an alias."""
    links = view.index.links
    if not len(links.table):
        return []
    codes = np.concatenate(phrase_codes(unpack(pack(search_terms(text)[:_MOST_WORDS]))))
    found = []
    for start in dict.fromkeys(codes[links.by_node.counts(codes) > 0].tolist()):
        known = [start]
        names: dict[int, str] = {}
        for node in known:
            table = links.touching(node)
            ids = table["id"][table["kind"] == code("same_as")][:_MOST_ALIASES]
            for link in view.get_many(StoredLink, (id.decode() for id in ids)).values():
                for end in (link.start, link.end):
                    name = end.removeprefix(NAME)
                    if name != end and len(names) <= _MOST_ALIASES:
                        names[phrase_code(name)] = name
            known += [other for other in names if other not in known]
        found += [(names[start], names[other]) for other in known[1:] if start in names]
    return found


def _most_shared(view: View, lists: list[Array], limit: int) -> list[int]:
    lists = [rows for rows in lists if len(rows)]
    if not lists:
        return []
    rarity = view.index.memories.words.rarity(np.array([len(rows) for rows in lists]))
    lists = [rows[-_NEWEST:] for rows in lists]
    rows, places = np.unique(np.concatenate(lists), return_inverse=True)
    scores = np.bincount(places, np.repeat(rarity, [len(each) for each in lists]))
    is_current = view.index.memories.status.values[rows] == CURRENT
    found: list[int] = rows[is_current][best(scores[is_current], limit)].tolist()
    return found
