"""What readers yield. Items are plain data: no reader knows of a brain."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from ecphora.core.results import Voice


class Note(TypedDict):
    """An item for `Brain.remember_many`."""

    text: str
    source: str
    at: NotRequired[datetime | None]
    who: NotRequired[str | None]
    episode: NotRequired[str | None]
    key: NotRequired[str]
    kind: NotRequired[str]
    tags: NotRequired[list[str]]
    data: NotRequired[dict[str, object]]
    replaces: NotRequired[str]
    voice: NotRequired[Voice | None]  # by default a document's; None goes by the speaker
    repeat: NotRequired[int]


@dataclass(frozen=True)
class Concept:
    name: str
    parent: str | None = None
    attributes: dict[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Relation:
    """A link between two names, or between the notes that have these keys."""

    start: str
    end: str
    kind: str
    between: Literal["names", "keys"] = "names"
    holds: bool = True  # False takes back what an earlier import stated


@dataclass(frozen=True)
class Edition:
    """The keyed notes up to the matching `EditionEnd` are all that `source` now holds."""

    source: str


@dataclass(frozen=True)
class EditionEnd:
    pass


@dataclass(frozen=True)
class Export:
    """Ecphora's own export, which the brain reads itself."""

    source: str
    lines: Iterable[str]


@dataclass(frozen=True)
class Skipped:
    """Something that was not imported."""

    place: str
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True)
class Options:
    """What the user can say where the content leaves doubt."""

    format: str | None = None
    encoding: str | None = None
    dates: str | None = None
    text_field: str | None = None


Item = Note | Concept | Relation | Edition | EditionEnd | Export | Skipped
