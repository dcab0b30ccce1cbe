"""How far sleep has got, and its last report, as they are stored."""

from datetime import datetime

from ecphora.core.records.base import Stored

SINGLETON_ID = "last"  # the id of a brain's only `Progress` and only `Report`


class Progress(Stored, frozen=True, kw_only=True):
    """Where the last sleep stopped. Each stage commits this along with its work."""

    prefix = "slept"
    exported = False

    memory: str = ""  # the id of the last memory that was reviewed
    revision: int = 0  # that memory's position in the change feed; used if the memory is erased
    at: datetime | None = None  # when that memory was reviewed
    attempt: tuple[datetime, int] | None = None  # the `order` of the last attempt that was reviewed
    pruned_at: datetime | None = None


class Report(Stored, frozen=True, kw_only=True):
    """What the last sleep did. It stores no text, so an erasure never has to change it."""

    prefix = "report"
    exported = False

    at: datetime
    counts: dict[str, int]
    patterns: tuple[str, ...]  # the ids of the patterns that were written
