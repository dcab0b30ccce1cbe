"""Make one memory supersede another. The older one is kept, and the step can be undone.

Versions form a chain of "supersedes" links, each from a newer memory to an older one.
"""

import math
from datetime import datetime
from itertools import product

from msgspec.structs import replace

from ecphora.core import Draft
from ecphora.core.records.base import make_id
from ecphora.core.records.links import CORRECTION, MERGE, StoredLink, new_link


def supersede(draft: Draft, newer: str, older: str, *, origin: str, at: datetime) -> StoredLink:
    """Make `newer` current in place of `older`, even if it was the other way round before."""
    reinstate(draft, newer, at=at, against=older)
    return put_supersedes_link(draft, newer, older, origin, at)


def put_supersedes_link(
    draft: Draft, newer: str, older: str, origin: str, at: datetime
) -> StoredLink:
    """Like `supersede`, for a caller that knows that `newer` is not superseded by `older`."""
    draft.guard_version(older)
    link = new_link(newer, "supersedes", older, origin=origin, at=at, evidence=newer)
    # The id includes the time, since a value can change back and forth and each change is kept.
    link = replace(link, id=make_id(link.id, at))
    draft.put(link)
    return link


def reinstate(draft: Draft, id: str, *, at: datetime, against: str | None = None) -> None:
    """Make a superseded memory current again, by ending the links that supersede it.

    With `against`, do so only if that memory is one of its later versions.
    """
    to_newer = draft.superseded_by(id)
    if not to_newer or (against is not None and against not in later_versions(draft, id)):
        return
    # Take the memory out of its chain, and join its neighbours: if C supersedes B and B supersedes
    # A, reinstating B leaves C superseding A. Otherwise forgetting B later would make both A and C
    # current.
    to_older = [link for link in draft.supersedes(id) if link.origin != MERGE]
    for link in (*to_newer, *to_older):
        draft.put(replace(link, until=at))
    for newer, older in product(to_newer, to_older):
        if newer.start != older.end:
            put_supersedes_link(draft, newer.start, older.end, bridging_origin(newer, older), at)


def bridging_origin(newer: StoredLink, older: StoredLink) -> str:
    """The origin for one link that replaces two in a chain.

    It says "merge" or "correction" only if both did, as only then are its ends the same memory.
    """
    return newer.origin if older.origin in (MERGE, CORRECTION) else older.origin


def is_corrected(draft: Draft, id: str) -> bool:
    """Whether `correct` has replaced a memory's words."""
    return any(link.origin == CORRECTION for link in draft.superseded_by(id))


def later_versions(draft: Draft, id: str, limit: float = math.inf) -> list[str]:
    """The memories that superseded this one, those that superseded them, and so on."""
    return _follow_newer(draft, id, merges_only=False, limit=limit)[1:]


def merge_chain(draft: Draft, id: str) -> list[str]:
    """A memory's id, then each duplicate that sleep merged it into. Recall returns the last."""
    return _follow_newer(draft, id, merges_only=True)


def _follow_newer(
    draft: Draft, id: str, *, merges_only: bool, limit: float = math.inf
) -> list[str]:
    chain, seen = [id], {id}
    for older in chain:
        for link in draft.superseded_by(older) if len(chain) <= limit else ():
            if link.start not in seen and (link.origin == MERGE or not merges_only):
                chain.append(link.start)
                seen.add(link.start)
    return chain
