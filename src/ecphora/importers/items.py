"""The items that readers yield and `writer.py` stores. They are plain data, with no brain."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from ecphora.core.results import Voice


class Note(TypedDict):
    """One memory to store, as the arguments that `Brain.remember_many` takes for it."""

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
    # Whose words these are. Left out, it is "document". With None, the brain infers it from `who`.
    voice: NotRequired[Voice | None]
    repeat: NotRequired[int]  # how many identical turns came before this one; see repeats.py


@dataclass(frozen=True)
class Concept:
    """A concept to add or update. An attribute whose value is None is removed."""

    name: str
    parent: str | None = None
    attributes: dict[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Relation:
    """A link to add or remove."""

    start: str
    end: str
    kind: str
    # Whether `start` and `end` are names, such as a table's, or the keys of notes in this file.
    between: Literal["names", "keys"] = "names"
    is_removal: bool = False  # True removes a link that an earlier import added


@dataclass(frozen=True)
class SectionsStart:
    """The notes from here to `SectionsEnd` are all the sections or tables that `source` has.

    Each has a key. A key that an earlier import stored and that is missing here has been deleted.
    """

    source: str


@dataclass(frozen=True)
class SectionsEnd:
    """Ends the list of notes that `SectionsStart` began."""


@dataclass(frozen=True)
class Export:
    """A file written by `ecphora export`. Its lines are passed to `Brain.load` as they are."""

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
    """The user's options, as `import_into` describes them. None means "detect it"."""

    format: str | None = None
    encoding: str | None = None
    dates: str | None = None
    text_field: str | None = None


Item = Note | Concept | Relation | SectionsStart | SectionsEnd | Export | Skipped
