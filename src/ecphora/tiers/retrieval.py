"""Search across the tiers. The engine finds and scores; this puts its answers in one list."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from typing import Any

from ecphora import Memory, checks
from ecphora.errors import InputError
from ecphora.tiers import events, finding
from ecphora.tiers.common import Tier, as_text, choice, limit_of, unpacked
from ecphora.tiers.episodic import EpisodicMemory
from ecphora.tiers.finding import Found, Place, best_of, place_of
from ecphora.tiers.procedural import ProceduralMemory
from ecphora.tiers.scores import fitting, is_blank
from ecphora.tiers.semantic import SemanticMemory, concept_named, name_of
from ecphora.tiers.working import WorkingMemory

_WEIGHTS = {"semantic": 0.4, "temporal": 0.2, "contextual": 0.2, "associative": 0.2}
_DEPTH = 2  # of association, in links
_MOST_COMPARED = 50  # events that a query is matched with, under a filter
_KEYWORDS = ("start_time", "end_time", "context_key", "context_value", "threshold")


class RetrievalMode(Enum):
    SEMANTIC = "semantic"
    TEMPORAL = "temporal"
    SPATIAL = "spatial"
    CONTEXTUAL = "contextual"
    ASSOCIATIVE = "associative"
    HYBRID = "hybrid"


@dataclass
class RetrievalResult:
    """One thing that was found, with a score from 0 to 1."""

    content: Any
    tier: str
    score: float
    metadata: dict[str, Any]
    timestamp: float | None = None


@dataclass(eq=False)
class MemoryRetrieval:
    """Events are the episodic tier. Concepts, and every other kind of memory, are the semantic."""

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
        """Search by a text, or concepts by a vector.

        `start_time` and `end_time`, or `context_key` and `context_value`, choose among events.
        `threshold` is the lowest score to give.
        """
        mode, tiers = choice(RetrievalMode, mode, "mode"), _tiers(tier)
        most = self.default_top_k if top_k is None else limit_of(top_k, "top_k")
        if unknown := [name for name in kwargs if name not in _KEYWORDS]:
            raise InputError(
                f"A search has no argument {unknown[0]!r}: use {', '.join(_KEYWORDS)}."
            )
        threshold = kwargs.pop("threshold", None)
        least = 0.0 if threshold is None else checks.number(threshold, "threshold")
        if not isinstance(query, str):
            found = self._near(query, most, threshold)
        elif (chosen := self._chosen_events(query, mode, **kwargs)) is not None:
            found = self._among(chosen, query, mode)
        elif mode is RetrievalMode.HYBRID:
            found = self._blend(query, tiers, most, _WEIGHTS)
        elif mode is RetrievalMode.ASSOCIATIVE:
            found = best_of(self._matches(query, tiers, most), self._associates(query))
        else:
            found = self._matches(query, tiers, most)
        return self._best(
            {place: found[place] for place in found if found[place] >= least}, tiers, most
        )

    def hybrid_search(
        self, query: str, weights: Mapping[str, float] | None = None, top_k: int = 10
    ) -> list[RetrievalResult]:
        """A weighted mean of fit, strength ("temporal"), fit to the context, and association."""
        if not isinstance(weights, Mapping | None) or set(weights or ()) - set(_WEIGHTS):
            raise InputError(
                f"The weights must be a map whose keys are among {', '.join(_WEIGHTS)}."
            )
        given = weights or _WEIGHTS
        shares = {name: checks.number(given.get(name, 0), "weight", 0, 1e9) for name in _WEIGHTS}
        if not any(shares.values()):
            raise InputError("The weights are all zero: raise one.")
        most = limit_of(top_k, "top_k")
        return self._best(self._blend(query, set(Tier), most, shares), set(Tier), most)

    def associative_search(
        self, seed_item: str, tier: str, max_depth: int = 2, top_k: int = 10
    ) -> list[RetrievalResult]:
        """What the graph joins to a name or an event's id. Each step costs 0.2 of the score."""
        found = self._associates(seed_item, checks.count(max_depth, "max_depth", 0, 4))
        others = {place: score for place, score in found.items() if score < 1}
        return self._best(others, _tiers(tier), limit_of(top_k, "top_k"))

    def _matches(self, query: str, tiers: set[Tier], most: int) -> Found:
        found: Found = {}
        if Tier.WORKING in tiers:
            found |= finding.in_working(self.working_memory.brain, query)
        if Tier.PROCEDURAL in tiers:
            found |= finding.in_skills(self.procedural_memory.brain, query)
        if Tier.EPISODIC in tiers:
            found |= finding.in_events(self.episodic_memory.brain, query, most)
        if Tier.SEMANTIC in tiers:
            found |= finding.in_knowledge(self.semantic_memory.brain, query, most)
        return found

    def _near(self, vector: Any, most: int, threshold: float | None) -> Found:
        return {
            (Tier.SEMANTIC, concept.id): score
            for name, score in self.semantic_memory.similarity_search(vector, most, threshold)
            if (concept := concept_named(self.semantic_memory.brain, name))
        }

    def _chosen_events(
        self,
        query: str,
        mode: RetrievalMode,
        start_time: object = None,
        end_time: object = None,
        context_key: str | None = None,
        context_value: Any = None,
    ) -> list[Memory] | None:
        """The events that pass the filters, or None if the search has no filter."""
        is_timed = mode is RetrievalMode.TEMPORAL or (start_time, end_time) != (None, None)
        is_placed = mode in (RetrievalMode.CONTEXTUAL, RetrievalMode.SPATIAL)
        if context_key is None and (context_value is not None or (is_placed and is_blank(query))):
            raise InputError("A contextual search needs context_key and context_value, or a query.")
        if not (is_timed or is_placed or context_key is not None):
            return None
        brain = self.episodic_memory.brain
        chosen = events.between(brain, start_time, end_time) if is_timed else events.every(brain)
        if context_key is not None:
            return events.in_context(chosen, context_key, context_value)
        if mode is RetrievalMode.SPATIAL:
            return events.in_context(chosen, "location", query)
        if is_placed:
            return [event for event in chosen if query in events.context_of(event).values()]
        return chosen

    def _among(self, chosen: list[Memory], query: str, mode: RetrievalMode) -> Found:
        """With no query, the newest or the most important first. With one, its matches first."""
        newest_first = [place_of(event) for event in reversed(chosen)]
        if is_blank(query) and mode is RetrievalMode.TEMPORAL:
            return dict.fromkeys(newest_first, 1.0)
        if is_blank(query) or mode is RetrievalMode.SPATIAL or not chosen:
            return {place_of(event): events.importance_of(event) for event in chosen}
        period = {"since": chosen[0].at, "until": chosen[-1].at}
        matches = finding.in_events(self.episodic_memory.brain, query, _MOST_COMPARED, **period)
        is_listing = mode in (RetrievalMode.TEMPORAL, RetrievalMode.CONTEXTUAL)
        kept = [place for place in newest_first if is_listing or place in matches]
        return {place: matches.get(place, 0.0) for place in kept}

    def _associates(self, cue: str, depth: int = _DEPTH) -> Found:
        found: Found = {}
        concepts = self.semantic_memory.brain
        for brain in dict.fromkeys((self.episodic_memory.brain, concepts)):
            found = best_of(found, finding.associates(brain, concepts, cue, depth))
        return found

    def _blend(self, query: str, tiers: set[Tier], most: int, weights: dict[str, float]) -> Found:
        brain = self.episodic_memory.brain
        matches, associates = self._matches(query, tiers, most), self._associates(query)
        strengths = dict.fromkeys(matches | associates, 1.0)  # only events age
        contexts: dict[Place, str] = {}
        for tier, id in strengths:
            if tier is Tier.EPISODIC and (event := events.find(brain, id)):
                strengths[tier, id] = event.strength
                if context := events.context_of(event):
                    contexts[tier, id] = as_text(context)
        votes: dict[str, Found] = {
            "semantic": matches,
            "temporal": strengths,
            "contextual": fitting(brain, query, contexts),
            "associative": associates,
        }
        total = sum(weights.values())
        return {
            place: sum(weights[way] * votes[way].get(place, 0) for way in votes) / total
            for place in strengths
        }

    def _best(self, found: Found, tiers: set[Tier], most: int) -> list[RetrievalResult]:
        ranked = sorted(found, key=lambda place: -found[place])
        results = (self._result(place, found[place]) for place in ranked if place[0] in tiers)
        return list(islice(filter(None, results), most))

    def _result(self, place: Place, score: float) -> RetrievalResult | None:
        """None if the thing has gone since it was found."""
        tier, id = place
        if tier is Tier.WORKING and id in (held := self.working_memory.items()):
            return RetrievalResult(held[id], tier.value, score, {"key": id})
        if tier is Tier.EPISODIC and (event := events.find(self.episodic_memory.brain, id)):
            felt = {"emotional_valence": event.valence, "context": events.context_of(event)}
            return RetrievalResult(event.text, tier.value, score, felt, event.at.timestamp())
        if tier is Tier.SEMANTIC and (memory := self.semantic_memory.brain.get(id)):
            name = name_of(memory)
            return RetrievalResult(name, tier.value, score, self._known_of(name))
        if tier is Tier.PROCEDURAL and (skill := self.procedural_memory.get_skill(id)):
            fields = ("mastery_level", "practice_count", "success_rate")
            return RetrievalResult(
                id, tier.value, score, {name: getattr(skill, name) for name in fields}
            )
        return None

    def _known_of(self, name: str) -> dict[str, Any]:
        if (concept := concept_named(self.semantic_memory.brain, name)) is None:
            return {"attributes": {}, "associations": []}
        associations = sorted(self.semantic_memory.get_associations(name))
        return {"attributes": unpacked(concept.attributes), "associations": associations}


def _tiers(tier: str | None) -> set[Tier]:
    return set(Tier) if tier is None else {choice(Tier, tier, "tier")}
