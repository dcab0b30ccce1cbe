"""How far sleep has got, what it last did, and what it has learned about concepts."""

from datetime import datetime

from ecphora.core.records.base import Stored

LAST = "last"  # the id of a brain's only `Progress` and only `Report`


class Progress(Stored, frozen=True, kw_only=True):
    """It is committed with the work that it counts, so an interrupted sleep loses nothing."""

    prefix = "slept"
    exported = False

    memory: str = ""  # the last one reviewed
    revision: int = 0  # its place in the feed, for when it has been erased
    at: datetime | None = None  # when it was reviewed
    attempt: tuple[datetime, int] | None = None  # the `order` of the last one reviewed
    pruned_at: datetime | None = None


class Report(Stored, frozen=True, kw_only=True):
    """It holds no text, so that there is nothing in it to erase."""

    prefix = "report"
    exported = False

    at: datetime
    counts: dict[str, int]
    patterns: tuple[str, ...]  # ids
