"""`Note`: the arguments of `remember`, checked and ready to be written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, get_args

from ecphora import checks
from ecphora.core.records.base import is_id, make_id
from ecphora.core.records.memories import CAPTURED_TAG, Voice, repeat_id
from ecphora.core.records.voices import infer_voice
from ecphora.errors import InputError

_SHORT_TEXT_ARGUMENTS = ("who", "episode", "source", "key", "kind", "replaces")
_ARGUMENTS = (
    *("text", "at", *_SHORT_TEXT_ARGUMENTS, "tags", "context", "data"),
    *("importance", "valence", "pinned", "because"),
)
_BATCH_ONLY_ARGUMENTS = ("voice", "repeat")  # only an item of `remember_many` can have these
_MAX_REPEATS = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Note:
    """A memory that is about to be written. `Entry` and `State` explain most of the fields."""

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
    because: tuple[str, ...] = ()  # its causes, each a sentence or a memory's id
    offset: int | None = None  # the UTC offset, in seconds, of `at` as the caller gave it
    voice: Voice | None = None  # if None, it is inferred from the speaker and the text
    repeat: int | None = None  # for a turn: how many earlier turns of its episode have this text

    # The fields below are set by Ecphora itself, never by a caller.
    labels: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    surprise: float = 0.0
    origin: str | None = None
    trust: float = 1.0
    corrects: bool = False
    precedes: tuple[str, ...] = ()

    id: str = field(init=False)
    # The id of the first turn in the episode with this text. It differs from `id` only for a
    # repeat.
    first_id: str = field(init=False)

    def __post_init__(self) -> None:
        # The same text under the same key, with other data, is a new version and needs a new id.
        key_and_data = (self.key, self.data) if self.key else None
        identity = (
            self.text,
            self.who,
            self.episode,
            self.source,
            self.at,
            key_and_data,
            self.origin,
        )
        first_id = make_id(*identity, self.replaces) if self.corrects else make_id(*identity)
        object.__setattr__(self, "first_id", first_id)
        object.__setattr__(self, "id", repeat_id(first_id, self.repeat or 0))

    @property
    def resolved_voice(self) -> Voice:
        is_relayed = bool(self.sources or self.origin)
        return self.voice or infer_voice(self.text, self.who, is_relayed=is_relayed)

    @property
    def is_turn(self) -> bool:
        """Whether this is a turn of a conversation: see `Entry.is_turn`."""
        return bool(self.episode) and not (self.key or self.sources or CAPTURED_TAG in self.tags)

    def cause_notes(self) -> list["Note"]:
        """A note for each cause given as a sentence, with this note's time, speaker and episode."""
        causes = (
            Note(
                text=cause,
                at=self.at,
                offset=self.offset,
                who=self.who,
                episode=self.episode,
                source=self.source,
                voice=self.voice,
                tags=(CAPTURED_TAG,) if CAPTURED_TAG in self.tags else (),
            )
            for cause in self.because
            if not is_id(cause)
        )
        return [cause for cause in causes if cause.text != self.text]


def check_note(item: object, zone: tzinfo) -> Note:
    """A note from a text, or from a mapping of the arguments of `remember`."""
    if isinstance(item, str):
        return Note(text=checks.text(item))
    if not isinstance(item, Mapping):
        raise InputError(f"A memory must be a string or a mapping, not {type(item).__name__}.")
    if unknown_fields := [name for name in item if name not in _ARGUMENTS + _BATCH_ONLY_ARGUMENTS]:
        raise InputError(
            f"A memory has no field {unknown_fields[0]!r}: use {', '.join(_ARGUMENTS)}."
        )
    fields: dict[str, Any] = {
        name: checks.optional_label(item.get(name), name) for name in _SHORT_TEXT_ARGUMENTS
    }
    for name, minimum in (("importance", 0), ("valence", -1)):
        if item.get(name) is not None:
            fields[name] = checks.number(item[name], name, minimum)
    if item.get("at") is not None:
        fields["at"], fields["offset"] = checks.local_moment(item["at"], "at", zone)
    if item.get("repeat") is not None:
        fields["repeat"] = checks.count(item["repeat"], "repeat", 0, _MAX_REPEATS)
    if item.get("voice") not in (None, *get_args(Voice)):
        raise InputError(f"The voice must be one of {', '.join(get_args(Voice))}.")
    return Note(
        text=checks.text(item.get("text")),
        voice=item.get("voice"),
        tags=checks.labels(item.get("tags"), "tags"),
        context=checks.context(item.get("context")),
        data=checks.json_data(item.get("data")),
        pinned=checks.flag(item.get("pinned", False), "pinned"),
        because=checks.labels(item.get("because"), "causes"),
        **fields,
    )


def check_notes(items: object, zone: tzinfo) -> list[Note]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InputError(f"The items must be a list of memories, not {type(items).__name__}.")
    notes = []
    for position, item in enumerate(items):
        try:
            notes.append(check_note(item, zone))
        except InputError as error:
            raise InputError(f"Item {position}: {error} Nothing was stored.") from None
    return notes
