"""The stored record of how far enrichment has got."""

from ecphora.core.records.base import Stored


class Enriched(Stored, frozen=True, kw_only=True):
    """The last memory that the language model has read. A brain has one such record."""

    prefix = "enriched"
    exported = False

    id: str = "place"
    # The memory's id. It is tried first, because a copy of a brain keeps ids but not revisions.
    memory: str = ""
    # The number of the write that added the memory, for use if the memory has been erased.
    revision: int = 0
