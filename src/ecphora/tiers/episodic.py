"""The episodic tier: the brain's memories of kind "event"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ecphora import Brain, Memory, checks
from ecphora.tiers import events
from ecphora.tiers.common import AccessCounter, check_limit, use_or_open_brain
from ecphora.tiers.event_decay import DEFAULT_DECAY_RATE, trim_events
from ecphora.tiers.events import most_important_first
from ecphora.tiers.scores import search_events

# Parts of an event's default importance, as the `hierarchical-memory` package computes it.
_NEUTRAL_IMPORTANCE = 0.5
_CONTEXT_BONUS = 0.1


@dataclass
class EpisodicEvent:
    """A snapshot of an event. Times are in seconds since the epoch."""

    content: str
    timestamp: float = 0.0
    emotional_valence: float = 0.0
    importance: float = 0.5
    context: dict[str, Any] = field(default_factory=dict)
    access_count: int = 0
    last_accessed: float = 0.0
    id: str = ""  # the id of the event's memory in the brain


class EpisodicMemory:
    """Things that happened, each with a time, a feeling and an importance.

    - `capacity`: the most events to keep. Past it, the faded and unimportant are forgotten first,
      and `Brain.restore` can bring one back.
    - `decay_rate`: from 0 to 1, how fast events fade. 0.1 is the brain's own pace; at 0, none do.
    - `emotion_boost`: how much a strong feeling adds to an event's default importance.
    - `brain`: an open brain to keep the events in. By default, a new one in memory.
    """

    def __init__(
        self,
        capacity: int = 1000,
        decay_rate: float = DEFAULT_DECAY_RATE,
        emotion_boost: float = 0.2,
        *,
        brain: Brain | None = None,
    ) -> None:
        self.capacity = checks.count(capacity, "capacity", 1, checks.NO_LIMIT)
        self.emotion_boost = checks.number(emotion_boost, "emotion_boost")
        self.decay_rate = decay_rate
        self.brain = use_or_open_brain(brain)
        self._accesses = AccessCounter(self.brain)

    def __len__(self) -> int:
        return len(events.oldest_first(self.brain))

    def __repr__(self) -> str:
        return f"EpisodicMemory(events={len(self)}, capacity={self.capacity})"

    @property
    def decay_rate(self) -> float:
        """How fast events fade, from 0 to 1. It can be changed at any time."""
        return self._decay_rate

    @decay_rate.setter
    def decay_rate(self, rate: float) -> None:
        self._decay_rate = checks.number(rate, "decay_rate")

    def add(
        self,
        content: str,
        emotional_valence: float = 0.0,
        importance: float | None = None,
        context: Mapping[str, Any] | None = None,
    ) -> str:
        """Record an event that is happening now. Returns its id.

        - `content`: what happened.
        - `emotional_valence`: from -1 (bad) to 1 (good).
        - `importance`: from 0 to 1. By default 0.5, and more with a strong feeling or a context.
        - `context`: names and values to find it by, such as {"location": "garage"}.
        """
        valence = checks.number(emotional_valence, "emotional_valence", -1)
        if importance is None:
            emotion_bonus = self.emotion_boost * abs(valence)
            context_bonus = _CONTEXT_BONUS if context else 0.0
            importance = min(_NEUTRAL_IMPORTANCE + emotion_bonus + context_bonus, 1.0)
        id = events.remember_event(
            self.brain, content, context, at=self.brain.now, valence=valence, importance=importance
        )
        trim_events(self.brain, self.capacity, self.decay_rate)
        return id

    def get(self, event_id: str) -> EpisodicEvent | None:
        """The event with this `event_id`, or None. Getting it is a use, which slows its fading."""
        memory = events.find(self.brain, event_id)
        if memory is None:
            return None
        self._accesses.record(memory.id)
        return self._to_event(self.brain.feedback(memory.id, "used"))

    def retrieve_by_time(
        self, start_time: float | None = None, end_time: float | None = None, limit: int = 10
    ) -> list[EpisodicEvent]:
        """The first `limit` events from `start_time` to `end_time`, oldest first.

        Times are in seconds since the epoch. By default the period ends now, and lasts 24 hours.
        """
        return self._to_events(events.between(self.brain, start_time, end_time), limit)

    def retrieve_by_emotion(
        self, min_valence: float = -1.0, max_valence: float = 1.0, limit: int = 10
    ) -> list[EpisodicEvent]:
        """The `limit` most important events with a valence from `min_valence` to `max_valence`."""
        lowest = checks.number(min_valence, "min_valence", -1)
        highest = checks.number(max_valence, "max_valence", lowest)
        all_events = events.oldest_first(self.brain)
        in_range = [event for event in all_events if lowest <= event.valence <= highest]
        return self._to_events(most_important_first(in_range), limit)

    def retrieve_by_context(
        self, context_key: str, context_value: Any, limit: int = 10
    ) -> list[EpisodicEvent]:
        """The `limit` most important events whose context has `context_value` at `context_key`."""
        matching = events.with_context(events.oldest_first(self.brain), context_key, context_value)
        return self._to_events(most_important_first(matching), limit)

    def get_recent_events(self, limit: int = 10) -> list[EpisodicEvent]:
        """The `limit` latest events, newest first."""
        return self._to_events(events.oldest_first(self.brain)[::-1], limit)

    def get_important_events(self, limit: int = 10) -> list[EpisodicEvent]:
        """The `limit` most important events, the most important first."""
        return self._to_events(most_important_first(events.oldest_first(self.brain)), limit)

    def search(self, query: str, limit: int = 10) -> list[tuple[EpisodicEvent, float]]:
        """Up to `limit` events that the `query` recalls, best first, with scores from 0 to 1."""
        matches = search_events(self.brain, query, check_limit(limit), self.decay_rate)
        return [(self._to_event(memory), score) for memory, score in matches]

    def _to_event(self, memory: Memory) -> EpisodicEvent:
        return EpisodicEvent(
            content=memory.text,
            timestamp=memory.at.timestamp(),
            emotional_valence=memory.valence,
            importance=events.importance_of(memory),
            context=events.context_of(memory),
            access_count=self._accesses.counts[memory.id],
            last_accessed=self._accesses.last_times.get(memory.id, memory.at.timestamp()),
            id=memory.id,
        )

    def _to_events(self, memories: list[Memory], limit: int) -> list[EpisodicEvent]:
        return [self._to_event(memory) for memory in memories[: check_limit(limit)]]
