"""The working tier, which wraps `brain.working`."""

from typing import Any

from ecphora import Brain, WorkingItem, checks
from ecphora.python_values import from_data, to_storable
from ecphora.tiers.common import use_or_open_brain


class WorkingMemory:
    """A few values by key. When it is full, the item of lowest priority is evicted.

    An item's priority is its importance, halved for each half-life since it was last used.

    - `capacity`: the most items to hold.
    - `decay_half_life`: the half-life, in seconds.
    - `importance_threshold`: never evict an item with this priority or more; refuse the new item.
    - `brain`: an open brain to keep the items in, whose settings then give the capacity and the
      half-life. By default, a new one in memory.
    """

    def __init__(
        self,
        capacity: int = 20,
        decay_half_life: float = 1800.0,
        importance_threshold: float | None = None,
        *,
        brain: Brain | None = None,
    ) -> None:
        settings = {"working_capacity": capacity, "working_half_life": decay_half_life}
        self.brain = use_or_open_brain(brain, settings)
        self.capacity = self.brain.settings.working_capacity
        self.decay_half_life = self.brain.settings.working_half_life
        if importance_threshold is not None:
            checks.number(importance_threshold, "importance_threshold")
        self.importance_threshold = importance_threshold

    def __len__(self) -> int:
        return len(self.brain.working)

    def __contains__(self, key: object) -> bool:
        return key in self.brain.working

    def __repr__(self) -> str:
        return f"WorkingMemory(items={len(self)}, capacity={self.capacity})"

    def add(self, key: str, content: Any, importance: float = 0.5) -> bool:
        """Hold `content` under a `key`, with an `importance` from 0 to 1. False if refused."""
        key, importance = checks.label(key, "key"), checks.number(importance, "importance")
        if self.importance_threshold is not None and key not in self:
            items = unpinned_items(self.brain)
            is_full = len(items) >= self.capacity
            if is_full and items[-1].priority >= self.importance_threshold:
                return False
        return self.brain.working.put(key, to_storable(content), importance=importance) is not None

    def get(self, key: str, boost: float = 0.05) -> Any:
        """The content under a `key`, or None.

        Getting an item adds `boost` to its importance, and restarts its fading.
        """
        return None if key == "" else from_data(self.brain.working.get(key, boost=boost))

    def remove(self, key: str) -> bool:
        """Delete the item with this `key`. Returns whether there was one."""
        return key != "" and self.brain.working.remove(key)

    def clear(self) -> None:
        self.brain.working.clear()

    def items(self) -> dict[str, Any]:
        """Every item's content by its key, highest priority first. This boosts none of them."""
        return {item.key: from_data(item.value) for item in self.brain.working.items()}


def unpinned_items(brain: Brain) -> list[WorkingItem]:
    """The items that count against the capacity, highest priority first."""
    return [item for item in brain.working.items() if not item.pinned]
