"""What `why`, `path` and `graph` return."""

from dataclasses import dataclass
from typing import Literal

from ecphora.core.results import Link, Memory

NodeKind = Literal["memory", "name", "concept", "action", "clause", "time"]


@dataclass(frozen=True, kw_only=True)
class Step:
    """A clause or a name in a chain, and the link that joins it to the step before."""

    text: str
    link: str | None = None  # reads as "the step before, link, this step"; None on the first
    reverse: bool = False  # the link reads the other way: "this step, link, the step before"
    memory: Memory | None = None  # the memory that is the evidence for this step
    origin: str = "text"  # "text" if read from a memory, or else the stored link's origin


@dataclass(frozen=True, kw_only=True)
class Chain:
    """A trail of causes, or a path. The first step is the thing that was asked about.

    `score` is from 0 to 1. From `why`, it is how far the first step is to be believed. From
    `path`, it is higher for a shorter path and for stronger links.
    """

    steps: list[Step]
    score: float = 1.0

    def __str__(self) -> str:
        parts = []
        for step in self.steps:
            if step.link:
                arrow = "<-" if step.reverse or step.link == "caused_by" else "->"
                parts.append(f"{arrow} {step.link} {arrow}")
            parts.append(" ".join(step.text.split()))
        return " ".join(parts)


@dataclass(frozen=True, kw_only=True)
class Node:
    """A node of a graph. `id` is a memory's id, a time such as "2026-03-10", or else the text."""

    id: str
    text: str
    kind: NodeKind


@dataclass(frozen=True, kw_only=True)
class Graph:
    """Nodes, nearest first, and the links among them. `truncated` means some were left out."""

    nodes: list[Node]
    links: list[Link]
    truncated: bool = False
