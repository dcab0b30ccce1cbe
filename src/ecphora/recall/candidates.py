"""Scored memories, and the links that overrule their scores: succession, conflict and cause."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ecphora.core.indexes.links import SUPERSEDES
from ecphora.core.indexes.memories import FORGOTTEN
from ecphora.core.results import Link
from ecphora.language.codes import code
from ecphora.recall.search import Search
from ecphora.recall.spreading import Arrival

_CONTRADICTS = code("contradicts")
_JUST_AHEAD = 0.01
_LOST_IN_SUCCESSION = 0.3  # the new memory may be on another matter than the words that matched
_LONGEST_LINE = 200  # versions


@dataclass
class Candidate:
    row: int
    passage: int  # its place within the memory
    votes: dict[str, float]
    relevance: float  # the chance that it bears on the cue
    arrival: Arrival | None = None
    via: tuple[Link, ...] = ()

    @property
    def score(self) -> float:
        return sum(self.votes.values())


Candidates = dict[int, Candidate]  # by row


def put_newer_first(search: Search, candidates: Candidates) -> None:
    """A match with an old fact is a match with the one that replaced it, or that disputes it."""
    links, memories = search.index.links, search.memories
    nodes = memories.rows.values["id"][list(candidates)]
    is_linked = (links.by_node.counts(nodes) > 0).tolist()
    for older, node, linked in zip([*candidates.values()], nodes.tolist(), is_linked, strict=True):
        if not linked:
            continue
        for kind in (SUPERSEDES, _CONTRADICTS):
            if (found := _newest(search, node, kind)) is None:
                continue
            row, link = found
            if kind == _CONTRADICTS and not _may_lead(search, row, older.row):
                continue
            lead = _JUST_AHEAD if search.allows(older.row) else -_LOST_IN_SUCCESSION
            if newer := _lift(search, candidates, row, older.score + lead, older.relevance):
                newer.arrival = Arrival(1.0, link=link)


def _may_lead(search: Search, newer: int, older: int) -> bool:
    """Whether the newer side of a conflict is as much to be believed, and as much asked for."""
    new, old = search.memories.rows.values[[newer, older]]
    is_asked_less = old["who"] in search.cue.speakers and new["who"] not in search.cue.speakers
    is_believed_less = new["confidence"] * new["trust"] < old["confidence"] * old["trust"]
    return not (is_asked_less or is_believed_less or (old["is_users"] and not new["is_users"]))


def bring_trail(
    search: Search, candidates: Candidates, trail: Sequence[tuple[str, tuple[Link, ...]]]
) -> None:
    """Put the memories of a causal trail at the top, in the trail's order."""
    top = max((candidate.score for candidate in candidates.values()), default=0.0)
    relevance = max((candidate.relevance for candidate in candidates.values()), default=0.0)
    for place, (id, via) in enumerate(trail):
        score = top + _JUST_AHEAD * (len(trail) - place)
        row = search.memories.row(id)
        if row is not None and (step := _lift(search, candidates, row, score, relevance)):
            step.via = via


def _newest(search: Search, node: int, kind: int) -> tuple[int, str] | None:
    """The row at the head of a line of links of one kind, and the id of the line's first link."""
    found, seen = None, {node}
    for _ in range(_LONGEST_LINE):
        links = search.index.links.touching(node, 64)
        links = links[(links["kind"] == kind) & (links["end"] == node) & (links["until"] == np.inf)]
        if not len(links) or (node := int(links["start"][0])) in seen:
            break
        seen.add(node)
        row = search.memories.ids.last(node)
        if row is not None and search.memories.status.values[row] < FORGOTTEN:
            found = (row, found[1] if found else links["id"][0].decode())
    return found


def _lift(
    search: Search, candidates: Candidates, row: int, score: float, relevance: float
) -> Candidate | None:
    """Raise a row to a score by the vote of its links. None if it is barred, or higher already."""
    if not search.allows(row):
        return None
    is_new = row not in candidates
    candidate = candidates.setdefault(row, Candidate(row, 0, {}, relevance))
    candidate.relevance = max(candidate.relevance, relevance)
    if candidate.score >= score and not is_new:
        return None
    candidate.votes["links"] = candidate.votes.get("links", 0.0) + score - candidate.score
    return candidate
