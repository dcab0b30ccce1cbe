"""Spreading activation: from the first hits, through what they mention, to other memories.

After Collins and Loftus (1975). What a node passes on is divided by its fan (Anderson, 1974), so
a name that everything mentions leads nowhere, and the work is bounded whatever the brain's size.
"""

from dataclasses import dataclass, field

import numpy as np

from ecphora.indexes.arrays import Array
from ecphora.recall.cue import mentions
from ecphora.recall.search import Search
from ecphora.records.memories import Entry
from ecphora.text.codes import phrase_code, unpack

_SEEDS = 4
_SHARPNESS = 4.0
_WIDEST_FAN = 24
_MOST_REACHED = 10


@dataclass
class Spread:
    """The activation that arrived at each row, by the way it came."""

    subjects: dict[int, float] = field(default_factory=dict)  # a seed mentions its subject
    names: dict[int, float] = field(default_factory=dict)  # it shares a name with a seed
    links: dict[int, float] = field(default_factory=dict)  # a stored link joins it to a seed
    ways: dict[int, tuple[float, Entry, int]] = field(default_factory=dict)  # seed, and node

    @property
    def rows(self) -> Array:
        strongest = [
            sorted(arrived, key=arrived.__getitem__)[-_MOST_REACHED:]
            for arrived in (self.subjects, self.names, self.links)
        ]
        return np.array([row for rows in strongest for row in rows], dtype=np.intp)


def spread(search: Search, rows: Array, passages: Array, scores: Array) -> Spread:
    """Spread from the best of `rows`, which come best first."""
    memories, reached = search.memories, Spread()
    seeds = search.view.get_many(Entry, ids := memories.ids_of(rows[:_SEEDS]))
    for place, id in enumerate(ids):
        if (seed := seeds.get(id)) is None:
            continue
        row, activation = int(rows[place]), float(np.exp(_SHARPNESS * (scores[place] - scores[0])))
        passage = seed.analysis.passages[passages[place] - memories.rows.values["first"][row]]
        own = {*map(phrase_code, seed.analysis.subjects)}
        named = {*map(phrase_code, seed.analysis.names[:60])}
        mentioned = mentions(unpack(passage.terms), memories.subjects)
        subjects = {found.code for found in mentioned if found.length > 1 or found.code in named}
        for arrived, postings, nodes in (
            (reached.subjects, memories.subjects, subjects - own),
            (reached.names, memories.names, named),
        ):
            for node in nodes:
                others = [other for other in postings.latest(node, _WIDEST_FAN) if other != row]
                if 0 < len(others) < _WIDEST_FAN - 1:
                    share = activation / len(others) ** 0.5
                    for other in others:
                        arrived[other] = max(arrived.get(other, 0), share)
    return reached
