"""Scored memories, and the links that overrule their scores.

After ranking, a memory is promoted if it supersedes or contradicts a memory that matched the cue,
if it is on the trail of causes that answers a why-question, or if it is of the time asked for.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ecphora.core.indexes.links import SUPERSEDES
from ecphora.core.indexes.memories import FORGOTTEN
from ecphora.core.results import Link
from ecphora.graph.why import TrailMemory
from ecphora.language.codes import code
from ecphora.recall.search import Search
from ecphora.recall.spreading import Arrival

_CONTRADICTS = code("contradicts")

# The margin and the penalty are hand-set. tests/recall/test_recall.py checks the resulting order.
_PROMOTION_MARGIN = 0.01  # just enough to rank one memory above another
# If the older memory can't be a hit, the newer one gets the older one's score minus this, because
# the words that matched the cue may not apply to the newer memory.
_REPLACEMENT_PENALTY = 0.3
_LEAD_IN_TIME = 1.0  # of the first memory in an order of time; the second has half, and so on

_MAX_CHAIN_LINKS = 200  # followed from an old memory to its newest version
_MAX_LINKS_PER_MEMORY = 64  # read at each step of that chain, newest first


@dataclass
class Candidate:
    """A memory that has been scored, and may become a hit."""

    row: int  # in the index
    passage: int  # which of the memory's passages matched best, counting from 0
    votes: dict[str, float]  # by pathway
    relevance: float  # the chance that the memory answers the cue
    arrival: Arrival | None = None  # how spreading activation reached the memory, if it did
    via: tuple[Link, ...] = ()  # the causal links that led to the memory, for a why-question
    fit: float = 0.0  # to the topic alone: see ordering.py

    @property
    def score(self) -> float:
        return sum(self.votes.values())


Candidates = dict[int, Candidate]  # by row


class _NewerMemory(NamedTuple):
    row: int
    link_id: str  # the link to show as the reason why the memory was recalled


def promote_newer_memories(search: Search, candidates: Candidates) -> None:
    """Give each candidate's score to the newest memory that supersedes or contradicts it.

    So "do we still use MySQL?" finds "We moved to Postgres", through the older "We use MySQL".
    """
    olders = list(candidates.values())  # a copy, because promoting can add candidates
    nodes = search.memories.rows.values["id"][list(candidates)]
    link_counts = search.index.links.by_node.counts(nodes)
    for older, node, link_count in zip(olders, nodes.tolist(), link_counts.tolist(), strict=True):
        if not link_count:
            continue
        for kind in (SUPERSEDES, _CONTRADICTS):
            chain = _newer_memories(search, node, kind)
            if not chain:
                continue
            newer = chain[-1]
            if kind == _CONTRADICTS and not _newer_may_rank_first(search, newer.row, older.row):
                continue
            margin = _PROMOTION_MARGIN if search.allows(older.row) else -_REPLACEMENT_PENALTY
            score = older.score + margin
            if kind == SUPERSEDES and search.allows(older.row):
                # In a history, the versions in between keep their order too.
                for between in chain[:-1]:
                    if between.row in candidates:
                        _promote(search, candidates, between.row, score, older.relevance)
                        score += _PROMOTION_MARGIN
            if promoted := _promote(search, candidates, newer.row, score, older.relevance):
                promoted.arrival = Arrival(1.0, link_id=newer.link_id)
            if newer.row in candidates:
                candidates[newer.row].fit = max(candidates[newer.row].fit, older.fit)


def promote_trail(search: Search, candidates: Candidates, trail: Sequence[TrailMemory]) -> None:
    """Rank the memories of a trail of causes above all others, in the trail's order."""
    top_score = max((candidate.score for candidate in candidates.values()), default=0.0)
    top_relevance = max((candidate.relevance for candidate in candidates.values()), default=0.0)
    for position, (id, via, credence) in enumerate(trail):
        row = search.memories.row(id)
        if row is None:
            continue
        score = top_score + _PROMOTION_MARGIN * (len(trail) - position)
        if promoted := _promote(search, candidates, row, score, max(top_relevance, credence)):
            promoted.via = via


def promote_in_order(candidates: Candidates, ordered: Sequence[Candidate]) -> None:
    """Rank some of the candidates above all others, in the given order, by their "time" votes."""
    top_score = max((candidate.score for candidate in candidates.values()), default=0.0)
    for place, candidate in enumerate(ordered, start=1):
        gain = top_score + _LEAD_IN_TIME / place - candidate.score
        candidate.votes["time"] = candidate.votes.get("time", 0.0) + gain


def _newer_may_rank_first(search: Search, newer_row: int, older_row: int) -> bool:
    """Whether, of two memories that contradict each other, the newer may outrank the older."""
    newer, older = search.memories.rows.values[[newer_row, older_row]]
    speakers = search.cue.speakers
    only_older_is_by_named_speaker = older["who"] in speakers and newer["who"] not in speakers
    only_older_is_by_user = older["is_users"] and not newer["is_users"]
    older_is_more_credible = (
        newer["confidence"] * newer["trust"] < older["confidence"] * older["trust"]
    )
    return not (only_older_is_by_named_speaker or only_older_is_by_user or older_is_more_credible)


def _newer_memories(search: Search, node: int, kind: int) -> list[_NewerMemory]:
    """Follow links of one kind to ever newer memories. List those not forgotten, newest last.

    A link starts at the newer memory and ends at the older. A result's `link_id` is the link that
    led to the first memory in the chain that is not forgotten.
    """
    chain: list[_NewerMemory] = []
    visited = {node}
    for _ in range(_MAX_CHAIN_LINKS):
        links = search.index.links.touching(node, _MAX_LINKS_PER_MEMORY)
        is_in_force = links["until"] == np.inf
        links = links[(links["kind"] == kind) & (links["end"] == node) & is_in_force]
        if not len(links):
            break
        node = int(links["start"][0])
        if node in visited:
            break
        visited.add(node)
        row = search.memories.ids.last(node)
        if row is not None and search.memories.status.values[row] < FORGOTTEN:
            link_id = chain[0].link_id if chain else links["id"][0].decode()
            chain.append(_NewerMemory(row, link_id))
    return chain


def _promote(
    search: Search, candidates: Candidates, row: int, score: float, relevance: float
) -> Candidate | None:
    """Raise a memory to `score` by adding to its "links" vote, making it a candidate if need be.

    Returns None if the search excludes the memory, or if its score is that high already.
    """
    if not search.allows(row):
        return None
    is_new = row not in candidates
    candidate = candidates.setdefault(row, Candidate(row, passage=0, votes={}, relevance=relevance))
    candidate.relevance = max(candidate.relevance, relevance)
    if candidate.score >= score and not is_new:
        return None
    candidate.votes["links"] = candidate.votes.get("links", 0.0) + score - candidate.score
    return candidate
