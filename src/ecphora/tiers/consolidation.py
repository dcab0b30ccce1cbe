"""Move what matters up the tiers: from working items to events, and from events to concepts."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecphora import checks
from ecphora.errors import InputError
from ecphora.tiers import events
from ecphora.tiers.common import Tier, as_text, choice
from ecphora.tiers.episodic import EpisodicMemory
from ecphora.tiers.queue import Queue, Task
from ecphora.tiers.semantic import SemanticMemory
from ecphora.tiers.working import WorkingMemory, fading_items

_NEXT = {Tier.WORKING: Tier.EPISODIC, Tier.EPISODIC: Tier.SEMANTIC}
_ABOUT = "involves"  # the link from an event to the concept that it became
_PER_HOUR = 6  # items, in a simulated sleep
_SURPRISING = 0.5  # nats
_QUEUED_BY_SURPRISE = 5


class ConsolidationStatus(Enum):
    PENDING = "pending"
    CONSOLIDATING = "consolidating"
    COMPLETE = "complete"
    FAILED = "failed"


@dataclass(eq=False)
class ConsolidationPipeline:
    """Moves what is queued, and in a sleep whatever else is important."""

    working_memory: WorkingMemory
    episodic_memory: EpisodicMemory
    semantic_memory: SemanticMemory
    consolidation_threshold: float = 0.7
    batch_size: int = 10

    def __post_init__(self) -> None:
        checks.number(self.consolidation_threshold, "consolidation_threshold")
        checks.count(self.batch_size, "batch_size")
        self._queue = Queue(self.working_memory.brain)

    def add_to_queue(
        self, source_tier: str, target_tier: str, item_id: str, priority: float
    ) -> None:
        """Queue a working item's key or an event's id. It waits if it is under the threshold."""
        source, target = choice(Tier, source_tier, "tier"), choice(Tier, target_tier, "tier")
        if _NEXT.get(source) is not target:
            raise InputError("An item moves from working to episodic, or episodic to semantic.")
        item, priority = checks.label(item_id, "item_id"), checks.number(priority, "priority")
        self._queue.add(Task(source.value, item, priority))

    def consolidate_next_batch(self) -> int:
        """Run the queued tasks, the highest first. Returns how many items moved."""
        moved = self._run_queue(self.batch_size)
        self._queue.count("complete", len(moved))
        return len(moved)

    def simulate_sleep_consolidation(self, duration_hours: float = 8.0) -> int:
        """Move what is queued or important, up to six items an hour."""
        room = round(_PER_HOUR * checks.number(duration_hours, "duration_hours", 0, 1000))
        return self._consolidate(room) if room else 0

    def trigger_consolidation_by_surprise(self, current_state: Any, expected_state: Any) -> float:
        """The KL divergence of two distributions. Above 0.5, the top working items are queued."""
        current, expected = _distribution(current_state), _distribution(expected_state)
        if current.shape != expected.shape:
            raise InputError("The current and the expected state must have the same length.")
        surprise = max(float(current @ np.log(current / expected)), 0.0)
        if surprise > _SURPRISING:
            priority = max(min(surprise, 1.0), self.consolidation_threshold)
            for item in fading_items(self.working_memory.brain)[:_QUEUED_BY_SURPRISE]:
                self.add_to_queue("working", "episodic", item.key, priority)
        return surprise

    def get_queue_size(self) -> int:
        return len(self._queue.tasks())

    def clear_queue(self) -> None:
        for task in self._queue.tasks():
            self._queue.remove(task)

    def get_consolidation_stats(self) -> dict[str, Any]:
        priorities = [task.priority for task in self._queue.tasks()]
        statuses = {status.value: 0 for status in ConsolidationStatus}
        statuses |= self._queue.totals() | {"pending": len(priorities)}
        return {
            "queue_size": len(priorities),
            "total_consolidated": statuses["complete"],
            "status_distribution": statuses,
            "avg_priority": sum(priorities) / len(priorities) if priorities else 0.0,
        }

    def _consolidate(self, batch_size: int) -> int:
        """Run the queue, move whatever else is important enough, and let the brain sleep."""
        most, least = checks.count(batch_size, "batch_size"), self.consolidation_threshold
        brain = self.episodic_memory.brain
        moved = self._run_queue(most)  # the ids of events, so that two steps up count as one
        vivid = [
            item for item in fading_items(self.working_memory.brain) if item.importance >= least
        ]
        room = most - len(moved)
        for item in vivid[:room]:
            moved |= self._to_event(item.key, item.importance)
        for event in events.by_importance(events.every(brain)):
            is_due = events.importance_of(event) >= least and (
                event.id in moved or len(moved) < most
            )
            if is_due and not brain.links(event.id, _ABOUT):
                moved |= self._to_concept(event.id)
        if len(vivid) <= room:  # else sleep would promote the items that were left behind
            brain.sleep()
        self._queue.count("complete", len(moved))
        return len(moved)

    def _run_queue(self, most: int) -> set[str]:
        moved: set[str] = set()
        for task in self._queue.tasks():
            if task.priority < self.consolidation_threshold or len(moved) >= most:
                break
            if task.source == Tier.WORKING.value:
                result = self._to_event(task.item, task.priority)
            else:
                result = self._to_concept(task.item)
            self._queue.remove(task)
            self._queue.count("failed", not result)
            moved |= result
        return moved

    def _to_event(self, key: str, importance: float) -> set[str]:
        """Returns the event's id, or nothing if the item could not move."""
        text = as_text(self.working_memory.items().get(key, ""))
        if not text.strip():
            return set()
        tier, context = self.episodic_memory, {"source": "working_memory"}
        # With no time given, a move that is repeated after a crash makes the same memory.
        id = events.record(
            tier.brain, tier.capacity, text, context, source="working memory", importance=importance
        )
        self.working_memory.remove(key)
        return {id}

    def _to_concept(self, event_id: str) -> set[str]:
        """Link an event to a concept of what it is about. Returns its id, if it has a topic."""
        brain = self.episodic_memory.brain
        nodes = brain.graph(event_id, depth=1).nodes if events.find(brain, event_id) else []
        topics = [node.text for kind in ("concept", "name") for node in nodes if node.kind == kind]
        if not topics:
            return set()
        topic = next((topic for topic in topics if topic in self.semantic_memory), topics[0])
        self.semantic_memory.add_concept(topic)
        brain.link(event_id, topic, _ABOUT)
        return {event_id}


def _distribution(state: Any) -> NDArray[np.float64]:
    try:
        weights = np.asarray(state, dtype=np.float64).ravel()
        if np.isfinite(weights).all() and (weights >= 0).all() and weights.any():
            return np.asarray(weights / weights.sum() + 1e-10)  # so that nothing is impossible
    except (TypeError, ValueError):
        pass
    raise InputError("A state must be a list of weights: none negative, and not all zero.")
