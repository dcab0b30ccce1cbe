"""A link that is stored on its own, rather than read from one memory's text."""

from datetime import datetime

from ecphora.core.records.base import Stored, make_id
from ecphora.core.records.header import READER

NAME = "name:"  # an end of a link is a memory's id, or this followed by a name

# The origins of a "supersedes" link whose two ends are one memory.
MERGE, CORRECTION = "merge", "correction"


class StoredLink(Stored, frozen=True, kw_only=True):
    """Reads as "start, kind, end": the new fact supersedes the old one."""

    prefix = "link"

    start: str
    end: str
    kind: str
    weight: float = 1.0
    origin: str  # what made it: stated, key, rule, correction, use, merge, sleep, dream or model
    at: datetime
    until: datetime | None = None  # when it ceased to hold
    evidence: str | None = None  # a memory's id
    quote: str | None = None
    reader: int = 1  # of a rule's guess: the `READER` that made it


def new_link(
    start: str,
    kind: str,
    end: str,
    *,
    origin: str,
    at: datetime,
    weight: float = 1.0,
    evidence: str | None = None,
    quote: str | None = None,
) -> StoredLink:
    """A link that goes when any memory it touches is erased. Its labels are kind and origin."""
    memories = [id for id in (start, end, evidence) if id and not id.startswith(NAME)]
    return StoredLink(
        id=make_id(start.casefold(), kind, end.casefold()),
        labels=(f"kind:{kind}", f"origin:{origin}"),
        sources=tuple(dict.fromkeys(memories)),
        start=start,
        end=end,
        kind=kind,
        weight=weight,
        origin=origin,
        at=at,
        evidence=evidence,
        quote=quote,
        reader=READER if origin == "rule" else 1,
    )
