"""Choose the evidence for a cue: recall's hits, and the statements that bear on it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ecphora.context.bearing import bearing_statements
from ecphora.context.cues import Query
from ecphora.context.excerpts import Excerpt, of_hit, sentences_of
from ecphora.context.statements import StatementSearch
from ecphora.core import Engine, View
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.models.base import unit
from ecphora.core.records.memories import Entry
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
_MIN_FIT, _MIN_FIT_PER_REQUEST, _MIN_FIT_IF_WORLDLY = 0.1, 0.17, 0.36
_MIN_WORLDLY_CHANCE = 0.6
_WORLDLINESS_PER_REQUEST = 1.4  # a request may well name a place or a product that is new
# A hit of low relevance is shown if its score and its fit to the topic are near the best hit's.
# Turns share their evidence out, so more of them are needed than of notes.
_MAX_GAP_OF_NOTE, _MAX_GAP_OF_DOCUMENT, _MAX_GAP_OF_TURN = 1.5, 3.5, 9.0
_MIN_SHARE_OF_BEST_FIT = 0.15
_SHARE_OF_CLOSE_FIT = 0.7  # a note that fits so well has the gap of a document
_MIN_DOCUMENT_CHARS = 200
# Reranking could hardly ever lift a hit of lower relevance than this to `MIN_PARTIAL`.
_MIN_RELEVANCE_TO_RERANK = 0.1

# What a hit may take before the others have had their turn: this share of the budget over its rank.
_SHARE_OF_BEST_HIT = 0.25
_MIN_TOKENS_OF_HIT = 40
_FOREMOST_COUNT = 3
_MAX_REPLIES, _PLACES_PER_REPLY = 3, 6
_MIN_LIST_CHANCE = 0.4
_MIN_SIMILARITY_OF_SAME_ANSWER = 0.75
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
    shares = cue.weights / (cue.weights.sum() or 1)
    term_shares = dict(zip(cue.terms.tolist(), shares.tolist(), strict=True))
    asks_for_a_time = bool(cue.asked) or (cue.has_time and not cue.has_topic)
    is_about_a_time = asks_for_a_time and not _is_request(intent)
    return Findings(
        query, hits, result.recall.knowing, term_shares, is_about_a_time, _worldliness(cue, intent)
    )


def evidence(
    search: StatementSearch, prompt_intent: Intent, findings: Sequence[Findings], budget: int
) -> list[Excerpt]:
    """The excerpts of each query's hits and statements, taken in turns, the best first."""
    placed: list[tuple[float, Excerpt]] = []
    for order, found in enumerate(findings):
        hits = list(_hit_excerpts(search, found, prompt_intent, budget))
        placed += [(place + order / 2, excerpt) for place, excerpt in enumerate(hits)]
        replies = [] if found.is_about_a_time else _replies(search, found)
        placed += [(_PLACES_PER_REPLY * (1 + place), one) for place, one in enumerate(replies)]
        # A request is mostly about something new, so what lasts matters more than what matches.
        first, step = (-0.5, 0.4) if _is_request(prompt_intent) else (1.5, 2.0)
        if found.knowing >= MIN_KNOWN:
            first += 1
        bearing = None if found.is_about_a_time else found.query.bearing
        statements = bearing_statements(search, bearing, prompt_intent, found.worldliness)
        placed += [(first + step * place + order / 2, one) for place, one in enumerate(statements)]
    placed.sort(key=lambda pair: pair[0])
    return [
        excerpt._replace(is_foremost=position < _FOREMOST_COUNT)
        for position, (_, excerpt) in enumerate(placed)
    ]


def _is_request(intent: Intent) -> bool:
    return intent.request > intent.question + intent.list


