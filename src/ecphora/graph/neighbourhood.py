"""`graph` and `whole_graph`: the graph around one thing, or the graph of a whole brain.

Both read vertices and edges, and give them to the user as the nodes and links of a `Graph`.
"""

from collections.abc import Callable, Iterable, Iterator

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.results import Link
from ecphora.graph import lookup
from ecphora.graph.edges import (
    Edge,
    EdgeReader,
    Vertex,
    can_stand_for,
    memory_vertex,
    normalise_case,
    phrase_vertex,
)
from ecphora.graph.periods import calendar_edges, period_vertex, rows_in_period
from ecphora.graph.results import Graph, Node
from ecphora.language.dates import find_dates

# The limits of a neighbourhood. `whole_graph` has none.
_MAX_NODES = 150
_MAX_DEPTH = 10
_MAX_MEMORIES_PER_NODE = 12
_MAX_PASSAGES_PER_MEMORY = 3
_MAX_MENTIONS_PER_MEMORY = 20  # names, concepts and actions in total; also the limit on dates

_MAX_NAME_WORDS = 6  # a longer cue is searched for, as a question is
_MAX_SEARCH_HITS = 3
_RECORDS_PER_PAGE = 500


def neighbourhood(
    engine: Engine, cue: str, *, depth: int, search: Callable[[Engine, str, int], list[str]]
) -> Graph:
    """The graph around a memory's id, a period or a name. Any other cue is searched for first.

    `search` takes the engine, the cue and a limit, and gives ids of memories. It is recall, which
    can't be imported here because it imports this package to answer why-questions.
    """
    cue, depth = checks.cue(cue), checks.count(depth, "depth", 0, _MAX_DEPTH)
    with engine.view() as view:
        if centre := _centre(view, cue):
            return _grow(view, [centre], depth)
    ids = search(engine, cue, _MAX_SEARCH_HITS)
    with engine.view() as view:
        hits = [memory_vertex(entry) for entry in view.get_many(Entry, ids).values()]
        return _grow(view, hits, depth)


def whole_graph(engine: Engine) -> Graph:
    """Every current memory with all that it mentions and states, and every stored link."""
    builder = _GraphBuilder(max_nodes=None)
    with engine.view() as view:
        memories = view.index.memories
        memory_ids = memories.ids_of((memories.status.values == CURRENT).nonzero()[0])
        link_ids = view.index.catalog.ids(StoredLink.prefix)
    for offset in range(0, max(len(memory_ids), len(link_ids)), _RECORDS_PER_PAGE):
        page = slice(offset, offset + _RECORDS_PER_PAGE)
        with engine.view() as view:  # a view per page, so other threads can take its lock
            reader = EdgeReader(view)
            for entry in view.get_many(Entry, memory_ids[page]).values():
                builder.add_edges(_memory_edges(reader, entry, is_limited=False))
            links = view.get_many(StoredLink, link_ids[page]).values()
            edges = (reader.edge_of_link(link, history=True) for link in links)
            builder.add_edges(edge for edge in edges if edge)
    for _ in range(2):  # the first pass adds weeks and months, and the second adds their years
        periods = [vertex for vertex in builder.vertices.values() if vertex.kind == "time"]
        for period in periods:
            builder.add_edges(calendar_edges(period))
    return builder.graph()


class _GraphBuilder:
    """Collects vertices and edges, each once, up to a number of nodes."""

    def __init__(self, max_nodes: int | None) -> None:
        self.vertices: dict[str, Vertex] = {}  # by key, in the order added
        self.truncated = False
        self._max_nodes = max_nodes
        self._node_ids: dict[str, str] = {}  # by the key of the vertex
        self._used_node_ids: set[str] = set()
        self._links: dict[tuple[str, str, str], Link] = {}  # by start, kind and end

    def add_vertex(self, vertex: Vertex) -> str:
        """Add a vertex if it is new, and return the id of its node."""
        if vertex.key not in self.vertices:
            node_id = vertex.key if vertex.kind in ("memory", "time") else vertex.text
            while node_id in self._used_node_ids:  # such as the name "2026" and the year 2026
                node_id += "'"
            self.vertices[vertex.key] = vertex
            self._node_ids[vertex.key] = node_id
            self._used_node_ids.add(node_id)
        return self._node_ids[vertex.key]

    def add_edges(self, edges: Iterable[Edge]) -> None:
        for edge in edges:
            new_keys = {edge.start.key, edge.end.key}.difference(self.vertices)
            if self._max_nodes and len(self.vertices) + len(new_keys) > self._max_nodes:
                self.truncated = True
            elif edge.start.key != edge.end.key:
                self._add_link(edge)

    def graph(self) -> Graph:
        nodes = [
            Node(id=self._node_ids[key], text=vertex.text, kind=vertex.kind)
            for key, vertex in self.vertices.items()
        ]
        return Graph(nodes=nodes, links=list(self._links.values()), truncated=self.truncated)

    def _add_link(self, edge: Edge) -> None:
        start, end = self.add_vertex(edge.start), self.add_vertex(edge.end)
        stored = edge.stored
        # Only a stored link overwrites a duplicate, because only it has a weight and an origin.
        if (start, edge.kind, end) in self._links and not stored:
            return
        self._links[start, edge.kind, end] = Link(
            start=start,
            end=end,
            kind=edge.kind,
            weight=stored.weight if stored else 1.0,
            origin=stored.origin if stored else "text",
            evidence=edge.entry.id if edge.entry else None,
            quote=stored.quote if stored else None,
        )


