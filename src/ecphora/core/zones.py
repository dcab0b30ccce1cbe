"""Choose a brain's time zone, which decides when "today" and "last Tuesday" start and end."""

from typing import NamedTuple
from zoneinfo import ZoneInfo

from ecphora.core.records.header import Header


class Zones(NamedTuple):
    """The candidates for a brain's time zone.

    The order of precedence is `given`, the zone in the brain's header, `inherited`, `fallback`.
    """

    fallback: ZoneInfo  # usually the machine's zone; it is never stored
    given: ZoneInfo | None = None  # the zone that the caller opened this brain with
    inherited: ZoneInfo | None = None  # for a brain from `other.sibling(name)`, `other`'s zone

    def choose(self, header: Header | None) -> ZoneInfo:
        name = self.name_to_store(header)
        return ZoneInfo(name) if name else self.fallback

    def name_to_store(self, header: Header | None) -> str | None:
        """The zone that belongs in the brain's header, or None if only the fallback applies."""
        if self.given:
            return self.given.key
        if header and header.zone:
            return header.zone
        return self.inherited.key if self.inherited else None

    def for_sibling(self) -> "Zones":
        """The `Zones` for another brain in the store. That brain's stored zone takes precedence."""
        return Zones(self.fallback, inherited=self.given or self.inherited)
