"""`brain.working`: a small scratchpad that fades, shared by every process that opens the brain."""

import json
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.core.records.base import make_id
from ecphora.errors import InputError
from ecphora.working.fading import by_priority, expiry_seconds, priority, seconds_left
from ecphora.working.records import GOAL_OR_HYPOTHESIS, UNPINNED_LABEL, StoredItem
from ecphora.working.results import WorkingItem

# The kind of the items in which `ecphora.tiers` and `ecphora.regions` keep their own state, such
# as the consolidation queue.
_BOOKKEEPING = "bookkeeping"


class Working:
    """A small store of values by key, in which unused items fade.

    An item's priority starts at its importance, and halves every `working_half_life` seconds
    without a `put` or `get`. The setting `working_capacity` limits the number of items. An item is
    lost when it is evicted, or after a week unused, unless `sleep` has copied it into a memory.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __len__(self) -> int:
        return len(self.items())

    def __contains__(self, key: object) -> bool:
        # An invalid key, such as "" or None, gives False rather than an error.
        with suppress(InputError), self._engine.view() as view:
            return _find_unexpired(view, key) is not None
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
        """Store a value. When there is no room, the item of lowest priority is evicted.

        Returns the item, or None if the new item has the lowest priority and so was not kept.

        - `key`: the item's name. An item that already has this key is replaced.
        - `value`: a text, or any plain JSON data.
        - `importance`: from 0 to 1. The item's priority starts at this.
        - `kind`: a label to list or clear by. A "goal" or a "hypothesis" comes first in `context`.
        - `pinned`: the item never fades, is never evicted and takes up no room.
        """
        key, kind = checks.label(key, "key"), checks.label(kind, "kind")
        labels = [] if checks.flag(pinned, "pinned") else [UNPINNED_LABEL]
        if kind in ("goal", "hypothesis"):
            labels.append(GOAL_OR_HYPOTHESIS)
        item = StoredItem(
            id=_item_id(key),
            labels=tuple(labels),
            key=key,
            value=checks.json_data(value, "value") or "null",
            kind=kind,
            importance=checks.number(importance, "importance"),
            pinned=pinned,
            touched_at=self._engine.now(),
        )
        return self._engine.commit(lambda draft: _put_item(draft, item))

    def get(self, key: str, default: Any = None, *, boost: float = 0.05) -> Any:
        """The value of an item. Getting it raises its importance and restarts its fading.

        - `key`: the item's name.
        - `default`: what to return if there is no such item.
        - `boost`: from 0 to 1, how much to add to its importance, which stops at 1.
        """
        boost = checks.number(boost, "boost")

        def plan(draft: Draft) -> Any:
            if (item := _find_unexpired(draft, key)) is None:
                return default
            if not item.pinned:
                importance = min(item.importance + boost, 1.0)
                item = replace(item, importance=importance, touched_at=draft.now)
                draft.put(item, expires=expiry_seconds(draft, item))
            return json.loads(item.value)

        return self._engine.commit(plan)

    def items(self, kind: str | None = None) -> list[WorkingItem]:
        """The items, highest priority first. Unlike `get`, this changes none of them.

        - `kind`: list only the items of this kind. By default, every kind but "bookkeeping".
        """
        kind = checks.optional_label(kind, "kind")
        with self._engine.view() as view:
            items = by_priority(view, _items_of_kind(view, kind))
            return [_to_result(view, item) for item in items]

    def remove(self, key: str) -> bool:
        """Delete the item with this `key`. Returns whether there was one."""

        def plan(draft: Draft) -> bool:
            if item := _find_unexpired(draft, key):
                draft.delete(StoredItem, item.id)
            return item is not None

        return self._engine.commit(plan)

    def clear(self, kind: str | None = None) -> int:
        """Delete items, pinned or not. Returns how many there were.

        - `kind`: delete only the items of this kind. By default, every kind but "bookkeeping".
        """
        kind = checks.optional_label(kind, "kind")

        def plan(draft: Draft) -> int:
            items = _items_of_kind(draft, kind)
            for item in items:
                draft.delete(StoredItem, item.id)
            unexpired = by_priority(draft, items)
            return len(unexpired)

        return self._engine.commit(plan)


def _put_item(draft: Draft, item: StoredItem) -> WorkingItem | None:
    previous = draft.get(StoredItem, item.id)
    if previous and previous.value == item.value:
        # Keep the id of the memory that sleep made of this value, so that it makes no second one.
        item = replace(item, sources=previous.sources)
    if not item.pinned and not _make_room(draft, item, previous):
        return None
    draft.put(item, expires=expiry_seconds(draft, item))
    return _to_result(draft, item)


def _make_room(draft: Draft, item: StoredItem, previous: StoredItem | None) -> bool:
    """Evict the lowest-priority items to make room for `item`. False if `item` itself is too low.

    An item that overwrites an unpinned `previous` one takes its slot, so it is never refused.
    """
    draft.guard("working")  # without it, two concurrent writers could both take the last slot
    # The index's catalog also lists the items that the store has expired, which need deleting too.
    unpinned_ids = draft.index.catalog.ids(StoredItem.prefix, UNPINNED_LABEL)
    other_ids = [id for id in unpinned_ids if id != item.id]
    ranked = by_priority(draft, [item, *draft.get_many(StoredItem, other_ids).values()])
    kept_ids = {kept.id for kept in ranked[: draft.settings.working_capacity]}
    has_slot = previous is not None and not previous.pinned
    if item.id not in kept_ids and not has_slot:
        return False
    for id in other_ids:
        if id not in kept_ids:
            draft.delete(StoredItem, id)
    return True


def _items_of_kind(view: View, kind: str | None) -> list[StoredItem]:
    """With no `kind`, leave out bookkeeping items, so that `clear()` can't delete them."""
    if kind is None:
        return [item for item in view.find(StoredItem) if item.kind != _BOOKKEEPING]
    return [item for item in view.find(StoredItem) if item.kind == kind]


def _item_id(key: object) -> str:
    return make_id(StoredItem.prefix, checks.label(key, "key"))


def _find_unexpired(view: View, key: object) -> StoredItem | None:
    item = view.get(StoredItem, _item_id(key))
    return item if item and seconds_left(view, item) > 0 else None


def _to_result(view: View, item: StoredItem) -> WorkingItem:
    return WorkingItem(
        key=item.key,
        value=json.loads(item.value),
        kind=item.kind,
        importance=item.importance,
        priority=priority(view, item),
        pinned=item.pinned,
        touched_at=item.touched_at.astimezone(view.zone),
    )
