"""Recall: shortlist, let the pathways vote, follow the links that matter, and show the reasons."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from ecphora.engine import Engine, View
from ecphora.indexes.arrays import Array, best
from ecphora.recall import knowing
from ecphora.recall.cue import read_cue, to_embed
from ecphora.recall.filters import NO_FILTERS, Filters
from ecphora.recall.ranking import rank
from ecphora.recall.search import Search
from ecphora.recall.shortlist import shortlist
from ecphora.results.memories import Hit, Link, Recall


@dataclass
class Candidate:
    row: int
    passage: int  # its place within the memory
    votes: dict[str, float]
    relevance: float
    via: tuple[Link, ...] = ()

    @property
    def score(self) -> float:
        return sum(self.votes.values())


def recall(
    engine: Engine,
    cue: str,
    *,
    limit: int = 10,
    now: datetime | None = None,
    context: dict[str, str] | None = None,
    filters: Filters = NO_FILTERS,
) -> Recall:
    return weighed_recall(engine, cue, limit=limit, now=now, context=context, filters=filters)[0]


def weighed_recall(
    engine: Engine,
    cue: str,
    *,
    limit: int,
    now: datetime | None = None,
    context: dict[str, str] | None = None,
    filters: Filters = NO_FILTERS,
) -> tuple[Recall, list[float]]:
    """A recall, and for each hit the chance that it bears on the cue."""
    embedded = engine.embed([to_embed(cue)])
    with engine.view() as view:
        model = view.index.model
        embedding = embedded[1][0] if embedded and model and model.tag == embedded[0] else None
        search = Search(view, read_cue(view, cue, embedding, now, context), _barred(view, filters))
        candidates = _candidates(search, limit)
        feeling = max((candidate.relevance for candidate in candidates[:5]), default=0.0)
        hits = _hits(view, candidates[:limit])
    result = Recall(
        hits=[hit for hit, _ in hits], knowing=feeling, verdict=knowing.verdict(feeling)
    )
    return result, [relevance for _, relevance in hits]


def knows(engine: Engine, cue: str) -> float:
    with engine.view() as view:
        return knowing.by_words(Search(view, read_cue(view, cue), _barred(view, NO_FILTERS)))


def _barred(view: View, filters: Filters) -> Array | None:
    memories = view.index.memories
    if filters == NO_FILTERS:
        return memories.hidden.values if memories.hidden.values.any() else None
    return np.asarray(~filters.allowed(view.index)[memories.owner.values])


def _candidates(search: Search, limit: int) -> list[Candidate]:
    found = shortlist(search, limit, with_forerunners=False)
    if not len(found.rows):
        return []
    ranking = rank(search, found)
    relevance = knowing.relevance(search, ranking.features)
    order = best(ranking.scores, max(limit, 5))
    votes = np.array([*ranking.votes.values()])[:, order].T.tolist()
    passages = found.match.passage - found.table["first"]
    return [
        Candidate(
            int(found.rows[place]),
            int(passages[place]),
            {pathway: vote for pathway, vote in zip(ranking.votes, own, strict=True) if vote},
            float(relevance[place]),
        )
        for place, own in zip(order, votes, strict=True)
    ]


def _hits(view: View, candidates: list[Candidate]) -> list[tuple[Hit, float]]:
    ids = view.index.memories.ids_of([candidate.row for candidate in candidates])
    by_id = dict(zip(ids, candidates, strict=True))
    hits = []
    for memory in view.memories(ids):
        candidate = by_id[memory.id]
        passage = view.entry(memory.id).analysis.passages[candidate.passage]
        text = memory.text[passage.first : passage.last]
        hit = Hit(
            memory=memory,
            score=candidate.score,
            votes=candidate.votes,
            via=candidate.via,
            passage=text,
        )
        hits.append((hit, candidate.relevance))
    return hits
