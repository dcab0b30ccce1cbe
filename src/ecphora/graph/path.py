"""`path`: the cheapest route between two things, searched from both ends.

`moves.py` says which moves a route can make, and what each one costs.
"""

import heapq
from itertools import count
from typing import NamedTuple

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.results import Memory
from ecphora.graph.edges import Edge, Vertex, can_stand_for, memory_vertex, phrase_vertex
from ecphora.graph.moves import ALIAS_COST, MENTION_COST, Move, MoveFinder
from ecphora.graph.results import Chain, Step
from ecphora.memories.link_kinds import kind_in_direction

Route = tuple[Move, ...]

_MAX_END_CHARS = 400
_MAX_WORK = 150  # a search stops after about the time it takes to read this many memories
_MAX_ROUTE_COST = 16.0  # a route from either end is not extended once it costs this much


def path(engine: Engine, start: str, end: str) -> Chain | None:
    """The cheapest route, or None if none is found within the limits of the search."""
    start = checks.cue(start, "start")[:_MAX_END_CHARS]
    end = checks.cue(end, "end")[:_MAX_END_CHARS]
    with engine.view() as view:
        first, last = _end_vertex(view, start), _end_vertex(view, end)
        if first is None or last is None:
            return None
        # Stored links are quick to follow, so a search of those alone can go far. The second
        # search also reads memories, and looks for a cheaper route than the first one found.
        route = _Search(view, first, last, reads_memories=False).run()
        route = _Search(view, first, last, reads_memories=True).run(route_to_beat=route)
        return None if route is None else _as_chain(view, first, last, route)


class _QueuedRoute(NamedTuple):
    cost: float
    order: int  # of two routes with the same cost, the one that was queued first is taken first
    destination: Vertex
    route: Route


class _EdgeKey(NamedTuple):
    """An edge in the direction in which it was crossed, by the keys of its vertices."""

    source: str
    kind: str
    destination: str


class _Frontier:
    """One half of the search: all that has been reached from one end of the path."""

    def __init__(self, origin: Vertex) -> None:
        self.origin = origin
        self.queue = [_QueuedRoute(0.0, 0, origin, ())]  # a heap
        self.routes_to_vertices: dict[str, Route] = {origin.key: ()}  # the cheapest, by key
        self.routes_over_edges: dict[_EdgeKey, Route] = {}  # the first route to cross each edge
        self._order = count(1)

    @property
    def next_cost(self) -> float:
        return self.queue[0].cost if self.queue else _MAX_ROUTE_COST

    def add(self, route: Route) -> None:
        """Record a route, and queue it if it is the cheapest so far to its destination."""
        move, cost = route[-1], _cost(route)
        destination = move.destination
        edge_key = _EdgeKey(move.source.key, move.edge.kind, destination.key)
        self.routes_over_edges.setdefault(edge_key, route)
        known_route = self.routes_to_vertices.get(destination.key)
        if cost < _MAX_ROUTE_COST and (known_route is None or cost < _cost(known_route)):
            self.routes_to_vertices[destination.key] = route
            heapq.heappush(self.queue, _QueuedRoute(cost, next(self._order), destination, route))


