"""The queue of items that wait to move up a tier, and the totals of those that did."""

from typing import NamedTuple

from ecphora import Brain

_KIND = "bookkeeping"
_QUEUED = "consolidation of "  # begins the key of a task
_TOTALS = "consolidation totals"


class Task(NamedTuple):
    source: str  # a tier
    item: str
    priority: float

    @property
    def key(self) -> str:
        return f"{_QUEUED}{self.source} {self.item}"


class Queue:
    """It is kept as pinned working items, so it lasts as long as what it names."""

    def __init__(self, brain: Brain) -> None:
        self._notes = brain.working

    def add(self, task: Task) -> None:
        self._notes.put(task.key, list(task), kind=_KIND, pinned=True)

    def remove(self, task: Task) -> None:
        self._notes.remove(task.key)

    def tasks(self) -> list[Task]:
        """The highest priority first."""
        notes = self._notes.items(_KIND)
        tasks = [Task(*note.value) for note in notes if note.key.startswith(_QUEUED)]
        return sorted(tasks, key=lambda task: -task.priority)

    def totals(self) -> dict[str, int]:
        return dict(self._notes.get(_TOTALS, {}))

    def count(self, status: str, more: int) -> None:
        if more:
            totals = self.totals()
            totals[status] = totals.get(status, 0) + more
            self._notes.put(_TOTALS, totals, kind=_KIND, pinned=True)
