"""The episodic tier: the brain's memories of kind "event"."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from ecphora import Brain, Memory, checks
from ecphora.tiers.common import (
    Accesses,
    as_text,
    has_no_effect,
    limit_of,
    moment,
    packed,
    unpacked,
)
from ecphora.tiers.scores import recalled

EVENT = "event"
_TAG = "episodic"  # only what this tier added counts against its capacity
_DECAY_RATE = 0.1


@dataclass
class EpisodicEvent:
    """An event as it stands now. Times are in seconds since the epoch."""

    content: str
    timestamp: float = 0.0
    emotional_valence: float = 0.0
    importance: float = 0.5
    context: dict[str, Any] = field(default_factory=dict)
    access_count: int = 0
    last_accessed: float = 0.0
    id: str = ""  # the memory's


class EpisodicMemory:
    """Events. Past the capacity the weakest are forgotten, and `Brain.restore` brings them back."""

    def __init__(
        self,
        capacity: int = 1000,
        decay_rate: float = _DECAY_RATE,
        emotion_boost: float = 0.2,
        *,
        brain: Brain | None = None,
    ) -> None:
        self.capacity = checks.count(capacity, "capacity", 1, 2**40)
        self.emotion_boost = checks.number(emotion_boost, "emotion_boost")
        self.decay_rate = checks.number(decay_rate, "decay_rate")
        if decay_rate != _DECAY_RATE:
            has_no_effect("decay_rate")
        self.brain = brain or Brain(":memory:")
        self._accesses = Accesses(self.brain)

    def __len__(self) -> int:
        return sum(1 for _ in self.memories())

    def __repr__(self) -> str:
        return f"EpisodicMemory(events={len(self)}, capacity={self.capacity})"

    def add(
        self,
        content: str,
        emotional_valence: float = 0.0,
        importance: float | None = None,
        context: Mapping[str, Any] | None = None,
    ) -> str:
        """Record an event. Returns its id."""
        valence = checks.number(emotional_valence, "emotional_valence", -1)
        if importance is None:
            importance = min(0.5 + self.emotion_boost * abs(valence) + 0.1 * bool(context), 1.0)
        return self.record(
            content, at=self.brain.now, valence=valence, importance=importance, context=context
        )

    def record(self, content: str, *, context: Mapping[str, Any] | None, **arguments: Any) -> str:
        """Like `add`, with the arguments of `Brain.remember`."""
        # The engine's context holds short texts. Whatever else there is goes in the data.
        given = packed(context, "context")
        checks.plain_data(given, "context")
        texts = {name: as_text(value)[:500] for name, value in (context or {}).items()}
        labels = {name: text for name, text in texts.items() if name.strip() and text.strip()}
        data = None if labels == given else {"context": given}
        memory = self.brain.remember(
            content, kind=EVENT, tags=[_TAG], context=labels, data=data, **arguments
        )
        self.brain.trim(self.capacity, tags=[_TAG])
        return memory.id

    def get(self, event_id: str) -> EpisodicEvent | None:
        """An event by its id. Fetching it counts as a use, which slows its fading."""
        memory = self.memory(event_id)
        if memory is None:
            return None
        self._accesses.note(memory.id)
        return self.event(self.brain.feedback(memory.id, "used"))

    def retrieve_by_time(
        self, start_time: float | None = None, end_time: float | None = None, limit: int = 10
    ) -> list[EpisodicEvent]:
        """Those of a period, by default the 24 hours before its end; the oldest first."""
        return self._first(self.between(start_time, end_time), limit)

    def retrieve_by_emotion(
        self, min_valence: float = -1.0, max_valence: float = 1.0, limit: int = 10
    ) -> list[EpisodicEvent]:
        lowest = checks.number(min_valence, "min_valence", -1)
        highest = checks.number(max_valence, "max_valence", lowest)
        felt = (memory for memory in self.memories() if lowest <= memory.valence <= highest)
        return self._first(by_importance(felt), limit)

    def retrieve_by_context(
        self, context_key: str, context_value: Any, limit: int = 10
    ) -> list[EpisodicEvent]:
        found = in_context(self.memories(), context_key, context_value)
        return self._first(by_importance(found), limit)

    def get_recent_events(self, limit: int = 10) -> list[EpisodicEvent]:
        return self._first(sorted(self.memories(), key=lambda memory: memory.at)[::-1], limit)

    def get_important_events(self, limit: int = 10) -> list[EpisodicEvent]:
        return self._first(by_importance(self.memories()), limit)

    def search(self, query: str, limit: int = 10) -> list[tuple[EpisodicEvent, float]]:
        """The events that a query recalls, the best first, with scores from 0 to 1."""
        found = recalled(self.brain, query, limit_of(limit), kind=EVENT, history=True)
        return [(self.event(memory), score) for memory, score in found]

    def memories(self) -> Iterable[Memory]:
        """Every event that is not forgotten. One that was superseded did still happen."""
        return self.brain.memories(kind=EVENT, history=True)

    def memory(self, event_id: str) -> Memory | None:
        memory = self.brain.get(event_id)
        return memory if memory and memory.kind == EVENT and memory.status != "forgotten" else None

    def between(self, start_time: object, end_time: object) -> list[Memory]:
        until = self.brain.now if end_time is None else moment(end_time, "end_time")
        since = until - timedelta(1) if start_time is None else moment(start_time, "start_time")
        if since > until and end_time is None:
            return []
        found = self.brain.memories(kind=EVENT, since=since, until=until, history=True)
        return sorted(found, key=lambda memory: memory.at)

    def event(self, memory: Memory) -> EpisodicEvent:
        return EpisodicEvent(
            content=memory.text,
            timestamp=memory.at.timestamp(),
            emotional_valence=memory.valence,
            importance=importance_of(memory),
            context=context_of(memory),
            access_count=self._accesses.counts[memory.id],
            last_accessed=self._accesses.latest.get(memory.id, memory.at.timestamp()),
            id=memory.id,
        )

    def _first(self, memories: list[Memory], limit: int) -> list[EpisodicEvent]:
        return [self.event(memory) for memory in memories[: limit_of(limit)]]


def importance_of(memory: Memory) -> float:
    return memory.salience if memory.importance is None else memory.importance


def by_importance(memories: Iterable[Memory]) -> list[Memory]:
    return sorted(memories, key=importance_of, reverse=True)


def context_of(memory: Memory) -> dict[str, Any]:
    is_kept = _TAG in memory.tags and isinstance(memory.data, dict)
    return unpacked(memory.data.get("context", {})) if is_kept else dict(memory.context)


def in_context(memories: Iterable[Memory], key: str, value: Any) -> list[Memory]:
    pair = (checks.label(key, "context_key"), value)
    return [memory for memory in memories if pair in context_of(memory).items()]
