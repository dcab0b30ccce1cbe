"""How far enrichment has got, as it is stored."""

from ecphora.core.records.base import Stored


class Enriched(Stored, frozen=True, kw_only=True):
    """How far through the brain's memories the language model has read."""

    prefix = "enriched"
    exported = False

    id: str = "place"
    memory: str = ""  # the last one read; a copy of a brain keeps ids, but not revisions
    revision: int = 0  # its place in the feed, for when it has been erased
