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
    """Make `newer` supersede `older`, even if `older` superseded `newer` until now."""
    reinstate(draft, newer, at=at, only_if_superseded_by=older)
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


def reinstate(
    draft: Draft, id: str, *, at: datetime, only_if_superseded_by: str | None = None
) -> None:
    """Make a superseded memory current again, by ending the links that supersede it.

    If `only_if_superseded_by` is given, do nothing unless it is the id of a later version.
    """
    links_from_newer = draft.superseded_by(id)
    if not links_from_newer:
        return
    if only_if_superseded_by is not None and only_if_superseded_by not in later_versions(draft, id):
        return
    # Take the memory out of its chain, and join its neighbours: if C supersedes B and B supersedes
    # A, reinstating B leaves C superseding A. Otherwise forgetting B later would make both A and C
    # current.
    links_to_older = [link for link in draft.supersedes(id) if link.origin != MERGE]
    for link in (*links_from_newer, *links_to_older):
        draft.put(replace(link, until=at))
    for newer, older in product(links_from_newer, links_to_older):
        if newer.start != older.end:
            link = put_supersedes_link(
                draft, newer.start, older.end, bridging_origin(newer, older), at
            )
            draft.put(replace(link, is_bridge=True))


def bridging_origin(newer: StoredLink, older: StoredLink) -> str:
    """The origin for one link C -> A that replaces C -> B (`newer`) and B -> A (`older`).

    The origins "merge" and "correction" mean that both ends are the same memory. So the result is
    one of those two only if both links have such an origin.
    """
    return newer.origin if older.origin in (MERGE, CORRECTION) else older.origin


def is_corrected(draft: Draft, id: str) -> bool:
    """Whether `correct` has replaced a memory's words."""
    return any(link.origin == CORRECTION for link in draft.superseded_by(id))


def later_versions(draft: Draft, id: str, limit: float = math.inf) -> list[str]:
    """The ids of the memories that supersede this one, of those that supersede them, and so on.

    The search stops once it has found `limit` ids or more.
    """
    return _follow_newer(draft, id, merges_only=False, limit=limit)[1:]


def merge_chain(draft: Draft, id: str) -> list[str]:
    """A memory's id, then the id of the duplicate that sleep merged it into, and so on.

    The last id is the copy that recall returns.
    """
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
