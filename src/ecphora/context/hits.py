"""Ask recall for a cue's hits, and keep those that are worth showing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ecphora.context.cues import Query
from ecphora.core import Engine, View
from ecphora.language.codes import code
from ecphora.language.dates.order import Order, is_bare_question
from ecphora.language.intents import Intent
from ecphora.language.names import find_names, is_first_person
from ecphora.language.words import terms
from ecphora.memories.filters import Filters
from ecphora.recall import reranking
from ecphora.recall.cue import Cue
from ecphora.recall.knowing import JUDGED_HITS, MIN_KNOWN, MIN_PARTIAL
from ecphora.recall.recall import RecallWithRelevance, recall_with_relevance
from ecphora.recall.results import Hit

# These constants are hand-set, on benchmarks/context.py and the tuning half of benchmarks/chats.py.
# How many hits to fetch: as many lines of the usual length as the budget holds, within bounds.
_TOKENS_PER_HEADING, _TOKENS_PER_TERM, _MAX_TOKENS_PER_LINE = 12, 2, 36
_MEMORIES_SAMPLED = 200
_MIN_FETCHED, _MAX_FETCHED = 10, 200
_MAX_EXTRA_FOR_KNOWN = 50  # more are fetched to make up for those that the agent has already

# The fit to the cue's topic that the best hit needs, if recall does not know the answer.
_MIN_FIT, _MIN_FIT_PER_REQUEST, _MIN_FIT_IF_WORLDLY = 0.08, 0.19, 0.38
_MIN_WORLDLY_CHANCE = 0.6
_WORLDLINESS_OF_KNOWN_NAMES = 0.5
_WORLDLINESS_PER_REQUEST = 1.4  # a request may well name a place or a product that is new
# A hit of low relevance is shown if its score and its fit to the topic are near the best hit's.
# Turns share their evidence out, so more of them are needed than of notes.
_MAX_GAP_OF_NOTE, _MAX_GAP_OF_DOCUMENT, _MAX_GAP_OF_TURN = 1.5, 3.5, 9.0
_MIN_FIT_ON_TOPIC, _MAX_SHARE_ON_TOPIC = 0.1, 0.5  # less is needed if even the best fits poorly
_SURENESS_EXPONENT = 4
_SHARE_OF_CLOSE_FIT = 0.7  # a note that fits so well has the gap of a document
_MIN_DOCUMENT_CHARS = 200
_MAX_NOTES_IN_ORDER = 3  # for the latest or the first: that one, and those next to it
# Reranking could hardly ever lift a hit of lower relevance than this to `MIN_PARTIAL`.
_MIN_RELEVANCE_TO_RERANK = 0.1

# If there are goals, hits are sorted by (rank for the cue) + this * (rank for the cue plus goals).
# It is just above 1, so that the goals break a tie.
_GOAL_RANK_WEIGHT = 1.1
_EXTRA_HITS_FOR_GOALS = 10  # fetch extra, since the goals also match memories that the cue doesn't


@dataclass(frozen=True, kw_only=True)
class Request:
    """The checked arguments of `context`."""

    budget: int
    filters: Filters
    context: dict[str, str]
    known_ids: frozenset[str]  # the memories that the agent has already
    goals: str  # the texts of the goals and hypotheses
    limit: int  # how many hits to fetch


@dataclass(frozen=True)
class Findings:
    """What recall found for one query."""

    query: Query
    hits: list[Hit]  # only those that are worth showing
    knowing: float
    term_shares: Mapping[int, float]  # by the code of each of the query's terms
    is_about_a_time: bool
    worldliness: float  # the chance that nothing personal bears on the query


def hits_to_fetch(view: View, budget: int, known_count: int) -> int:
    term_counts = np.sort(view.index.memories.rows.values["terms"][-_MEMORIES_SAMPLED:])
    usual_terms = int(term_counts[len(term_counts) // 2]) if len(term_counts) else 0
    line_tokens = min(_TOKENS_PER_HEADING + _TOKENS_PER_TERM * usual_terms, _MAX_TOKENS_PER_LINE)
    limit = min(max(budget // line_tokens, _MIN_FETCHED), _MAX_FETCHED)
    return limit + min(known_count, _MAX_EXTRA_FOR_KNOWN)


def find_hits(
    engine: Engine, query: Query, intent: Intent, request: Request, *, rerank: bool
) -> Findings:
    """This runs models, so hold no view."""
    result = recall_with_relevance(
        engine,
        query.text,
        limit=request.limit,
        context=request.context,
        filters=request.filters,
        rerank=rerank,
        is_settled=partial(_is_settled, intent, request.known_ids),
        embedded=query.embedded,
    )
    hits, cue = _worth_showing(result, intent), result.cue
    if hits and request.goals and request.goals != query.text:
        hits = _reorder_for_goals(engine, hits, f"{query.text} {request.goals}", request)
    asks_for_a_time = bool(cue.asked) or (cue.has_time and not cue.has_topic)
    is_about_a_time = asks_for_a_time and not intent.is_request
    return Findings(
        query,
        hits,
        result.recall.knowing,
        term_shares(cue),
        is_about_a_time,
        _worldliness(cue, intent),
    )


def term_shares(cue: Cue) -> dict[int, float]:
    shares = cue.weights / (cue.weights.sum() or 1)
    return dict(zip(cue.terms.tolist(), shares.tolist(), strict=True))


def _worldliness(cue: Cue, intent: Intent) -> float:
    """The chance that a cue is about the world at large, on which nothing personal bears."""
    if cue.speakers:
        return 0.0
    unheard = set(cue.terms[cue.passage_counts == 0].tolist())
    name_terms = {code(term) for name in find_names(cue.text) for term in terms(name)}
    names_stranger = not name_terms.isdisjoint(unheard)
    if name_terms and not names_stranger:
        return _WORLDLINESS_OF_KNOWN_NAMES * intent.world
    # "Where was Rosa Bonheur born?" is worded like a question about a friend.
    if names_stranger and not is_first_person(cue.text):
        return max(intent.world, 1 - _WORLDLINESS_PER_REQUEST * intent.request)
    return intent.world


def _worth_showing(result: RecallWithRelevance, intent: Intent) -> list[Hit]:
    cue, relevance, fit = result.cue, result.relevance, result.fit
    # The same question, from an earlier conversation, matches best and says nothing.
    hits = [hit for hit in result.recall.hits if not _is_asked_before(hit, cue.text)]
    best_fit = max((fit[hit.memory.id] for hit in hits[:JUDGED_HITS]), default=0.0)
    if not hits or not _has_anything(result, intent, hits[0], best_fit):
        return []
    # The gap leaves out the reranker's vote. Otherwise one sure answer would shut out the memories
    # that complete it, such as the second fact of a two-step question.
    scores = [hit.score - hit.votes.get(reranking.VOTE, 0.0) for hit in hits]
    # The less sure the answer is, the more is worth showing around it.
    min_fit = min(
        _MIN_FIT_ON_TOPIC * result.recall.knowing**_SURENESS_EXPONENT,
        _MAX_SHARE_ON_TOPIC * best_fit,
    )
    shown = []
    for hit, gap in zip(hits, max(scores) - np.array(scores), strict=True):
        own_fit = fit[hit.memory.id]
        is_near_best = gap <= (
            _max_gap(hit, own_fit, best_fit) if own_fit >= min_fit else _MAX_GAP_OF_NOTE
        )
        if relevance[hit.memory.id] >= MIN_PARTIAL or (is_near_best and cue.has_topic):
            shown.append(hit)
    asks_for_one = cue.asked and cue.asked.order in (Order.LATEST, Order.FIRST) and cue.has_topic
    is_conversation = any(hit.memory.episode for hit in shown)
    return shown[:_MAX_NOTES_IN_ORDER] if asks_for_one and not is_conversation else shown


def _has_anything(result: RecallWithRelevance, intent: Intent, best: Hit, best_fit: float) -> bool:
    """Whether recall may know the answer, or is at least on the cue's topic."""
    cue, knowing = result.cue, result.recall.knowing
    if not cue.has_topic or (cue.asked and cue.asked.order is Order.UPCOMING and cue.asked.is_firm):
        return knowing >= MIN_PARTIAL  # the right topic at the wrong time is no use
    worldliness = _worldliness(cue, intent)
    # A document may well answer a worldly question. A conversation mostly just shares a word.
    is_doubtful = worldliness >= _MIN_WORLDLY_CHANCE and best.memory.episode
    # A question presumes that there is something to find, and a request does not.
    min_fit = _MIN_FIT + _MIN_FIT_PER_REQUEST * intent.request + _MIN_FIT_IF_WORLDLY * worldliness
    return knowing >= (MIN_KNOWN if is_doubtful else MIN_PARTIAL) or best_fit >= min_fit


