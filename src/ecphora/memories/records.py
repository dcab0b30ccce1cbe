"""Which memories were used last, which conflicts are settled, and which turns were heard."""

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


class Transcript(Stored, frozen=True, kw_only=True):
    """The turns that `observe` has heard in one episode. It outlives any that are erased."""

    prefix = "transcript"

    turns: tuple[int, ...]  # a short hash of each turn's speaker and masked words, in order
