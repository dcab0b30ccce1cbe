"""A link that is stored as a record of its own.

Links that a memory's own text states ("X because Y") are kept in that memory: see structure.py.
"""

from datetime import datetime

from ecphora.core.records.base import Stored, make_id
from ecphora.core.records.header import FORMAT_1_READER, READER_VERSION

# An end of a link is either a memory's id, or this prefix followed by a name, as in "name:Alice".
NAME_PREFIX = "name:"

# Two values of `origin` for a "supersedes" link. With either, the user sees the ends as one memory.
MERGE = "merge"  # sleep merged two copies of one text
CORRECTION = "correction"  # the newer memory is the older one with its wording corrected


class StoredLink(Stored, frozen=True, kw_only=True):
    """A directed link, read as "start, kind, end": (newer id) "supersedes" (older id)."""

    prefix = "link"

    start: str  # a memory's id, or a name with the prefix `NAME_PREFIX`
    end: str  # a memory's id, or a name with the prefix `NAME_PREFIX`
    kind: str  # the relation, such as "supersedes", "caused_by" or "co_occurs"
    weight: float = 1.0  # how strong the link is, from 0 to 1
    # What made the link:
    #   "stated"          the caller asked for it
    #   "key"             two memories have the same key
    #   "rule"            Ecphora's rules inferred it by comparing two texts
    #   "use"             two memories were used together
    #   "sleep", "dream"  a step of sleep
    #   "model"           a language model, during enrichment
    #   `MERGE` and `CORRECTION`, as described above
    origin: str
    at: datetime  # when the link became valid
    until: datetime | None = None  # when the link stopped being valid; None if it still is
    evidence: str | None = None  # the id of the memory that supports the link
    quote: str | None = None  # the words in that memory that support the link
    imported_from: str | None = None  # the file that an import read it from
    reader: int = FORMAT_1_READER  # if `origin` is "rule", the `READER_VERSION` that guessed it
    # It stands for two links through a memory that has left the chain of versions. Its own two
    # texts were never compared, so a later reader can't judge it by them.
    is_bridge: bool = False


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
    """A link that is erased along with any memory that is its start, end or evidence.

    Its id comes from start, kind and end alone, so storing the same link again overwrites it.
    """
    memory_ids = [id for id in (start, end, evidence) if id and not id.startswith(NAME_PREFIX)]
    return StoredLink(
        id=make_id(start.casefold(), kind, end.casefold()),
        labels=(f"kind:{kind}", f"origin:{origin}"),
        sources=tuple(dict.fromkeys(memory_ids)),
        start=start,
        end=end,
        kind=kind,
        weight=weight,
        origin=origin,
        at=at,
        evidence=evidence,
        quote=quote,
        reader=READER_VERSION if origin == "rule" else FORMAT_1_READER,
    )
