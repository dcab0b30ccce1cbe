"""Choose the memories for a prompt: those relevant to the cue, or the strongest if it is None."""

from collections.abc import Collection
from functools import partial

import numpy as np

from ecphora import checks
from ecphora.context.excerpts import Excerpt, as_exchanges, with_conflicting_memories
from ecphora.context.layout import lay_out
from ecphora.context.results import Context
from ecphora.core import Engine
from ecphora.core.indexes.arrays import top_k
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.strength import retention
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.language.prompts import escape_as_line
from ecphora.language.token_counts import truncate_to_tokens
from ecphora.memories.use import record_shown
from ecphora.recall import reranking
from ecphora.recall.knowing import JUDGED_HITS, MIN_PARTIAL
from ecphora.recall.recall import RecallWithRelevance, recall_with_relevance
from ecphora.recall.results import Hit
from ecphora.working.fading import goals_and_hypotheses

_MAX_BUDGET_TOKENS = 10_000_000
# How many memories to fetch: one for every so many tokens of the budget, within these bounds.
_BUDGET_TOKENS_PER_MEMORY = 25
_MIN_FETCHED, _MAX_FETCHED = 10, 200
_MAX_EXTRA_FOR_EXCLUDED = 50  # more are fetched to make up for those that the caller excludes

_MAX_WHOLE_TEXT_CHARS = 1200  # for a longer memory, only the passage that matched is shown
_MAX_TOKENS_WITHOUT_CUE = 300  # with no cue, each memory is cut to this many tokens

# The weights below are hand-set, and no benchmark measures them.
# A hit of low relevance is still shown if its score is within this much of the best hit's.
_MAX_SCORE_GAP = 1.5
# Reranking could hardly ever lift a hit of lower relevance than this to `MIN_PARTIAL`.
_MIN_RELEVANCE_TO_RERANK = 0.1
# If there are goals, hits are sorted by (rank for the cue) + this * (rank for the cue plus goals).
# It is just above 1, so that the goals break a tie.
_GOAL_RANK_WEIGHT = 1.1
_EXTRA_HITS_FOR_GOALS = 10  # fetch extra, since the goals also match memories that the cue doesn't
# With no cue, these set a memory's priority; see `_strongest_memories`.
_BASE_SALIENCE = 0.5  # added to salience, so that a memory with none still has some priority
_OTHER_VOICE_FACTOR = 0.5  # for what is not in the user's own words
_PINNED_BONUS = 10  # more than any unpinned memory's priority


