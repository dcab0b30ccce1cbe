"""How far sleep has got, and its last report, as they are stored."""

from datetime import datetime

from ecphora.core.records.base import Stored

LAST = "last"  # the id of a brain's only `Progress` and only `Report`


class Progress(Stored, frozen=True, kw_only=True):
    """The last things that sleep reviewed. Each stage commits this along with its work."""

    prefix = "slept"
    exported = False

    memory: str = ""  # the last one reviewed
    revision: int = 0  # its place in the feed, for when it has been erased
    at: datetime | None = None  # when it was reviewed
    attempt: tuple[datetime, int] | None = None  # the `order` of the last one reviewed
    pruned_at: datetime | None = None


class Report(Stored, frozen=True, kw_only=True):
    """The counts of the last sleep. It names patterns by id, so erasure need not touch it."""

    prefix = "report"
    exported = False

    at: datetime
    counts: dict[str, int]
    patterns: tuple[str, ...]  # ids
