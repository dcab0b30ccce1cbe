"""The engine's order and its measure of fit, as the scores from 0 to 1 that the tiers give."""

from collections.abc import Mapping
from typing import Any, TypeVar

from ecphora import Brain, Memory

T = TypeVar("T")

_UNRELATED = 0.2  # a fit under this is what any two texts may have


def is_blank(query: object) -> bool:
    """An empty query asks for everything."""
    return isinstance(query, str) and not query.strip()


def recalled(brain: Brain, query: str, limit: int, **filters: Any) -> list[tuple[Memory, float]]:
    """The hits that fit the query, in recall's order. The first scores the best fit among them."""
    if not limit:
        return []
    if is_blank(query):
        newest = brain.memories(newest_first=True, limit=limit, **filters)
        return [(memory, 1.0) for memory in newest]
    hits = brain.recall(query, limit=limit, **filters).hits
    fits = brain.fit(query, [hit.passage for hit in hits])
    kept = [hit for hit, fit in zip(hits, fits, strict=True) if fit >= _UNRELATED]
    scale = max(fits) / kept[0].score if kept and kept[0].score > 0 else 0.0
    return [(hit.memory, min(max(hit.score * scale, 0.0), 1.0)) for hit in kept]


def fitting(brain: Brain, query: str, texts: Mapping[T, str]) -> dict[T, float]:
    """The fit of those texts that bear on the query, for things that are not memories."""
    if is_blank(query):
        return dict.fromkeys(texts, 1.0)
    fits = zip(texts, brain.fit(query, texts.values()), strict=True)
    return {thing: fit for thing, fit in fits if fit >= _UNRELATED}
