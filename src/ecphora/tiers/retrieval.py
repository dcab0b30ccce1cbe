"""Search across the tiers. The engine finds and scores; this puts its answers in one list."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from ecphora import Memory, checks
from ecphora.errors import InputError
from ecphora.results.graph import Graph
from ecphora.tiers.common import Tier, as_text, choice, limit_of, unpacked
from ecphora.tiers.episodic import EVENT, EpisodicMemory, context_of, importance_of, in_context
from ecphora.tiers.procedural import ProceduralMemory, Skill
from ecphora.tiers.scores import fitting, is_blank, recalled
from ecphora.tiers.semantic import SemanticMemory, name_of
from ecphora.tiers.working import WorkingMemory

_WEIGHTS = {"semantic": 0.4, "temporal": 0.2, "contextual": 0.2, "associative": 0.2}
_LOST_PER_STEP = 0.2  # of an association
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
    id: str = field(default="", repr=False)  # a memory's id, an item's key or a skill's name


Results = list[RetrievalResult]


class MemoryRetrieval:
    """Events are the episodic tier. Concepts, and every other kind of memory, are the semantic."""

    def __init__(
        self,
        working_memory: WorkingMemory,
        episodic_memory: EpisodicMemory,
        semantic_memory: SemanticMemory,
        procedural_memory: ProceduralMemory,
        default_top_k: int = 10,
    ) -> None:
        self.working, self.episodic = working_memory, episodic_memory
        self.semantic, self.procedural = semantic_memory, procedural_memory
        self.default_top_k = checks.count(default_top_k, "top_k")

    def search(
        self,
        query: Any,
        mode: RetrievalMode | str = RetrievalMode.SEMANTIC,
        tier: str | None = None,
        top_k: int | None = None,
        **kwargs: Any,
    ) -> Results:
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
            return _best(self._by_vector(query, most, threshold), tiers, most)
        events = self._chosen_events(query, mode, **kwargs)
        if events is not None:
            found = self._among(events, query, mode)
        elif mode is RetrievalMode.HYBRID:
            found = self._blend(query, tiers, most, _WEIGHTS)
        elif mode is RetrievalMode.ASSOCIATIVE:
            found = self._matches(query, tiers, most) + self._associates(query, depth=2)
        else:
            found = self._matches(query, tiers, most)
        return _best([result for result in found if result.score >= least], tiers, most)

    def hybrid_search(
        self, query: str, weights: Mapping[str, float] | None = None, top_k: int = 10
    ) -> Results:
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
        return _best(self._blend(query, set(Tier), most, shares), set(Tier), most)

    def associative_search(
        self, seed_item: str, tier: str, max_depth: int = 2, top_k: int = 10
    ) -> Results:
        """What the graph joins to a name or an event's id. Each step costs 0.2 of the score."""
        found = self._associates(seed_item, checks.count(max_depth, "max_depth", 0, 4))
        others = [result for result in _distinct(found).values() if result.score < 1]
        return _best(others, _tiers(tier), limit_of(top_k, "top_k"))

    def _matches(self, query: str, tiers: set[Tier], most: int) -> Results:
        found: Results = []
        if Tier.WORKING in tiers:
            held = self.working.items()
            texts = {key: f"{key}: {as_text(content)}" for key, content in held.items()}
            for key, fit in fitting(self.working.brain, query, texts).items():
                found.append(RetrievalResult(held[key], "working", fit, {"key": key}, id=key))
        if Tier.PROCEDURAL in tiers:
            skills = {skill.name: skill for skill in self.procedural.skills()}
            texts = {name: _described(skill) for name, skill in skills.items()}
            fits = fitting(self.procedural.brain, query, texts)
            found += [_of_skill(skills[name], fit) for name, fit in fits.items()]
        memories = []
        if Tier.EPISODIC in tiers:
            memories += recalled(self.episodic.brain, query, most, kind=EVENT, history=True)
        if Tier.SEMANTIC in tiers:
            brain = self.semantic.brain
            memories += recalled(brain, query, most, kind="concept")
            others = recalled(brain, query, most)
            memories += [pair for pair in others if pair[0].kind not in (EVENT, "concept")]
        return found + [self._of_memory(memory, score) for memory, score in memories]

    def _by_vector(self, vector: Any, most: int, threshold: float | None) -> Results:
        found = self.semantic.similarity_search(vector, most, threshold)
        return [result for name, score in found for result in self._of_concept(name, score)]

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
        if context_key is None and (context_value is not None or (is_placed and not query.strip())):
            raise InputError("A contextual search needs context_key and context_value, or a query.")
        if not (is_timed or is_placed or context_key is not None):
            return None
        episodic = self.episodic
        events = episodic.between(start_time, end_time) if is_timed else [*episodic.memories()]
        if context_key is not None:
            return in_context(events, context_key, context_value)
        if mode is RetrievalMode.SPATIAL:
            return in_context(events, "location", query)
        return [event for event in events if not is_placed or query in context_of(event).values()]

    def _among(self, events: list[Memory], query: str, mode: RetrievalMode) -> Results:
        """With no query, the newest or the most important first. With one, its matches first."""
        if not query.strip() or mode is RetrievalMode.SPATIAL:
            if mode is RetrievalMode.TEMPORAL:
                return [self._of_memory(event, 1.0) for event in reversed(events)]
            return [self._of_memory(event, importance_of(event)) for event in events]
        if not events:
            return []
        times = [event.at for event in events]
        filters = {"kind": EVENT, "history": True, "since": min(times), "until": max(times)}
        hits = recalled(self.episodic.brain, query, _MOST_COMPARED, **filters)
        scores = {memory.id: score for memory, score in hits}
        is_listing = mode in (RetrievalMode.TEMPORAL, RetrievalMode.CONTEXTUAL)
        kept = [event for event in reversed(events) if is_listing or event.id in scores]
        return [self._of_memory(event, scores.get(event.id, 0.0)) for event in kept]

    def _associates(self, cue: str, depth: int) -> Results:
        found = []
        brains = dict.fromkeys((self.episodic.brain, self.semantic.brain))
        for brain in () if is_blank(cue) else brains:
            graph = brain.graph(cue, depth=depth)
            steps = _steps(graph)
            for node in graph.nodes:
                if node.id not in steps:
                    continue
                score = 1 - _LOST_PER_STEP * steps[node.id]
                if node.kind != "memory":
                    found += self._of_concept(node.text, score)
                elif (memory := brain.get(node.id)) and memory.status != "forgotten":
                    found.append(self._of_memory(memory, score))
        return found

    def _blend(self, query: str, tiers: set[Tier], most: int, weights: dict[str, float]) -> Results:
        matches = _distinct(self._matches(query, tiers, most))
        associates = _distinct(self._associates(query, depth=2))
        found = associates | matches
        contexts = {
            place: as_text(result.metadata["context"])
            for place, result in found.items()
            if result.metadata.get("context")
        }
        votes = {
            "semantic": {place: result.score for place, result in matches.items()},
            "associative": {place: result.score for place, result in associates.items()},
            "contextual": fitting(self.episodic.brain, query, contexts),
            "temporal": {place: self._strength(result) for place, result in found.items()},
        }
        total = sum(weights.values())
        return [
            replace(
                result, score=sum(weights[way] * votes[way].get(place, 0) for way in votes) / total
            )
            for place, result in found.items()
        ]

    def _strength(self, result: RetrievalResult) -> float:
        memory = self.episodic.memory(result.id) if result.tier == "episodic" else None
        return memory.strength if memory else 1.0  # only events age

    def _of_concept(self, name: str, score: float) -> Results:
        brain = self.semantic.brain
        concept = brain.concepts.get(name) if name in self.semantic else None
        memory = brain.get(concept.id) if concept else None
        return [self._of_memory(memory, score)] if memory else []

    def _of_memory(self, memory: Memory, score: float) -> RetrievalResult:
        if memory.kind == EVENT:
            felt = {"emotional_valence": memory.valence, "context": context_of(memory)}
            at = memory.at.timestamp()
            return RetrievalResult(memory.text, "episodic", score, felt, at, memory.id)
        name = name_of(memory)
        concept = self.semantic.brain.concepts.get(name) if name in self.semantic else None
        metadata = {
            "attributes": unpacked(concept.attributes) if concept else {},
            "associations": sorted(self.semantic.get_associations(name)) if concept else [],
        }
        return RetrievalResult(name, "semantic", score, metadata, id=memory.id)


