"""What the tiers share: their brain, the checks on arguments, and the count of accesses."""

import json
import warnings
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from typing import Any, TypeVar

from ecphora import Brain, Settings, checks
from ecphora.errors import InputError
from ecphora.python_values import from_data, to_storable

E = TypeVar("E", bound=Enum)


class Tier(Enum):
    WORKING = "working"
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"


def brain_for(
    brain: Brain | None, sizes: Mapping[str, float] | None = None, **opening: Any
) -> Brain:
    """The brain that was given, or a new one. A size at its default counts as not given."""
    settings = {
        name: size for name, size in (sizes or {}).items() if size != getattr(Settings, name)
    }
    if brain is None:
        if settings and "settings" in opening:
            raise InputError(f"Give {next(iter(settings))} among the settings, not beside them.")
        return Brain(**{"store": ":memory:", "settings": settings, **opening})
    if not isinstance(brain, Brain):
        raise InputError(f"The brain must be a Brain, not {type(brain).__name__}.")
    if given := [*settings, *opening]:
        raise InputError(f"A brain that is open has its own {given[0]}: set it on the Brain.")
    return brain


def choice(kind: type[E], value: object, name: str) -> E:
    """A member of an enum, given as itself or as its value."""
    try:
        return kind(value)
    except ValueError:
        known = ", ".join(member.value for member in kind)
        raise InputError(f"There is no {name} {value!r:.60}: use one of {known}.") from None


def limit_of(value: object, name: str = "limit") -> int:
    return checks.count(value, name, 0)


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
