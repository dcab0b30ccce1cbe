"""Spreading activation: from the cue and the first hits, through names and links, to memories.

After Collins and Loftus (1975). What a node passes on is divided by its fan (Anderson, 1974), so
a name that everything mentions leads nowhere, and the work is bounded whatever the brain's size.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from ecphora.core.indexes.arrays import Array, Postings
from ecphora.core.indexes.links import node_code
from ecphora.core.records.memories import Entry
from ecphora.language.codes import code, phrase_code, unpack
from ecphora.memories.link_kinds import KINDS, spreading_weight
from ecphora.recall.cue import mentions
from ecphora.recall.search import Search

_SEEDS = 4
_SHARPNESS = 4.0
_WIDEST_FAN = 24
_MOST_REACHED = 10  # by each way
_KIND_NAMES = {code(kind): kind for kind in KINDS}


class Arrival(NamedTuple):
    activation: float
    seed: str | None = None  # the id of the memory that mentions the node
    node: int | None = None  # the name that it passed through
    link: str | None = None  # the id of the stored link that it followed


Arrivals = dict[int, Arrival]  # the strongest at each row


@dataclass
class Spread:
    by_subject: Arrivals = field(default_factory=dict)  # a seed mentions what it is about
    by_name: Arrivals = field(default_factory=dict)  # it shares a name with a seed
    by_link: Arrivals = field(default_factory=dict)  # a stored link leads to it

    @property
    def rows(self) -> Array:
        ways = (self.by_subject, self.by_name, self.by_link)
        strongest = [nlargest(_MOST_REACHED, way.items(), key=_activation_of) for way in ways]
        return np.array([row for pairs in strongest for row, _ in pairs], dtype=np.intp)

    def arrival(self, row: int) -> Arrival | None:
        return self.by_link.get(row) or self.by_subject.get(row) or self.by_name.get(row)


def activation(arrivals: Arrivals, rows: Array) -> Array:
    if not arrivals:
        return np.zeros(len(rows))
    return np.array([arrivals[row].activation if row in arrivals else 0.0 for row in rows.tolist()])


def spread(search: Search, rows: Array, passages: Array, scores: Array) -> Spread:
    """Spread from the best of `rows`, which come best first."""
    memories, reached = search.memories, Spread()
    for node in search.cue.linked:
        _follow_links(search, reached.by_link, node, 1.0)
    seeds = search.view.get_many(Entry, ids := memories.ids_of(rows[:_SEEDS]))
    for place, id in enumerate(ids):
        if (seed := seeds.get(id)) is None:
            continue
        row, strength = int(rows[place]), float(np.exp(_SHARPNESS * (scores[place] - scores[0])))
        strength = max(strength, search.about.get(row, 0.0))
        passage = seed.analysis.passages[passages[place] - memories.rows.values["first"][row]]
        named = {*map(phrase_code, seed.analysis.names[:60])}
        mentioned = mentions(unpack(passage.terms), memories.subjects)
        subjects = {found.code for found in mentioned if found.length > 1 or found.code in named}
        subjects -= {*map(phrase_code, seed.analysis.subjects)}
        _pass_on(reached.by_subject, memories.subjects, subjects, Arrival(strength, id), row)
        _pass_on(reached.by_name, memories.names, named, Arrival(strength, id), row)
        _follow_links(search, reached.by_link, node_code(id), strength)
    return reached


def _pass_on(
    arrivals: Arrivals, postings: Postings, nodes: Iterable[int], sent: Arrival, origin: int = -1
) -> None:
    for node in nodes:
        rows = postings.latest(node, _WIDEST_FAN)
        if len(rows) < _WIDEST_FAN and (rows := [row for row in rows if row != origin]):
            arrival = Arrival(sent.activation / len(rows) ** 0.5, sent.seed, node, sent.link)
            for row in rows:
                _arrive(arrivals, row, arrival)


def _follow_links(search: Search, arrivals: Arrivals, node: int, strength: float) -> None:
    if not search.index.links.by_node:
        return
    memories, links = search.memories, search.index.links.touching(node, _WIDEST_FAN)
    for id, start, end, kind, weight, _, until in links.tolist():
        if until < np.inf or kind not in _KIND_NAMES:
            continue
        worth = spreading_weight(_KIND_NAMES[kind], start == node, search.cue.asks)
        sent = Arrival(strength * weight * worth / len(links) ** 0.5, link=id.decode())
        other = end if start == node else start
        if (row := memories.ids.last(other)) is not None:
            _arrive(arrivals, row, sent)
        else:
            _pass_on(arrivals, memories.subjects, [other], sent)
            _pass_on(arrivals, memories.names, [other], sent)


def _activation_of(pair: tuple[int, Arrival]) -> float:
    return pair[1].activation


def _arrive(arrivals: Arrivals, row: int, arrival: Arrival) -> None:
    if arrival.activation > (arrivals[row].activation if row in arrivals else 0):
        arrivals[row] = arrival
