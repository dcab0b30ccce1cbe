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
from ecphora.memories.records import LATEST, LatestUses
from ecphora.memories.similarity import similar_memories

_USES_KEPT = 16
_SAME_OCCASION = timedelta(minutes=10)  # memories used within this time are linked
_MAX_LINKED_AT_ONCE = 4
_MAX_USE_LINKS = 12  # on one memory
# Being shown to an agent counts as this share of a use: it is weak evidence of having helped.
_SHOWN_WEIGHT = 0.2
_MAX_SHOWN_STRENGTHENED = 3
_RIVAL_CLOSENESS = 0.6  # memories this similar compete for the same cues
_MAX_RIVALS = 3


def strengthen(draft: Draft, id: str, weight: float = 1.0) -> None:
    """Record a use, with a `weight` of up to 1.

    A full use restarts the forgetting curve. A partial one moves its start part of the way to now.
    """
    state = draft.state(id)
    elapsed = max(draft.now - state.used_at, timedelta())
    stability = after_use(state.stability, elapsed.total_seconds() / SECONDS_PER_DAY, weight)
    uses = (*state.uses, (draft.now, stability))[-_USES_KEPT:]
    used_at = state.used_at + elapsed * weight if weight < 1 else max(draft.now, state.used_at)
    draft.change(id, stability=stability, used_at=used_at, uses=uses)


def note_use(draft: Draft, id: str) -> None:
    """Record that a memory helped. A repeat on the same occasion affects no other memory."""
    strengthen(draft, id)
    latest = draft.get(LatestUses, LATEST) or LatestUses(id=LATEST, uses={})
    recent = {other: at for other, at in latest.uses.items() if draft.now - at <= _SAME_OCCASION}
    if id in recent:
        return
    partners = list(draft.get_many(Entry, recent))[1 - _MAX_LINKED_AT_ONCE :]
    for partner in partners:
        _associate(draft, id, partner, 1.0)
    _weaken_rivals(draft, id, spared=partners)
    uses = {other: recent[other] for other in partners} | {id: draft.now}
    draft.put(LatestUses(id=LATEST, uses=uses))


def note_shown(engine: Engine, ids: Sequence[str]) -> None:
    """Note that `context` gave these memories to an agent, if the store can be written to."""

    def plan(draft: Draft) -> None:
        draft.batch.wait_for_lock = (
            False  # an agent is waiting, so skip this rather than wait for a lock
        )
        shown = draft.get_many(Entry, ids[:_MAX_SHOWN_STRENGTHENED])
        not_just_used = [id for id in shown if not _was_just_used(draft, id)]
        for id in not_just_used:
            strengthen(draft, id, _SHOWN_WEIGHT)
        for first, second in combinations(not_just_used, 2):
            _associate(draft, first, second, _SHOWN_WEIGHT)

    with contextlib.suppress(StoreError):
        engine.commit(plan)


def _was_just_used(view: View, id: str) -> bool:
    uses = view.state(id).uses
    return bool(uses) and view.now - uses[-1][0] <= _SAME_OCCASION


def _associate(draft: Draft, first: str, second: str, activity: float) -> None:
    start, end = sorted((first, second))
    id = new_link(start, "co_occurs", end, origin="use", at=draft.now).id
    before = draft.get(StoredLink, id)
    if before and before.origin != "use":
        return
    weight = strengthened(_weight_now(draft, before) if before else 0.0, activity)
    if before or (_make_room(draft, start, weight) and _make_room(draft, end, weight)):
        draft.put(new_link(start, "co_occurs", end, origin="use", at=draft.now, weight=weight))


def _make_room(draft: Draft, id: str, weight: float) -> bool:
    """Whether a memory can take one more link, if need be in place of a weaker one."""
    links = [link for link in draft.links(id) if link.origin == "use"]
    if len(links) < _MAX_USE_LINKS:
        return True
    weakest = min(links, key=lambda link: _weight_now(draft, link))
    if _weight_now(draft, weakest) >= weight:
        return False
    draft.delete(StoredLink, weakest.id)
    return True


def _weight_now(view: View, link: StoredLink) -> float:
    return decayed(link.weight, (view.now - link.at).total_seconds() / SECONDS_PER_DAY)


def _weaken_rivals(draft: Draft, id: str, spared: Sequence[str]) -> None:
    rows = [
        other.row
        for other in similar_memories(draft, draft.entry(id))
        if other.closeness >= _RIVAL_CLOSENESS
    ]
    for rival in draft.entries(rows[:_MAX_RIVALS]):
        state = draft.state(rival.id)
        if rival.id not in spared and not state.pinned:
            draft.change(rival.id, stability=after_rival_used(state.stability))