def _worldliness(cue: Cue, intent: Intent) -> float:
    """The chance that a cue is about the world at large, on which nothing personal bears."""
    if cue.speakers:
        return 0.0
    unheard = set(cue.terms[cue.passage_counts == 0].tolist())
    names_stranger = any(
        code(term) in unheard for name in find_names(cue.text) for term in terms(name)
    )
    # "Where was Ivo Serdar born?" is worded like a question about a friend.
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
    shown = []
    for hit, gap in zip(hits, max(scores) - np.array(scores), strict=True):
        is_near_best = gap <= _max_gap(hit, fit[hit.memory.id], best_fit)
        if relevance[hit.memory.id] >= MIN_PARTIAL or (is_near_best and cue.has_topic):
            shown.append(hit)
    asks_for_one = cue.asked and cue.asked.order in (Order.LATEST, Order.FIRST) and cue.has_topic
    is_conversation = any(hit.memory.episode for hit in shown)
    return shown[:_FOREMOST_COUNT] if asks_for_one and not is_conversation else shown


def _has_anything(result: RecallWithRelevance, intent: Intent, best: Hit, best_fit: float) -> bool:
    """Whether recall may know the answer, or is at least on the cue's topic."""
    cue, knowing = result.cue, result.recall.knowing
    if not cue.has_topic or (cue.asked and cue.asked.order is Order.UPCOMING):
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
    if fit < _MIN_SHARE_OF_BEST_FIT * best_fit:
        return _MAX_GAP_OF_NOTE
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


def _hit_excerpts(
    search: StatementSearch, found: Findings, intent: Intent, budget: int
) -> Iterator[Excerpt]:
    # No view was held during the search, so a hit may have been erased or forgotten since.
    entries = search.view.get_many(Entry, (hit.memory.id for hit in found.hits))
    hits = [
        hit
        for hit in found.hits
        if hit.memory.id in entries and search.view.status(hit.memory.id) == hit.memory.status
    ]
    is_list = intent.list >= _MIN_LIST_CHANCE
    for rank, hit in enumerate(_distinct_first(search, hits) if is_list else hits, start=1):
        # The answers to a list are many and short, so the best has no claim to more room.
        share = _SHARE_OF_BEST_HIT / (rank + 3 * is_list)
        max_tokens = max(int(share * budget), _MIN_TOKENS_OF_HIT)
        similarities = _similarities_by_start(search, hit, found.query)
        entry = entries[hit.memory.id]
        yield of_hit(hit.memory, entry, hit.passage, max_tokens, found.term_shares, similarities)


def _replies(search: StatementSearch, found: Findings) -> Iterator[Excerpt]:
    """The turn after each of the best, which often has what was asked for and none of its words."""
    memories = search.memories
    for hit in found.hits[:_MAX_REPLIES]:
        row = memories.row(hit.memory.id)
        after = NO_ROW if row is None else memories.rows.values["after"][row]
        if after != NO_ROW and search.allowed_rows[after] and hit.memory.voice != "document":
            for entry in search.view.entries([after]):
                is_filler = all(sentence.kind == "filler" for sentence in sentences_of(entry))
                if not is_filler and len(terms(entry.text[:_MIN_DOCUMENT_CHARS])) > 1:
                    memory, opening = search.view.memory(entry.id), entry.analysis.passages[0]
                    passage = entry.text[opening.first : opening.last]
                    yield of_hit(memory, entry, passage, _MIN_TOKENS_OF_HIT, found.term_shares, {})


def _similarities_by_start(search: StatementSearch, hit: Hit, query: Query) -> dict[int, float]:
    row = search.memories.row(hit.memory.id)
    if row is None or not search.can_compare(query.bearing):
        return {}
    slots = search.index.of(row)
    similarities = search.index.vectors.units(slots) @ query.bearing
    return dict(zip(search.table["start"][slots].tolist(), similarities.tolist(), strict=True))


def _distinct_first(search: StatementSearch, hits: list[Hit]) -> list[Hit]:
    """Put last each hit that gives the same answer as a better one."""
    vectors = search.view.index.vectors
    if not hits or not vectors.count:
        return hits
    rows = [search.memories.row(hit.memory.id) or 0 for hit in hits]
    units = unit(vectors.units(search.memories.rows.values["first"][rows]) - vectors.mean())
    is_repeat = (np.tril(units @ units.T, -1) >= _MIN_SIMILARITY_OF_SAME_ANSWER).any(axis=1)
    return [hits[position] for position in np.argsort(is_repeat, kind="stable")]
