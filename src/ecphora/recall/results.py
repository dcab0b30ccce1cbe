"""What `recall` gives back."""

from dataclasses import dataclass
from typing import Literal

from ecphora.core.results import Link, Memory

Verdict = Literal["known", "partial", "unknown"]


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A memory that came back, and why."""

    memory: Memory
    score: float
    votes: dict[str, float]  # each pathway's share; they add up to the score
    via: tuple[Link, ...]
    passage: str  # the part of the text that matched; all of it, for a short one


@dataclass(frozen=True, kw_only=True)
class Recall:
    """The best hits for a cue, and how likely it is that they hold its answer."""

    hits: list[Hit]
    knowing: float
    verdict: Verdict
