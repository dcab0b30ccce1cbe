"""Bring a brain that an earlier version wrote up to date, when it is opened."""

from msgspec.structs import replace

from ecphora.core import Draft, Engine
from ecphora.core.records.header import RULES_VERSION, Header
from ecphora.core.records.links import StoredLink
from ecphora.graph.records import Enriched
from ecphora.memories.rejudge import rejudge


def upgrade(engine: Engine) -> None:
    """Opening must not wait, so a store that is locked is a `StoreError` at once."""
    rejudge(engine, wait_for_lock=False)
    engine.commit(_finish)


def _finish(draft: Draft) -> None:
    draft.batch.wait_for_lock = False
    header = draft.get(Header, Header().id) or Header()
    # Format 1 marked a memory as enriched even if the endpoint had failed. If the model never gave
    # a link, that is the likely cause, so have it read everything again.
    has_links = draft.index.catalog.count(StoredLink.prefix, "origin:model")
    if header.reader < RULES_VERSION and not has_links and draft.get(Enriched, Enriched().id):
        draft.delete(Enriched, Enriched().id)
    draft.put(replace(header, reader=RULES_VERSION))
