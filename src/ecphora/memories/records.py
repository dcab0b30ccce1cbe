"""Which memories were used last, so that the next one used can be linked to them."""

from datetime import datetime

from ecphora.core.records.base import Stored

LATEST = "latest"  # a brain has one `LatestUses` record, with this id


class LatestUses(Stored, frozen=True, kw_only=True):
    prefix = "uses"
    exported = False

    uses: dict[str, datetime]  # by the memory's id, oldest first
