"""Which time zone gives a brain's days their bounds."""

from typing import NamedTuple
from zoneinfo import ZoneInfo

from ecphora.core.records.header import Header


class Zones(NamedTuple):
    """The zone that it was opened with comes first, then the one that it keeps, then the rest."""

    fallback: ZoneInfo  # the host's
    given: ZoneInfo | None = None
    inherited: ZoneInfo | None = None  # the zone given to the brain whose sibling it is

    def choose(self, header: Header | None) -> ZoneInfo:
        name = self.to_keep(header)
        return ZoneInfo(name) if name else self.fallback

    def to_keep(self, header: Header | None) -> str | None:
        if self.given:
            return self.given.key
        if header and header.zone:
            return header.zone
        return self.inherited.key if self.inherited else None

    def for_sibling(self) -> "Zones":
        return Zones(self.fallback, inherited=self.given or self.inherited)
