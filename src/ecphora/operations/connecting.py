"""Operations that ask why, when and how things are related, and that add or remove links."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

from ecphora import Chain, Conflict, Graph, Link, Memory, Step
from ecphora.operations import arguments
from ecphora.operations.plain_text import (
    citation,
    count_text,
    done_text,
    link_line,
    list_renderer,
    memory_line,
    one_line,
)
from ecphora.operations.table import Done, operation
from ecphora.operations.topics import CONNECTIONS

if TYPE_CHECKING:
    from ecphora import Brain


NO_CAUSE = "No cause is known. `recall` may find what was said about it."
NO_LINKS = "Nothing known."

LinkEnd = Annotated[str, "A name, or a memory's id."]


def walk_as_tree(chains: Sequence[Chain], depth: int = 0) -> Iterator[tuple[int, Step]]:
    """Merge chains into a tree, and yield its steps depth first, each with its depth.

    Steps that several chains start with are yielded only once.
    """
    chains_by_step: dict[tuple[str | None, str], list[Chain]] = {}
    for chain in chains:
        if depth < len(chain.steps):
            step = chain.steps[depth]
            chains_by_step.setdefault((step.link, step.text), []).append(chain)
    for group in chains_by_step.values():
        yield depth, group[0].steps[depth]
        yield from walk_as_tree(group, depth + 1)


def _link_arrow(step: Step) -> str:
    """The link that led to a step, as an arrow in its direction, such as "-caused_by->"."""
    return f"<-{step.link}-" if step.reverse else f"-{step.link}->"


def _chains_text(chains: Sequence[Chain]) -> str:
    lines = []
    for depth, step in walk_as_tree(chains):
        parts = [_link_arrow(step) if step.link else "", one_line(step.text, 300)]
        parts.append(citation(step.memory) if step.memory else "")
        parts.append("(inferred by a model)" if step.origin == "model" else "")
        lines.append("  " * depth + " ".join(filter(None, parts)))
    return "\n".join(lines)


@operation(CONNECTIONS, "read", lambda chains: _chains_text(chains) or NO_CAUSE)
def why(
    brain: "Brain",
    cue: Annotated[str, "What happened, or a why-question."],
    *,
    limit: Annotated[int, "The most trails to give."] = 3,
    now: arguments.Now = None,
) -> list[Chain]:
    """Trace the causes of something across memories."""
    return brain.why(cue, limit=limit, now=now)


@operation(
    CONNECTIONS, "read", lambda chain: _chains_text([chain]) if chain else "No path is known."
)
def path(brain: "Brain", start: LinkEnd, end: LinkEnd) -> Chain | None:
    """Find how two things are related."""
    return brain.path(start, end)


def _graph_text(graph: Graph) -> str:
    lines = list(dict.fromkeys(link_line(link) for link in graph.links))
    lines += [
        f"{node.id}: {one_line(node.text, 160)}" for node in graph.nodes if node.kind == "memory"
    ]
    if graph.truncated:
        lines.append("There is more: ask about one of these.")
    return "\n".join(lines) or NO_LINKS


@operation(CONNECTIONS, "read", _graph_text)
def graph(
    brain: "Brain",
    cue: Annotated[str, "A name, a memory's id, or a few words."],
    *,
    depth: Annotated[int, "How many links away to go."] = 2,
) -> Graph:
    """Show what is linked to a name or a memory."""
    return brain.graph(cue, depth=depth)


@operation(CONNECTIONS, "read", list_renderer(memory_line, "Nothing is known of that time."))
def timeline(
    brain: "Brain",
    period: Annotated[str | None, 'Such as "last Tuesday" or "March 2026".'] = None,
    *,
    cue: Annotated[str | None, "Only what bears on these words."] = None,
    limit: arguments.Limit = 100,
    now: arguments.Now = None,
) -> list[Memory]:
    """List what was said in or about a period, oldest first."""
    return brain.timeline(period, cue=cue, limit=limit, now=now)


@operation(CONNECTIONS, "write", lambda link: f"Linked {link_line(link)}")
def link(
    brain: "Brain",
    start: LinkEnd,
    end: LinkEnd,
    kind: Annotated[str, 'Reads as "start, kind, end", such as caused_by.'] = "related_to",
    *,
    weight: Annotated[float, "From 0 to 1."] = 1.0,
) -> Link:
    """State a link between two things."""
    return brain.link(start, end, kind, weight=weight)


@operation(CONNECTIONS, "write", done_text)
def unlink(
    brain: "Brain",
    start: LinkEnd,
    end: LinkEnd,
    kind: Annotated[str | None, "Only links of this kind."] = None,
) -> Done:
    """Remove the stored links from one thing to another."""
    removed = brain.unlink(start, end, kind)
    return Done(f"Removed {count_text(removed, 'link')}.", removed)


@operation(CONNECTIONS, "write", done_text)
def alias(
    brain: "Brain",
    name: Annotated[str, "A name, such as Postgres."],
    alias: Annotated[str, "Another name for it, such as pg."],
) -> Done:
    """Say that two names are one thing."""
    brain.alias(name, alias)
    return Done(f"{one_line(alias)} is now another name for {one_line(name)}.")


def _conflict_text(conflict: Conflict) -> str:
    return f"newer: {memory_line(conflict.newer)}\n  older: {memory_line(conflict.older)}"


@operation(CONNECTIONS, "read", list_renderer(_conflict_text, "No conflicts."))
def conflicts(brain: "Brain", *, limit: arguments.Limit = 100) -> list[Conflict]:
    """List the pairs of memories that seem to disagree."""
    return brain.conflicts(limit=limit)


@operation(CONNECTIONS, "write", done_text)
def settle(
    brain: "Brain",
    first: Annotated[str, "The id of one of the two memories."],
    second: Annotated[str, "The id of the other."],
    *,
    keep: Annotated[str, 'The id of the one that holds, or "both".'] = "both",
) -> Done:
    """Settle a conflict, or undo a wrong supersession."""
    brain.settle(first, second, keep=keep)
    return Done("Settled: both hold." if keep == "both" else f"Settled: {keep} holds.")
