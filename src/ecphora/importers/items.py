"""The items that readers yield and `writer.py` stores. They are plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict

from ecphora.core.results import Voice
from ecphora.memories.results import PastTurn


class Formerly(TypedDict):
    """The memory that the release with storage format 1 made of a message, in other words."""

    text: str
    source: str
    at: datetime | None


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
    pinned: NotRequired[bool]
    bare_text: NotRequired[str]  # of a record, without its other fields; see records/reimport.py
    # Whose words these are. The default is "document". None lets the brain infer it from `who`.
    voice: NotRequired[Voice | None]
    repeat: NotRequired[int]  # how many identical turns came before this one; see repeats.py
    context: NotRequired[dict[str, str]]
    formerly: NotRequired[Formerly]  # not passed to the brain; see chats/stored.py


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
    between: Literal["names", "keys", "name and key", "key and name"] = "names"
    is_removal: bool = False  # True removes a link that an earlier import added


@dataclass(frozen=True)
class SectionsStart:
    """Starts a complete list of the sections or tables in `source`, which `SectionsEnd` ends.

    Each note in the list has a key. If an earlier import stored a key that the list lacks, that
    section has been deleted from the source.
    """

    source: str
    is_document: bool = False  # a document is known again after its file has moved


@dataclass(frozen=True)
class SectionsEnd:
    """Ends the list of notes that `SectionsStart` began."""


@dataclass(frozen=True)
class Conversation:
    """The prompts and final replies of a coding agent's conversation, masked as hooks mask them."""

    client: str  # as in `ecphora install`. It is the source of the turns.
    episode: str
    folder: str | None  # where the client was started, which may be gone or on another machine
    turns: list[PastTurn]


@dataclass(frozen=True)
class ProjectNotes:
    """The items of a file in which a coding agent keeps notes of the project in `folder`."""

    folder: str
    file: "FileStart"
    items: list["Item"]


@dataclass(frozen=True)
class FolderStart:
    """Starts the files of a folder or an archive that is not empty."""

    source: str
    members: frozenset[str] | None = None  # for an archive: the path of each file in it


@dataclass(frozen=True)
class FolderEnd:
    """Ends what `FolderStart` began. A document that is no longer there has been deleted."""

    source: str


@dataclass(frozen=True)
class ChatStart:
    """Starts a chat that has no id. It is known by `opening`, its first few notes, which follow."""

    file_name: str
    opening: list[Note]


@dataclass(frozen=True)
class MailText:
    """A message, an attachment or a quoted message, to store unless another file has given it."""

    notes: list[Note]  # its parts, each with a key
    fingerprint: str = ""  # a hash of a message's words, which is also a part of those keys
    attribution: str | None = None  # of a quoted message, such as "On 25 March, Ana wrote:"


@dataclass(frozen=True)
class Export:
    """A file written by `ecphora export`. Its lines are passed to `Brain.load` as they are."""

    source: str
    lines: Iterable[str]


@dataclass(frozen=True)
class FileStart:
    """The items that follow, up to the next `FileStart`, come from this file or repository."""

    name: str
    format: str


@dataclass(frozen=True)
class LeftOut:
    """Something that was understood, and is no memory by design. It is counted, and not named."""

    reason: str  # a plural that reads well after a number, such as "tool calls and results"
    count: int = 1


@dataclass(frozen=True)
class Skipped:
    """Something that could not be imported."""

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
    header: bool | None = None
    me: str | None = None
    # The files that share their name with a different one in the import, such as "Ana/diet.md".
    namesakes: set[str] = field(default_factory=set, compare=False)
    # What a reader works out once for all the files of an import, such as the names of users.
    cache: dict[str, Any] = field(default_factory=dict, compare=False)


Item = (
    Note
    | Concept
    | Relation
    | SectionsStart
    | SectionsEnd
    | Conversation
    | ProjectNotes
    | FolderStart
    | FolderEnd
    | MailText
    | Export
    | FileStart
    | LeftOut
    | Skipped
    | ChatStart
)
