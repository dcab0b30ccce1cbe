"""The working tier: `brain.working`."""

from typing import Any

from ecphora import Brain, WorkingItem, checks
from ecphora.python_values import from_data, to_storable
from ecphora.tiers.common import brain_for


class WorkingMemory:
    """A few items that fade. When it is full, the one of lowest priority goes.

    With `importance_threshold`, only an item whose priority is under that may go. A given `brain`
    brings its own capacity and half-life.
    """

    def __init__(
        self,
        capacity: int = 20,
        decay_half_life: float = 1800.0,
        importance_threshold: float | None = None,
        *,
        brain: Brain | None = None,
    ) -> None:
        sizes = {"working_capacity": capacity, "working_half_life": decay_half_life}
        self.brain = brain_for(brain, sizes)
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
        """Hold a value. False if there was no room for it."""
        key, importance = checks.label(key, "key"), checks.number(importance, "importance")
        if self.importance_threshold is not None and key not in self:
            held = fading_items(self.brain)
            if len(held) >= self.capacity and held[-1].priority >= self.importance_threshold:
                return False
        return self.brain.working.put(key, to_storable(content), importance=importance) is not None

    def get(self, key: str, boost: float = 0.05) -> Any:
        """The content, or None. Access raises its importance and restarts its fading."""
        return None if key == "" else from_data(self.brain.working.get(key, boost=boost))

    def remove(self, key: str) -> bool:
        return key != "" and self.brain.working.remove(key)

    def clear(self) -> None:
        self.brain.working.clear()

    def items(self) -> dict[str, Any]:
        return {item.key: from_data(item.value) for item in self.brain.working.items()}


def fading_items(brain: Brain) -> list[WorkingItem]:
    """The items that take up room, the highest priority first."""
    return [item for item in brain.working.items() if not item.pinned]
