"""The consolidation queue: items that wait to move up a tier, and counts of the finished moves.

Both are stored as pinned items of `brain.working`, so they survive a restart.
"""

from typing import NamedTuple

from ecphora import Brain

_KIND = "bookkeeping"  # `brain.working` leaves this kind out of `items()` and `clear()`
_TASK_KEY_PREFIX = "consolidation of "
_TOTALS_KEY = "consolidation totals"


class Task(NamedTuple):
    """A request to move one item up a tier. It is stored as a list of these fields, in order."""

    source_tier: str  # "working" or "episodic"
    item_id: str  # a working item's key, or an event's id
    priority: float

    @property
    def key(self) -> str:
        return f"{_TASK_KEY_PREFIX}{self.source_tier} {self.item_id}"


class Queue:
    def __init__(self, brain: Brain) -> None:
        self._working = brain.working

    def add(self, task: Task) -> None:
        self._working.put(task.key, list(task), kind=_KIND, pinned=True)

    def remove(self, task: Task) -> None:
        self._working.remove(task.key)

    def tasks(self) -> list[Task]:
        """The waiting tasks, highest priority first."""
        items = self._working.items(_KIND)
        tasks = [Task(*item.value) for item in items if item.key.startswith(_TASK_KEY_PREFIX)]
        return sorted(tasks, key=lambda task: -task.priority)

    def totals(self) -> dict[str, int]:
        """How many moves have ended with each status, such as {"complete": 3, "failed": 1}."""
        return dict(self._working.get(_TOTALS_KEY, {}))

    def add_to_total(self, status: str, count: int) -> None:
        if count:
            totals = self.totals()
            totals[status] = totals.get(status, 0) + count
            self._working.put(_TOTALS_KEY, totals, kind=_KIND, pinned=True)
