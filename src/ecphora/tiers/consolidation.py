"""Move what matters up the tiers: from working items to events, and from events to concepts."""

from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from ecphora import checks
from ecphora.errors import InputError
from ecphora.tiers.common import BOOKKEEPING, Tier, as_text, choice
from ecphora.tiers.episodic import EpisodicMemory, by_importance, importance_of
from ecphora.tiers.semantic import SemanticMemory
from ecphora.tiers.working import WorkingMemory

_QUEUED = "consolidation of "  # begins the key of the working item that holds a task
_TOTALS = "consolidation totals"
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


class _Task(NamedTuple):
    source: str
    item: str
    priority: float

    @property
    def key(self) -> str:
        return f"{_QUEUED}{self.source} {self.item}"


class ConsolidationPipeline:
    """The queue is kept in the working tier's brain, so it lasts as long as the items do."""

    def __init__(
        self,
        working_memory: WorkingMemory,
        episodic_memory: EpisodicMemory,
        semantic_memory: SemanticMemory,
        consolidation_threshold: float = 0.7,
        batch_size: int = 10,
    ) -> None:
        self.working, self.episodic, self.semantic = (
            working_memory,
            episodic_memory,
            semantic_memory,
        )
        self.consolidation_threshold = checks.number(
            consolidation_threshold, "consolidation_threshold"
        )
        self.batch_size = checks.count(batch_size, "batch_size")
        self._notes = working_memory.brain.working

    def add_to_queue(
        self, source_tier: str, target_tier: str, item_id: str, priority: float
    ) -> None:
        """Queue a working item's key or an event's id. It waits if it is under the threshold."""
        source, target = choice(Tier, source_tier, "tier"), choice(Tier, target_tier, "tier")
        if _NEXT.get(source) is not target:
            raise InputError("An item moves from working to episodic, or episodic to semantic.")
        item, priority = checks.label(item_id, "item_id"), checks.number(priority, "priority")
        task = _Task(source.value, item, priority)
        self._notes.put(task.key, list(task), kind=BOOKKEEPING, pinned=True)

    def consolidate_next_batch(self) -> int:
        """Run the queued tasks, the highest first. Returns how many items moved."""
        moved = self._run_queue(self.batch_size)
        self._count(ConsolidationStatus.COMPLETE, len(moved))
        return len(moved)

    def consolidate(self, batch_size: int) -> int:
        """Run the queue, move whatever else is important enough, and let the brain sleep."""
        most, least = checks.count(batch_size, "batch_size"), self.consolidation_threshold
        moved = self._run_queue(most)  # the ids of events, so that two steps up count as one
        held = [item for item in self.working.held() if not item.pinned]
        vivid = [item for item in held if item.importance >= least]
        for item in vivid[: most - len(moved)]:
            vivid.remove(item)
            moved |= self._move(_Task(Tier.WORKING.value, item.key, item.importance))
        for event in by_importance(self.episodic.memories()):
            has_turn = event.id in moved or len(moved) < most
            if has_turn and importance_of(event) >= least and self._is_raw(event.id):
                moved |= self._move(_Task(Tier.EPISODIC.value, event.id, importance_of(event)))
        if not vivid:  # else sleep would promote the items that this batch had no room for
            self.episodic.brain.sleep()
        self._count(ConsolidationStatus.COMPLETE, len(moved))
        return len(moved)

    def simulate_sleep_consolidation(self, duration_hours: float = 8.0) -> int:
        """`consolidate`, with room for six items an hour."""
        room = round(_PER_HOUR * checks.number(duration_hours, "duration_hours", 0, 1000))
        return self.consolidate(room) if room else 0

    def trigger_consolidation_by_surprise(self, current_state: Any, expected_state: Any) -> float:
        """The KL divergence of two distributions. Above 0.5, the top working items are queued."""
        current, expected = _distribution(current_state), _distribution(expected_state)
        if current.shape != expected.shape:
            raise InputError("The current and the expected state must have the same length.")
        surprise = max(float(current @ np.log(current / expected)), 0.0)
        if surprise > _SURPRISING:
            priority = max(min(surprise, 1.0), self.consolidation_threshold)
            fading = [item for item in self.working.held() if not item.pinned]
            for item in fading[:_QUEUED_BY_SURPRISE]:
                self.add_to_queue("working", "episodic", item.key, priority)
        return surprise

    def get_queue_size(self) -> int:
        return len(self._queue())

    def clear_queue(self) -> None:
        for task in self._queue():
            self._notes.remove(task.key)

    def get_consolidation_stats(self) -> dict[str, Any]:
        priorities = [task.priority for task in self._queue()]
        statuses = {status.value: 0 for status in ConsolidationStatus}
        statuses |= self._notes.get(_TOTALS, {}) | {"pending": len(priorities)}
        return {
            "queue_size": len(priorities),
            "total_consolidated": statuses["complete"],
            "status_distribution": statuses,
            "avg_priority": sum(priorities) / len(priorities) if priorities else 0.0,
        }

    def _queue(self) -> list[_Task]:
        notes = self._notes.items(BOOKKEEPING)
        tasks = [_Task(*note.value) for note in notes if note.key.startswith(_QUEUED)]
        return sorted(tasks, key=lambda task: -task.priority)

    def _run_queue(self, most: int) -> set[str]:
        moved: set[str] = set()
        for task in self._queue():
            if task.priority >= self.consolidation_threshold and len(moved) < most:
                result = self._move(task)
                self._notes.remove(task.key)
                self._count(ConsolidationStatus.FAILED, not result)
                moved |= result
        return moved

    def _move(self, task: _Task) -> set[str]:
        """The id of the event that was made or drawn on; nothing if the item could not move."""
        step = self._to_event if task.source == Tier.WORKING.value else self._to_concept
        return set(filter(None, [step(task)]))

    def _to_event(self, task: _Task) -> str | None:
        held = self.working.items()
        if task.item not in held or not (text := as_text(held[task.item])).strip():
            return None
        # With no time given, a move that is repeated after a crash makes the same memory.
        id = self.episodic.record(
            text,
            source="working memory",
            importance=task.priority,
            context={"source": "working_memory"},
        )
        self.working.remove(task.item)
        return id

    def _to_concept(self, task: _Task) -> str | None:
        """Make a concept of what an event is about. The event stays, linked to it."""
        brain = self.episodic.brain
        if self.episodic.memory(task.item) is None:
            return None
        nodes = brain.graph(task.item, depth=1).nodes
        topics = [node.text for kind in ("concept", "name") for node in nodes if node.kind == kind]
        if not topics:
            return None
        topic = next((topic for topic in topics if topic in self.semantic), topics[0])
        self.semantic.add_concept(topic)
        brain.link(task.item, topic, _ABOUT)
        return task.item

    def _is_raw(self, event_id: str) -> bool:
        return not self.episodic.brain.links(event_id, _ABOUT)

    def _count(self, status: ConsolidationStatus, more: int) -> None:
        if more:
            totals = self._notes.get(_TOTALS, {})
            totals[status.value] = totals.get(status.value, 0) + more
            self._notes.put(_TOTALS, totals, kind=BOOKKEEPING, pinned=True)


def _distribution(state: Any) -> np.ndarray[Any, Any]:
    try:
        weights = np.asarray(state, dtype=np.float64).ravel()
        if np.isfinite(weights).all() and (weights >= 0).all() and weights.any():
            return np.asarray(weights / weights.sum() + 1e-10)  # so that nothing is impossible
    except (TypeError, ValueError):
        pass
    raise InputError("A state must be a list of weights: none negative, and not all zero.")
