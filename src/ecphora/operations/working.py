"""Operations on working memory, the small scratchpad for goals and hypotheses."""

from typing import TYPE_CHECKING, Annotated, Any

from ecphora import WorkingItem
from ecphora.errors import NotFoundError
from ecphora.operations.plain import counted, each, flat, inert, message, spelled
from ecphora.operations.table import Done, operation
from ecphora.operations.topics import REMEMBERING

if TYPE_CHECKING:
    from ecphora import Brain


Key = Annotated[str, "The item's key."]


def _item_text(item: WorkingItem) -> str:
    standing = "pinned" if item.pinned else f"priority {item.priority:.2f}"
    return f"[{flat(item.kind)}, {standing}] {flat(item.key)}: {flat(spelled(item.value))}"


def _held_text(item: WorkingItem | None) -> str:
    full = "Not held: working memory is full of items that matter more. Raise its importance."
    return f"Holding {_item_text(item)}" if item else full


@operation(REMEMBERING, "write", _held_text, command="working put")
def put(
    brain: "Brain",
    key: Key,
    value: Annotated[Any, "A text, or any JSON value."],
    *,
    kind: Annotated[str, "A goal or a hypothesis leads `context`."] = "note",
    importance: Annotated[float, "From 0 to 1."] = 0.5,
    pinned: Annotated[bool, "Never let it fade or be evicted."] = False,
) -> WorkingItem | None:
    """Hold a goal, a hypothesis or a note for a while."""
    return brain.working.put(key, value, kind=kind, importance=importance, pinned=pinned)


@operation(REMEMBERING, "write", lambda value: inert(spelled(value)), command="working get")
def get(brain: "Brain", key: Key) -> Any:
    """Give an item's value, which also refreshes it."""
    absent = object()
    value = brain.working.get(key, absent)
    if value is absent:
        raise NotFoundError(f"Working memory holds nothing under {key!r:.60}: it may have faded.")
    return value


@operation(REMEMBERING, "read", each(_item_text, "Nothing is held."), command="working list")
def list_items(
    brain: "Brain", *, kind: Annotated[str | None, "Only items of this kind."] = None
) -> list[WorkingItem]:
    """List the items, highest priority first."""
    return brain.working.items(kind)


@operation(REMEMBERING, "write", message, command="working remove")
def remove(brain: "Brain", key: Key) -> Done:
    """Let go of an item."""
    count = int(brain.working.remove(key))
    return Done(f"Let go of {counted(count, 'item')}.", count)
