"""Which memories were used last, so that the next one used can be linked to them."""

from datetime import datetime

from ecphora.core.records.base import Stored

LATEST_USES_ID = "latest"  # the id of a brain's only `LatestUses` record


class LatestUses(Stored, frozen=True, kw_only=True):
    prefix = "uses"
    exported = False

    uses: dict[str, datetime]  # each memory's id and the time of its use, oldest first
