"""How the items of working memory fade and expire.

Both are computed from the time since an item was last touched, so reading writes nothing.
"""

from collections.abc import Iterable

from ecphora.core import Engine, View
from ecphora.working.records import GOAL_OR_HYPOTHESIS, StoredItem

_WEEK_SECONDS = 7 * 86_400.0
# An item with longer than this to live (ten years) is stored with no expiry time.
_MAX_EXPIRY_SECONDS = 520 * _WEEK_SECONDS
_LIFETIME_HALF_LIVES = 20
# A goal or hypothesis that is untouched for more than this many half-lives counts as abandoned.
_MAX_GOAL_AGE_HALF_LIVES = 8


def goals_and_hypotheses(engine: Engine) -> list[tuple[str, str]]:
    """The goals and hypotheses that `Brain.context` starts with, highest priority first.

    Each is a pair of its kind and its text, such as ("goal", "Restore the orders table").
    """
    with engine.view() as view:
        items = by_priority(view, view.find(StoredItem, GOAL_OR_HYPOTHESIS))
        max_age = _MAX_GOAL_AGE_HALF_LIVES * view.settings.working_half_life
        return [(item.kind, item.text) for item in items if _age_seconds(view, item) <= max_age]


def by_priority(view: View, items: Iterable[StoredItem]) -> list[StoredItem]:
    """The items that have not expired, highest priority first. Ties keep their order."""
    unexpired = [item for item in items if seconds_left(view, item) > 0]
    return sorted(unexpired, key=lambda item: -priority(view, item))


def priority(view: View, item: StoredItem) -> float:
    """The item's importance, halved for each half-life since the item was last touched."""
    half_lives = _age_seconds(view, item) / view.settings.working_half_life
    return float(item.importance * 0.5**half_lives)


def seconds_left(view: View, item: StoredItem) -> float:
    """Seconds until an item expires.

    An item lives long after its priority has faded, so that `Brain.sleep` has time to turn an
    important item into a memory.
    """
    lifetime = max(_WEEK_SECONDS, _LIFETIME_HALF_LIVES * view.settings.working_half_life)
    return lifetime - _age_seconds(view, item)


def expiry_seconds(view: View, item: StoredItem) -> float | None:
    """Seconds after which the store may delete an item, or None if the store must keep it."""
    seconds = seconds_left(view, item)
    return None if item.pinned or seconds > _MAX_EXPIRY_SECONDS else seconds


def _age_seconds(view: View, item: StoredItem) -> float:
    """The time since the item was last touched. A pinned item never ages."""
    return 0.0 if item.pinned else max((view.now - item.touched_at).total_seconds(), 0.0)
