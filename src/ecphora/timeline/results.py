"""What `activity` and `episodes` give back."""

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
    """A conversation or task. Memories that are in no episode are grouped by day instead."""

    name: str | None  # None for the group of one day's memories that belong to no episode
    first: Memory  # its earliest memory in the period that was asked for
    ended_at: datetime  # when its latest memory in that period was said
    memories: int  # how many of its memories are in that period
