"""Which memories were used last, and which conflicts a user has settled."""

from datetime import datetime

from ecphora.core.records.base import Stored, make_id

LATEST_USES_ID = "latest"  # the id of a brain's only `LatestUses` record


class LatestUses(Stored, frozen=True, kw_only=True):
    prefix = "uses"
    exported = False

    uses: dict[str, datetime]  # each memory's id and the time of its use, oldest first


class Settled(Stored, frozen=True, kw_only=True):
    """A user has said that both memories in `sources` hold, so no later reader may guess again."""

    prefix = "settled"

    @staticmethod
    def id_of(first: str, second: str) -> str:
        return make_id("settled", *sorted((first, second)))
