"""What `watch` reports."""

from dataclasses import dataclass
from typing import Literal

from ecphora.results.memories import Link, Memory

EventKind = Literal[
    "remembered", "changed", "superseded", "forgotten", "restored", "erased", "linked", "reset"
]


@dataclass(frozen=True, kw_only=True)
class Event:
    """A change to a brain, by any process.

    A "reset" says that the brain was dropped, restored from a backup or set back by a failover.
    All that it holds now is then reported again.
    """

    kind: EventKind
    id: str | None = None  # the memory's
    memory: Memory | None = None  # as it stands now, unless it has been erased
    link: Link | None = None
