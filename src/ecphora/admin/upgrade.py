"""Upgrade a brain that was written in storage format 1. It runs on opening."""

from msgspec.structs import replace

from ecphora.core import Draft, Engine
from ecphora.core.records.header import FORMAT_1_READER, READER_VERSION, Header
from ecphora.core.records.links import StoredLink
from ecphora.graph.records import Enriched
from ecphora.memories.rejudge import rejudge_format_1


def upgrade(engine: Engine) -> None:
    """Raises `StoreError` at once if the store is locked, because opening a brain must not wait."""
    rejudge_format_1(engine, wait_for_lock=False)
    engine.commit(_mark_upgraded)


def _mark_upgraded(draft: Draft) -> None:
    draft.batch.wait_for_lock = False
    header = draft.get(Header, Header().id) or Header()
    if header.reader != FORMAT_1_READER:  # another process was first
        return
    # Storage format 1 marked memories as enriched even if the request to the language model had
    # failed. If the brain has no links from the model, that probably happened. Delete the record of
    # progress, so that enrichment starts again.
    has_model_links = draft.index.catalog.count(StoredLink.prefix, "origin:model")
    if not has_model_links and draft.get(Enriched, Enriched().id):
        draft.delete(Enriched, Enriched().id)
    draft.put(replace(header, reader=READER_VERSION))
