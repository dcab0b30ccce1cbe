"""Judge again what the rules of an earlier version superseded. It is safe to stop and rerun."""

from functools import partial

from msgspec.structs import replace

from ecphora.core import Draft, Engine
from ecphora.core.records.header import RULES_VERSION
from ecphora.core.records.links import CORRECTION, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.memories.changes import rejudge_link

_BATCH_SIZE = 200  # links to a commit


def rejudge(engine: Engine, *, wait_for_lock: bool = True) -> None:
    """Review every "supersedes" link. Without `wait_for_lock`, a locked store is an error."""
    with engine.view() as view:
        ids = view.index.catalog.ids(StoredLink.prefix, "kind:supersedes")
    for first in range(0, len(ids), _BATCH_SIZE):
        engine.commit(partial(_review, ids[first : first + _BATCH_SIZE], wait_for_lock))


def _review(ids: list[str], wait_for_lock: bool, draft: Draft) -> None:
    draft.batch.wait_for_lock = wait_for_lock
    draft.get_many(StoredLink, ids)  # in one read
    for id in ids:
        link = draft.get(StoredLink, id)
        if link and link.origin == "rule" and link.reader < RULES_VERSION:
            rejudge_link(draft, link)
        elif link and _is_inspectors_correction(draft, link):
            labels = ("kind:supersedes", f"origin:{CORRECTION}")
            draft.put(replace(link, origin=CORRECTION, labels=labels))


def _is_inspectors_correction(draft: Draft, link: StoredLink) -> bool:
    """Whether a link is a correction that was made in the inspector, under format 1.

    That format had no corrections, and stored one as a replacement with the source "inspector".
    """
    newer = draft.get(Entry, link.start) if link.origin in ("stated", "key") else None
    return newer is not None and newer.source == "inspector" and newer.replaces == link.end
