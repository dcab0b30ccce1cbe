"""Upgrade a brain that was written by an earlier version of Ecphora. It runs on opening."""

from msgspec.structs import replace

from ecphora.core import Draft, Engine
from ecphora.core.records.header import RULES_VERSION, Header
from ecphora.core.records.links import StoredLink
from ecphora.graph.records import Enriched
from ecphora.memories.rejudge import rejudge


def upgrade(engine: Engine) -> None:
    """Raises `StoreError` at once if the store is locked, because opening a brain must not wait."""
    rejudge(engine, wait_for_lock=False)
    engine.commit(_mark_upgraded)


def _mark_upgraded(draft: Draft) -> None:
    draft.batch.wait_for_lock = False
    header = draft.get(Header, Header().id) or Header()
    # Storage format 1 marked memories as enriched even if the request to the language model had
    # failed. If the brain has no links from the model, that probably happened. Delete the record of
    # progress, so that enrichment starts again.
    has_model_links = draft.index.catalog.count(StoredLink.prefix, "origin:model")
    if header.reader < RULES_VERSION and not has_model_links and draft.get(Enriched, Enriched().id):
        draft.delete(Enriched, Enriched().id)
    draft.put(replace(header, reader=RULES_VERSION))