def _centre(view: View, cue: str) -> Vertex | None:
    """The vertex that a cue names, if it is a memory's id, a period or a known name."""
    if view.index.memories.row(cue) is not None:
        return memory_vertex(view.entry(cue))
    if len(cue.split()) > _MAX_NAME_WORDS or cue.rstrip().endswith("?"):
        return None
    if dates := find_dates(cue, view.now.astimezone(view.zone), is_question=True):
        date = dates[0]
        other_words = cue[: date.first] + cue[date.last :]
        if not other_words.strip():
            return period_vertex(view, date.start, date.end)
    return _known_name(view, cue)


def _known_name(view: View, name: str) -> Vertex | None:
    """The vertex for a name, if any link or memory has that name."""
    vertex = phrase_vertex(name)
    if EdgeReader(view).stored_edges(vertex, _MAX_MEMORIES_PER_NODE):
        return vertex
    mentions = lookup.mentions_of(view, normalise_case(name), _MAX_MEMORIES_PER_NODE)
    entries = view.entries(mentions.rows)
    # Prefer a memory's spelling, so that the cue "postgresql" is shown as "PostgreSQL".
    for entry in entries:
        for written in map(phrase_vertex, entry.analysis.names):
            if written.key == vertex.key:
                return written
    return vertex if entries else None


def _grow(view: View, centres: list[Vertex], depth: int) -> Graph:
    """Add the edges around the centres, breadth first, up to `depth` links away."""
    builder, reader = _GraphBuilder(_MAX_NODES), EdgeReader(view)
    for centre in centres:
        builder.add_vertex(centre)
    expanded_count = 0
    for _ in range(depth):
        layer = list(builder.vertices.values())[expanded_count:]
        expanded_count = len(builder.vertices)
        for vertex in layer:
            if len(builder.vertices) >= _MAX_NODES:
                builder.truncated = True
                break
            _add_edges_around(vertex, reader, builder)
    return builder.graph()


def _add_edges_around(vertex: Vertex, reader: EdgeReader, builder: _GraphBuilder) -> None:
    view = reader.view
    if vertex.kind == "memory":
        builder.add_edges(reader.stored_edges(vertex, _MAX_NODES, history=True))
        builder.add_edges(_memory_edges(reader, view.entry(vertex.key), is_limited=True))
        return
    # More rows are asked for than are shown, to learn whether any are left out.
    if vertex.kind == "time":
        builder.add_edges(calendar_edges(vertex))
        link_kind = "happened_at"
        rows = rows_in_period(view, vertex, 2 * _MAX_MEMORIES_PER_NODE)
    else:
        builder.add_edges(_phrase_edges(reader, vertex))
        link_kind = "involves"
        rows = lookup.mentions_of(
            view, normalise_case(vertex.text), _MAX_MEMORIES_PER_NODE + 1
        ).rows
    if len(rows) > _MAX_MEMORIES_PER_NODE:
        builder.truncated = True
    entries = view.entries(rows[:_MAX_MEMORIES_PER_NODE])
    builder.add_edges(Edge(memory_vertex(entry), link_kind, vertex, entry) for entry in entries)


def _phrase_edges(reader: EdgeReader, vertex: Vertex) -> Iterator[Edge]:
    """The edges of a name, a concept, an action or a clause.

    An edge's end may be a different wording of the vertex: "the Redis cluster failed" for "Redis".
    To keep the graph connected, an extra edge then joins the longer wording to the shorter. If both
    are the same vertex, the builder drops the extra edge.
    """
    for edge in reader.edges_at(vertex, _MAX_MEMORIES_PER_NODE):
        for end in (edge.start, edge.end):
            if can_stand_for(vertex, end):
                longer, shorter = sorted((end, vertex), key=lambda one: (-len(one.key), one.key))
                are_both_clauses = end.kind == vertex.kind == "clause"
                kind = "similar_to" if are_both_clauses else "involves"
                yield Edge(longer, kind, shorter, edge.entry)
                yield edge
                break


def _memory_edges(reader: EdgeReader, entry: Entry, *, is_limited: bool) -> Iterator[Edge]:
    """The edges to what a memory states, its times, the turn before it, and what it mentions.

    If `is_limited`, only the opening of a long memory is read.
    """
    view, memory = reader.view, memory_vertex(entry)
    opening, max_mentions = None, None
    if is_limited:
        last_passage = entry.analysis.passages[:_MAX_PASSAGES_PER_MEMORY][-1]
        opening, max_mentions = (0, last_passage.last), _MAX_MENTIONS_PER_MEMORY

    for edge in reader.edges_in(entry, [opening] if opening else None):
        yield Edge(memory, "involves", edge.start, entry)
        yield edge
    for start, end in [(entry.at, entry.at), *entry.analysis.when[:max_mentions]]:
        yield Edge(memory, "happened_at", period_vertex(view, start, end), entry)
    if previous := lookup.adjacent_turn(view, entry, "before"):
        yield Edge(memory, "after", memory_vertex(previous), entry)
    for mention in reader.mentions_in(entry, opening)[:max_mentions]:
        yield Edge(memory, "involves", mention, entry)
