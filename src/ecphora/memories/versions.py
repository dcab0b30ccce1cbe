"""One memory taking the place of another. The old one stays, and the step can be undone."""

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
    """As `supersede`, where `older` is known to have superseded nothing that leads to `newer`."""
    draft.guard_version(older)
    link = new_link(newer, "supersedes", older, origin=origin, at=at, evidence=newer)
    link = replace(link, id=make_id(link.id, at))  # the same pair can change places many times
    draft.put(link)
    return link


def reinstate(draft: Draft, id: str, *, at: datetime, against: str | None = None) -> None:
    """End the links that supersede a memory; with `against`, only if that is a later version."""
    above = draft.superseded_by(id)
    if not above or (against is not None and against not in later_versions(draft, id)):
        return
    # Close the gap that it leaves in the line, or forgetting it would bring back two versions.
    below = [link for link in draft.supersedes(id) if link.origin != MERGE]
    for link in (*above, *below):
        draft.put(replace(link, until=at))
    for newer, older in product(above, below):
        if newer.start != older.end:
            put_supersedes_link(draft, newer.start, older.end, origin_across(newer, older), at)


def origin_across(newer: StoredLink, older: StoredLink) -> str:
    """The origin of one link in place of two. It joins wordings only if both of them did."""
    return newer.origin if older.origin in (MERGE, CORRECTION) else older.origin


def is_corrected(draft: Draft, id: str) -> bool:
    """Whether a memory's words have since been put right."""
    return any(link.origin == CORRECTION for link in draft.superseded_by(id))


def later_versions(draft: Draft, id: str, limit: float = math.inf) -> list[str]:
    """The memories that superseded this one, those that superseded them, and so on."""
    return _line(draft, id, merges_only=False, limit=limit)[1:]


def copies(draft: Draft, id: str) -> list[str]:
    """A memory, and the copies that it was merged into. The last is the one that stands for all."""
    return _line(draft, id, merges_only=True)


def _line(draft: Draft, id: str, *, merges_only: bool, limit: float = math.inf) -> list[str]:
    line, seen = [id], {id}
    for older in line:
        for link in draft.superseded_by(older) if len(line) <= limit else ():
            if link.start not in seen and (link.origin == MERGE or not merges_only):
                line.append(link.start)
                seen.add(link.start)
    return line
