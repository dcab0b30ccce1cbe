"""`brain.working`: a small scratchpad that fades, shared by every process that opens the brain."""

import json
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.core.records.base import make_id
from ecphora.errors import InputError
from ecphora.working.fading import by_priority, expiry, priority, time_left
from ecphora.working.records import FADING, LEADING, StoredItem
from ecphora.working.results import WorkingItem

_LEADING_KINDS = ("goal", "hypothesis")
_BOOKKEEPING = "bookkeeping"  # the kind of the notes that doors keep for themselves


class Working:
    """Values by key. An item's priority is its importance, halved for each half-life untouched.

    The settings `working_capacity` and `working_half_life` give the size and the pace. Items are
    scratch: they are lost when evicted, or after a week untouched, unless `sleep` promoted them.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __len__(self) -> int:
        return len(self.items())

    def __contains__(self, key: object) -> bool:
        with suppress(InputError), self._engine.view() as view:  # what can't be a key is not held
            return _find(view, key) is not None
        return False

    def put(
        self,
        key: str,
        value: Any,
        *,
        importance: float = 0.5,
        kind: str = "note",
        pinned: bool = False,
    ) -> WorkingItem | None:
        """Hold a text or plain data. When there is no room, the item of lowest priority goes.

        Returns None if that is the new one. A "goal" or a "hypothesis" leads `context`. A pinned
        item never fades, is never evicted and takes up no room.
        """
        key, kind = checks.label(key, "key"), checks.label(kind, "kind")
        labels = () if checks.flag(pinned, "pinned") else (FADING,)
        item = StoredItem(
            id=_id(key),
            labels=(*labels, LEADING) if kind in _LEADING_KINDS else labels,
            key=key,
            value=checks.plain_data(value, "value") or "null",
            kind=kind,
            importance=checks.number(importance, "importance"),
            pinned=pinned,
            touched_at=self._engine.now(),
        )
        return self._engine.commit(lambda draft: _admit(draft, item))

    def get(self, key: str, default: Any = None, *, boost: float = 0.05) -> Any:
        """The value under a key. Access adds `boost` to its importance and restarts its fading."""
        boost = checks.number(boost, "boost")

        def plan(draft: Draft) -> Any:
            if (item := _find(draft, key)) is None:
                return default
            if not item.pinned:
                importance = min(item.importance + boost, 1.0)
                item = replace(item, importance=importance, touched_at=draft.now)
                draft.put(item, expires=expiry(draft, item))
            return json.loads(item.value)

        return self._engine.commit(plan)

    def items(self, kind: str | None = None) -> list[WorkingItem]:
        """The items, or those of one kind, highest priority first. Looking boosts none of them."""
        kind = checks.optional_label(kind, "kind")
        with self._engine.view() as view:
            return [_present(view, item) for item in by_priority(view, _of_kind(view, kind))]

    def remove(self, key: str) -> bool:
        """Let go of an item. Says whether it was there."""

        def plan(draft: Draft) -> bool:
            if item := _find(draft, key):
                draft.delete(StoredItem, item.id)
            return item is not None

        return self._engine.commit(plan)

    def clear(self, kind: str | None = None) -> int:
        """Let go of every item, or of those of one kind. Returns how many there were."""
        kind = checks.optional_label(kind, "kind")

        def plan(draft: Draft) -> int:
            items = _of_kind(draft, kind)
            for item in items:
                draft.delete(StoredItem, item.id)
            return len(by_priority(draft, items))

        return self._engine.commit(plan)


def _admit(draft: Draft, item: StoredItem) -> WorkingItem | None:
    before = draft.get(StoredItem, item.id)
    if before and before.value == item.value:
        item = replace(item, sources=before.sources)
    if not item.pinned:
        draft.guard("working")
        # From the catalog, since an item that the store has let go still has its place there.
        others = [id for id in draft.index.catalog.ids(StoredItem.prefix, FADING) if id != item.id]
        ranked = by_priority(draft, [item, *draft.get_many(StoredItem, others).values()])
        kept = {held.id for held in ranked[: draft.settings.working_capacity]}
        has_place = before is not None and not before.pinned
        if item.id not in kept and not has_place:
            return None
        for id in others:
            if id not in kept:
                draft.delete(StoredItem, id)
    draft.put(item, expires=expiry(draft, item))
    return _present(draft, item)


def _of_kind(view: View, kind: str | None) -> list[StoredItem]:
    """Bookkeeping is left out unless it is asked for, so that tidying up can't lose it."""
    if kind is None:
        return [item for item in view.find(StoredItem) if item.kind != _BOOKKEEPING]
    return [item for item in view.find(StoredItem) if item.kind == kind]


def _id(key: object) -> str:
    return make_id(StoredItem.prefix, checks.label(key, "key"))


def _find(view: View, key: object) -> StoredItem | None:
    item = view.get(StoredItem, _id(key))
    return item if item and time_left(view, item) > 0 else None


def _present(view: View, item: StoredItem) -> WorkingItem:
    return WorkingItem(
        key=item.key,
        value=json.loads(item.value),
        kind=item.kind,
        importance=item.importance,
        priority=priority(view, item),
        pinned=item.pinned,
        touched_at=item.touched_at.astimezone(view.zone),
    )
