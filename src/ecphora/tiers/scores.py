"""Search a brain, with scores from 0 to 1 as the tiers' API requires, and drop unrelated results.

`Brain.recall` ranks well, but its scores have no fixed range. `Brain.fit` gives any text a score
from 0 to 1. So the order comes from recall, and the scale and the cut-off come from fit.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from ecphora import Brain, Hit, Memory
from ecphora.settings import MAX_HITS
from ecphora.tiers.event_decay import DEFAULT_DECAY_RATE, rerank
from ecphora.tiers.events import EVENT

Key = TypeVar("Key")

# Unrelated texts can have a fit of up to about this. Hand-set; tests/tiers/test_retrieval.py checks
# that related results are kept and unrelated ones left out.
_MIN_FIT = 0.2
# Before reranking, recall gives this many hits past the limit, since a lower hit may move up.
_EXTRA_HITS = 50


class ScoredMemory(NamedTuple):
    memory: Memory
    score: float


def is_blank(query: object) -> bool:
    """Whether a query is an empty text, which in the tiers matches everything."""
    return isinstance(query, str) and not query.strip()


def search_memories(brain: Brain, query: str, limit: int, **filters: Any) -> list[ScoredMemory]:
    """The memories that fit a query, best first. `filters` go to `Brain.recall`."""
    if not limit:
        return []
    if is_blank(query):
        newest = brain.memories(newest_first=True, limit=limit, **filters)
        return [ScoredMemory(memory, 1.0) for memory in newest]
    return _score_hits(brain, query, brain.recall(query, limit=limit, **filters).hits)


def search_events(
    brain: Brain, query: str, limit: int, decay_rate: float, **filters: Any
) -> list[ScoredMemory]:
    """Like `search_memories`, for events that fade at a `decay_rate`."""
    filters |= {"kind": EVENT, "history": True}
    if decay_rate == DEFAULT_DECAY_RATE or not limit or is_blank(query):
        return search_memories(brain, query, limit, **filters)
    hits = brain.recall(query, limit=min(limit + _EXTRA_HITS, MAX_HITS), **filters).hits
    return _score_hits(brain, query, rerank(hits, decay_rate)[:limit])


def score_texts(brain: Brain, query: str, texts: Mapping[Key, str]) -> dict[Key, float]:
    """Score texts that recall can't search, such as skills' names. The unrelated are left out."""
    if is_blank(query):
        return dict.fromkeys(texts, 1.0)
    fits = zip(texts, brain.fit(query, texts.values()), strict=True)
    return {key: fit for key, fit in fits if fit >= _MIN_FIT}


def _score_hits(brain: Brain, query: str, hits: list[Hit]) -> list[ScoredMemory]:
    """Drop the unrelated hits. Scale the rest so that the first hit's score is the highest fit."""
    fits = brain.fit(query, [hit.passage for hit in hits])
    related = [hit for hit, fit in zip(hits, fits, strict=True) if fit >= _MIN_FIT]
    scale = max(fits) / related[0].score if related and related[0].score > 0 else 0.0
    return [ScoredMemory(hit.memory, min(max(hit.score * scale, 0.0), 1.0)) for hit in related]
