"""The arguments of `remember`, checked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Any

from ecphora import checks
from ecphora.errors import InputError
from ecphora.records.base import make_id

_LABELS = ("who", "episode", "source", "key", "kind", "replaces")
_ARGUMENTS = ("text", "at", *_LABELS, "tags", "context", "data", "importance", "valence", "pinned")


@dataclass(frozen=True, kw_only=True)
class Note:
    """A memory that is about to be written."""

    text: str
    at: datetime | None = None
    who: str | None = None
    episode: str | None = None
    source: str | None = None
    key: str | None = None
    kind: str | None = None
    replaces: str | None = None
    tags: tuple[str, ...] = ()
    context: dict[str, str] = field(default_factory=dict)
    data: str | None = None  # JSON
    importance: float | None = None
    valence: float | None = None
    pinned: bool = False

    # Only the engine's own writers set the rest.
    labels: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    surprise: float = 0.0
    origin: str | None = None
    trust: float = 1.0

    @cached_property
    def id(self) -> str:
        """Under a key, the data is part of the value, so other data makes another version."""
        keyed = (self.key, self.data) if self.key else None
        return make_id(self.text, self.who, self.episode, self.source, self.at, keyed, self.origin)


def check_note(item: object, zone: tzinfo) -> Note:
    """A note from a text, or from a mapping of the arguments of `remember`."""
    if isinstance(item, str):
        return Note(text=checks.text(item))
    if not isinstance(item, Mapping):
        raise InputError(f"A memory must be a string or a mapping, not {type(item).__name__}.")
    if unknown := [name for name in item if name not in _ARGUMENTS]:
        raise InputError(f"A memory has no field {unknown[0]!r}: use {', '.join(_ARGUMENTS)}.")
    given: dict[str, Any] = {name: checks.optional_label(item.get(name), name) for name in _LABELS}
    for name, lowest in (("importance", 0), ("valence", -1)):
        if item.get(name) is not None:
            given[name] = checks.number(item[name], name, lowest)
    return Note(
        text=checks.text(item.get("text")),
        at=checks.optional_moment(item.get("at"), "at", zone),
        tags=checks.labels(item.get("tags"), "tags"),
        context=checks.context(item.get("context")),
        data=checks.plain_data(item.get("data")),
        pinned=checks.flag(item.get("pinned", False), "pinned"),
        **given,
    )


def check_notes(items: object, zone: tzinfo) -> list[Note]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InputError(f"The items must be a list of memories, not {type(items).__name__}.")
    notes = []
    for place, item in enumerate(items):
        try:
            notes.append(check_note(item, zone))
        except InputError as error:
            raise InputError(f"Item {place}: {error} Nothing was stored.") from None
    return notes
