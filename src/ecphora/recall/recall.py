"""Recall: shortlist, let the pathways vote, follow the links that matter, and show the reasons."""

from datetime import datetime

import numpy as np

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.indexes.arrays import Array, best
from ecphora.core.models import can_read
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.results import Link, Memory
from ecphora.core.view import present_link
from ecphora.graph.why import asks_why, trail_memories
from ecphora.language.codes import phrase_code
from ecphora.memories.filters import NO_FILTERS, Filters, check_filters
from ecphora.recall import knowing
from ecphora.recall.candidates import Candidate, Candidates, bring_trail, put_newer_first
from ecphora.recall.cue import read_cue, to_embed
from ecphora.recall.ranking import rank
from ecphora.recall.results import Hit, Recall
from ecphora.recall.search import Search
from ecphora.recall.shortlist import shortlist

_LEAST_SHOWN = 0.25  # activation; what arrives more weakly is no reason worth giving


def recall(
    engine: Engine, cue: str, *, limit: int, now: object, context: object, **wanted: object
) -> Recall:
    """`wanted` are the arguments of `check_filters`."""
    zone = engine.zone
    return weighed_recall(
        engine,
        checks.cue(cue),
        limit=checks.count(limit, "limit"),
        now=checks.optional_moment(now, "now", zone),
        context=checks.context(context),
        filters=check_filters(zone, **wanted),
    )[0]


def best_ids(engine: Engine, cue: str, limit: int) -> list[str]:
    """The ids of the best hits, or none if the brain knows nothing of the cue."""
    found, _ = weighed_recall(engine, cue, limit=limit)
    return [] if found.verdict == "unknown" else [hit.memory.id for hit in found.hits]


def weighed_recall(
    engine: Engine,
    cue: str,
    *,
    limit: int,
    now: datetime | None = None,
    context: dict[str, str] | None = None,
    filters: Filters = NO_FILTERS,
) -> tuple[Recall, dict[str, float]]:
    """A recall, and by the id of each hit, the chance that it bears on the cue."""
    embedded = engine.embed([to_embed(cue)])
    trail = _trail(engine, cue, now)
    with engine.view() as view:
        model, embedding = view.index.model, None
        if embedded and model and model.tag == embedded.model and can_read(model.name, cue):
            embedding = embedded.embeddings[0]
        search = Search(view, read_cue(view, cue, embedding, now, context), _barred(view, filters))
        candidates = _candidates(search, limit, filters.as_of is None, keep_all=bool(trail))
        put_newer_first(search, candidates)
        bring_trail(search, candidates, trail)
        ranked = [candidate for candidate in candidates.values() if search.allows(candidate.row)]
        ranked.sort(key=lambda candidate: -candidate.score)
        ids = search.memories.ids_of([candidate.row for candidate in ranked[:limit]])
        chosen = dict(zip(ids, ranked, strict=False))
        hits = [_hit(view, memory, chosen[memory.id]) for memory in view.memories(ids)]
    feeling = max((candidate.relevance for candidate in ranked[: knowing.JUDGED]), default=0.0)
    relevance = {id: candidate.relevance for id, candidate in chosen.items()}
    return Recall(hits=hits, knowing=feeling, verdict=knowing.verdict(feeling)), relevance


def knows(engine: Engine, cue: str) -> float:
    cue = checks.cue(cue)
    with engine.view() as view:
        return knowing.by_words(Search(view, read_cue(view, cue), _barred(view, NO_FILTERS)))


def _trail(engine: Engine, cue: str, now: datetime | None) -> list[tuple[str, tuple[Link, ...]]]:
    if not asks_why(cue):
        return []
    return trail_memories(engine, cue, now)


def _barred(view: View, filters: Filters) -> Array | None:
    memories = view.index.memories
    if filters == NO_FILTERS:
        return memories.hidden.values if memories.hidden.values.any() else None
    return np.asarray(~filters.allowed(view.index).take(memories.owner.values))


def _candidates(
    search: Search, limit: int, with_forerunners: bool, *, keep_all: bool
) -> Candidates:
    """With `keep_all`, one that a trail will lift from far down still shows its own votes."""
    found = shortlist(search, limit, with_forerunners=with_forerunners)
    if not len(found.rows):
        return {}
    ranking = rank(search, found)
    kept = len(found.rows) if keep_all else max(limit, knowing.JUDGED) + found.forerunners
    order = best(ranking.scores, kept)
    rows = found.rows[order].tolist()
    passages = (found.match.passage - found.table["first"])[order].tolist()
    votes = np.array([*ranking.votes.values()])[:, order].T.tolist()
    relevance = knowing.relevance(search, ranking.features, ranking.blend)[order].tolist()
    return {
        row: Candidate(
            row,
            passages[place],
            {name: vote for name, vote in zip(ranking.votes, votes[place], strict=True) if vote},
            relevance[place],
            found.spread.arrival(row),
        )
        for place, row in enumerate(rows)
    }


def _hit(view: View, memory: Memory, candidate: Candidate) -> Hit:
    entry = view.entry(memory.id)
    passage = entry.analysis.passages[candidate.passage]
    return Hit(
        memory=memory,
        score=candidate.score,
        votes=candidate.votes,
        via=candidate.via or _way(view, entry, candidate),
        passage=memory.text[passage.first : passage.last],
    )


def _way(view: View, entry: Entry, candidate: Candidate) -> tuple[Link, ...]:
    """The links along which activation came to a memory."""
    arrival = candidate.arrival
    if arrival is None or arrival.activation < _LEAST_SHOWN:
        return ()
    way = []
    if arrival.link and (link := view.get(StoredLink, arrival.link)):
        way.append(present_link(link))
    if arrival.node is not None:
        names = (*entry.analysis.subjects, *entry.analysis.names)
        name = next((name for name in names if phrase_code(name) == arrival.node), "")
        mentioning = [id for id in (arrival.seed, entry.id) if id]
        way += [Link(start=id, kind="involves", end=name, evidence=id) for id in mentioning]
    return tuple(way)
