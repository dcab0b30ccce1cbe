"""`graph`: the neighbourhood of a thing, or all that a brain holds, as nodes and links."""

from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.results import Link
from ecphora.graph import lookup
from ecphora.graph.edges import Edge, Vertex, Web, memory, thing, uncased
from ecphora.graph.path import stands_for
from ecphora.graph.results import Graph, Node
from ecphora.language.dates import find_dates

MOST_NODES = 150
DEEPEST = 10
_FAN = 12  # memories at one node
_MOST_MENTIONS = 20  # names, concepts and actions of one memory
_PAGE = 500


def neighbourhood(
    engine: Engine, cue: str, *, depth: int, search: Callable[[Engine, str, int], list[str]]
) -> Graph:
    """Start from a memory's id, a period or a name; failing those, from what `search` finds.

    `search` is passed in because it is recall, which imports this package to answer "why".
    """
    cue, depth = checks.cue(cue), checks.count(depth, "depth", 0, DEEPEST)
    with engine.view() as view:
        if seeds := _seeds(view, cue):
            return _grown(view, seeds, depth)
    ids = search(engine, cue, 3)
    with engine.view() as view:
        return _grown(view, [*map(memory, view.get_many(Entry, ids).values())], depth)


def whole_graph(engine: Engine) -> Graph:
    """Every current memory with all that it mentions and states, and every stored link."""
    drawing = _Drawing(most=None)
    with engine.view() as view:
        memories = view.index.memories
        ids = memories.ids_of((memories.status.values == CURRENT).nonzero()[0])
        link_ids = view.index.catalog.ids(StoredLink.prefix)
    for first in range(0, max(len(ids), len(link_ids)), _PAGE):
        with engine.view() as view:  # a page at a time, so that other threads get their turn
            web = Web(view)
            for entry in view.get_many(Entry, ids[first : first + _PAGE]).values():
                drawing.add_all(_of_memory(web, entry, None))
            links = view.get_many(StoredLink, link_ids[first : first + _PAGE]).values()
            drawing.add_all(filter(None, (web.edge(link, history=True) for link in links)))
    for _ in ("days", "months"):
        for vertex in [each for each in drawing.vertices.values() if each.kind == "time"]:
            drawing.add_all(_calendar(vertex))
    return drawing.result()


class _Drawing:
    def __init__(self, most: int | None) -> None:
        self.vertices: dict[str, Vertex] = {}
        self._links: dict[tuple[str, str, str], Link] = {}
        self._ids: dict[str, str] = {}
        self._taken: set[str] = set()
        self._most = most
        self.truncated = False

    def add(self, vertex: Vertex) -> str:
        """Returns the node's id. A name that reads like a day or an id is told apart from it."""
        if vertex.key not in self.vertices:
            id = vertex.key if vertex.kind in ("memory", "time") else vertex.text
            while id in self._taken:
                id += "'"
            self.vertices[vertex.key], self._ids[vertex.key] = vertex, id
            self._taken.add(id)
        return self._ids[vertex.key]

    def add_all(self, edges: Iterator[Edge]) -> None:
        for edge in edges:
            new = {edge.start.key, edge.end.key}.difference(self.vertices)
            if self._most and len(self.vertices) + len(new) > self._most:
                self.truncated = True
            elif edge.start.key != edge.end.key:
                self._add_link(edge)

    def result(self) -> Graph:
        nodes = [
            Node(id=self._ids[key], text=vertex.text, kind=vertex.kind)
            for key, vertex in self.vertices.items()
        ]
        return Graph(nodes=nodes, links=list(self._links.values()), truncated=self.truncated)

    def _add_link(self, edge: Edge) -> None:
        start, end, stored = self.add(edge.start), self.add(edge.end), edge.stored
        evidence = edge.entry.id if edge.entry else None
        if (start, edge.kind, end) in self._links and not stored:
            return
        self._links[start, edge.kind, end] = Link(
            start=start,
            end=end,
            kind=edge.kind,
            weight=stored.weight if stored else 1.0,
            origin=stored.origin if stored else "text",
            evidence=evidence,
            quote=stored.quote if stored else None,
        )


def _seeds(view: View, cue: str) -> list[Vertex]:
    if view.index.memories.row(cue) is not None:
        return [memory(view.entry(cue))]
    if len(cue.split()) > 6 or cue.rstrip().endswith("?"):
        return []
    dates = find_dates(cue, view.now.astimezone(view.zone), asking=True)
    if dates and not (cue[: dates[0].first] + cue[dates[0].last :]).strip():
        return [_period(view, dates[0].start, dates[0].end)]
    name = thing(cue)
    if Web(view).stored(name, _FAN):
        return [name]
    entries = view.entries(lookup.mentioning(view, uncased(cue), _FAN)[0])
    written = (thing(each) for entry in entries for each in entry.analysis.names)
    return [next((each for each in written if each.key == name.key), name)] if entries else []


