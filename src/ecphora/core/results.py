"""Memories, and what recall and context give back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

Status = Literal["current", "superseded", "forgotten"]
Voice = Literal["user", "agent", "quotation", "document"]


@dataclass(frozen=True)
class Span:
    """A stretch of time, from `start` up to but not including `end`."""

    start: datetime
    end: datetime


@dataclass(frozen=True, kw_only=True, repr=False)
class Memory:
    """One remembered text, as it stands now."""

    id: str
    text: str
    at: datetime
    who: str | None
    voice: Voice  # whose words these are; only the user's own make or overrule a rule
    episode: str | None
    source: str | None
    key: str | None
    kind: str
    tags: tuple[str, ...]
    context: dict[str, str]
    data: Any
    importance: float | None
    valence: float
    pinned: bool
    replaces: str | None
    recorded_at: datetime
    when: tuple[Span, ...]
    status: Status
    salience: float
    salience_parts: dict[str, float]
    strength: float
    confidence: float
    confirmed_by: tuple[str, ...]
    doubted_by: tuple[str, ...]
    origin: str | None

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        text = self.text if len(self.text) <= 80 else f"{self.text[:79]}…"
        return f"Memory(id={self.id!r}, text={text!r}, status={self.status!r})"


@dataclass(frozen=True, kw_only=True)
class Link:
    """Reads as "start, kind, end". Each end is a memory's id or a name."""

    start: str
    end: str
    kind: str
    weight: float = 1.0
    origin: str = "text"
    evidence: str | None = None  # the id of the memory that says so
    quote: str | None = None
