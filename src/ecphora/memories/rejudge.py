"""Check again the "supersedes" links that an earlier version of Ecphora inferred.

A link that this version's rules would not make is deleted. It is safe to stop and run again.
"""

from functools import partial

from msgspec.structs import replace

from ecphora.core import Draft, Engine
from ecphora.core.records.header import RULES_VERSION
from ecphora.core.records.links import CORRECTION, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.memories.changes import rejudge_link

_BATCH_SIZE = 200  # links per commit


def rejudge(engine: Engine, *, wait_for_lock: bool = True) -> None:
    """Review every "supersedes" link. Without `wait_for_lock`, a locked store is an error."""
    with engine.view() as view:
        ids = view.index.catalog.ids(StoredLink.prefix, "kind:supersedes")
    for start in range(0, len(ids), _BATCH_SIZE):
        engine.commit(partial(_rejudge_batch, ids[start : start + _BATCH_SIZE], wait_for_lock))


def _rejudge_batch(ids: list[str], wait_for_lock: bool, draft: Draft) -> None:
    draft.batch.wait_for_lock = wait_for_lock
    draft.get_many(StoredLink, ids)  # fills the draft's cache with one read of the store
    for id in ids:
        link = draft.get(StoredLink, id)
        if link and link.origin == "rule" and link.reader < RULES_VERSION:
            rejudge_link(draft, link)
        elif link and _is_format_1_correction(draft, link):
            labels = ("kind:supersedes", f"origin:{CORRECTION}")
            draft.put(replace(link, origin=CORRECTION, labels=labels))


def _is_format_1_correction(draft: Draft, link: StoredLink) -> bool:
    """Whether a link records a correction made in the inspector (the web UI) in storage format 1.

    That format had no corrections. It stored one as a memory that `replaces` the old memory and has
    the source "inspector".
    """
    newer = draft.get(Entry, link.start) if link.origin in ("stated", "key") else None
    return newer is not None and newer.source == "inspector" and newer.replaces == link.end
