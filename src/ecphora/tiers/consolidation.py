"""Move important items up the tiers: from working items to events, and from events to concepts."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecphora import checks
from ecphora.errors import InputError
from ecphora.tiers import events
from ecphora.tiers.common import Tier, as_text, check_enum
from ecphora.tiers.episodic import EpisodicMemory
from ecphora.tiers.event_decay import trim_events
from ecphora.tiers.queue import Queue, Task
from ecphora.tiers.semantic import SemanticMemory
from ecphora.tiers.working import WorkingMemory, unpinned_items

_NEXT_TIER = {Tier.WORKING: Tier.EPISODIC, Tier.EPISODIC: Tier.SEMANTIC}
_CONCEPT_LINK = "involves"  # the kind of the link from a consolidated event to its concept
# These three are the figures of the `hierarchical-memory` package.
_ITEMS_PER_SLEEP_HOUR = 6
_SURPRISE_THRESHOLD = 0.5  # a KL divergence, in nats
_ITEMS_QUEUED_BY_SURPRISE = 5

_MIN_PROBABILITY = 1e-10  # added to every probability, since a zero would make the divergence NaN


class ConsolidationStatus(Enum):
    PENDING = "pending"
    CONSOLIDATING = "consolidating"
    COMPLETE = "complete"
    FAILED = "failed"


@dataclass(eq=False)
class ConsolidationPipeline:
    """Turns working items into events, and links events to concepts.

    - `working_memory`, `episodic_memory`, `semantic_memory`: the tiers to move items between.
    - `consolidation_threshold`: the importance, or the priority in the queue, that an item needs.
    - `batch_size`: the most items that `consolidate_next_batch` moves.
    """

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
        """Queue one item to move up a tier.

        - `source_tier`, `target_tier`: "working" and "episodic", or "episodic" and "semantic".
        - `item_id`: a working item's key, or an event's id.
        - `priority`: from 0 to 1. Below the consolidation threshold, the item stays in the queue.
        """
        source = check_enum(Tier, source_tier, "tier")
        target = check_enum(Tier, target_tier, "tier")
        if _NEXT_TIER.get(source) is not target:
            raise InputError("An item moves from working to episodic, or episodic to semantic.")
        item_id, priority = checks.label(item_id, "item_id"), checks.number(priority, "priority")
        self._queue.add(Task(source.value, item_id, priority))

    def consolidate_next_batch(self) -> int:
        """Move a batch of queued items, highest priority first. Returns how many moved."""
        moved_ids = self._run_queue(self.batch_size)
        self._queue.add_to_total("complete", len(moved_ids))
        return len(moved_ids)

    def simulate_sleep_consolidation(self, duration_hours: float = 8.0) -> int:
        """Move what is queued or important, up to six items for each of `duration_hours`.

        Returns how many moved. No real time passes.
        """
        hours = checks.number(duration_hours, "duration_hours", 0, 1000)
        limit = round(_ITEMS_PER_SLEEP_HOUR * hours)
        return self._consolidate(limit) if limit else 0

    def trigger_consolidation_by_surprise(self, current_state: Any, expected_state: Any) -> float:
        """Measure surprise, and if it is over 0.5, queue the five top working items.

        `current_state` and `expected_state` are distributions: two lists of weights, of one length.
        The surprise, which is returned, is their Kullback-Leibler (KL) divergence.
        """
        current, expected = _to_probabilities(current_state), _to_probabilities(expected_state)
        if current.shape != expected.shape:
            raise InputError("The current and the expected state must have the same length.")
        surprise = max(float(current @ np.log(current / expected)), 0.0)
        if surprise > _SURPRISE_THRESHOLD:
            priority = max(min(surprise, 1.0), self.consolidation_threshold)
            for item in unpinned_items(self.working_memory.brain)[:_ITEMS_QUEUED_BY_SURPRISE]:
                self.add_to_queue("working", "episodic", item.key, priority)
        return surprise

    def get_queue_size(self) -> int:
        return len(self._queue.tasks())

    def clear_queue(self) -> None:
        for task in self._queue.tasks():
            self._queue.remove(task)

    def get_consolidation_stats(self) -> dict[str, Any]:
        """The queue's size and mean priority, and the number of moves with each status."""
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
        """Run the queue, move whatever else is important enough, and let the brain sleep.

        Moves are counted by the event's id, so a working item that becomes an event and then gets
        a concept counts once.
        """
        limit = checks.count(batch_size, "batch_size")
        moved_ids = self._run_queue(limit)
        room = limit - len(moved_ids)
        important_items = [
            item
            for item in unpinned_items(self.working_memory.brain)
            if item.importance >= self.consolidation_threshold
        ]
        for item in important_items[:room]:
            if event_id := self._move_to_episodic(item.key, item.importance):
                moved_ids.add(event_id)
        self._link_important_events(moved_ids, limit)
        # `Brain.sleep` copies every important working item into a memory. An item that didn't fit
        # in this batch would then be stored a second time when it moves. So sleep only if all of
        # them fit.
        if len(important_items) <= room:
            self.episodic_memory.brain.sleep()
        self._queue.add_to_total("complete", len(moved_ids))
        return len(moved_ids)

    def _run_queue(self, limit: int) -> set[str]:
        """Run the tasks at or above the threshold. Returns the ids of the events involved."""
        moved_ids: set[str] = set()
        for task in self._queue.tasks():
            if task.priority < self.consolidation_threshold or len(moved_ids) >= limit:
                break
            if task.source_tier == Tier.WORKING.value:
                event_id = self._move_to_episodic(task.item_id, task.priority)
            else:
                event_id = task.item_id if self._link_to_concept(task.item_id) else None
            self._queue.remove(task)
            if event_id:
                moved_ids.add(event_id)
            else:
                self._queue.add_to_total("failed", 1)
        return moved_ids

    def _link_important_events(self, moved_ids: set[str], limit: int) -> None:
        """Link important events to concepts, and add their ids to `moved_ids`, up to `limit`."""
        brain = self.episodic_memory.brain
        for event in events.most_important_first(events.oldest_first(brain)):
            is_important = events.importance_of(event) >= self.consolidation_threshold
            fits_in_batch = event.id in moved_ids or len(moved_ids) < limit
            if not (is_important and fits_in_batch) or brain.links(event.id, _CONCEPT_LINK):
                continue
            if self._link_to_concept(event.id):
                moved_ids.add(event.id)

    def _move_to_episodic(self, key: str, importance: float) -> str | None:
        """Turn a working item into an event. Returns its id; None if the item is gone or blank."""
        text = as_text(self.working_memory.items().get(key, ""))
        if not text.strip():
            return None
        episodic, context = self.episodic_memory, {"source": "working_memory"}
        # No `at` is passed, since a time would become part of the id. If the process dies before
        # the item is removed, moving it again then gives the same memory and not a duplicate.
        event_id = events.remember_event(
            episodic.brain, text, context, source="working memory", importance=importance
        )
        trim_events(episodic.brain, episodic.capacity, episodic.decay_rate)
        self.working_memory.remove(key)
        return event_id

    def _link_to_concept(self, event_id: str) -> bool:
        """Link an event to a concept for its topic. False if it is gone or has no topic."""
        brain = self.episodic_memory.brain
        if events.find(brain, event_id) is None:
            return False
        nodes = brain.graph(event_id, depth=1).nodes
        topics = [node.text for node in nodes if node.kind == "concept"]
        topics += [node.text for node in nodes if node.kind == "name"]
        if not topics:
            return False
        # Prefer a topic that is a concept already.
        topic = next((topic for topic in topics if topic in self.semantic_memory), topics[0])
        self.semantic_memory.add_concept(topic)
        brain.link(event_id, topic, _CONCEPT_LINK)
        return True


def _to_probabilities(state: Any) -> NDArray[np.float64]:
    try:
        weights = np.asarray(state, dtype=np.float64).ravel()
        if np.isfinite(weights).all() and (weights >= 0).all() and weights.any():
            return np.asarray(weights / weights.sum() + _MIN_PROBABILITY)
    except (TypeError, ValueError):
        pass
    raise InputError("A state must be a list of weights: none negative, and not all zero.")
