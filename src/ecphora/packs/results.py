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
    members: list[str]  # in the order of joining; the first one leads
    invited: list[str]
    trust: dict[str, float]  # this brain's, in each other member


@dataclass(frozen=True, kw_only=True)
class Share:
    """One of this brain's memories, and where in a pack it has gone."""

    id: str
    pack: str
    recipients: list[str]
    offered: bool  # members can search for it and take it
