"""A memory as it is stored: an entry that never changes, its state, and its vectors."""

from datetime import datetime
from typing import Literal

import msgspec

from ecphora.core.records.base import Stored, make_id
from ecphora.core.records.structure import Structure

CAPTURED = "captured"  # the tag of what nobody asked to keep

Voice = Literal["user", "agent", "quotation", "document"]


class Passage(msgspec.Struct, frozen=True, array_like=True):
    """A stretch of the text that is searched on its own."""

    first: int
    last: int
    terms: bytes  # the int64 code of each term, in order


class Analysis(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What was read from the text when it was written."""

    passages: tuple[Passage, ...] = ()
    names: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()  # what the memory is about
    when: tuple[tuple[datetime, datetime], ...] = ()
    structure: Structure | None = None
    claims: tuple[str, ...] = ()  # the topics that it makes claims on
    labels: bytes = b""  # int64 codes by which `Index.labelled` finds the memory
    asks: bool = False
    first_person: bool = False


class State(Stored, frozen=True, kw_only=True):
    """All that can change about a memory. Until it does, it stands inside the entry."""

    prefix = "state"

    kind: str
    tags: tuple[str, ...] = ()
    context: dict[str, str] = {}
    data: str | None = None  # JSON
    importance: float | None = None
    pinned: bool = False
    forgotten: bool = False

    salience: float = 0.0
    surprise: float = 0.0
    consequence: float = 0.0
    novelty: float = 0.0
    valence: float = 0.0

    stability: float = 1.0  # days
    used_at: datetime  # when the forgetting curve last started again
    uses: tuple[tuple[datetime, float], ...] = ()  # the latest few, each with the stability it left
    rehearsed: tuple[datetime, ...] = ()  # the other days on which it was said

    confirmed_by: tuple[str, ...] = ()
    doubted_by: tuple[str, ...] = ()
    origin: str | None = None  # the brain that shared it
    trust: float = 1.0
    answered: str | None = None  # the id of the question before it, once that has been erased


class Entry(Stored, frozen=True, kw_only=True):
    """A memory's text and provenance. It is written once, so the feed keeps entries in order."""

    prefix = "memory"

    text: str
    at: datetime
    recorded_at: datetime
    zone: str  # in which the days of its text were read
    offset: int | None = None  # seconds from UTC on the speaker's clock, if `at` was given
    who: str | None = None
    voice: Voice | None = None  # format 1 has none: see `voice_of`
    episode: str | None = None
    source: str | None = None
    key: str | None = None
    replaces: str | None = None
    corrects: bool = False  # it is a new wording of the memory that it replaces
    precedes: tuple[str, ...] = ()  # in its episode it stands before the first of these that exists
    state: State
    analysis: Analysis = Analysis()

    @property
    def is_turn(self) -> bool:
        """Whether it is part of a conversation, where its place gives it its sense."""
        return bool(self.episode) and not (self.key or self.sources or CAPTURED in self.state.tags)


def repeat_id(saying: str, repeat: int) -> str:
    """The id of a turn that repeats, for the nth time, the turn whose id is `saying`."""
    return make_id(saying, repeat) if repeat else saying


def repeats_label(saying: str) -> str:
    return f"repeats:{saying}"


class Vectors(Stored, frozen=True, kw_only=True):
    """An int8 vector for each passage of the memory with the same id."""

    prefix = "vectors"
    exported = False

    model: str
    values: bytes


class Model(Stored, frozen=True, kw_only=True):
    """The embedder that the brain's vectors come from. Vectors with another tag are ignored."""

    prefix = "model"
    exported = False

    id: str = "current"
    name: str
    loadable: bool  # the name is a model or a folder, not a user's function
    probe: bytes  # its int8 vector for a fixed text, by which it is recognised
    tag: str


class Purge(Stored, frozen=True, kw_only=True):
    """Stands from an erasure until the store's files have been wiped of it."""

    prefix = "purge"
    exported = False

    id: str = "due"


# The sign bits of a passage's tokens are bare bytes, read for the best candidates only.
TOKENS = "tokens/"


def tokens_key(id: str, passage: int) -> str:
    return f"{TOKENS}{id}/{passage}"
