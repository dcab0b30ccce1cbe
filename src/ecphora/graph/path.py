"""`path`: the cheapest typed way between two things, searched from both ends."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ecphora import checks
from ecphora.core import Engine, View
from ecphora.core.records.memories import Entry
from ecphora.graph import lookup
from ecphora.graph.edges import Edge, Vertex, Web, memory, thing, uncased
from ecphora.graph.results import Chain, Step
from ecphora.language.codes import code
from ecphora.language.gists import clash, coverage, gist
from ecphora.language.words import search_terms
from ecphora.memories.link_kinds import GUESSED, as_walked

_MOST_WORK = 150  # of each run; see `Web.work`
_MOST_STORED = 200  # links at one vertex
_FAN = 6  # memories that are read at one vertex, for each way of finding them
_COMMON = 25  # a word in more memories than this is too common to join two things
# A stated link costs 1. Being mentioned together says less, and less still through a plain noun.
_MENTION_COSTS = {"name": 2.5, "concept": 3.5}
_INVOLVES = 1.3  # between a memory and what it mentions
_MOST_MENTIONS = 30  # of one memory
_DEAREST = 16.0


class Move(NamedTuple):
    """A step along an edge."""

    edge: Edge
    forward: bool
    cost: float

    @property
    def near(self) -> Vertex:
        return self.edge.start if self.forward else self.edge.end

    @property
    def far(self) -> Vertex:
        return self.edge.end if self.forward else self.edge.start

    def turned(self) -> "Move":
        return self._replace(forward=not self.forward)


Route = tuple[Move, ...]


def path(engine: Engine, start: str, end: str) -> Chain | None:
    """None where no way is found within the bounds of the search."""
    given = [checks.cue(start, "start")[:400], checks.cue(end, "end")[:400]]
    with engine.view() as view:
        first, last = (_vertex(view, text) for text in given)
        if first is None or last is None:
            return None
        route = _Search(view, (first, last), reads=False).run()
        route = _Search(view, (first, last), reads=True).run(route)
        return None if route is None else _chain(view, first, last, route)


def stands_for(vertex: Vertex, end: Vertex, *, widely: bool = True) -> bool:
    """Whether an edge that ends at `end` may be taken from `vertex`.

    What holds of a database holds of a relational one. Taken `widely`, the reverse does too.
    """
    if vertex.key == end.key or "memory" in (vertex.kind, end.kind):
        return vertex.key == end.key
    one, other = gist(vertex.text), gist(end.text)
    if vertex.kind == end.kind == "clause":
        shares = sorted((coverage(one, other), coverage(other, one)))
        return shares[0] >= 0.4 and shares[1] >= 0.7 and not clash(one, other)
    if "clause" in (vertex.kind, end.kind):
        name, clause = (other, one) if vertex.kind == "clause" else (one, other)
        return coverage(name, clause) == 1  # "health check" does not name Checkout
    return _is_a_sort_of(vertex, end) or (widely and _is_a_sort_of(end, vertex))


def _is_a_sort_of(narrow: Vertex, wide: Vertex) -> bool:
    return " " in narrow.text and narrow.key.endswith(wide.key)


class _Search:
    """Dijkstra's search from both ends, until they share a vertex or an edge.

    It is run twice. Stored links are cheap to follow, so the first run takes only those and goes
    far. The second reads memories too, and looks for a better way than the `best` so far.
    """

    def __init__(self, view: View, ends: tuple[Vertex, Vertex], *, reads: bool) -> None:
        self.view = view
        self.web = Web(view)
        self.ends = ends
        self.reads = reads
        self.reached: list[dict[object, Route]] = [{end.key: ()} for end in ends]
        self.best: Route | None = None

    def run(self, best: Route | None = None) -> Route | None:
        first, last = self.ends
        if first.key == last.key:
            return () if first.kind == "memory" or any(self._moves(first, last)) else None
        self.best, order = best, count()
        queues: list[list[tuple[float, int, Vertex, Route]]] = [
            [(0.0, next(order), end, ())] for end in self.ends
        ]
        for visit in count():
            ahead = [queue[0][0] if queue else _DEAREST for queue in queues]
            is_settled = self.best is not None and sum(ahead) + 0.5 >= _cost(self.best)
            if not any(queues) or (visit > 1 and (is_settled or self.web.work > _MOST_WORK)):
                break
            side = visit if visit < 2 else int(ahead[1] < ahead[0])
            _, _, vertex, route = heapq.heappop(queues[side])
            moves = list(self._moves(vertex, self.ends[1 - side]))
            if not moves and not route:
                break  # nothing is known of this end
            for move in moves:
                if self._reach(side, longer := (*route, move)):
                    heapq.heappush(queues[side], (_cost(longer), next(order), move.far, longer))
        return self.best

    def _reach(self, side: int, route: Route) -> bool:
        """Note where a route has come to. Says whether it is worth going on from there."""
        move, own, other = route[-1], self.reached[side], self.reached[1 - side]
        if any(earlier.edge == move.edge for earlier in route[:-1]):
            return False
        goal = self.ends[1 - side]
        if move.far.key == goal.key or (goal.kind != "memory" and _names(move.far, goal)):
            self._meet(side, route, ())
        if (rest := other.get(move.far.key)) is not None:
            self._meet(side, route, rest)
        if (rest := other.get((move.far.key, move.edge.kind, move.near.key))) is not None:
            self._meet(side, route, rest[:-1])
        own.setdefault((move.near.key, move.edge.kind, move.far.key), route)
        known = own.get(move.far.key)
        if _cost(route) >= _DEAREST or (known is not None and _cost(known) <= _cost(route)):
            return False
        own[move.far.key] = route
        return True

    def _meet(self, side: int, route: Route, rest: Route) -> None:
        head, tail = (rest, route) if side else (route, rest)
        whole = (*head, *(move.turned() for move in reversed(tail)))
        if self.best is None or _cost(whole) < _cost(self.best):
            self.best = whole

    def _moves(self, vertex: Vertex, goal: Vertex) -> Iterator[Move]:
        web = self.web
        for edge in web.stated(vertex, _FAN) if self.reads else web.stored(vertex, _MOST_STORED):
            cost = 0.5 if edge.kind == "same_as" else 1.0
            if edge.stored and edge.stored.origin in GUESSED:
                cost = 5.0 - min(edge.stored.weight, 1.0)
            is_end = vertex in self.ends
            near = [stands_for(vertex, end, widely=is_end) for end in (edge.start, edge.end)]
            if any(near):
                forward = near[0] and edge.end.key != vertex.key
                is_exact = (edge.start if forward else edge.end).key == vertex.key
                yield Move(edge, forward, cost + 0.1 * (not is_exact))
        if not self.reads or self._has_stated_way():
            return
        if vertex.kind == "memory":
            entry = self.view.entry(vertex.key)
            for other in self._mentioned(entry, goal.text, goal):
                yield Move(Edge(vertex, "involves", other, entry), True, _INVOLVES)
        elif vertex.kind == "clause":
            yield from self._within(vertex)
        else:
            yield from self._beside(vertex, goal)

    def _has_stated_way(self) -> bool:
        """A way on which every link is stated is better than any mention, however long it is."""
        return self.best is not None and all(move.cost < _INVOLVES for move in self.best)

    def _within(self, clause: Vertex) -> Iterator[Move]:
        """From a clause to the names in it."""
        for entry in self.view.entries(lookup.mentioning(self.view, clause.text, 1)[0]):
            for name in entry.analysis.names:
                if name in clause.text:
                    yield Move(Edge(clause, "involves", thing(name), entry), True, 1.0)

    def _beside(self, vertex: Vertex, goal: Vertex) -> Iterator[Move]:
        """To the memories that mention a thing, and to whatever else they mention."""
        rows, total = lookup.mentioning(self.view, uncased(vertex.text), _FAN)
        if total > _FAN and goal.kind != "memory":
            rows = lookup.mentioning(self.view, f"{vertex.text} {goal.text}", 1)[0] + rows
        for entry in self.view.entries(dict.fromkeys(rows)):
            if goal.key == entry.id or self.view.links(entry.id, 1):
                yield Move(Edge(memory(entry), "involves", vertex, entry), False, _INVOLVES)
            for other in self._mentioned(entry, f"{vertex.text} {goal.text}", goal):
                if not stands_for(vertex, other):
                    cost = _MENTION_COSTS[other.kind]
                    yield Move(Edge(vertex, "co_occurs", other, entry), True, cost)

    def _mentioned(self, entry: Entry, words: str, goal: Vertex) -> list[Vertex]:
        [part] = lookup.telling_parts(self.view, entry, words, 1)
        mentioned = self.web.mentioned_in(entry, part)[:_MOST_MENTIONS]
        found = [each for each in mentioned if each.kind == "name" or self._is_telling(each)]
        has_goal = set(search_terms(goal.text)) <= set(search_terms(entry.text[part[0] : part[1]]))
        return [goal, *found] if has_goal and goal.kind != "memory" else found

    def _is_telling(self, vertex: Vertex) -> bool:
        """Whether a plain noun is rare enough to join two things that both mention it."""
        postings = self.view.index.memories.words.postings
        counts = (len(postings.latest(code(term), _COMMON)) for term in search_terms(vertex.text))
        return vertex.kind == "concept" and min(counts) < _COMMON


def _names(vertex: Vertex, goal: Vertex) -> bool:
    return vertex.kind != "memory" and stands_for(goal, vertex) and len(vertex.key) >= len(goal.key)


def _cost(route: Route) -> float:
    return sum(move.cost for move in route)


def _vertex(view: View, text: str) -> Vertex | None:
    if view.index.memories.row(text) is None:
        return thing(text)
    return None if view.status(text) == "forgotten" else memory(view.entry(text))


def _into_clause(end: Vertex, move: Move) -> Move | None:
    """The step from a name to the clause that it is in, where a route sets out from that clause."""
    clause, entry = move.near, move.edge.entry
    for name in map(thing, entry.analysis.names if entry and clause.kind == "clause" else ()):
        if name.key == end.key != clause.key:
            return Move(Edge(clause, "involves", name, entry), False, 0.0)
    return None


def _chain(view: View, first: Vertex, last: Vertex, route: Route) -> Chain:
    def step(vertex: Vertex, move: Move | None) -> Step:
        entry = move.edge.entry if move else None
        id = vertex.key if vertex.kind == "memory" else entry and entry.id
        evidence = view.memory(id) if id else None
        if move is None:
            return Step(text=vertex.text, memory=evidence)
        link, reverse = as_walked(move.edge.kind, move.forward)
        origin = move.edge.stored.origin if move.edge.stored else "text"
        return Step(text=vertex.text, link=link, reverse=reverse, memory=evidence, origin=origin)

    if route and (inward := _into_clause(first, route[0])):
        route = (inward, *route)
    if route and (outward := _into_clause(last, route[-1].turned())):
        route = (*route, outward.turned())
    # Where an end is only part of a clause or a phrase, that is what the link is of.
    opening = route[0].near if route and _names(route[0].near, first) else first
    steps = [step(opening, None), *(step(move.far, move) for move in route)]
    return Chain(steps=steps, score=round(1 / max(_cost(route), 1.0) ** 0.5, 3))
