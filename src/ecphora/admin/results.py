"""What `copy`, `backup`, `health`, `watch` and `tend` give back."""

from dataclasses import dataclass
from typing import Literal

from ecphora.core.results import Link, Memory
from ecphora.sleep.results import SleepReport


@dataclass(frozen=True, kw_only=True)
class Copied:
    """A brain that was copied, then read back from the target and found to be the same."""

    brain: str
    memories: int
    records: int
    checksum: str


@dataclass(frozen=True, kw_only=True)
class Health:
    """The size of a brain, and what needs attention."""

    brain: str
    store: str
    model: str | None
    reader: Literal["ready", "missing", "off"]  # the models that answer `why` and rerank
    memories: int
    superseded: int
    forgotten: int
    unembedded: int
    outdated: int  # memories that were last read by an earlier version
    conflicts: int
    sleep_due: bool
    advice: list[str]


EventKind = Literal[
    "remembered", "changed", "superseded", "forgotten", "restored", "erased", "linked", "reset"
]


@dataclass(frozen=True, kw_only=True)
class Event:
    """A change to a brain, by any process.

    A "reset" says that the brain was dropped, restored from a backup or set back by a failover.
    Events for everything that the brain then contains follow it.
    """

    kind: EventKind
    id: str | None = None  # the id of the memory that changed, if any
    memory: Memory | None = None  # the memory's latest state; None if it has been erased
    link: Link | None = None


@dataclass(frozen=True, kw_only=True)
class Tended:
    """The result of a worker's sleep on one brain: a report, or else an error message."""

    brain: str
    report: SleepReport | None = None
    error: str | None = None
