"""The episodic tier: the brain's memories of kind "event"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ecphora import Brain, Memory, checks
from ecphora.tiers import events
from ecphora.tiers.common import Accesses, brain_for, has_no_effect, limit_of
from ecphora.tiers.events import EVENT, by_importance
from ecphora.tiers.scores import recalled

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
        self.brain = brain_for(brain)
        self._accesses = Accesses(self.brain)

    def __len__(self) -> int:
        return len(events.every(self.brain))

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
        details = {"at": self.brain.now, "valence": valence, "importance": importance}
        return events.record(self.brain, self.capacity, content, context, **details)

    def get(self, event_id: str) -> EpisodicEvent | None:
        """An event by its id. Fetching it counts as a use, which slows its fading."""
        memory = events.find(self.brain, event_id)
        if memory is None:
            return None
        self._accesses.note(memory.id)
        return self._event(self.brain.feedback(memory.id, "used"))

    def retrieve_by_time(
        self, start_time: float | None = None, end_time: float | None = None, limit: int = 10
    ) -> list[EpisodicEvent]:
        """Those of a period, by default the 24 hours before its end; the oldest first."""
        return self._first(events.between(self.brain, start_time, end_time), limit)

    def retrieve_by_emotion(
        self, min_valence: float = -1.0, max_valence: float = 1.0, limit: int = 10
    ) -> list[EpisodicEvent]:
        lowest = checks.number(min_valence, "min_valence", -1)
        highest = checks.number(max_valence, "max_valence", lowest)
        felt = (event for event in events.every(self.brain) if lowest <= event.valence <= highest)
        return self._first(by_importance(felt), limit)

    def retrieve_by_context(
        self, context_key: str, context_value: Any, limit: int = 10
    ) -> list[EpisodicEvent]:
        found = events.in_context(events.every(self.brain), context_key, context_value)
        return self._first(by_importance(found), limit)

    def get_recent_events(self, limit: int = 10) -> list[EpisodicEvent]:
        return self._first(events.every(self.brain)[::-1], limit)

    def get_important_events(self, limit: int = 10) -> list[EpisodicEvent]:
        return self._first(by_importance(events.every(self.brain)), limit)

    def search(self, query: str, limit: int = 10) -> list[tuple[EpisodicEvent, float]]:
        """The events that a query recalls, the best first, with scores from 0 to 1."""
        found = recalled(self.brain, query, limit_of(limit), kind=EVENT, history=True)
        return [(self._event(memory), score) for memory, score in found]

    def _event(self, memory: Memory) -> EpisodicEvent:
        return EpisodicEvent(
            content=memory.text,
            timestamp=memory.at.timestamp(),
            emotional_valence=memory.valence,
            importance=events.importance_of(memory),
            context=events.context_of(memory),
            access_count=self._accesses.counts[memory.id],
            last_accessed=self._accesses.latest.get(memory.id, memory.at.timestamp()),
            id=memory.id,
        )

    def _first(self, memories: list[Memory], limit: int) -> list[EpisodicEvent]:
        return [self._event(memory) for memory in memories[: limit_of(limit)]]
