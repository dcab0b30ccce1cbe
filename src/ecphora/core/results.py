"""The public result types that several features return: `Memory`, `Link` and `Span`.

Keep this module free of imports from the engine: hooks import it at every start.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

Status = Literal["current", "superseded", "forgotten"]
# Whose words a memory's text is. Only the user's own words can set or overrule a standing rule.
Voice = Literal["user", "agent", "quotation", "document"]
# A memory of this kind says that its key has no value any more. It supersedes the key's earlier
# memories, and counts as superseded itself, so only history shows it.
REMOVAL_NOTICE = "removal-notice"
RECORD_KIND = "record"  # the kind of an imported row or object that has several fields
COMMIT_PREFIX = "git:"  # a commit's memory has this and the commit's hash as its source


@dataclass(frozen=True)
class Span:
    """A stretch of time, from `start` up to but not including `end`."""

    start: datetime
    end: datetime


@dataclass(frozen=True, kw_only=True, repr=False)
class Memory:
    """One remembered text, with its present state. Times are in the brain's time zone."""

    id: str
    text: str
    at: datetime  # when the text was said
    who: str | None  # the speaker or author
    voice: Voice
    episode: str | None  # the conversation or task that the memory belongs to
    source: str | None  # where the text came from
    key: str | None  # such as "db-port"; a newer memory with the same key supersedes this one
    kind: str  # "fact", "event", or any kind that the caller gave
    tags: tuple[str, ...]
    context: dict[str, str]  # where the memory applies, such as {"project": "shop"}
    data: Any  # the caller's own JSON data
    importance: float | None  # 0 to 1, if the caller gave it
    valence: float  # -1 (bad) to 1 (good)
    pinned: bool  # a pinned memory never fades
    replaces: str | None  # the id of a memory that the caller said this one supersedes
    recorded_at: datetime  # when the text was stored
    when: tuple[Span, ...]  # the periods that the text mentions, such as "last Tuesday"
    status: Status
    salience: float  # 0 to 1: how much the memory matters
    salience_parts: dict[str, float]  # surprise, consequence, novelty and valence
    strength: float  # 1 just after a use, and falling toward 0 as the memory fades
    confidence: float  # 0 to 1: the chance that it is true, from `confirmed_by` and `doubted_by`
    confirmed_by: tuple[str, ...]  # who has confirmed the memory
    doubted_by: tuple[str, ...]  # who has reported the memory as wrong
    origin: str | None  # for a copy shared through a pack: the brain that shared it

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        text = self.text if len(self.text) <= 80 else f"{self.text[:79]}…"
        return f"Memory(id={self.id!r}, text={text!r}, status={self.status!r})"


@dataclass(frozen=True, kw_only=True)
class Link:
    """A directed link, such as (id) "caused_by" (id). Each end is a memory's id or a name."""

    start: str
    end: str
    kind: str  # the relation, such as "supersedes" or "caused_by"
    weight: float = 1.0  # how strong the link is, from 0 to 1
    origin: str = "text"  # "text" if a memory's text states it; see `StoredLink.origin` for others
    evidence: str | None = None  # the id of the memory that supports the link
    quote: str | None = None  # the words in that memory that support the link
