"""Views: functions that draw an operation's result on a terminal, with colour and layout.

An operation with no view prints its plain text. A view's keyword arguments become options of the
command, as `explain` becomes `--explain`.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Annotated, Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.styled import Styled
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from ecphora import Chain, Conflict, Graph, Health, Hit, Memory, Node, Recall, Step, Suggestion
from ecphora.operations import Operation, connecting, learning
from ecphora.operations.plain_text import (
    escape_controls,
    link_line,
    non_empty_fields,
    one_line,
    speaker_and_source,
    status_labels,
)
from ecphora.operations.recalling import VERDICT_LABELS, memory_details
from ecphora.operations.upkeep import health_figures

_VERDICT_COLOURS = {"known": "green", "partial": "yellow", "unknown": "red"}
_BAR_WIDTH = 20  # in characters
_MIN_GREEN_SUCCESS = 0.6  # a suggestion less likely to work than this is yellow


def _columns(rows: Iterable[Sequence[RenderableType]], label_style: str = "dim") -> Table:
    """A table of two columns: short labels on the left, and text that wraps on the right."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style=label_style, no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _bar(share: float, colour: str, width: int = _BAR_WIDTH) -> Text:
    blocks = "█" * round(share * width) or "▌"  # half a block, so that a tiny share still shows
    return Text(blocks.ljust(width), colour)


def _byline(memory: Memory, *, dated: bool = True) -> Text:
    """The dim line under a memory: its date, speaker, source, id and status."""
    facts = [f"{memory.at:%a} {memory.at.date()}" if dated else "", *speaker_and_source(memory)]
    line = Text(" · ".join(filter(None, [*facts, memory.id])), "dim")
    marks = [Text(f" {mark}", "yellow") for mark in status_labels(memory)]
    return Text.assemble(line, *marks)


def _memory_entry(memory: Memory, passage: str | None = None, *, dated: bool = True) -> Group:
    return Group(Text(one_line(passage or memory.text, 400)), _byline(memory, dated=dated))


def recall(
    result: Recall, *, explain: Annotated[bool, "Draw each pathway's vote."] = False
) -> RenderableType:
    colour = _VERDICT_COLOURS[result.verdict]
    heading = Text.assemble((VERDICT_LABELS[result.verdict], f"bold {colour}"))
    if result.hits:
        heading.append(f" ({result.knowing:.0%})", colour)
    if result.verdict == "unknown" and result.hits:
        heading.append(". The nearest memories may be beside the point:", "dim")
    largest_vote = max((abs(vote) for hit in result.hits for vote in hit.votes.values()), default=1)
    rows = []
    for rank, hit in enumerate(result.hits, start=1):
        reasons = [_votes_table(hit, largest_vote or 1)] if explain else []
        rows.append((str(rank), Group(_memory_entry(hit.memory, hit.passage), *reasons)))
    return Group(heading, Styled(_columns(rows), "dim" if result.verdict == "unknown" else ""))


def _votes_table(hit: Hit, largest_vote: float) -> Table:
    """Draw a bar for each pathway's vote, then the hit's score and the links followed to it."""
    rows = []
    for pathway, vote in sorted(hit.votes.items(), key=itemgetter(1), reverse=True):
        bar = _bar(abs(vote) / largest_vote, "cyan" if vote > 0 else "red")
        rows.append((pathway.ljust(10), Text.assemble(bar, f" {vote:+6.2f}")))
    vote_width = len(" +00.00")
    rows.append(("score", Text(f"{hit.score:.2f}".rjust(_BAR_WIDTH + vote_width), "bold")))
    rows += [("via", Text(link_line(link), "magenta")) for link in hit.via]
    return _columns(rows)


def memories(results: list[Memory]) -> RenderableType:
    return _columns(
        (f"{memory.at.date()}", _memory_entry(memory, dated=False)) for memory in results
    )


def show(memory: Memory) -> RenderableType:
    return Group(
        Padding(Text(escape_controls(memory.text)), (0, 0, 1, 0)),
        _fields_table(memory_details(memory)),
    )


def _fields_table(pairs: dict[str, object]) -> Table:
    return _columns((name, Text(value)) for name, value in non_empty_fields(pairs))


def health(report: Health) -> RenderableType:
    advice = _columns((("!", Text(one_line(line))) for line in report.advice), "bold yellow")
    all_clear = Text("Nothing needs attention.", "green")
    return Group(
        _fields_table(health_figures(report)), Text(), advice if report.advice else all_clear
    )


