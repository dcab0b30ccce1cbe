"""A memory as it is stored: an `Entry` that never changes, a `State` that does, and `Vectors`.

A `Reading` is added if a later version of Ecphora reads the text again.

Times are in UTC. A "code" is the 64-bit hash of a string: see language/codes.py.
"""

from datetime import datetime

import msgspec
import numpy as np

from ecphora.core.records.base import Stored, make_id
from ecphora.core.records.structure import Structure
from ecphora.core.results import Voice as Voice

CAPTURED_TAG = "captured"  # marks a memory that `capture` stored automatically

# A sentence that may hold something lasting, `text[start:end]`. The last three are chances, in
# hundredths: that it lasts, that it concerns health or safety, and that it reports a change.
STATEMENT = np.dtype(
    [
        ("start", "<u4"),
        ("end", "<u4"),
        (
            "kind",
            "u1",
        ),  # its likeliest lasting kind, as a position in `KINDS`
        ("lasts", "u1"),
        ("health", "u1"),
        ("change", "u1"),
    ]
)


class Passage(msgspec.Struct, frozen=True, array_like=True):
    """A part of a memory's text, `text[first:last]`, that is indexed and embedded on its own."""

    first: int  # the position of the passage's first character
    last: int  # the position just after its last character
    terms: bytes  # the int64 code of each search term (stemmed word), in order


