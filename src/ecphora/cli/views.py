"""Results as they are drawn on a terminal. An operation with no view here prints its plain text.

A view's keyword arguments become options of the command.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Annotated, Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.styled import Styled
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from ecphora import Chain, Conflict, Graph, Health, Hit, Memory, Node, Recall, Step, Suggestion
from ecphora.operations import Operation, connecting, learning
from ecphora.operations.plain import filled, flat, inert, link_line, provenance, standing
from ecphora.operations.recalling import VERDICTS, details
from ecphora.operations.upkeep import vitals

_VERDICT_COLOURS = {"known": "green", "partial": "yellow", "unknown": "red"}
_BAR = 20  # cells


def _columns(rows: Iterable[Sequence[RenderableType]], label_style: str = "dim") -> Table:
    """Labels on the left, and on the right what wraps."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style=label_style, no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _bar(share: float, colour: str, cells: int = _BAR) -> Text:
    return Text(("█" * round(share * cells) or "▌").ljust(cells), colour)


def _byline(memory: Memory, *, dated: bool = True) -> Text:
    facts = [f"{memory.at:%a} {memory.at.date()}" if dated else "", *provenance(memory)]
    line = Text(" · ".join(filter(None, [*facts, memory.id])), "dim")
    marks = [Text(f" {mark}", "yellow") for mark in standing(memory)]
    return Text.assemble(line, *marks)


def _entry(memory: Memory, passage: str | None = None, *, dated: bool = True) -> Group:
    return Group(Text(flat(passage or memory.text, 400)), _byline(memory, dated=dated))


def recall(
    result: Recall, *, explain: Annotated[bool, "Draw each pathway's vote."] = False
) -> RenderableType:
    colour = _VERDICT_COLOURS[result.verdict]
    heading = Text.assemble((VERDICTS[result.verdict], f"bold {colour}"))
    if result.hits:
        heading.append(f" ({result.knowing:.0%})", colour)
    if result.verdict == "unknown" and result.hits:
        heading.append(". The nearest memories may be beside the point:", "dim")
    largest = max((abs(vote) for hit in result.hits for vote in hit.votes.values()), default=1)
    rows = []
    for place, hit in enumerate(result.hits, start=1):
        reasons = [_reasons(hit, largest or 1)] if explain else []
        rows.append((str(place), Group(_entry(hit.memory, hit.passage), *reasons)))
    return Group(heading, Styled(_columns(rows), "dim" if result.verdict == "unknown" else ""))


def _reasons(hit: Hit, largest: float) -> Table:
    rows = []
    for pathway, vote in sorted(hit.votes.items(), key=lambda pair: -pair[1]):
        bar = _bar(abs(vote) / largest, "cyan" if vote > 0 else "red")
        rows.append((pathway.ljust(10), Text.assemble(bar, f" {vote:+6.2f}")))
    rows.append(("score", Text(f"{hit.score:.2f}".rjust(_BAR + 7), "bold")))
    rows += [("via", Text(link_line(link), "magenta")) for link in hit.via]
    return _columns(rows)


def memories(found: list[Memory]) -> RenderableType:
    return _columns((f"{memory.at.date()}", _entry(memory, dated=False)) for memory in found)


def show(memory: Memory) -> RenderableType:
    return Group(Padding(Text(inert(memory.text)), (0, 0, 1, 0)), _fields(details(memory)))


def _fields(pairs: dict[str, object]) -> Table:
    return _columns((name, Text(value)) for name, value in filled(pairs))


def health(report: Health) -> RenderableType:
    advice = _columns((("!", Text(flat(line))) for line in report.advice), "bold yellow")
    well = Text("Nothing needs attention.", "green")
    return Group(_fields(vitals(report)), Text(), advice if report.advice else well)


def _step(step: Step, before: Step | None) -> Group:
    label = Text(flat(step.text, 200), "bold" if step.link is None else "")
    if step.link:
        label = Text.assemble(_link(step.link, step.reverse), label)
    if step.origin == "model":
        label.append(" (inferred by a model)", "yellow")
    if step.memory is None or (before and before.memory == step.memory):
        return Group(label)
    return Group(label, _byline(step.memory))


def _link(kind: str, reverse: bool) -> Text:
    words = kind.replace("_", " ")
    return Text(f"← {words} " if reverse else f"{words} → ", "magenta")


def why(chains: list[Chain]) -> RenderableType:
    roots: list[Tree] = []
    line: list[tuple[Step, Tree]] = []  # from the root to the latest step
    for depth, step in connecting.branches(chains):
        before, parent = line[depth - 1] if depth else (None, None)
        branch = Tree(_step(step, before), guide_style="dim")
        (parent.children if parent else roots).append(branch)
        line[depth:] = [(step, branch)]
    return Group(*roots)


def path(chain: Chain) -> RenderableType:
    return why([chain])


def _node(node: Node) -> Text:
    if node.kind == "memory":
        return Text.assemble(flat(node.text, 100), (f" {node.id}", "dim"))
    return Text(flat(node.text, 100), "cyan")


def graph(around: Graph) -> RenderableType:
    """Each node once, under the nearest one that it is linked to."""
    nodes = {node.id: node for node in around.nodes}
    placed: dict[str, Tree] = {}
    roots = []
    for root in around.nodes:
        if root.id in placed:
            continue
        placed[root.id] = Tree(_node(root), guide_style="dim")
        roots.append(placed[root.id])
        queue = [root.id]
        for near in queue:
            for link in around.links:
                far = link.end if link.start == near else link.start
                if near in (link.start, link.end) and far in nodes and far not in placed:
                    label = Text.assemble(_link(link.kind, link.end == near), _node(nodes[far]))
                    placed[far] = placed[near].add(label)
                    queue.append(far)
    more = [Text("There is more: ask about one of these.", "dim")] if around.truncated else []
    return Group(*roots, *more) if roots else Text(connecting.NO_LINKS)


def timeline(found: list[Memory]) -> RenderableType:
    days: list[RenderableType] = []
    for day, said in groupby(found, key=lambda memory: memory.at.date()):
        rows = [(f"  {memory.at:%H:%M}", _entry(memory, dated=False)) for memory in said]
        days += [Text(f"{day:%A} {day.day} {day:%B %Y}", "bold cyan"), _columns(rows)]
    return Group(*days)


def conflicts(pairs: list[Conflict]) -> RenderableType:
    drawn: list[RenderableType] = []
    for pair in pairs:
        rows = [("newer", _entry(pair.newer)), ("older", _entry(pair.older))]
        drawn += [_columns(rows, "yellow"), Text()]
    return Group(*drawn, Text("To settle one: ecphora settle ID ID --keep ID", "dim"))


def suggest(suggestions: list[Suggestion]) -> RenderableType:
    rows = []
    for suggestion in suggestions:
        forecast = suggestion.forecast
        colour = "red" if suggestion.warning else "green" if forecast.success > 0.6 else "yellow"
        lines = [Text(flat(suggestion.action), "bold"), Text(learning.chance(forecast), "dim")]
        if suggestion.warning:
            lines.append(Text(flat(suggestion.warning), "red"))
        lines += [Text(remark) for remark in learning.remarks(suggestion)]
        rows.append((_bar(forecast.success, colour, 10), Group(*lines)))
    return _columns(rows, "")


# By the name of the operation.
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
    """A result in its view. An empty one, or one with no view, is its plain text."""
    view = VIEWS.get(operation.name)
    return view(result, **options) if view and result else Text(inert(operation.text(result)))
