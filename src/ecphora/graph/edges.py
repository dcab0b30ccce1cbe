"""The vertices and edges of the graph, read on demand from memories and from stored links."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ecphora.core import View
from ecphora.core.records.links import NAME_PREFIX, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.records.structure import CAUSE, EFFECT, RELATED, Range
from ecphora.graph import lookup
from ecphora.graph.results import NodeKind
from ecphora.graph.statements import MAX_STEP_CHARS, cause_and_effect, overlaps, stated_causes
from ecphora.language.dates import find_dates
from ecphora.language.gists import are_incompatible, coverage, gist
from ecphora.language.relations import concepts_and_actions
from ecphora.language.words import search_terms
from ecphora.memories.link_kinds import EFFECT_FIRST

# Rough, hand-set estimates of how long each read takes, relative to reading one memory. `path` adds
# them up to know when to stop searching.
_WORK_PER_MEMORY = 1
_WORK_PER_WORD_SEARCH = 2
_WORK_PER_LINK_SEARCH = 0.2
_WORK_PER_LINK = 0.1

_LINKS_PER_MEMORY = 4  # links are quicker to read, so their limit is this many times higher

# Two clauses describe the same event if each has at least the lower share of the other's key words,
# and one has the higher share. The shares are hand-set, and are checked by
# tests/graph/test_graph.py.
_MIN_LOWER_CLAUSE_SHARE = 0.4
_MIN_HIGHER_CLAUSE_SHARE = 0.7


class Vertex(NamedTuple):
    key: str  # its identity: the same for "Postgres" and "postgres", and for "the tests" and "test"
    text: str
    kind: NodeKind


class Edge(NamedTuple):
    """Reads as "start, kind, end": the auth service, requires, Redis."""

    start: Vertex
    kind: str
    end: Vertex
    entry: Entry | None  # the memory that is the evidence for the edge
    stored: StoredLink | None = None  # None if the edge was read from a memory's text


@lru_cache(maxsize=4096)
def phrase_vertex(text: str, kind: NodeKind = "name") -> Vertex:
    """The vertex for a name, a concept or a clause. Its key is made of the stems of its words.

    A clause's stems are sorted, so that "the config broke" and "a broken config" are one vertex.
    """
    stems = sorted(gist(text).words) if kind == "clause" else search_terms(normalise_case(text))
    # The leading space keeps the key apart from a memory's id or a date, and lets
    # `_is_subtype_of` compare whole words.
    key = " " + (" ".join(stems) or text)
    return Vertex(key, " ".join(text.split()), kind)


def memory_vertex(entry: Entry) -> Vertex:
    return Vertex(entry.id, entry.text[:MAX_STEP_CHARS], "memory")


def normalise_case(name: str) -> str:
    """Lower-case a name, so that "PostgreSQL" is not split into parts as an identifier would be.

    A word in capitals is kept, or "IT" and "US" would be dropped as the stop words "it" and "us".
    """
    return " ".join(word if word.isupper() else word.lower() for word in name.split())


def can_stand_for(vertex: Vertex, other: Vertex, *, allow_subtype: bool = True) -> bool:
    """Whether the edges of `other` count as edges of `vertex`.

    The edges of "database" always count for "relational database". With `allow_subtype`, the
    edges of "relational database" also count for "database".
    """
    if vertex.key == other.key:
        return True
    kinds = (vertex.kind, other.kind)
    if "memory" in kinds:
        return False
    if kinds == ("clause", "clause"):
        return _tell_of_same_event(vertex.text, other.text)
    if "clause" in kinds:
        clause, name = (vertex, other) if vertex.kind == "clause" else (other, vertex)
        # Each word of the name must be there exactly: "check" would partly match "Checkout".
        return coverage(gist(name.text), gist(clause.text)) == 1
    return _is_subtype_of(vertex, other) or (allow_subtype and _is_subtype_of(other, vertex))


def _tell_of_same_event(clause: str, other_clause: str) -> bool:
    one, other = gist(clause), gist(other_clause)
    lower, higher = sorted((coverage(one, other), coverage(other, one)))
    shares_enough = lower >= _MIN_LOWER_CLAUSE_SHARE and higher >= _MIN_HIGHER_CLAUSE_SHARE
    return shares_enough and not are_incompatible(one, other)


def _is_subtype_of(narrow: Vertex, wide: Vertex) -> bool:
    """Whether one phrase ends with the other, as "relational database" does with "database"."""
    return " " in narrow.text and narrow.key.endswith(wide.key)


class EdgeReader:
    """Reads the edges at any vertex, and counts its work so that a search knows when to stop."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.work = 0.0  # in units of `_WORK_PER_MEMORY`

    def edges_at(self, vertex: Vertex, limit: int) -> list[Edge]:
        """The stored links at a vertex, and the edges stated by memories that share its words.

        Three searches each read up to `limit` memories: those with the vertex's words in a
        relation, in an effect, and in a cause. Some of the edges returned may not touch the vertex.
        """
        edges = self.stored_edges(vertex, _LINKS_PER_MEMORY * limit)
        if vertex.kind == "memory":
            return edges
        self.work += _WORK_PER_WORD_SEARCH
        key_words = gist(vertex.text)
        rows = []
        for role in (RELATED, EFFECT, CAUSE):
            rows += lookup.rows_by_clause_words(self.view, role, key_words, limit)
        for entry in self.view.entries(dict.fromkeys(rows)):
            edges += self.edges_in(entry, lookup.best_passages(self.view, entry, vertex.text))
        return edges

    def stored_edges(
        self, vertex: Vertex, limit: int | None, *, history: bool = False
    ) -> list[Edge]:
        """The stored links at a vertex. `history` includes the links of superseded memories."""
        if vertex.kind == "memory":
            ends = [vertex.key]
        else:
            ends = list(
                dict.fromkeys(
                    [NAME_PREFIX + vertex.text, NAME_PREFIX + normalise_case(vertex.text)]
                )
            )
        links = {link.id: link for end in ends for link in self.view.links(end, limit)}
        edges = [self.edge_of_link(link, history=history) for link in links.values()]
        self.work += _WORK_PER_LINK_SEARCH + _WORK_PER_LINK * len(edges)
        return [edge for edge in edges if edge]

    def edge_of_link(self, link: StoredLink, *, history: bool = False) -> Edge | None:
        """A stored link as an edge. None if the link has ended, or one of its memories is hidden.

        A forgotten memory is always hidden. A superseded memory is too, except with `history` or
        as the end of a "supersedes" link.
        """
        shows_superseded = history or link.kind == "supersedes"
        hidden = ("forgotten",) if shows_superseded else ("forgotten", "superseded")
        entries = self.view.get_many(Entry, link.sources)
        if link.until or any(self.view.status(id) in hidden for id in link.sources):
            return None
        start, end = _link_end_vertex(link.start, entries), _link_end_vertex(link.end, entries)
        if start is None or end is None:
            return None
        return Edge(start, link.kind, end, entries.get(link.evidence or ""), link)

    def edges_in(self, entry: Entry, within: list[Range] | None = None) -> list[Edge]:
        """The edges that a memory states: in all of its text, or in the ranges `within`."""
        self.work += _WORK_PER_MEMORY
        if "concept" in entry.labels:
            return list(_concept_edges(entry))
        return [*_cause_edges(self.view, entry, within), *_relation_edges(entry, within)]

    def mentions_in(self, entry: Entry, span: Range | None = None) -> list[Vertex]:
        """The speaker, names, concepts and actions of a memory, or of one span of its text."""
        self.work += _WORK_PER_MEMORY
        text = _without_dates(entry, entry.text[slice(*span)] if span else entry.text)
        names = [entry.who] if entry.who else []
        names += [name for name in entry.analysis.names if name in text]
        concepts, actions = concepts_and_actions(text)
        vertices = [phrase_vertex(name) for name in names]
        vertices += [phrase_vertex(concept, "concept") for concept in concepts]
        vertices += [Vertex(f"to {action}", f"to {action}", "action") for action in actions]
        first_by_key: dict[str, Vertex] = {}
        for vertex in vertices:
            first_by_key.setdefault(vertex.key, vertex)
        return list(first_by_key.values())