def assemble(
    engine: Engine, cue: str | None, *, budget: int, context: object, exclude: object, preview: bool
) -> Context:
    cue = None if cue is None else checks.cue(cue)
    budget = checks.count(budget, "budget", 0, _MAX_BUDGET_TOKENS)
    goals = goals_and_hypotheses(engine)
    context_values = checks.context(context)
    excluded_ids = checks.ids(exclude, "exclude")

    limit = min(max(budget // _BUDGET_TOKENS_PER_MEMORY, _MIN_FETCHED), _MAX_FETCHED)
    limit += min(len(excluded_ids), _MAX_EXTRA_FOR_EXCLUDED)
    goal_texts = [text for _, text in goals]
    excerpts = _choose_memories(engine, cue, goal_texts, limit, context_values, excluded_ids)
    goal_lines = [f"- {escape_as_line(kind)}: {escape_as_line(text)}" for kind, text in goals]
    with engine.view() as view:
        exchanges = as_exchanges(view, with_conflicting_memories(view, excerpts), excluded_ids)
        layout = lay_out(view, goal_lines, exchanges, budget)
    if not checks.flag(preview, "preview") and cue is not None and layout.context.memories:
        record_shown(engine, layout.ids_best_first)
    return layout.context


def _choose_memories(
    engine: Engine,
    cue: str | None,
    goals: list[str],
    limit: int,
    context: dict[str, str] | None,
    excluded_ids: Collection[str],
) -> list[Excerpt]:
    """The memories to show, best first. `goals` holds the texts of goals and hypotheses."""
    goals_text = " ".join(goals)
    if cue is None:
        excerpts: list[Excerpt] = []
        if goals:
            result = recall_with_relevance(engine, goals_text, limit=limit, context=context)
            excerpts += map(_excerpt_of, _relevant_hits(result))
        excerpts += _strongest_memories(engine, limit)
        return sorted(excerpts, key=lambda excerpt: not excerpt.memory.pinned)  # pinned first
    is_settled = partial(_is_settled, excluded_ids)
    result = recall_with_relevance(
        engine, cue, limit=limit, context=context, rerank=True, is_settled=is_settled
    )
    excerpts = [_excerpt_of(hit) for hit in _relevant_hits(result)]
    if goals and excerpts:
        return _reorder_for_goals(engine, excerpts, f"{cue} {goals_text}", context)
    return excerpts


def _relevant_hits(result: RecallWithRelevance) -> list[Hit]:
    hits = result.recall.hits
    if result.recall.verdict == "unknown" or not hits:
        return []
    # The gap leaves out the reranker's vote. Otherwise one sure answer would shut out the memories
    # that complete it, such as the second fact of a two-step question.
    scores = [hit.score - hit.votes.get(reranking.VOTE, 0.0) for hit in hits]
    min_score = max(scores) - _MAX_SCORE_GAP
    return [
        hit
        for hit, score in zip(hits, scores, strict=True)
        if result.relevance[hit.memory.id] >= MIN_PARTIAL or score >= min_score
    ]


def _is_settled(excluded_ids: Collection[str], plain: RecallWithRelevance) -> bool:
    """Whether reranking would change nothing. A hook is a new process, and need not load it then.

    That is so if no memory stands a chance, or only one does and is shown already.
    """
    shown = {hit.memory.id for hit in _relevant_hits(plain)}
    best_ids = [hit.memory.id for hit in plain.recall.hits[:JUDGED_HITS]]
    hopeful = {id for id in best_ids if plain.relevance[id] >= _MIN_RELEVANCE_TO_RERANK}
    contenders = (shown | hopeful).difference(excluded_ids)
    return len(contenders) <= 1 and contenders <= shown


def _excerpt_of(hit: Hit) -> Excerpt:
    is_long = len(hit.memory.text) > _MAX_WHOLE_TEXT_CHARS
    return Excerpt(hit.memory, hit.passage if is_long else hit.memory.text)


def _reorder_for_goals(
    engine: Engine, excerpts: list[Excerpt], cue_with_goals: str, context: dict[str, str] | None
) -> list[Excerpt]:
    """Move up the excerpts that also match the goals. None is added or dropped."""
    limit = len(excerpts) + _EXTRA_HITS_FOR_GOALS
    hits = recall_with_relevance(engine, cue_with_goals, limit=limit, context=context).recall.hits
    goal_ranks = {hit.memory.id: rank for rank, hit in enumerate(hits)}
    combined_ranks = {}
    for cue_rank, excerpt in enumerate(excerpts):
        goal_rank = goal_ranks.get(excerpt.memory.id, len(goal_ranks))
        combined_ranks[excerpt.memory.id] = cue_rank + _GOAL_RANK_WEIGHT * goal_rank
    return sorted(excerpts, key=lambda excerpt: combined_ranks[excerpt.memory.id])


def _strongest_memories(engine: Engine, limit: int) -> list[Excerpt]:
    """Current memories: the pinned first, then the least faded, most salient and most credible."""
    with engine.view() as view:
        memories = view.index.memories
        table = memories.rows.values
        retained = retention(
            table["stability"], (view.now.timestamp() - table["used_at"]) / SECONDS_PER_DAY
        )
        salience = _BASE_SALIENCE + table["salience"]
        priority = retained * salience * table["confidence"] * table["trust"]
        priority *= np.where(table["is_users"], 1, _OTHER_VOICE_FACTOR)
        is_current = memories.status.values == CURRENT
        priority = np.where(is_current, priority + _PINNED_BONUS * table["pinned"], -1)
        rows = top_k(priority, limit)
        strongest = view.memories(memories.ids_of(rows[priority[rows] >= 0]))
    return [
        Excerpt(memory, truncate_to_tokens(memory.text, _MAX_TOKENS_WITHOUT_CUE))
        for memory in strongest
    ]
