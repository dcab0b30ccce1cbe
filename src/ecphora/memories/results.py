"""What `conflicts` and `history` give back, and the turns that a transcript gives."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ecphora.core.results import Memory


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Two current memories that seem to disagree. `Brain.settle` takes their ids."""

    newer: Memory
    older: Memory

    def __str__(self) -> str:
        return f"{self.newer.text!r} contradicts {self.older.text!r}"


@dataclass(frozen=True, kw_only=True)
class History:
    """A memory's versions and uses, and how it fades."""

    versions: list[Memory]  # oldest first, with the memory itself among them
    uses: list[datetime]  # the times of its latest few uses
    # Its strength over time. The points after `now` assume that it is not used again.
    curve: list[tuple[datetime, float]]
    now: datetime


@dataclass(frozen=True)
class PastTurn:
    """A prompt or a reply in the record of a whole conversation."""

    who: Literal["user", "assistant"]
    text: str
    at: datetime
    context: dict[str, str] = field(default_factory=dict)
    other_wordings: tuple[str, ...] = ()  # in which it may have been heard before