class _Search:
    """Dijkstra's search from both ends, until the two halves share a vertex or an edge."""

    def __init__(self, view: View, first: Vertex, last: Vertex, *, reads_memories: bool) -> None:
        self._move_finder = MoveFinder(view)
        self._reads_memories = reads_memories
        self._from_first = _Frontier(first)
        self._from_last = _Frontier(last)
        self._best_route: Route | None = None

    def run(self, route_to_beat: Route | None = None) -> Route | None:
        """The cheapest route from the first end to the last; `route_to_beat` if none is cheaper."""
        from_first, from_last = self._from_first, self._from_last
        first, last = from_first.origin, from_last.origin
        if first.key == last.key:  # a known thing has an empty route to itself
            return () if first.kind == "memory" or self._moves(first, last) else None

        self._best_route = route_to_beat
        for frontier in (from_first, from_last):
            if not self._expand(frontier):  # nothing is known of this end
                return self._best_route
        while not self._is_finished():
            self._expand(from_last if from_last.next_cost < from_first.next_cost else from_first)
        return self._best_route

    def _is_finished(self) -> bool:
        from_first, from_last = self._from_first, self._from_last
        if not (from_first.queue or from_last.queue) or self._move_finder.work > _MAX_WORK:
            return True
        # Any route still to be found joins two queued routes by at least the cheapest move.
        lowest_possible_cost = from_first.next_cost + from_last.next_cost + ALIAS_COST
        return self._best_route is not None and lowest_possible_cost >= _cost(self._best_route)

    def _expand(self, frontier: _Frontier) -> bool:
        """Extend a frontier's cheapest route by every move. Returns whether there was any move."""
        queued = heapq.heappop(frontier.queue)
        moves = self._moves(queued.destination, goal=self._opposite(frontier).origin)
        for move in moves:
            if all(earlier.edge != move.edge for earlier in queued.route):
                route = (*queued.route, move)
                self._join_with_opposite(frontier, route)
                frontier.add(route)
        return bool(moves)

    def _moves(self, vertex: Vertex, goal: Vertex) -> list[Move]:
        finder = self._move_finder
        is_end = vertex in (self._from_first.origin, self._from_last.origin)
        moves = list(
            finder.along_edges(vertex, reads_memories=self._reads_memories, is_end_of_path=is_end)
        )
        # A route of stated links, however long, is better than a route through a mere mention.
        if self._reads_memories and not self._has_fully_stated_route():
            moves += finder.through_mentions(vertex, goal)
        return moves

    def _has_fully_stated_route(self) -> bool:
        route = self._best_route
        return route is not None and all(move.cost < MENTION_COST for move in route)

    def _opposite(self, frontier: _Frontier) -> _Frontier:
        return self._from_last if frontier is self._from_first else self._from_first

    def _join_with_opposite(self, frontier: _Frontier, route: Route) -> None:
        """Try to complete `route`: it may reach the goal, or a vertex or edge of the other half."""
        opposite, move = self._opposite(frontier), route[-1]
        reached, goal = move.destination, opposite.origin
        if reached.key == goal.key or (goal.kind != "memory" and _contains(reached, goal)):
            self._keep_if_cheapest(frontier, route, ())
        if (to_same_vertex := opposite.routes_to_vertices.get(reached.key)) is not None:
            self._keep_if_cheapest(frontier, route, to_same_vertex)
        edge_from_other_side = _EdgeKey(reached.key, move.edge.kind, move.source.key)
        if (over_same_edge := opposite.routes_over_edges.get(edge_from_other_side)) is not None:
            # Both routes end with this edge, and the whole route must cross it only once.
            self._keep_if_cheapest(frontier, route, over_same_edge[:-1])

    def _keep_if_cheapest(self, frontier: _Frontier, route: Route, opposite_route: Route) -> None:
        """Join a route from `frontier` with the route from the other end that it meets."""
        if frontier is self._from_first:
            from_first, from_last = route, opposite_route
        else:
            from_first, from_last = opposite_route, route
        whole_route = (*from_first, *(move.reversed() for move in reversed(from_last)))
        if self._best_route is None or _cost(whole_route) < _cost(self._best_route):
            self._best_route = whole_route


def _cost(route: Route) -> float:
    return sum(move.cost for move in route)


def _contains(vertex: Vertex, end: Vertex) -> bool:
    """Whether a vertex is an end of the path, or a longer phrase or clause that names that end.

    For example, "the API outage" contains "outage".
    """
    if vertex.kind == "memory":
        return False
    return can_stand_for(end, vertex) and len(vertex.key) >= len(end.key)


def _end_vertex(view: View, name_or_id: str) -> Vertex | None:
    """The vertex for an end as the user gave it. None for the id of a forgotten memory."""
    if view.index.memories.row(name_or_id) is None:
        return phrase_vertex(name_or_id)
    if view.status(name_or_id) == "forgotten":
        return None
    return memory_vertex(view.entry(name_or_id))


def _as_chain(view: View, first: Vertex, last: Vertex, route: Route) -> Chain:
    if route and (into_clause := _move_into_clause(first, route[0])):
        route = (into_clause, *route)
    if route and (into_clause := _move_into_clause(last, route[-1].reversed())):
        route = (*route, into_clause.reversed())
    # The user may have asked for "outage" where the first link is about "the API outage". The chain
    # shows the longer words, since the link is true of those.
    if route and _contains(route[0].source, first):
        first = route[0].source

    first_memory = view.memory(first.key) if first.kind == "memory" else None
    steps = [Step(text=first.text, memory=first_memory)]
    steps += [_as_step(view, move) for move in route]
    # One stated link scores 1, and four score 0.5.
    score = 1 / max(_cost(route), 1.0) ** 0.5
    return Chain(steps=steps, score=round(score, 3))


def _move_into_clause(end: Vertex, move: Move) -> Move | None:
    """A free move from a name to the clause that `move` sets out from, if the name is in it.

    The search treats "Alice rotated the key" as standing for "Alice". The chain shows that step.
    """
    clause, entry = move.source, move.edge.entry
    if entry is None or clause.kind != "clause" or clause.key == end.key:
        return None
    for name in map(phrase_vertex, entry.analysis.names):
        if name.key == end.key:
            return Move(Edge(clause, "involves", name, entry), forward=False, cost=0.0)
    return None


def _as_step(view: View, move: Move) -> Step:
    edge, destination = move.edge, move.destination
    evidence: Memory | None
    if destination.kind == "memory":
        evidence = view.memory(destination.key)
    else:
        evidence = view.memory(edge.entry.id) if edge.entry else None
    link, reverse = kind_in_direction(edge.kind, move.forward)
    origin = edge.stored.origin if edge.stored else "text"
    return Step(text=destination.text, link=link, reverse=reverse, memory=evidence, origin=origin)