def _is_asked_before(hit: Hit, cue: str) -> bool:
    memory = hit.memory
    is_same = memory.text.strip(" ?").casefold() == cue.strip(" ?").casefold()
    return is_same and bool(memory.episode) and is_bare_question(cue)


def _max_gap(hit: Hit, fit: float, best_fit: float) -> float:
    if hit.memory.episode:
        return _MAX_GAP_OF_TURN
    is_long = len(hit.memory.text) >= _MIN_DOCUMENT_CHARS
    fits_closely = fit >= _SHARE_OF_CLOSE_FIT * best_fit
    return _MAX_GAP_OF_DOCUMENT if is_long or fits_closely else _MAX_GAP_OF_NOTE


def _is_settled(intent: Intent, known_ids: Collection[str], plain: RecallWithRelevance) -> bool:
    """Whether reranking would change nothing. A hook is a new process, and need not load it then.

    That is so if no memory stands a chance, or only one does and is shown already.
    """
    shown = {hit.memory.id for hit in _worth_showing(plain, intent)}
    best_ids = [hit.memory.id for hit in plain.recall.hits[:JUDGED_HITS]]
    hopeful = {id for id in best_ids if plain.relevance[id] >= _MIN_RELEVANCE_TO_RERANK}
    contenders = (shown | hopeful).difference(known_ids)
    return len(contenders) <= 1 and contenders <= shown


def _reorder_for_goals(engine: Engine, hits: list[Hit], cue: str, request: Request) -> list[Hit]:
    """Move up the hits that also match the goals. None is added or dropped."""
    limit = len(hits) + _EXTRA_HITS_FOR_GOALS
    result = recall_with_relevance(
        engine, cue, limit=limit, context=request.context, filters=request.filters
    )
    goal_ranks = {hit.memory.id: rank for rank, hit in enumerate(result.recall.hits)}
    combined_ranks = {
        hit.memory.id: rank + _GOAL_RANK_WEIGHT * goal_ranks.get(hit.memory.id, len(goal_ranks))
        for rank, hit in enumerate(hits)
    }
    return sorted(hits, key=lambda hit: combined_ranks[hit.memory.id])
