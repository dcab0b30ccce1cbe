"""The moves that `path` can make from a vertex, and what each one costs.

The weaker the evidence that two things are related, the more a move between them costs. The costs
are hand-set. tests/graph/test_graph.py checks which routes they make `path` prefer.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ecphora.core import View
from ecphora.core.records.memories import Entry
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
from ecphora.language.codes import code
from ecphora.language.words import search_terms
from ecphora.memories.link_kinds import INFERRED_ORIGINS

ALIAS_COST = 0.5  # the cheapest move
_STATED_LINK_COST = 1.0  # a user or a memory's text states the link
_CLAUSE_TO_NAME_COST = 1.0  # from "Alice rotated the key" to "Alice"
# Between a memory and something that it mentions. `path` assumes that cheaper moves are stated.
MENTION_COST = 1.3
# Between two things that one memory mentions. The key is the kind of the vertex moved to.
_CO_OCCURRENCE_COSTS = {"name": 2.5, "concept": 3.5}
# An inferred link (made by use, sleep or dreaming) costs 5 minus its weight, and never under 4.
_GUESSED_LINK_COST = 5.0
# Added when the edge belongs to a vertex that only resembles the current vertex, as when the search
# is at "relational database" and follows an edge of "database".
_INEXACT_END_COST = 0.1

_MAX_STORED_LINKS = 200  # at one vertex
_MAX_MEMORIES_PER_SEARCH = 6  # each of the several searches for a vertex reads this many
_MAX_MENTIONS_PER_MEMORY = 30
_COMMON_WORD_PASSAGES = 25  # a word in this many passages is too common to join two things


class Move(NamedTuple):
    """A step along an edge, in either direction."""

    edge: Edge
    forward: bool  # from the edge's start to its end
    cost: float

    @property
    def source(self) -> Vertex:
        return self.edge.start if self.forward else self.edge.end

    @property
    def destination(self) -> Vertex:
        return self.edge.end if self.forward else self.edge.start

    def reversed(self) -> "Move":
        return self._replace(forward=not self.forward)


class MoveFinder:
    """Lists the moves from a vertex. A `goal` is the end of the path that the search heads for."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._edge_reader = EdgeReader(view)

    @property
    def work(self) -> float:
        """The work done so far, as a number of memories that could be read in that time."""
        return self._edge_reader.work

    def along_edges(
        self, vertex: Vertex, *, reads_memories: bool, is_end_of_path: bool
    ) -> Iterator[Move]:
        """The moves along stored links. `reads_memories` adds the edges that memories state."""
        if reads_memories:
            edges = self._edge_reader.edges_at(vertex, _MAX_MEMORIES_PER_SEARCH)
        else:
            edges = self._edge_reader.stored_edges(vertex, _MAX_STORED_LINKS)
        for edge in edges:
            # A user who says "service" may mean "auth service". In the middle of a path, the same
            # guess would join unrelated things.
            is_at_start = can_stand_for(vertex, edge.start, allow_subtype=is_end_of_path)
            is_at_end = can_stand_for(vertex, edge.end, allow_subtype=is_end_of_path)
            if not (is_at_start or is_at_end):
                continue
            forward = is_at_start and edge.end.key != vertex.key
            source = edge.start if forward else edge.end
            extra_cost = 0.0 if source.key == vertex.key else _INEXACT_END_COST
            yield Move(edge, forward, _edge_cost(edge) + extra_cost)

    def through_mentions(self, vertex: Vertex, goal: Vertex) -> Iterator[Move]:
        """The moves between things that are mentioned together, with no stated link."""
        if vertex.kind == "memory":
            return self._from_memory(vertex, goal)
        if vertex.kind == "clause":
            return self._from_clause(vertex)
        return self._from_name(vertex, goal)

    def _from_memory(self, memory: Vertex, goal: Vertex) -> Iterator[Move]:
        """The moves from a memory to whatever it mentions."""
        entry = self._view.entry(memory.key)
        for mention in self._useful_mentions(entry, goal.text, goal):
            yield Move(Edge(memory, "involves", mention, entry), forward=True, cost=MENTION_COST)

    def _from_clause(self, clause: Vertex) -> Iterator[Move]:
        """The moves from a clause to the names in it."""
        for entry in self._view.entries(lookup.mentions_of(self._view, clause.text, 1).rows):
            for name in entry.analysis.names:
                if name in clause.text:
                    edge = Edge(clause, "involves", phrase_vertex(name), entry)
                    yield Move(edge, forward=True, cost=_CLAUSE_TO_NAME_COST)

    def _from_name(self, name: Vertex, goal: Vertex) -> Iterator[Move]:
        """The moves from a name or concept to its memories, and to whatever else they mention."""
        view, name_and_goal = self._view, f"{name.text} {goal.text}"
        mentions = lookup.mentions_of(view, normalise_case(name.text), _MAX_MEMORIES_PER_SEARCH)
        rows = mentions.rows
        if mentions.total > _MAX_MEMORIES_PER_SEARCH and goal.kind != "memory":
            # Only the newest mentions are read, which could miss one that has the goal in it too.
            rows = lookup.mentions_of(view, name_and_goal, 1).rows + rows
        for entry in view.entries(dict.fromkeys(rows)):
            # A memory is worth a visit only if it is the goal, or a stored link leads on from it.
            if goal.key == entry.id or view.links(entry.id, 1):
                edge = Edge(memory_vertex(entry), "involves", name, entry)
                yield Move(edge, forward=False, cost=MENTION_COST)
            for other in self._useful_mentions(entry, name_and_goal, goal):
                if not can_stand_for(name, other):
                    edge = Edge(name, "co_occurs", other, entry)
                    yield Move(edge, forward=True, cost=_CO_OCCURRENCE_COSTS[other.kind])

    def _useful_mentions(self, entry: Entry, topic: str, goal: Vertex) -> list[Vertex]:
        """The goal, names and rare concepts in the memory's passage that best fits `topic`."""
        [span] = lookup.best_passages(self._view, entry, topic, 1)
        mentions = [
            vertex
            for vertex in self._edge_reader.mentions_in(entry, span)[:_MAX_MENTIONS_PER_MEMORY]
            if vertex.kind == "name" or (vertex.kind == "concept" and self._has_rare_word(vertex))
        ]
        passage = entry.text[slice(*span)]
        if goal.kind != "memory" and set(search_terms(goal.text)) <= set(search_terms(passage)):
            return [goal, *mentions]
        return mentions

    def _has_rare_word(self, concept: Vertex) -> bool:
        postings = self._view.index.memories.words.postings
        return any(
            len(postings.latest(code(term), _COMMON_WORD_PASSAGES)) < _COMMON_WORD_PASSAGES
            for term in search_terms(concept.text)
        )


def _edge_cost(edge: Edge) -> float:
    if edge.stored and edge.stored.origin in INFERRED_ORIGINS:
        return _GUESSED_LINK_COST - min(edge.stored.weight, 1.0)
    return ALIAS_COST if edge.kind == "same_as" else _STATED_LINK_COST