def _link_end_vertex(end: str, entries: dict[str, Entry]) -> Vertex | None:
    """None if the end is the id of a memory that has been erased."""
    if end.startswith(NAME_PREFIX):
        return phrase_vertex(end.removeprefix(NAME_PREFIX))
    return memory_vertex(entries[end]) if end in entries else None


def _concept_edges(entry: Entry) -> Iterator[Edge]:
    """The edges to the parent and the attributes of a concept that `brain.concepts` stored."""
    fields = json.loads(entry.state.data or "{}")
    concept = phrase_vertex(fields["name"], "concept")
    if parent := fields.get("parent"):
        yield Edge(concept, "is_a", phrase_vertex(parent, "concept"), entry)
    for name, value in fields["attributes"].items():
        attribute = phrase_vertex(f"{name}: {value}"[:MAX_STEP_CHARS], "concept")
        yield Edge(concept, "has_property", attribute, entry)


def _cause_edges(view: View, entry: Entry, within: list[Range] | None) -> Iterator[Edge]:
    for stated in stated_causes(entry, within):
        kind = "caused_by" if stated.kind == "asked" else stated.kind
        if kind in EFFECT_FIRST and (clauses := cause_and_effect(view, entry, stated)):
            cause = phrase_vertex(clauses.cause.text, "clause")
            effect = phrase_vertex(clauses.effect.text, "clause")
            start, end = (effect, cause) if EFFECT_FIRST[kind] else (cause, effect)
            yield Edge(start, kind, end, entry)


def _relation_edges(entry: Entry, within: list[Range] | None) -> Iterator[Edge]:
    structure = entry.analysis.structure
    for relation in structure.relations if structure else ():
        if within is not None and not overlaps(relation.start, within):
            continue
        if not _is_a_date(entry, relation.end):  # "in March" is a date, and not a location
            start, end = _span_vertex(entry, relation.start), _span_vertex(entry, relation.end)
            yield Edge(start, relation.kind, end, entry)


def _span_vertex(entry: Entry, span: Range) -> Vertex:
    text = entry.text[slice(*span)]
    if text in ("I", "i"):
        return phrase_vertex(entry.who or "I")
    return phrase_vertex(text, "name" if text in entry.analysis.names else "concept")


def _without_dates(entry: Entry, text: str) -> str:
    """Some of a memory's text with ", " in place of each date. Dates get vertices of their own."""
    if not entry.analysis.when:
        return text
    for date in reversed(find_dates(text, entry.at)):
        text = f"{text[: date.first]}, {text[date.last :]}"
    return text


def _is_a_date(entry: Entry, span: Range) -> bool:
    """Whether nothing is left of a span once its dates are removed."""
    start, end = span
    # "March" may count as a date only after a preposition, so keep room for one before the span.
    prefix = entry.text[max(0, start - len("during ")) : start]
    remainder = _without_dates(entry, prefix + entry.text[start:end]).rstrip(", ")
    return prefix.startswith(remainder)
