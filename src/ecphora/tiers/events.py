"""Write and look up the episodic tier's events, which are a brain's memories of kind "event".

A superseded event is still listed: later news doesn't change the fact that it happened.
"""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from ecphora import Brain, Memory, checks
from ecphora.tiers.common import as_text, decode_values, encode_values

EVENT = "event"
# Marks the events that the tier added. Only these count against its capacity.
TIER_TAG = "episodic"

_MAX_CONTEXT_VALUE_CHARS = 500
_MAX_TIMESTAMP = 253_000_000_000  # in the year 9987, a little short of the limit of `datetime`


def remember_event(
    brain: Brain, content: str, context: Mapping[str, Any] | None, **arguments: Any
) -> str:
    """Remember an event, and return its id. Other `arguments` go to `Brain.remember`."""
    exact_context = encode_values(context, "context")
    checks.json_data(exact_context, "context")
    text_context = _as_short_texts(context or {})
    # A memory's context can store only short strings. If converting to those changes anything, as
    # with {"people": 3}, the exact context is also kept in the memory's data.
    data = None if text_context == exact_context else {"context": exact_context}
    event = brain.remember(
        content, kind=EVENT, tags=[TIER_TAG], context=text_context, data=data, **arguments
    )
    return event.id


def find(brain: Brain, id: str) -> Memory | None:
    """The event with an id, unless it is forgotten."""
    memory = brain.get(id)
    return memory if memory and memory.kind == EVENT and memory.status != "forgotten" else None


def oldest_first(brain: Brain, **filters: Any) -> list[Memory]:
    """All the events, or those that pass the `filters` of `Brain.memories`."""
    return sorted(brain.memories(kind=EVENT, history=True, **filters), key=lambda event: event.at)


def between(brain: Brain, start_time: object, end_time: object) -> list[Memory]:
    """The events of a period, oldest first. By default it ends now, and lasts 24 hours."""
    until = brain.now if end_time is None else _check_timestamp(end_time, "end_time")
    if start_time is None:
        since = until - timedelta(days=1)
    else:
        since = _check_timestamp(start_time, "start_time")
    # `Brain.memories` raises if `since` is after `until`. If the caller gave no end, a start in the
    # future is no mistake of theirs, so return no events instead.
    if since > until and end_time is None:
        return []
    return oldest_first(brain, since=since, until=until)


def importance_of(memory: Memory) -> float:
    """The importance that a memory was given, or else the salience that the brain estimated."""
    return memory.salience if memory.importance is None else memory.importance


def most_important_first(events: Iterable[Memory]) -> list[Memory]:
    return sorted(events, key=importance_of, reverse=True)


def context_of(event: Memory) -> dict[str, Any]:
    """An event's context, exactly as `remember_event` was given it."""
    if TIER_TAG in event.tags and isinstance(event.data, dict):
        return decode_values(event.data.get("context", {}))
    return dict(event.context)


def with_context(events: Iterable[Memory], key: str, value: Any) -> list[Memory]:
    """The events whose context has this value under this key."""
    pair = (checks.label(key, "context_key"), value)
    return [event for event in events if pair in context_of(event).items()]


def _as_short_texts(context: Mapping[str, Any]) -> dict[str, str]:
    texts = {name: as_text(value)[:_MAX_CONTEXT_VALUE_CHARS] for name, value in context.items()}
    return {name: text for name, text in texts.items() if name.strip() and text.strip()}


def _check_timestamp(value: object, name: str) -> datetime:
    """Seconds since the epoch as a datetime. Infinity is allowed, for a period with no bound."""
    if isinstance(value, float) and math.isinf(value):
        value = _MAX_TIMESTAMP if value > 0 else 0
    seconds = checks.number(value, f"{name}, in seconds since 1970,", 0, _MAX_TIMESTAMP)
    return checks.unix_time(seconds)