def _tiers(tier: str | None) -> set[Tier]:
    return set(Tier) if tier is None else {choice(Tier, tier, "tier")}


def _described(skill: Skill) -> str:
    return ", ".join([skill.name, *map(as_text, skill.attributes.values())])


def _of_skill(skill: Skill, score: float) -> RetrievalResult:
    metadata = {
        "mastery_level": skill.mastery_level,
        "practice_count": skill.practice_count,
        "success_rate": skill.success_rate,
    }
    return RetrievalResult(skill.name, "procedural", score, metadata, id=skill.name)


def _steps(graph: Graph) -> dict[str, int]:
    """How many links lie between the graph's first node and each other, not by way of a date."""
    dates = {node.id for node in graph.nodes[1:] if node.kind == "time"}
    steps = {node.id: 0 for node in graph.nodes[:1]}
    reached = list(steps)
    for near in reached:
        for link in graph.links:
            far = {link.start: link.end, link.end: link.start}.get(near)
            if far is not None and far not in steps and far not in dates:
                steps[far] = steps[near] + 1
                reached.append(far)
    return {id: count for id, count in steps.items() if count * _LOST_PER_STEP < 1}


def _distinct(results: Results) -> dict[tuple[str, str], RetrievalResult]:
    """Each thing once, with its best score, the best first."""
    found: dict[tuple[str, str], RetrievalResult] = {}
    for result in sorted(results, key=lambda result: -result.score):
        found.setdefault((result.tier, result.id), result)
    return found


def _best(results: Results, tiers: set[Tier], most: int) -> Results:
    return [result for result in _distinct(results).values() if Tier(result.tier) in tiers][:most]
