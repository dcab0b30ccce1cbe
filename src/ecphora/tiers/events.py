"""Events as the brain holds them: memories of kind "event", superseded or not."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from ecphora import Brain, Memory, checks
from ecphora.tiers.common import as_text, packed, unpacked

EVENT = "event"

_TAG = "episodic"  # only what the tier added counts against its capacity
_LONGEST_LABEL = 500
_LAST_SECOND = 253_000_000_000  # in the year 9987


def record(
    brain: Brain, capacity: int, content: str, context: Mapping[str, Any] | None, **arguments: Any
) -> str:
    """Remember an event, and forget the weakest past the capacity. Returns its id."""
    # The engine's context holds short texts. Whatever else there is goes in the data.
    given = packed(context, "context")
    checks.plain_data(given, "context")
    texts = {name: as_text(value)[:_LONGEST_LABEL] for name, value in (context or {}).items()}
    labels = {name: text for name, text in texts.items() if name.strip() and text.strip()}
    data = None if labels == given else {"context": given}
    event = brain.remember(content, kind=EVENT, tags=[_TAG], context=labels, data=data, **arguments)
    brain.trim(capacity, tags=[_TAG])
    return event.id


def find(brain: Brain, id: str) -> Memory | None:
    memory = brain.get(id)
    return memory if memory and memory.kind == EVENT and memory.status != "forgotten" else None


def every(brain: Brain, **filters: Any) -> list[Memory]:
    """The oldest first."""
    return sorted(brain.memories(kind=EVENT, history=True, **filters), key=lambda event: event.at)


def between(brain: Brain, start_time: object, end_time: object) -> list[Memory]:
    until = brain.now if end_time is None else _moment(end_time, "end_time")
    since = until - timedelta(days=1) if start_time is None else _moment(start_time, "start_time")
    if since > until and end_time is None:
        return []
    return every(brain, since=since, until=until)


def importance_of(memory: Memory) -> float:
    return memory.salience if memory.importance is None else memory.importance


def by_importance(events: Iterable[Memory]) -> list[Memory]:
    return sorted(events, key=importance_of, reverse=True)


def context_of(event: Memory) -> dict[str, Any]:
    is_kept = _TAG in event.tags and isinstance(event.data, dict)
    return unpacked(event.data.get("context", {})) if is_kept else dict(event.context)


def in_context(events: Iterable[Memory], key: str, value: Any) -> list[Memory]:
    pair = (checks.label(key, "context_key"), value)
    return [event for event in events if pair in context_of(event).items()]


def _moment(value: object, name: str) -> datetime:
    if isinstance(value, float) and math.isinf(value):
        value = _LAST_SECOND if value > 0 else 0
    seconds = checks.number(value, f"{name}, in seconds since 1970,", 0, _LAST_SECOND)
    return checks.unix_time(seconds)
