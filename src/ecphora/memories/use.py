"""What happens when a memory is used.

It fades more slowly, it is linked to the memories that were used with it, and its rivals (very
similar memories that were not used) fade a little faster.
"""

import contextlib
from collections.abc import Sequence
from datetime import timedelta
from itertools import combinations

from ecphora.core import Draft, Engine, View
from ecphora.core.records.links import StoredLink, new_link
from ecphora.core.records.memories import Entry
from ecphora.core.strength import after_rival_used, after_use
from ecphora.core.view import SECONDS_PER_DAY
from ecphora.errors import StoreError
from ecphora.memories.hebbian import decayed, strengthened
from ecphora.memories.records import LATEST_USES_ID, LatestUses
from ecphora.memories.similarity import similar_memories

_MAX_USES_KEPT = 16
_USED_TOGETHER_WINDOW = timedelta(minutes=10)  # memories used within this time get linked
_MAX_USED_TOGETHER = 4  # a used memory is linked to at most three that were used before it
_MAX_USE_LINKS_PER_MEMORY = 12
# Being shown to an agent counts as this share of a full use, since the memory may not have helped.
_SHOWN_WEIGHT = 0.2
_MAX_SHOWN_STRENGTHENED = 3
_MIN_RIVAL_CLOSENESS = 0.6  # a memory at least this similar to the used one is its rival
_MAX_RIVALS = 3


def strengthen(draft: Draft, id: str, weight: float = 1.0) -> None:
    """Make a memory fade more slowly after a use. `weight` is 1 for a full use, or less.

    A full use restarts the forgetting curve from now. A partial use moves the curve's start only
    that share of the way toward now.
    """
    state = draft.state(id)
    elapsed = max(draft.now - state.used_at, timedelta())
    stability = after_use(state.stability, elapsed.total_seconds() / SECONDS_PER_DAY, weight)
    uses = (*state.uses, (draft.now, stability))[-_MAX_USES_KEPT:]
    used_at = state.used_at + elapsed * weight if weight < 1 else max(draft.now, state.used_at)
    draft.change(id, stability=stability, used_at=used_at, uses=uses)


def record_use(draft: Draft, id: str) -> None:
    """Strengthen a memory that helped, link it to recently used memories, and weaken its rivals.

    If the memory is itself one of the recently used, it is only strengthened.
    """
    strengthen(draft, id)
    latest = draft.get(LatestUses, LATEST_USES_ID) or LatestUses(id=LATEST_USES_ID, uses={})
    recent_uses = {
        other: at for other, at in latest.uses.items() if draft.now - at <= _USED_TOGETHER_WINDOW
    }
    if id in recent_uses:
        return
    used_with = list(draft.get_many(Entry, recent_uses))[1 - _MAX_USED_TOGETHER :]
    for other_id in used_with:
        _strengthen_link(draft, id, other_id, 1.0)
    _weaken_rivals(draft, id, exempt_ids=used_with)
    uses = {other: recent_uses[other] for other in used_with} | {id: draft.now}
    draft.put(LatestUses(id=LATEST_USES_ID, uses=uses))


def record_shown(engine: Engine, ids: Sequence[str]) -> None:
    """Record a partial use of the first few memories that `context` showed to an agent.

    Nothing is recorded if the store is locked or can't be written.
    """

    def plan(draft: Draft) -> None:
        draft.batch.wait_for_lock = False  # the agent is waiting for its context
        shown = draft.get_many(Entry, ids[:_MAX_SHOWN_STRENGTHENED])
        ids_to_strengthen = [id for id in shown if not _was_just_used(draft, id)]
        for id in ids_to_strengthen:
            strengthen(draft, id, _SHOWN_WEIGHT)
        for first, second in combinations(ids_to_strengthen, 2):
            _strengthen_link(draft, first, second, _SHOWN_WEIGHT)

    with contextlib.suppress(StoreError):
        engine.commit(plan)


def _was_just_used(view: View, id: str) -> bool:
    uses = view.state(id).uses
    return bool(uses) and view.now - uses[-1][0] <= _USED_TOGETHER_WINDOW


def _strengthen_link(draft: Draft, first: str, second: str, activity: float) -> None:
    """Create or strengthen the "co_occurs" link between two memories that were used together."""
    start, end = sorted((first, second))
    link_id = new_link(start, "co_occurs", end, origin="use", at=draft.now).id
    existing = draft.get(StoredLink, link_id)
    if existing and existing.origin != "use":
        return
    weight = strengthened(_weight_now(draft, existing) if existing else 0.0, activity)
    if existing or (
        _make_room_for_link(draft, start, weight) and _make_room_for_link(draft, end, weight)
    ):
        draft.put(new_link(start, "co_occurs", end, origin="use", at=draft.now, weight=weight))


def _make_room_for_link(draft: Draft, id: str, weight: float) -> bool:
    """Whether a memory can get a link of this weight. At the limit, a weaker link is deleted."""
    links = [link for link in draft.links(id) if link.origin == "use"]
    if len(links) < _MAX_USE_LINKS_PER_MEMORY:
        return True
    weakest = min(links, key=lambda link: _weight_now(draft, link))
    if _weight_now(draft, weakest) >= weight:
        return False
    draft.delete(StoredLink, weakest.id)
    return True


def _weight_now(view: View, link: StoredLink) -> float:
    return decayed(link.weight, (view.now - link.at).total_seconds() / SECONDS_PER_DAY)


def _weaken_rivals(draft: Draft, id: str, exempt_ids: Sequence[str]) -> None:
    rows = [
        other.row
        for other in similar_memories(draft, draft.entry(id))
        if other.closeness >= _MIN_RIVAL_CLOSENESS
    ]
    for rival in draft.entries(rows[:_MAX_RIVALS]):
        state = draft.state(rival.id)
        if rival.id not in exempt_ids and not state.pinned:
            draft.change(rival.id, stability=after_rival_used(state.stability))