def _step_label(step: Step, previous: Step | None) -> Group:
    label = Text(one_line(step.text, 200), "bold" if step.link is None else "")
    if step.link:
        label = Text.assemble(_link_label(step.link, step.reverse), label)
    if step.origin == "model":
        label.append(" (inferred by a model)", "yellow")
    if step.memory is None or (previous and previous.memory == step.memory):
        return Group(label)
    return Group(label, _byline(step.memory))


def _link_label(kind: str, reverse: bool) -> Text:
    words = kind.replace("_", " ")
    return Text(f"← {words} " if reverse else f"{words} → ", "magenta")


def why(chains: list[Chain]) -> RenderableType:
    roots: list[Tree] = []
    ancestors: list[tuple[Step, Tree]] = []  # the steps from the root down to the latest one
    for depth, step in connecting.walk_as_tree(chains):
        previous, parent = ancestors[depth - 1] if depth else (None, None)
        branch = Tree(_step_label(step, previous), guide_style="dim")
        (parent.children if parent else roots).append(branch)
        ancestors[depth:] = [(step, branch)]
    return Group(*roots)


def path(chain: Chain) -> RenderableType:
    return why([chain])


def _node_label(node: Node) -> Text:
    if node.kind == "memory":
        return Text.assemble(one_line(node.text, 100), (f" {node.id}", "dim"))
    return Text(one_line(node.text, 100), "cyan")


def graph(result: Graph) -> RenderableType:
    """Draw the graph as trees, breadth first, so that each node appears once."""
    nodes = {node.id: node for node in result.nodes}
    tree_by_id: dict[str, Tree] = {}
    roots = []
    for root in result.nodes:
        if root.id in tree_by_id:
            continue
        tree_by_id[root.id] = Tree(_node_label(root), guide_style="dim")
        roots.append(tree_by_id[root.id])
        queue = [root.id]
        for node_id in queue:
            for link in result.links:
                neighbour_id = link.end if link.start == node_id else link.start
                if (
                    node_id in (link.start, link.end)
                    and neighbour_id in nodes
                    and neighbour_id not in tree_by_id
                ):
                    label = Text.assemble(
                        _link_label(link.kind, link.end == node_id),
                        _node_label(nodes[neighbour_id]),
                    )
                    tree_by_id[neighbour_id] = tree_by_id[node_id].add(label)
                    queue.append(neighbour_id)
    more = [Text("There is more: ask about one of these.", "dim")] if result.truncated else []
    return Group(*roots, *more) if roots else Text(connecting.NO_LINKS)


def timeline(results: list[Memory]) -> RenderableType:
    days: list[RenderableType] = []
    for day, day_memories in groupby(results, key=lambda memory: memory.at.date()):
        rows = [
            (f"  {memory.at:%H:%M}", _memory_entry(memory, dated=False)) for memory in day_memories
        ]
        days += [Text(f"{day:%A} {day.day} {day:%B %Y}", "bold cyan"), _columns(rows)]
    return Group(*days)


def conflicts(pairs: list[Conflict]) -> RenderableType:
    parts: list[RenderableType] = []
    for pair in pairs:
        rows = [("newer", _memory_entry(pair.newer)), ("older", _memory_entry(pair.older))]
        parts += [_columns(rows, "yellow"), Text()]
    return Group(*parts, Text("To settle one: ecphora settle ID ID --keep ID", "dim"))


def _suggestion_colour(suggestion: Suggestion) -> str:
    if suggestion.warning:
        return "red"
    return "green" if suggestion.forecast.success > _MIN_GREEN_SUCCESS else "yellow"


def suggest(suggestions: list[Suggestion]) -> RenderableType:
    rows = []
    for suggestion in suggestions:
        forecast = suggestion.forecast
        lines = [
            Text(one_line(suggestion.action), "bold"),
            Text(learning.chance_text(forecast), "dim"),
        ]
        if suggestion.warning:
            lines.append(Text(one_line(suggestion.warning), "red"))
        lines += [Text(remark) for remark in learning.suggestion_details(suggestion)]
        rows.append((_bar(forecast.success, _suggestion_colour(suggestion), 10), Group(*lines)))
    return _columns(rows, "")


# Maps an operation's name to its view.
VIEWS: dict[str, Callable[..., RenderableType]] = {
    "recall": recall,
    "list": memories,
    "show": show,
    "health": health,
    "why": why,
    "path": path,
    "graph": graph,
    "timeline": timeline,
    "conflicts": conflicts,
    "suggest": suggest,
}


def draw(operation: Operation, result: Any, **options: Any) -> RenderableType:
    """Draw a result with its operation's view. If it is empty or has no view, use plain text."""
    view = VIEWS.get(operation.name)
    return (
        view(result, **options)
        if view and result
        else Text(escape_controls(operation.text(result)))
    )
