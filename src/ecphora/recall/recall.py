"""The `recall` and `knows` verbs: run the stages of a search in order, and build the hits."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.engine import Embeddings
from ecphora.core.indexes.arrays import Array, top_k
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.results import Link, Memory
from ecphora.core.view import to_public_link
from ecphora.graph.credence import Found
from ecphora.graph.questions import has_why_phrase
from ecphora.graph.why import trail_memories
from ecphora.language.codes import phrase_code
from ecphora.language.dates.order import Order, find_order
from ecphora.memories.filters import NO_FILTERS, Filters, check_filters
from ecphora.memories.reworded import corrected_rows, merged_rows
from ecphora.recall import reranking
from ecphora.recall.candidates import Candidate, Candidates, promote_newer_memories, promote_trail
from ecphora.recall.cue import Cue, embed_cue, read_cue
from ecphora.recall.knowing import JUDGED_HITS, knowing_from_words, relevance, verdict_for
from ecphora.recall.ordering import put_in_order, topic_fit
from ecphora.recall.overview import give_overview
from ecphora.recall.ranking import rank
from ecphora.recall.results import Hit, Recall
from ecphora.recall.search import Search
from ecphora.recall.shortlist import make_shortlist
from ecphora.recall.spreading import Arrival

_MIN_SHOWN_ACTIVATION = 0.25  # weaker activation adds too little to a score to be shown in `via`


class RecallWithRelevance(NamedTuple):
    recall: Recall
    relevance: dict[str, float]  # by the id of each hit: the chance that it answers the cue
    fit: dict[str, float]  # likewise: how well it fits the cue's topic, whether or not it answers
    cue: Cue


def recall(
    engine: Engine,
    cue: str,
    *,
    limit: int,
    now: object,
    context: object,
    rerank: object,
    **filters: object,
) -> Recall:
    """`filters` are the arguments of `check_filters`."""
    zone = engine.zone
    return recall_with_relevance(
        engine,
        checks.cue(cue),
        limit=checks.count(limit, "limit"),
        now=checks.optional_moment(now, "now", zone),
        context=checks.context(context),
        filters=check_filters(zone, **filters),
        rerank=checks.flag(rerank, "rerank"),
    ).recall


def best_ids(engine: Engine, cue: str, limit: int) -> list[str]:
    """The ids of the best hits, or no ids if the verdict is "unknown"."""
    result = recall_with_relevance(engine, cue, limit=limit).recall
    return [] if result.verdict == "unknown" else [hit.memory.id for hit in result.hits]


def best_passages(engine: Engine, cue: str, limit: int) -> list[Found]:
    """The search by which `why` finds its evidence: a plain ranking of current memories."""
    embedded = embed_cue(engine, cue)
    with engine.view() as view:
        embedding = embedded.first_if_usable(view) if embedded else None
        search = Search(view, read_cue(view, cue, embedding), _excluded_passages(view, NO_FILTERS))
        candidates = _score_candidates(search, limit, include_superseded=False, keep_all=False)
        best = list(candidates.values())[:limit]
        by_id = dict(zip(search.memories.ids_of([one.row for one in best]), best, strict=True))
        entries = view.get_many(Entry, by_id)
        return [
            Found(id, entries[id].analysis.passages[candidate.passage].first, candidate.score)
            for id, candidate in by_id.items()
            if id in entries
        ]


def knows(engine: Engine, cue: str) -> float:
    cue = checks.cue(cue)
    with engine.view() as view:
        asked = find_order(cue, view.now.astimezone(view.zone))
        read = read_cue(view, cue, asked=asked)
        search = Search(view, read, _excluded_for(view, read, NO_FILTERS))
        if read.asked and not read.has_topic:
            candidates: Candidates = {}
            give_overview(search, candidates, limit=1)
            return max((candidate.relevance for candidate in candidates.values()), default=0.0)
        return knowing_from_words(search)


def recall_with_relevance(
    engine: Engine,
    cue: str,
    *,
    limit: int,
    now: datetime | None = None,
    context: dict[str, str] | None = None,
    filters: Filters = NO_FILTERS,
    rerank: bool = False,
    is_settled: Callable[[RecallWithRelevance], bool] | None = None,
    embedded: Embeddings | None = None,
) -> RecallWithRelevance:
    """Like `recall`, but takes validated arguments and also returns each hit's relevance.

    `is_settled` is shown the plain result, and says whether the caller has no use for reranking it.
    `embedded` is from `embed_cue`, if the caller has that already.
    """
    asked = find_order(cue, (now or engine.now()).astimezone(engine.zone))
    # If the words may yet turn out to be a name, such as "first aid", they are embedded too.
    topic = asked.topic(cue) if asked and asked.is_firm and not asked.phrase else cue
    topic = topic if topic.strip(" ?") else cue
    if embedded is None or topic != cue:
        embedded = embed_cue(engine, topic)
    evidence_search = best_passages if rerank else None  # a plain recall never loads the reader
    trail = trail_memories(engine, cue, now, evidence_search) if has_why_phrase(cue) else []

    def score(view: View) -> tuple[Search, Candidates]:
        embedding = embedded.first_if_usable(view) if embedded else None
        read = read_cue(view, cue, embedding, now, context, asked)
        search = Search(view, read, _excluded_for(view, read, filters))
        return search, _score_candidates(
            search,
            limit,
            # With `as_of`, the caller wants what was true then, so don't look for newer versions.
            include_superseded=filters.as_of is None,
            # Keep every candidate for a why-question: a low-ranked one may be promoted as a cause,
            # and needs its votes. So may the newest, for a cue that asks for it.
            keep_all=bool(trail or read.has_time),
        )

    def conclude(search: Search, candidates: Candidates) -> RecallWithRelevance:
        promote_newer_memories(search, candidates)
        if search.cue.has_topic:
            put_in_order(search, candidates)
        elif search.cue.asked or (search.cue.periods and not search.cue.question_kind):
            give_overview(search, candidates, limit)
        promote_trail(search, candidates, trail)
        return _result(search, candidates, limit)

    with engine.view() as view:
        search, candidates = score(view)
        texts = reranking.texts_to_read(search, candidates) if rerank else {}
        plain = conclude(search, candidates)
    if not texts or (is_settled and is_settled(plain)):
        return plain
    if (cross_encoder := engine.reader.cross_encoder()) is None:
        return plain
    votes = reranking.read_votes(cross_encoder, cue, texts)
    # No view is held while the model runs, so the brain may have changed. Searching again costs
    # less than reading one text, and keeps out whatever was erased or superseded meanwhile.
    with engine.view() as view:
        search, candidates = score(view)
        reranking.add_votes(search, candidates, votes)
        return conclude(search, candidates)


def _excluded_for(view: View, cue: Cue, filters: Filters) -> Array | None:
    """Like `_excluded_passages`, but "the original deadline" may be one that was superseded."""
    excluded = _excluded_passages(view, filters)
    if excluded is None or not cue.asked or cue.asked.order is not Order.FIRST or filters.history:
        return excluded
    allowed = replace(filters, history=True).allowed(view.index)
    allowed[corrected_rows(view) + merged_rows(view)] = False  # no earlier state of a fact
    return np.asarray(~allowed.take(view.index.memories.owner.values))


def _excluded_passages(view: View, filters: Filters) -> Array | None:
    """For each passage, whether its memory must not be a hit. None if every memory may be."""
    memories = view.index.memories
    if filters == NO_FILTERS:
        return memories.hidden.values if memories.hidden.values.any() else None
    return np.asarray(~filters.allowed(view.index).take(memories.owner.values))


def _score_candidates(
    search: Search, limit: int, *, include_superseded: bool, keep_all: bool
) -> Candidates:
    """Rank a shortlist. Keep enough of the best memories for `limit` hits, or all if `keep_all`."""
    shortlist = make_shortlist(search, limit, include_superseded=include_superseded)
    if not len(shortlist.rows):
        return {}
    ranking = rank(search, shortlist)
    # Superseded memories are usually dropped later, so they must not use up the limit.
    needed = max(limit, JUDGED_HITS) + shortlist.superseded_count
    order = top_k(ranking.scores, len(shortlist.rows) if keep_all else needed)
    rows = shortlist.rows[order].tolist()
    passages = shortlist.passage_in_memory[order].tolist()
    votes_by_memory = np.array([*ranking.votes.values()])[:, order].T.tolist()
    relevances = relevance(search, ranking.features, ranking.text_mix)[order].tolist()
    fits = topic_fit(ranking.features)[order].tolist()
    candidates = {}
    for position, row in enumerate(rows):
        votes = zip(ranking.votes, votes_by_memory[position], strict=True)
        candidates[row] = Candidate(
            row=row,
            passage=passages[position],
            votes={pathway: vote for pathway, vote in votes if vote},
            relevance=relevances[position],
            arrival=shortlist.spread.arrival(row),
            fit=fits[position],
        )
    return candidates


def _result(search: Search, candidates: Candidates, limit: int) -> RecallWithRelevance:
    view = search.view
    ranked = [candidate for candidate in candidates.values() if search.allows(candidate.row)]
    ranked.sort(key=lambda candidate: -candidate.score)
    ids = search.memories.ids_of([candidate.row for candidate in ranked[:limit]])
    by_id = dict(zip(ids, ranked[:limit], strict=True))
    hits = [_hit(view, memory, by_id[memory.id]) for memory in view.memories(ids)]
    knowing = max((candidate.relevance for candidate in ranked[:JUDGED_HITS]), default=0.0)
    return RecallWithRelevance(
        recall=Recall(hits=hits, knowing=knowing, verdict=verdict_for(knowing)),
        relevance={id: candidate.relevance for id, candidate in by_id.items()},
        fit={id: candidate.fit for id, candidate in by_id.items()},
        cue=search.cue,
    )


def _hit(view: View, memory: Memory, candidate: Candidate) -> Hit:
    entry = view.entry(memory.id)
    passage = entry.analysis.passages[candidate.passage]
    return Hit(
        memory=memory,
        score=candidate.score,
        votes=candidate.votes,
        via=candidate.via or _links_followed(view, entry, candidate.arrival),
        passage=memory.text[passage.first : passage.last],
    )


def _links_followed(view: View, entry: Entry, arrival: Arrival | None) -> tuple[Link, ...]:
    """The links along which activation spread to a memory."""
    if arrival is None or arrival.activation < _MIN_SHOWN_ACTIVATION:
        return ()
    links = []
    if arrival.link_id and (link := view.get(StoredLink, arrival.link_id)):
        links.append(to_public_link(link))
    if arrival.name_code is not None:
        # The index has only the name's code, so the name itself is looked up in the memory.
        names = (*entry.analysis.subjects, *entry.analysis.names)
        name = next((name for name in names if phrase_code(name) == arrival.name_code), "")
        ids_with_name = [id for id in (arrival.seed_id, entry.id) if id]
        links += [Link(start=id, kind="involves", end=name, evidence=id) for id in ids_with_name]
    return tuple(links)
