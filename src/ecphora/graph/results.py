"""Trails, neighbourhoods and concepts."""

from dataclasses import dataclass
from typing import Literal

from ecphora.core.results import Link, Memory

NodeKind = Literal["memory", "name", "concept", "action", "clause", "time"]


@dataclass(frozen=True, kw_only=True)
class Step:
    """A clause or a name, and how the trail came to it."""

    text: str
    link: str | None = None  # reads as "the step before, link, this step"; None for the first
    reverse: bool = False  # it reads the other way: "this step, link, the step before"
    memory: Memory | None = None  # the evidence
    origin: str = "text"  # what made the link: text, stated, model ...


@dataclass(frozen=True, kw_only=True)
class Chain:
    """A trail from what was asked about onward. `score` is how well it fits, from 0 to 1."""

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
    """`id` is a memory's id, a time such as "2026-03-10", or else the same as the text."""

    id: str
    text: str
    kind: NodeKind


@dataclass(frozen=True, kw_only=True)
class Graph:
    """Nodes, nearest first, and the links among them. `truncated` says that there are more."""

    nodes: list[Node]
    links: list[Link]
    truncated: bool = False