def _grown(view: View, seeds: list[Vertex], depth: int) -> Graph:
    drawing, web = _Drawing(MOST_NODES), Web(view)
    for seed in seeds:
        drawing.add(seed)
    done = 0
    for _ in range(depth):
        layer, done = list(drawing.vertices.values())[done:], len(drawing.vertices)
        for vertex in layer:
            if len(drawing.vertices) >= MOST_NODES:
                drawing.truncated = True
                break
            drawing.add_all(_around(web, vertex, drawing))
    return drawing.result()


def _around(web: Web, vertex: Vertex, drawing: _Drawing) -> Iterator[Edge]:
    view = web.view
    if vertex.kind == "memory":
        yield from web.stored(vertex, MOST_NODES, history=True)
        yield from _of_memory(web, view.entry(vertex.key), _MOST_MENTIONS)
        return
    if vertex.kind == "time":
        yield from _calendar(vertex)
        kind, rows = "happened_at", _rows_in(view, vertex)
    else:
        for edge in web.stated(vertex, _FAN):
            near = next((end for end in (edge.start, edge.end) if stands_for(vertex, end)), None)
            if near:
                whole, part = sorted((near, vertex), key=lambda each: (-len(each.key), each.key))
                is_retold = near.kind == vertex.kind == "clause"
                yield Edge(whole, "similar_to" if is_retold else "involves", part, edge.entry)
                yield edge
        kind, rows = "involves", lookup.mentioning(view, uncased(vertex.text), _FAN + 1)[0]
    drawing.truncated |= len(rows) > _FAN
    for entry in view.entries(rows[:_FAN]):
        yield Edge(memory(entry), kind, vertex, entry)


def _of_memory(web: Web, entry: Entry, most: int | None) -> Iterator[Edge]:
    """What a memory states, when it was, what came before it, and what it mentions."""
    view, own = web.view, memory(entry)
    part = (0, entry.analysis.passages[:3][-1].last) if most else None
    for edge in web.stated_in(entry, [part] if part else None):
        yield Edge(own, "involves", edge.start, entry)
        yield edge
    for start, end in [(entry.at, entry.at), *entry.analysis.when[:most]]:
        yield Edge(own, "happened_at", _period(view, start, end), entry)
    if earlier := lookup.neighbour(view, entry, "before"):
        yield Edge(own, "after", memory(earlier), entry)
    for mentioned in web.mentioned_in(entry, part)[:most]:
        yield Edge(own, "involves", mentioned, entry)


def _period(view: View, start: datetime, end: datetime) -> Vertex:
    """The day, week, month or year that is nearest in length to a span, named as in ISO 8601."""
    day, days = start.astimezone(view.zone).date(), (end - start).days
    if days < 4:
        return _time(day.isoformat())
    if days < 20:
        return _week(day + timedelta(days=days // 2))
    return _time(day.isoformat()[: 7 if days < 180 else 4])


def _time(name: str) -> Vertex:
    return Vertex(name, name, "time")


def _week(day: date) -> Vertex:
    year, week, _ = day.isocalendar()
    return _time(f"{year:04}-W{week:02}")


def _calendar(period: Vertex) -> Iterator[Edge]:
    """A week and a month contain a day, and a year contains those."""
    if len(period.key) == len("2026-03-10"):
        yield Edge(_week(date.fromisoformat(period.key)), "contains", period, None)
        yield Edge(_time(period.key[:7]), "contains", period, None)
    elif len(period.key) > len("2026"):
        yield Edge(_time(period.key[:4]), "contains", period, None)


def _rows_in(view: View, period: Vertex) -> list[int]:
    """The current memories that were said in a period or speak of it, the newest first."""
    name = period.key
    if "W" in name:
        first, days = date.fromisoformat(name), 7
    else:
        first = date.fromisoformat((name + "-01-01")[:10])
        days = {4: 366, 7: 31, 10: 1}[len(name)]
    last = first + timedelta(days=min(days, (date.max - first).days))
    last = last.replace(day=1) if days > 7 else last
    start, end = (datetime.combine(day, time(), view.zone) for day in (first, last))
    memories = view.index.memories
    spans = memories.speaking_of(start, end)
    spoken_of = spans["row"][spans["end"] - spans["start"] <= (days + 1) * 86_400]
    rows = [*lookup.current(view, memories.said_within(start, end))[-2 * _FAN :].tolist()]
    return sorted({*rows, *lookup.current(view, spoken_of)[-2 * _FAN :].tolist()}, reverse=True)
