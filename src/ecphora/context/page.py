"""What one answer of `context`, `profile` or `recap` is built with, in one view."""

from ecphora.context.companions import Companions
from ecphora.context.last_conversation import Recap
from ecphora.context.lasting import Profile
from ecphora.context.layout import Layout
from ecphora.context.statements import StatementSearch
from ecphora.core import View
from ecphora.core.indexes.arrays import Array
from ecphora.memories.filters import NO_FILTERS, Filters

_SHARE_FOR_SETTING = 0.25  # of the recap's room


class Page:
    def __init__(
        self,
        view: View,
        budget: int,
        filters: Filters = NO_FILTERS,
        known_ids: frozenset[str] = frozenset(),
        bearing: Array | None = None,
        *,
        is_sparing: bool = False,
    ) -> None:
        self.search = StatementSearch(view, filters, bearing)
        self.companions = Companions(self.search, filters, known_ids, is_sparing=is_sparing)
        self.layout = Layout(view, self.companions, budget)
        self._budget, self._known_ids = budget, known_ids

    def add_profile(self, about: str | None = None, share: float = 1.0) -> None:
        lasting = Profile(self.search, self.companions, self._budget, about)
        self.layout.offer(lasting.excerpts(), lasting.count, share)

    def add_recap(self, recap: Recap, share: float = 1.0, *, has_setting: bool = True) -> None:
        if has_setting and recap.setting and self._known_ids.isdisjoint(recap.turn_ids):
            line = ("last conversation", recap.setting)
            self.layout.add_lines([line], share * _SHARE_FOR_SETTING)
        self.layout.offer(recap.excerpts(), recap.count, share)
