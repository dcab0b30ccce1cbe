"""The past of a brain, by day and by episode, and the past of one memory."""

from dataclasses import dataclass
from datetime import date, datetime

from ecphora.results.memories import Memory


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


@dataclass(frozen=True, kw_only=True)
class History:
    """A memory's versions and uses, and how it fades."""

    versions: list[Memory]  # oldest first, with the memory itself among them
    uses: list[datetime]  # the latest few
    curve: list[tuple[datetime, float]]  # its strength; after `now`, if it is not used again
    now: datetime
