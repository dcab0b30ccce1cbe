"""What `recall` gives back."""

from dataclasses import dataclass
from typing import Literal

from ecphora.core.results import Link, Memory

Verdict = Literal["known", "partial", "unknown"]


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A memory that `recall` returned, and why it was returned."""

    memory: Memory
    score: float
    votes: dict[str, float]  # by pathway; the votes add up to the score
    via: tuple[Link, ...]  # the links that led to the memory, if any did
    passage: str  # the part of the text that matched; the whole text, if it is short


@dataclass(frozen=True, kw_only=True)
class Recall:
    """The best hits for a cue, and how likely it is that they contain the answer."""

    hits: list[Hit]
    knowing: float  # from 0 to 1, the chance that the hits contain the answer
    verdict: Verdict  # `knowing` as a word
