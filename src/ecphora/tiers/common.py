"""What the tiers share: opening a brain, checking arguments, and counting accesses."""

import json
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


def use_or_open_brain(
    brain: Brain | None, settings: Mapping[str, float] | None = None, **brain_arguments: Any
) -> Brain:
    """The caller's `brain`; or if that is None, a new one, by default in memory.

    `settings` are the tier's arguments that are fields of `Settings`, such as the working capacity.
    They can't be applied to a brain that is already open, so if `brain` is given, a setting that
    differs from its default is an error.
    """
    changed = {
        name: value for name, value in (settings or {}).items() if value != getattr(Settings, name)
    }
    if brain is None:
        if changed and "settings" in brain_arguments:
            raise InputError(f"Give {next(iter(changed))} among the settings, not beside them.")
        return Brain(**{"store": ":memory:", "settings": changed, **brain_arguments})
    if not isinstance(brain, Brain):
        raise InputError(f"The brain must be a Brain, not {type(brain).__name__}.")
    if refused := [*changed, *brain_arguments]:
        raise InputError(f"A brain that is open has its own {refused[0]}: set it on the Brain.")
    return brain


def check_enum(enum: type[E], value: object, name: str) -> E:
    """The member of an enum that `value` is or names, such as `Tier.WORKING` for "working"."""
    try:
        return enum(value)
    except ValueError:
        allowed = ", ".join(member.value for member in enum)
        raise InputError(f"There is no {name} {value!r:.60}: use one of {allowed}.") from None


def check_limit(value: object, name: str = "limit") -> int:
    """Validate a limit on the number of results. Unlike `Brain.recall`, the tiers allow 0."""
    return checks.count(value, name, 0)


def as_text(content: Any) -> str:
    """Convert content to text: plain data becomes JSON, and anything else goes through `str`."""
    with suppress(TypeError, ValueError):
        if not isinstance(content, str):
            return json.dumps(content, ensure_ascii=False)
    return str(content)


def encode_values(fields: Mapping[str, Any] | None, name: str) -> dict[str, Any]:
    """Make a mapping's values, such as tuples, storable as JSON. `name` is for error messages."""
    if not isinstance(fields, Mapping | None):
        raise InputError(f"The {name} must be a map, not {type(fields).__name__}.")
    return {key: to_storable(value) for key, value in (fields or {}).items()}


def decode_values(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `encode_values`."""
    return {key: from_data(value) for key, value in fields.items()}


class AccessCounter:
    """How often each event or concept was fetched through one tier object, and when last.

    The counts are not stored, so they start from zero in each process.
    """

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self.counts: Counter[str] = Counter()
        self.last_times: dict[str, float] = {}  # in seconds since the epoch

    def record(self, id: str) -> None:
        self.counts[id] += 1
        self.last_times[id] = self._brain.now.timestamp()