class Analysis(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What was read from a memory's text (memories/analysis.py)."""

    version: int = 0  # the `READER_VERSION` that read it; 0 if it is from before there was one
    passages: tuple[Passage, ...] = ()
    names: tuple[str, ...] = ()  # the names that the text mentions, such as "Alice" or "Redis"
    subjects: tuple[str, ...] = ()  # the text's heading, or else the subject of its first sentence
    # The start and end of each period that the text mentions, such as "last Tuesday".
    when: tuple[tuple[datetime, datetime], ...] = ()
    structure: Structure | None = None  # the causes and relations that the text states
    # A key for each topic that the text makes a claim about. Memories that share a key are
    # compared, to see whether one supersedes or contradicts the other.
    claims: tuple[str, ...] = ()
    claims_hash: str = ""  # of all that the claims say, to notice when they are read differently
    labels: bytes = b""  # the int64 codes of the labels that index `structure` and `claims`
    sentences: bytes = b""  # each sentence's range and kind: see memories/sentence_kinds.py
    statements: bytes = b""  # an array of `STATEMENT`, from the same module
    asks: bool = False  # the text has a question mark near its end
    first_person: bool = False  # the text is in the first person


class State(Stored, frozen=True, kw_only=True):
    """The fields of a memory that can change. Its id is the memory's id.

    The initial state is kept in `Entry.state`. The first change writes a separate `State` record,
    which overrides it. `View.state` returns the current state in either case.
    """

    prefix = "state"

    kind: str  # "fact", "event", or any kind that the caller gave
    tags: tuple[str, ...] = ()
    context: dict[str, str] = {}  # where the memory applies, such as {"project": "shop"}
    data: str | None = None  # the caller's own data, as JSON
    importance: float | None = None  # 0 to 1, if the caller gave it
    pinned: bool = False  # a pinned memory never fades
    forgotten: bool = False  # hidden by `forget`, until it is restored
    undone: bool = False  # it was forgotten along with its whole import: see memories/undo.py

    salience: float = 0.0  # 0 to 1: how much the memory matters. It combines the next four.
    surprise: float = 0.0  # 0 to 1: how unexpected the outcome described in the memory was
    consequence: float = 0.0  # 0 to 1: `importance` if given, or else estimated from the text
    novelty: float = 0.0  # 0 to 1: how rare the text's words were in the brain when it was stored
    valence: float = 0.0  # -1 (bad) to 1 (good)
    is_valence_estimated: bool = False  # it is known to come from the text, and not from a caller

    stability: float = 1.0  # days; the higher, the slower the memory fades (core/strength.py)
    # If a later reader raised the salience, the stability that the memory would have started with.
    # Without it, recall would take the gain in stability for the result of use.
    first_stability: float = 0.0
    used_at: datetime  # the time that fading is measured from; each use moves it forward
    uses: tuple[tuple[datetime, float], ...] = ()  # the latest few uses: (time, stability after it)
    # The times at which the same text was said again: at most one a day, none on `Entry.at`'s day.
    rehearsed: tuple[datetime, ...] = ()

    confirmed_by: tuple[str, ...] = ()  # who has confirmed the memory
    doubted_by: tuple[str, ...] = ()  # who has reported the memory as wrong
    origin: str | None = None  # for a copy shared through a pack: the brain that shared it
    trust: float = 1.0  # 0 to 1: how far this brain trusts `origin`; 1 if there is no origin
    # If this memory answered a question that has been erased, the question's id. Without it, the
    # memory would be mistaken for an answer to the turn before the erased one.
    answered: str | None = None


class Entry(Stored, frozen=True, kw_only=True):
    """A memory's text and provenance.

    An entry is never rewritten, so the store's change feed lists entries in the order written.
    """

    prefix = "memory"

    text: str
    at: datetime  # when the text was said
    recorded_at: datetime  # when the text was stored
    zone: str  # the brain's time zone when dates in the text, such as "yesterday", were resolved
    # The UTC offset, in seconds, of `at` as the caller gave it. None if the caller gave no `at`.
    offset: int | None = None
    who: str | None = None  # the speaker or author
    voice: Voice | None = None  # None in storage format 1, so read it with `voice_of`
    episode: str | None = None  # the conversation or task that the memory belongs to
    source: str | None = None  # where the text came from, such as a file's path
    imported_from: str | None = None  # the file that an import read it from, if not `source`
    key: str | None = None  # such as "db-port"; a newer memory with the same key supersedes this
    replaces: str | None = None  # the id of a memory that the caller said this one supersedes
    corrects: bool = False  # true if this only corrects the wording of the memory in `replaces`
    # If this memory was inserted into the middle of an episode, the ids of memories that follow
    # it. The index puts it just before the first of those that has not been erased.
    precedes: tuple[str, ...] = ()
    state: State  # the first state only: use `View.state` for the present one
    analysis: Analysis = Analysis()  # the first one: a `View` puts any `Reading`'s in its place

    @property
    def is_turn(self) -> bool:
        """Whether this is a turn of a conversation, to be read along with the turns around it.

        A memory is never a turn if it has a key, has `sources`, or was stored by `capture`.
        """
        return bool(self.episode) and not (
            self.key or self.sources or CAPTURED_TAG in self.state.tags
        )

    @property
    def is_section(self) -> bool:
        """Whether this is part of a document or a schema, which an import keeps in step with it."""
        return bool(
            self.key and self.source and self.voice in ("document", None) and "#" in self.key
        )


class Reading(Stored, frozen=True, kw_only=True):
    """What a later reader made of the text of the memory that has the same id.

    The feed keeps only the latest reading, so each one must serve an index that holds any earlier.
    """

    prefix = "reading"
    exported = False

    version: int  # the `READER_VERSION`
    analysis: Analysis | None = None  # None if every reader so far has agreed with the entry's
    # The codes of the labels that earlier analyses had and this one lacks. The index can't tell
    # them from the memory's other labels by itself.
    dropped_labels: bytes = b""
    # Every reader so far has found the same passages and terms. If not, the index replaces them and
    # drops their vectors, so any `Vectors` must be written again after this, in the same commit.
    keeps_passages: bool = False


def repeat_id(first_id: str, repeat: int) -> str:
    """The id of a turn whose words have been said `repeat` times before in its episode.

    `first_id` is the id of the first turn with those words. So the second "yes" gets its own id.
    """
    return make_id(first_id, repeat) if repeat else first_id


def repeats_label(first_id: str) -> str:
    """The label of every turn that repeats the words of the turn with the id `first_id`."""
    return f"repeats:{first_id}"


class Vectors(Stored, frozen=True, kw_only=True):
    """The embeddings of the memory that has the same id."""

    prefix = "vectors"
    exported = False

    model: str  # the `Model.tag` of the model that computed them
    values: bytes  # one int8 vector for each passage, concatenated
    # Likewise for each statement. The index drops these at any `Reading` that has an analysis, so
    # this record must be written again after one.
    statements: bytes = b""


class Model(Stored, frozen=True, kw_only=True):
    """The embedding model that a brain's vectors come from. A brain has at most one."""

    prefix = "model"
    exported = False

    id: str = "current"
    name: str
    loadable: bool  # `name` is enough to load the model; false for a user's function
    probe: bytes  # the model's int8 vector for a fixed text, by which the model is recognised
    tag: str  # a random id that is stored with each vector; vectors with another tag are ignored


class Purge(Stored, frozen=True, kw_only=True):
    """A marker that erased text may still be in the store's files.

    An erasure writes it, and it is deleted once the files are wiped. So a wipe that was
    interrupted is done later.
    """

    prefix = "purge"
    exported = False

    id: str = "due"


# The key prefix for the token vectors of a passage (`Embedding.tokens`). They are stored as raw
# bytes and are not indexed, because recall reads them only for its best few candidates.
TOKENS_PREFIX = "tokens/"


def tokens_key(id: str, passage: int) -> str:
    """The key of the token vectors of a memory's nth passage, counting from 0."""
    return f"{TOKENS_PREFIX}{id}/{passage}"
