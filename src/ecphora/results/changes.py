"""What `conflicts` gives back."""

from dataclasses import dataclass

from ecphora.results.memories import Memory


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Two current memories that seem to disagree. `Brain.settle` takes their ids."""

    newer: Memory
    older: Memory

    def __str__(self) -> str:
        return f"{self.newer.text!r} contradicts {self.older.text!r}"
