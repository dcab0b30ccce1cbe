"""What using a memory does: to it, to those used with it, and to the rivals that it beat."""

import contextlib
from collections.abc import Sequence
from datetime import timedelta
from itertools import combinations

from ecphora.core import Draft, Engine, View
from ecphora.core.records.links import StoredLink, new_link
from ecphora.core.records.memories import Entry
from ecphora.core.strength import after_losing, after_use
from ecphora.core.view import DAY
from ecphora.errors import StoreError
from ecphora.memories.hebbian import decayed, strengthened
from ecphora.memories.records import LATEST, LatestUses
from ecphora.memories.similarity import similar_memories

_USES_KEPT = 16
_OCCASION = timedelta(minutes=10)  # uses that are this close belong together
_MOST_TOGETHER = 4
_MOST_PARTNERS = 12  # links that use may give one memory
_DELIVERY = 0.2  # of a use: being shown to an agent is weak evidence of having helped
_MOST_DELIVERED = 3
_RIVALRY = 0.6  # the closeness at which two memories answer the same cues
_MOST_RIVALS = 3


def strengthen(draft: Draft, id: str, weight: float = 1.0) -> None:
    """A full use starts the forgetting curve again. A weaker one goes part of the way."""
    state = draft.state(id)
    elapsed = max(draft.now - state.used_at, timedelta())
    stability = after_use(state.stability, elapsed.total_seconds() / DAY, weight)
    uses = (*state.uses, (draft.now, stability))[-_USES_KEPT:]
    used_at = state.used_at + elapsed * weight if weight < 1 else max(draft.now, state.used_at)
    draft.change(id, stability=stability, used_at=used_at, uses=uses)


def used(draft: Draft, id: str) -> None:
    """Note that a memory helped. Saying so again on the same occasion moves no other memory."""
    strengthen(draft, id)
    latest = draft.get(LatestUses, LATEST) or LatestUses(id=LATEST, uses={})
    recent = {other: at for other, at in latest.uses.items() if draft.now - at <= _OCCASION}
    if id in recent:
        return
    partners = list(draft.get_many(Entry, recent))[1 - _MOST_TOGETHER :]
    for partner in partners:
        _associate(draft, id, partner, 1.0)
    _weaken_rivals(draft, id, spared=partners)
    uses = {other: recent[other] for other in partners} | {id: draft.now}
    draft.put(LatestUses(id=LATEST, uses=uses))


def delivered(engine: Engine, ids: Sequence[str]) -> None:
    """Note that `context` gave these memories to an agent, if the store can be written to."""

    def plan(draft: Draft) -> None:
        draft.batch.patient = False  # an agent is waiting, and this can be missed
        given = draft.get_many(Entry, ids[:_MOST_DELIVERED])
        rested = [id for id in given if not _was_just_used(draft, id)]
        for id in rested:
            strengthen(draft, id, _DELIVERY)
        for first, second in combinations(rested, 2):
            _associate(draft, first, second, _DELIVERY)

    with contextlib.suppress(StoreError):
        engine.commit(plan)


def _was_just_used(view: View, id: str) -> bool:
    uses = view.state(id).uses
    return bool(uses) and view.now - uses[-1][0] <= _OCCASION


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
    if len(links) < _MOST_PARTNERS:
        return True
    weakest = min(links, key=lambda link: _weight_now(draft, link))
    if _weight_now(draft, weakest) >= weight:
        return False
    draft.delete(StoredLink, weakest.id)
    return True


def _weight_now(view: View, link: StoredLink) -> float:
    return decayed(link.weight, (view.now - link.at).total_seconds() / DAY)


def _weaken_rivals(draft: Draft, id: str, spared: Sequence[str]) -> None:
    rows = [
        other.row
        for other in similar_memories(draft, draft.entry(id))
        if other.closeness >= _RIVALRY
    ]
    for rival in draft.entries(rows[:_MOST_RIVALS]):
        state = draft.state(rival.id)
        if rival.id not in spared and not state.pinned:
            draft.change(rival.id, stability=after_losing(state.stability))
