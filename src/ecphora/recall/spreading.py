"""Spreading activation (Collins and Loftus, 1975): find memories that are related to good matches.

Activation starts at the names in the cue and at the seeds, which are the best matches of the first
pass. It goes one step, through a name or along a stored link. So "Where was the director of Jaws
born?" matches a memory about Jaws, and reaches one about Spielberg through his name.

Activation through a name is divided by the square root of the name's fan: the number of memories
that it leads to (after Anderson, 1974). A very common name is skipped, which limits the work.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from ecphora.core.indexes.arrays import Array, Postings
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.links import node_code
from ecphora.core.records.memories import Entry
from ecphora.language.codes import code, phrase_code, unpack_codes
from ecphora.memories.link_kinds import LINK_KINDS, spreading_weight
from ecphora.recall.cue import find_mentions
from ecphora.recall.search import Search

# These constants are hand-set. The 2Wiki and MuSiQue sets of benchmarks/recall.py measure them.
_MAX_SEEDS = 4
_SEED_DECAY = 4.0  # a seed's activation is exp(-this * how far its score is below the best)
_MAX_NAMES_PER_SEED = 60
_FAN_LIMIT = 24  # a name in this many memories is skipped; also the most links followed per node
_MAX_ROWS_PER_ROUTE = 10  # each of `Spread`'s three routes adds this many to the shortlist, at most

_LINK_KINDS_BY_CODE = {code(kind): kind for kind in LINK_KINDS}


class Arrival(NamedTuple):
    """The activation that reached a memory, and what it came through."""

    activation: float
    seed_id: str | None = None  # the seed that mentions the name
    name_code: int | None = None  # the name that the activation passed through
    link_id: str | None = None  # the stored link that the activation followed


Arrivals = dict[int, Arrival]  # by row: the strongest arrival at that memory


@dataclass
class Spread:
    """The memories that activation reached, by each of three routes."""

    by_subject: Arrivals = field(default_factory=dict)  # a seed mentions the memory's subject
    by_name: Arrivals = field(default_factory=dict)  # the memory and a seed mention the same name
    by_link: Arrivals = field(default_factory=dict)  # a stored link leads to the memory

    @property
    def rows(self) -> Array:
        """The rows with the most activation by each route."""
        routes = (self.by_subject, self.by_name, self.by_link)
        return np.array([row for route in routes for row in _strongest_rows(route)], dtype=np.intp)

    def arrival(self, row: int) -> Arrival | None:
        """The arrival that best explains a hit: a stored link says more than a shared name."""
        return self.by_link.get(row) or self.by_subject.get(row) or self.by_name.get(row)


def activations(arrivals: Arrivals, rows: Array) -> Array:
    if not arrivals:
        return np.zeros(len(rows))
    return np.array([arrivals[row].activation if row in arrivals else 0.0 for row in rows.tolist()])


def spread_activation(search: Search, rows: Array, passages: Array, scores: Array) -> Spread:
    """`rows` are sorted best first. `passages` has their best passages, `scores` their scores."""
    memories, spread = search.memories, Spread()
    for name_code in search.cue.linked_names:
        _follow_links(search, spread.by_link, name_code, activation=1.0)
    seed_ids = memories.ids_of(rows[:_MAX_SEEDS])
    seeds = search.view.get_many(Entry, seed_ids)
    for position, id in enumerate(seed_ids):
        if (seed := seeds.get(id)) is None:
            continue
        row = int(rows[position])
        activation = float(np.exp(_SEED_DECAY * (scores[position] - scores[0])))
        # A seed whose subject the cue names stays strong, even if its score is well below the best.
        activation = max(activation, search.subject_matches.get(row, 0.0))
        names = set(map(phrase_code, seed.analysis.names[:_MAX_NAMES_PER_SEED]))
        passage_in_seed = passages[position] - memories.rows.values["first"][row]
        subjects = _other_subjects_mentioned(search, seed, passage_in_seed, names)
        sent = Arrival(activation, seed_id=id)
        _pass_through_names(spread.by_subject, memories.subjects, subjects, sent, seed_row=row)
        _pass_through_names(spread.by_name, memories.names, names, sent, seed_row=row)
        _follow_links(search, spread.by_link, node_code(id), activation)
    return spread


def _other_subjects_mentioned(
    search: Search, seed: Entry, passage: int, seed_names: set[int]
) -> set[int]:
    """The codes of the subjects, other than the seed's own, that a passage of a seed mentions."""
    passage_terms = unpack_codes(seed.analysis.passages[passage].terms)
    # A single word counts only if the seed uses it as a name: "Jaws", but not "a shark's jaws".
    subjects = {
        mention.code
        for mention in find_mentions(passage_terms, search.memories.subjects)
        if mention.length > 1 or mention.code in seed_names
    }
    subjects -= set(map(phrase_code, seed.analysis.subjects))
    return subjects


def _pass_through_names(
    arrivals: Arrivals,
    rows_by_name: Postings,
    name_codes: Iterable[int],
    sent: Arrival,
    seed_row: int = NO_ROW,
) -> None:
    """Share the activation in `sent` among the memories of each name, other than the seed."""
    for name_code in name_codes:
        rows = rows_by_name.latest(name_code, _FAN_LIMIT)
        if len(rows) >= _FAN_LIMIT:
            continue
        if rows := [row for row in rows if row != seed_row]:
            activation = sent.activation / len(rows) ** 0.5
            arrival = Arrival(activation, sent.seed_id, name_code, sent.link_id)
            for row in rows:
                _keep_stronger(arrivals, row, arrival)


def _follow_links(search: Search, arrivals: Arrivals, node: int, activation: float) -> None:
    """Send activation along the stored links of a node, which is a memory or a name."""
    if not search.index.links.by_node:
        return
    memories = search.memories
    links = search.index.links.touching(node, _FAN_LIMIT)
    for id, start, end, kind, link_weight, _at, until in links.tolist():
        has_ended = until < np.inf
        if has_ended or kind not in _LINK_KINDS_BY_CODE:
            continue
        is_forward = start == node
        kind_name = _LINK_KINDS_BY_CODE[kind]
        kind_weight = spreading_weight(kind_name, is_forward, search.cue.question_kind)
        passed_on = activation * link_weight * kind_weight / len(links) ** 0.5
        sent = Arrival(passed_on, link_id=id.decode())
        other_node = end if is_forward else start
        if (row := memories.ids.last(other_node)) is not None:
            _keep_stronger(arrivals, row, sent)
        else:  # the other end is a name, and not a memory
            _pass_through_names(arrivals, memories.subjects, [other_node], sent)
            _pass_through_names(arrivals, memories.names, [other_node], sent)


def _keep_stronger(arrivals: Arrivals, row: int, arrival: Arrival) -> None:
    strongest = arrivals[row].activation if row in arrivals else 0
    if arrival.activation > strongest:
        arrivals[row] = arrival


def _strongest_rows(arrivals: Arrivals) -> list[int]:
    return nlargest(_MAX_ROWS_PER_ROUTE, arrivals, key=lambda row: arrivals[row].activation)
