"""Search across the tiers: choose how to match for each mode, and rank the matches in one list."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from typing import Any

from ecphora import Memory, checks
from ecphora.errors import InputError
from ecphora.tiers import events, matching
from ecphora.tiers.common import Tier, as_text, check_enum, check_limit, decode_values
from ecphora.tiers.episodic import EpisodicMemory
from ecphora.tiers.event_decay import strength_of
from ecphora.tiers.matching import ItemRef, Scores, merge_scores, ref_to
from ecphora.tiers.procedural import ProceduralMemory
from ecphora.tiers.scores import is_blank, score_texts
from ecphora.tiers.semantic import SemanticMemory, find_concept, name_or_text
from ecphora.tiers.working import WorkingMemory

# The default weights of a hybrid search. They are hand-set, not fitted: the first two are those of
# the `hierarchical-memory` package, and the other two share what is left.
_HYBRID_WEIGHTS = {"semantic": 0.4, "temporal": 0.2, "contextual": 0.2, "associative": 0.2}
_ASSOCIATION_DEPTH = 2  # links
_MAX_FILTERED_MATCHES = 50  # how many events a query recalls in a search by time or context
_SEARCH_KEYWORDS = ("start_time", "end_time", "context_key", "context_value", "threshold")


class RetrievalMode(Enum):
    """How a search matches. docs/tiers.md has a table of the modes."""

    SEMANTIC = "semantic"
    TEMPORAL = "temporal"
    SPATIAL = "spatial"
    CONTEXTUAL = "contextual"
    ASSOCIATIVE = "associative"
    HYBRID = "hybrid"


@dataclass
class RetrievalResult:
    """One result of a search, with a score from 0 to 1. Only an event has a `timestamp`."""

    content: Any
    tier: str
    score: float
    metadata: dict[str, Any]
    timestamp: float | None = None


@dataclass(eq=False)
class MemoryRetrieval:
    """Searches the four tiers that it is given, for `default_top_k` results unless told otherwise.

    A brain's events count as the episodic tier, and all its other memories as the semantic tier.
    """

    working_memory: WorkingMemory
    episodic_memory: EpisodicMemory
    semantic_memory: SemanticMemory
    procedural_memory: ProceduralMemory
    default_top_k: int = 10

    def __post_init__(self) -> None:
        checks.count(self.default_top_k, "top_k")

    def search(
        self,
        query: Any,
        mode: RetrievalMode | str = RetrievalMode.SEMANTIC,
        tier: str | None = None,
        top_k: int | None = None,
        **kwargs: Any,
    ) -> list[RetrievalResult]:
        """Search the tiers. The best result comes first.

        - `query`: a text, or a vector to search concepts by. An empty text matches everything.
        - `mode`: a `RetrievalMode`, or its name in lower case.
        - `tier`: search only "working", "episodic", "semantic" or "procedural".
        - `top_k`: the most results to give.

        The `kwargs` can be:

        - `start_time`, `end_time`: only the events of this period, in seconds since the epoch.
        - `context_key`, `context_value`: only the events whose context has this value at this key.
        - `threshold`: the lowest score to give.
        """
        mode, tiers = check_enum(RetrievalMode, mode, "mode"), _tiers_to_search(tier)
        limit = self.default_top_k if top_k is None else check_limit(top_k, "top_k")
        if unknown := [name for name in kwargs if name not in _SEARCH_KEYWORDS]:
            raise InputError(
                f"A search has no argument {unknown[0]!r}: use {', '.join(_SEARCH_KEYWORDS)}."
            )
        threshold = kwargs.pop("threshold", None)
        min_score = 0.0 if threshold is None else checks.number(threshold, "threshold")
        if not isinstance(query, str):
            scores = self._match_vector(query, limit, threshold)
        elif (filtered := self._filter_events(query, mode, **kwargs)) is not None:
            scores = self._score_filtered_events(filtered, query, mode)
        elif mode is RetrievalMode.HYBRID:
            scores = self._match_hybrid(query, tiers, limit, _HYBRID_WEIGHTS)
        elif mode is RetrievalMode.ASSOCIATIVE:
            text_scores = self._match_text(query, tiers, limit)
            scores = merge_scores(text_scores, self._match_associated(query))
        else:
            scores = self._match_text(query, tiers, limit)
        high_enough = {ref: score for ref, score in scores.items() if score >= min_score}
        return self._top_results(high_enough, tiers, limit)

    def hybrid_search(
        self, query: str, weights: Mapping[str, float] | None = None, top_k: int = 10
    ) -> list[RetrievalResult]:
        """The `top_k` best results for a `query`, by a weighted mean of four scores.

        `weights` has any of these keys. A key that is left out has the weight 0.

        - "semantic": how well the item fits the query.
        - "temporal": how little an event has faded. Other items score 1.
        - "contextual": how well an event's context fits the query.
        - "associative": how near the item is to the query in the graph.
        """
        if not isinstance(weights, Mapping | None) or set(weights or ()) - set(_HYBRID_WEIGHTS):
            raise InputError(
                f"The weights must be a map whose keys are among {', '.join(_HYBRID_WEIGHTS)}."
            )
        weights = weights or _HYBRID_WEIGHTS
        checked_weights = {
            name: checks.number(weights.get(name, 0), "weight", 0, 1e9) for name in _HYBRID_WEIGHTS
        }
        if not any(checked_weights.values()):
            raise InputError("The weights are all zero: raise one.")
        limit, tiers = check_limit(top_k, "top_k"), set(Tier)
        scores = self._match_hybrid(query, tiers, limit, checked_weights)
        return self._top_results(scores, tiers, limit)

    def associative_search(
        self, seed_item: str, tier: str, max_depth: int = 2, top_k: int = 10
    ) -> list[RetrievalResult]:
        """What the graph links to an item. A result scores 1, less 0.2 for each link on the way.

        - `seed_item`: a name or an event's id to start from. It is not among the results.
        - `tier`: the tier to give results from.
        - `max_depth`: the most links to follow, up to 4.
        - `top_k`: the most results to give.
        """
        scores = self._match_associated(seed_item, checks.count(max_depth, "max_depth", 0, 4))
        without_seed = {ref: score for ref, score in scores.items() if score < 1}
        return self._top_results(without_seed, _tiers_to_search(tier), check_limit(top_k, "top_k"))

    def _match_text(self, query: str, tiers: set[Tier], limit: int) -> Scores:
        scores: Scores = {}
        if Tier.WORKING in tiers:
            scores |= matching.match_working_items(self.working_memory.brain, query)
        if Tier.PROCEDURAL in tiers:
            scores |= matching.match_skills(self.procedural_memory.brain, query)
        if Tier.EPISODIC in tiers:
            scores |= matching.match_events(self.episodic_memory, query, limit)
        if Tier.SEMANTIC in tiers:
            scores |= matching.match_semantic(self.semantic_memory.brain, query, limit)
        return scores

    def _match_vector(self, vector: Any, limit: int, threshold: float | None) -> Scores:
        return {
            ItemRef(Tier.SEMANTIC, concept.id): score
            for name, score in self.semantic_memory.similarity_search(vector, limit, threshold)
            if (concept := find_concept(self.semantic_memory.brain, name))
        }

    def _match_associated(self, cue: str, depth: int = _ASSOCIATION_DEPTH) -> Scores:
        scores: Scores = {}
        concepts_brain = self.semantic_memory.brain
        # Tiers that were made separately have a brain each, and both graphs are searched.
        for brain in dict.fromkeys((self.episodic_memory.brain, concepts_brain)):
            associated = matching.match_associated(brain, concepts_brain, cue, depth)
            scores = merge_scores(scores, associated)
        return scores

    def _match_hybrid(
        self, query: str, tiers: set[Tier], limit: int, weights: dict[str, float]
    ) -> Scores:
        brain, decay_rate = self.episodic_memory.brain, self.episodic_memory.decay_rate
        text_scores = self._match_text(query, tiers, limit)
        association_scores = self._match_associated(query)
        candidates = list(text_scores | association_scores)
        strengths = dict.fromkeys(candidates, 1.0)  # only events fade
        context_texts: dict[ItemRef, str] = {}
        for ref in candidates:
            if ref.tier is Tier.EPISODIC and (event := events.find(brain, ref.id)):
                strengths[ref] = strength_of(event, decay_rate)
                if context := events.context_of(event):
                    context_texts[ref] = as_text(context)
        parts: dict[str, Scores] = {
            "semantic": text_scores,
            "temporal": strengths,
            "contextual": score_texts(brain, query, context_texts),
            "associative": association_scores,
        }
        total_weight = sum(weights.values())
        return {
            ref: sum(weights[name] * parts[name].get(ref, 0) for name in parts) / total_weight
            for ref in candidates
        }

    def _filter_events(
        self,
        query: str,
        mode: RetrievalMode,
        start_time: object = None,
        end_time: object = None,
        context_key: str | None = None,
        context_value: Any = None,
    ) -> list[Memory] | None:
        """The events with the wanted time or context, oldest first; None if neither is asked for.

        With no `context_key`, a contextual or spatial search takes the query as the wanted value.
        """
        by_time = mode is RetrievalMode.TEMPORAL or (start_time, end_time) != (None, None)
        is_context_mode = mode in (RetrievalMode.CONTEXTUAL, RetrievalMode.SPATIAL)
        needs_key = context_value is not None or (is_context_mode and is_blank(query))
        if needs_key and context_key is None:
            raise InputError("A contextual search needs context_key and context_value, or a query.")
        if not (by_time or is_context_mode or context_key is not None):
            return None
        brain = self.episodic_memory.brain
        if by_time:
            candidates = events.between(brain, start_time, end_time)
        else:
            candidates = events.oldest_first(brain)
        if context_key is not None:
            return events.with_context(candidates, context_key, context_value)
        if mode is RetrievalMode.SPATIAL:
            return events.with_context(candidates, "location", query)
        if mode is RetrievalMode.CONTEXTUAL:
            return [event for event in candidates if query in events.context_of(event).values()]
        return candidates

    def _score_filtered_events(
        self, filtered: list[Memory], query: str, mode: RetrievalMode
    ) -> Scores:
        """Score the events from `_filter_events`: by the query, or else by time or importance."""
        newest_first = [ref_to(event) for event in reversed(filtered)]
        if is_blank(query) and mode is RetrievalMode.TEMPORAL:
            return dict.fromkeys(newest_first, 1.0)  # equal scores keep this order
        if is_blank(query) or mode is RetrievalMode.SPATIAL or not filtered:
            return {ref_to(event): events.importance_of(event) for event in filtered}
        period = {"since": filtered[0].at, "until": filtered[-1].at}
        scores = matching.match_events(self.episodic_memory, query, _MAX_FILTERED_MATCHES, **period)
        # In these two modes the query only orders the events. In the others it also selects them.
        keeps_unmatched = mode in (RetrievalMode.TEMPORAL, RetrievalMode.CONTEXTUAL)
        kept = [ref for ref in newest_first if keeps_unmatched or ref in scores]
        return {ref: scores.get(ref, 0.0) for ref in kept}

    def _top_results(self, scores: Scores, tiers: set[Tier], limit: int) -> list[RetrievalResult]:
        ranked = sorted(scores, key=lambda ref: -scores[ref])
        results = (self._load_result(ref, scores[ref]) for ref in ranked if ref.tier in tiers)
        return list(islice(filter(None, results), limit))

    def _load_result(self, ref: ItemRef, score: float) -> RetrievalResult | None:
        """None if the item has been removed since it was matched."""
        tier, id = ref
        if tier is Tier.WORKING and id in (contents := self.working_memory.items()):
            return RetrievalResult(contents[id], tier.value, score, {"key": id})
        if tier is Tier.EPISODIC and (event := events.find(self.episodic_memory.brain, id)):
            metadata = {"emotional_valence": event.valence, "context": events.context_of(event)}
            return RetrievalResult(event.text, tier.value, score, metadata, event.at.timestamp())
        if tier is Tier.SEMANTIC and (memory := self.semantic_memory.brain.get(id)):
            content = name_or_text(memory)
            return RetrievalResult(content, tier.value, score, self._concept_metadata(content))
        if tier is Tier.PROCEDURAL and (skill := self.procedural_memory.get_skill(id)):
            metadata = {
                "mastery_level": skill.mastery_level,
                "practice_count": skill.practice_count,
                "success_rate": skill.success_rate,
            }
            return RetrievalResult(id, tier.value, score, metadata)
        return None

    def _concept_metadata(self, name: str) -> dict[str, Any]:
        if (concept := find_concept(self.semantic_memory.brain, name)) is None:
            return {"attributes": {}, "associations": []}
        associations = sorted(self.semantic_memory.get_associations(name))
        return {"attributes": decode_values(concept.attributes), "associations": associations}


def _tiers_to_search(tier: str | None) -> set[Tier]:
    return set(Tier) if tier is None else {check_enum(Tier, tier, "tier")}
