"""What the tiers share: their names, the checks on arguments, and the count of accesses."""

import json
import math
import warnings
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from enum import Enum
from typing import Any, TypeVar

from ecphora import Brain, checks
from ecphora.errors import InputError
from ecphora.text.values import from_data, to_storable

E = TypeVar("E", bound=Enum)

BOOKKEEPING = "bookkeeping"  # the kind of the pinned working items in which a door keeps its notes

_LAST_SECOND = 253_000_000_000  # in the year 9987


class Tier(Enum):
    WORKING = "working"
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"


def choice(kind: type[E], value: object, name: str) -> E:
    """A member of an enum, given as itself or as its value."""
    try:
        return kind(value)
    except ValueError:
        known = ", ".join(member.value for member in kind)
        raise InputError(f"There is no {name} {value!r:.60}: use one of {known}.") from None


def limit_of(value: object, name: str = "limit") -> int:
    return checks.count(value, name, 0)


def moment(value: object, name: str) -> datetime:
    """A time from seconds since the epoch, a datetime or ISO text."""
    if isinstance(value, datetime):
        return value.astimezone(UTC)
    if isinstance(value, str):
        return checks.moment(value, name, UTC)
    if isinstance(value, float) and math.isinf(value):
        value = _LAST_SECOND if value > 0 else 0
    seconds = checks.number(value, f"{name}, in seconds since 1970,", 0, _LAST_SECOND)
    return datetime.fromtimestamp(seconds, UTC)


def as_text(content: Any) -> str:
    """A text as it is, plain data as JSON, and anything else as it prints."""
    with suppress(TypeError, ValueError):
        if not isinstance(content, str):
            return json.dumps(content, ensure_ascii=False)
    return str(content)


def packed(fields: Mapping[str, Any] | None, name: str) -> dict[str, Any]:
    """A context or attributes, with each value in the form in which it is stored."""
    if not isinstance(fields, Mapping | None):
        raise InputError(f"The {name} must be a map, not {type(fields).__name__}.")
    return {key: to_storable(value) for key, value in (fields or {}).items()}


def unpacked(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: from_data(value) for key, value in fields.items()}


def has_no_effect(argument: str) -> None:
    warnings.warn(f"{argument} has no effect in ecphora.tiers.", stacklevel=3)


class Accesses:
    """How often, and when last, things were fetched through one object. It is not stored."""

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self.counts: Counter[str] = Counter()
        self.latest: dict[str, float] = {}

    def note(self, id: str) -> None:
        self.counts[id] += 1
        self.latest[id] = self._brain.now.timestamp()
