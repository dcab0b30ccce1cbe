"""Read working memory. Fading is worked out from the time, so reading changes nothing."""

from collections.abc import Iterable

from ecphora.core import Engine, View
from ecphora.working.records import LEADING, StoredItem

_WEEK = 7 * 86_400.0
_LONGEST_EXPIRY = 520 * _WEEK
_HALF_LIVES_KEPT = 20
_HALF_LIVES_LEADING = 8  # a goal that nobody has touched for longer has been given up


def leading(engine: Engine) -> list[tuple[str, str]]:
    """The kind and text of each goal and hypothesis, by priority."""
    with engine.view() as view:
        items = by_priority(view, view.find(StoredItem, LEADING))
        longest = _HALF_LIVES_LEADING * view.settings.working_half_life
        return [(item.kind, item.text) for item in items if _age(view, item) <= longest]


def by_priority(view: View, items: Iterable[StoredItem]) -> list[StoredItem]:
    """The items that have not lapsed, highest priority first. Ties keep their order."""
    kept = [item for item in items if time_left(view, item) > 0]
    return sorted(kept, key=lambda item: -priority(view, item))


def priority(view: View, item: StoredItem) -> float:
    return float(item.importance * 0.5 ** (_age(view, item) / view.settings.working_half_life))


def time_left(view: View, item: StoredItem) -> float:
    """Seconds until an item lapses: long after it has faded, so that a sleep can promote it."""
    lifetime = max(_WEEK, _HALF_LIVES_KEPT * view.settings.working_half_life)
    return lifetime - _age(view, item)


def expiry(view: View, item: StoredItem) -> float | None:
    """Seconds after which a store may let go of an item, or None if it must stay."""
    left = time_left(view, item)
    return None if item.pinned or left > _LONGEST_EXPIRY else left


def _age(view: View, item: StoredItem) -> float:
    return 0.0 if item.pinned else max((view.now - item.touched_at).total_seconds(), 0.0)
