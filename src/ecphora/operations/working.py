"""Operations on working memory, the small scratchpad for goals and hypotheses."""

from typing import TYPE_CHECKING, Annotated, Any

from ecphora import WorkingItem
from ecphora.errors import NotFoundError
from ecphora.operations.plain_text import (
    count_text,
    done_text,
    escape_controls,
    list_renderer,
    one_line,
    value_text,
)
from ecphora.operations.table import Done, operation
from ecphora.operations.topics import REMEMBERING

if TYPE_CHECKING:
    from ecphora import Brain


Key = Annotated[str, "The item's key."]


def _item_text(item: WorkingItem) -> str:
    rank = "pinned" if item.pinned else f"priority {item.priority:.2f}"
    return (
        f"[{one_line(item.kind)}, {rank}] {one_line(item.key)}: {one_line(value_text(item.value))}"
    )


def _held_text(item: WorkingItem | None) -> str:
    refusal = "Not held: working memory is full of items that matter more. Raise its importance."
    return f"Holding {_item_text(item)}" if item else refusal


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


@operation(
    REMEMBERING, "write", lambda value: escape_controls(value_text(value)), command="working get"
)
def get(brain: "Brain", key: Key) -> Any:
    """Give an item's value, which also refreshes it."""
    absent = object()
    value = brain.working.get(key, absent)
    if value is absent:
        raise NotFoundError(f"Working memory holds nothing under {key!r:.60}: it may have faded.")
    return value


@operation(
    REMEMBERING, "read", list_renderer(_item_text, "Nothing is held."), command="working list"
)
def list_items(
    brain: "Brain", *, kind: Annotated[str | None, "Only items of this kind."] = None
) -> list[WorkingItem]:
    """List the items, highest priority first."""
    return brain.working.items(kind)


@operation(REMEMBERING, "write", done_text, command="working remove")
def remove(brain: "Brain", key: Key) -> Done:
    """Let go of an item."""
    count = int(brain.working.remove(key))
    return Done(f"Let go of {count_text(count, 'item')}.", count)
