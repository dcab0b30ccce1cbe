"""Packs, and what was shared through them."""

from dataclasses import dataclass
from typing import Literal

Strategy = Literal["broadcast", "selective", "trust", "request"]


@dataclass(frozen=True, kw_only=True)
class Pack:
    """A group of brains, as one of them sees it."""

    name: str
    strategy: Strategy
    threshold: float
    members: list[str]  # in the order of joining; the first is the leader
    invited: list[str]
    trust: dict[str, float]  # this brain's trust in each other member, from 0 to 1


@dataclass(frozen=True, kw_only=True)
class Share:
    """One of this brain's memories, and which members of a pack have received it."""

    id: str
    pack: str
    recipients: list[str]
    offered: bool  # whether members can `search` for the memory and `take` it
