"""The past of a brain, by day and by episode, and the past of one memory."""

from dataclasses import dataclass
from datetime import date, datetime

from ecphora.core.results import Memory


@dataclass(frozen=True, kw_only=True)
class Day:
    """How many memories were said on a day of the brain's time zone."""

    day: date
    memories: int


@dataclass(frozen=True, kw_only=True)
class Episode:
    """A conversation or task. With no name, it is those of a day's memories that are in none."""

    name: str | None
    first: Memory
    ended_at: datetime
    memories: int
