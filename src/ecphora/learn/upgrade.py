"""Bring what an earlier version stored up to date. It can be stopped and run again at any point."""

from functools import partial

from msgspec.structs import replace

from ecphora.engine import Draft, Engine
from ecphora.learn.changes import judge_again
from ecphora.records.header import READER, Header
from ecphora.records.links import CORRECTION, StoredLink
from ecphora.records.memories import Entry
from ecphora.records.structure import Enriched

_STEP = 200  # links to a commit


def upgrade(engine: Engine, *, patient: bool = True) -> None:
    """Unless it is `patient`, a store that is locked is a `StoreError` at once."""
    with engine.view() as view:
        ids = view.index.catalog.ids(StoredLink.prefix, "kind:supersedes")
    for first in range(0, len(ids), _STEP):
        engine.commit(partial(_review, ids[first : first + _STEP], patient))
    engine.commit(partial(_finish, patient))


def _review(ids: list[str], patient: bool, draft: Draft) -> None:
    draft.batch.patient = patient
    draft.get_many(StoredLink, ids)  # in one read
    for id in ids:
        link = draft.get(StoredLink, id)
        if link and link.origin == "rule" and link.reader < READER:
            judge_again(draft, link)
        elif link and _is_inspectors_correction(draft, link):
            labels = ("kind:supersedes", f"origin:{CORRECTION}")
            draft.put(replace(link, origin=CORRECTION, labels=labels))


def _is_inspectors_correction(draft: Draft, link: StoredLink) -> bool:
    """Format 1 stored one as a replacement, from the source "inspector"."""
    newer = draft.get(Entry, link.start) if link.origin in ("stated", "key") else None
    return newer is not None and newer.source == "inspector" and newer.replaces == link.end


def _finish(patient: bool, draft: Draft) -> None:
    draft.batch.patient = patient
    header = draft.get(Header, Header().id) or Header()
    # Format 1 counted a memory as read when the endpoint refused it. Then no link was ever found.
    has_links = draft.index.catalog.count(StoredLink.prefix, "origin:model")
    if header.reader < READER and not has_links and draft.get(Enriched, Enriched().id):
        draft.delete(Enriched, Enriched().id)
    draft.put(replace(header, reader=READER))
