"""The graph, read on demand from what memories state and from the stored links."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ecphora.core import View
from ecphora.core.records.links import NAME, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.records.structure import CAUSE, EFFECT, RELATED, Range, StatedCause
from ecphora.graph import lookup
from ecphora.graph.results import NodeKind
from ecphora.language.causes.clauses import NO_ANSWER
from ecphora.language.dates import find_dates
from ecphora.language.gists import gist
from ecphora.language.grammar import lowered, pattern
from ecphora.language.relations import concepts_and_actions
from ecphora.language.sentences import sentences
from ecphora.language.words import search_terms
from ecphora.memories.link_kinds import EFFECT_FIRST

LONGEST_STEP = 400  # characters of a memory that stand for it in a trail

_ONLY_ASKS = re.compile(r"\W*(?:\w+\W+){0,2}(?:why|how come|really)\b(?:\W+\w+){0,4}\W*", re.I)


class Vertex(NamedTuple):
    key: str  # the same for "Postgres" and "postgres", and for "the tests" and "test"
    text: str
    kind: NodeKind


class Edge(NamedTuple):
    start: Vertex
    kind: str
    end: Vertex
    entry: Entry | None  # the evidence
    stored: StoredLink | None = None


class Said(NamedTuple):
    """A clause, and the memory that it is from."""

    text: str
    entry: Entry | None
    place: int = 0  # where it starts in the memory


@lru_cache(maxsize=4096)
def thing(text: str, kind: NodeKind = "name") -> Vertex:
    key = " ".join(sorted(gist(text).words) if kind == "clause" else search_terms(uncased(text)))
    return Vertex(f" {key or text}", " ".join(text.split()), kind)


def uncased(name: str) -> str:
    """ "PostgreSQL" as "postgresql", so that it has no parts. "IT" and "US" stay names."""
    return " ".join(word if word.isupper() else word.lower() for word in name.split())


def memory(entry: Entry) -> Vertex:
    return Vertex(entry.id, entry.text[:LONGEST_STEP], "memory")


def sides(view: View, entry: Entry, stated: StatedCause) -> tuple[Said, Said] | None:
    """The cause and the effect of a statement, of which one may be in the turn before or after."""

    def said(span: Range | None) -> Said | None:
        return Said(entry.text[span[0] : span[1]], entry, span[0]) if span else None

    if stated.kind == "asked":
        cause = _answer(view, entry)
    else:
        cause = said(stated.cause) or _turn_before(view, entry)
    effect = said(stated.effect) or _turn_before(view, entry)
    return (cause, effect) if cause and effect else None


def causes_within(entry: Entry, parts: list[Range] | None) -> Iterator[StatedCause]:
    """What a memory states of causes; with `parts`, only what touches those ranges."""
    for stated in entry.analysis.structure.causes if entry.analysis.structure else ():
        if parts is None or _touches(stated.effect, parts) or _touches(stated.cause, parts):
            yield stated


class Web:
    """The edges around any vertex. It counts its work, so that a walk knows when to stop."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.work = 0.0  # in readings of a memory, which take about as long as ten links

    def stated(self, vertex: Vertex, limit: int) -> list[Edge]:
        """The stored links at a vertex, and what the memories filed under its words state."""
        edges = self.stored(vertex, 4 * limit)
        if vertex.kind == "memory":
            return edges
        self.work += 2
        wanted = gist(vertex.text)
        roles = (RELATED, EFFECT, CAUSE)
        rows = [row for role in roles for row in lookup.filed_under(self.view, role, wanted, limit)]
        for entry in self.view.entries(dict.fromkeys(rows)):
            edges += self.stated_in(entry, lookup.telling_parts(self.view, entry, vertex.text))
        return edges

    def stored(self, vertex: Vertex, limit: int | None, *, history: bool = False) -> list[Edge]:
        """The stored links at a vertex. `history` adds those of superseded memories."""
        names = dict.fromkeys([NAME + vertex.text, NAME + uncased(vertex.text)])
        ends = [vertex.key] if vertex.kind == "memory" else names
        links = {link.id: link for end in ends for link in self.view.links(end, limit)}
        found = [self.edge(link, history=history) for link in links.values()]
        self.work += 0.2 + 0.1 * len(found)
        return [edge for edge in found if edge]

    def edge(self, link: StoredLink, *, history: bool = False) -> Edge | None:
        """A stored link as an edge, unless it has ended or rests on a hidden memory."""
        view = self.view
        hidden = (
            ("forgotten",) if history or link.kind == "supersedes" else ("forgotten", "superseded")
        )
        entries = view.get_many(Entry, link.sources)
        if link.until or any(view.status(id) in hidden for id in link.sources):
            return None
        ends = []
        for end in (link.start, link.end):
            if end.startswith(NAME):
                ends.append(thing(end.removeprefix(NAME)))
            elif end in entries:
                ends.append(memory(entries[end]))
            else:
                return None
        return Edge(ends[0], link.kind, ends[1], entries.get(link.evidence or ""), link)

    def stated_in(self, entry: Entry, parts: list[Range] | None = None) -> list[Edge]:
        """The typed edges that a memory states."""
        self.work += 1
        if "concept" in entry.labels:
            return list(_declared(entry))
        edges = []
        for stated in causes_within(entry, parts):
            kind = "caused_by" if stated.kind == "asked" else stated.kind
            if kind in EFFECT_FIRST and (found := sides(self.view, entry, stated)):
                cause, effect = (thing(side.text, "clause") for side in found)
                start, end = (effect, cause) if EFFECT_FIRST[kind] else (cause, effect)
                edges.append(Edge(start, kind, end, entry))
        for relation in entry.analysis.structure.relations if entry.analysis.structure else ():
            if parts is None or _touches(relation.start, parts):
                start, end = (_phrase(entry, span) for span in (relation.start, relation.end))
                if not _is_a_date(entry, relation.end):  # "is in March" names no place
                    edges.append(Edge(start, relation.kind, end, entry))
        return edges

    def mentioned_in(self, entry: Entry, part: Range | None = None) -> list[Vertex]:
        """The speaker, names, concepts and actions of a memory, or of a range of it."""
        self.work += 1
        text = _undated(entry, entry.text[part[0] : part[1]] if part else entry.text)
        names = [*filter(None, [entry.who]), *(n for n in entry.analysis.names if n in text)]
        concepts, actions = concepts_and_actions(text)
        found = [*map(thing, names), *(thing(concept, "concept") for concept in concepts)]
        found += [Vertex(f"to {action}", f"to {action}", "action") for action in actions]
        first = {vertex.key: vertex for vertex in reversed(found)}
        return [first[key] for key in dict.fromkeys(vertex.key for vertex in found)]


def _undated(entry: Entry, text: str) -> str:
    """Some of a memory's words less their dates, which have nodes of their own."""
    for date in reversed(find_dates(text, entry.at) if entry.analysis.when else []):
        text = f"{text[: date.first]}, {text[date.last :]}"
    return text


def _is_a_date(entry: Entry, span: Range) -> bool:
    before = entry.text[max(0, span[0] - len("during ")) : span[0]]
    return before.startswith(_undated(entry, before + entry.text[slice(*span)]).rstrip(", "))


def _phrase(entry: Entry, span: Range) -> Vertex:
    text = entry.text[span[0] : span[1]]
    if text in ("I", "i"):
        return thing(entry.who or "I")
    return thing(text, "name" if text in entry.analysis.names else "concept")


def _declared(entry: Entry) -> Iterator[Edge]:
    """The edges of a memory that `brain.concepts` wrote."""
    fields = json.loads(entry.state.data or "{}")
    concept = thing(fields["name"], "concept")
    if parent := fields.get("parent"):
        yield Edge(concept, "is_a", thing(parent, "concept"), entry)
    for name, value in fields["attributes"].items():
        attribute = thing(f"{name}: {value}"[:LONGEST_STEP], "concept")
        yield Edge(concept, "has_property", attribute, entry)


def _touches(span: Range | None, parts: list[Range]) -> bool:
    return span is not None and any(first < span[1] and span[0] < last for first, last in parts)


def _turn_before(view: View, entry: Entry) -> Said | None:
    """The end of the turn before. Where that only asks "Why?", of the one before it."""
    earlier = lookup.neighbour(view, entry, "before")
    if (
        earlier
        and _ONLY_ASKS.fullmatch(earlier.text[:80])
        and len(gist(earlier.text[:80]).words) < 2
    ):
        earlier = lookup.neighbour(view, earlier, "before")
    if earlier is None:
        return None
    tail = max(0, len(earlier.text) - LONGEST_STEP)
    spans = sentences(earlier.text[tail:])
    if not spans:
        return None
    start, end = spans[-1]
    if len(spans) > 1 and len(gist(earlier.text[tail + start : tail + end]).things) < 2:
        start = spans[-2][0]
    return Said(earlier.text[tail + start : tail + end].rstrip(".!?"), earlier, tail + start)


def _answer(view: View, question: Entry) -> Said | None:
    """The opening of the reply to a "why", if it comes from someone else and gives an answer."""
    reply = lookup.neighbour(view, question, "after")
    if reply is None or (reply.who and reply.who == question.who):
        return None
    for stated in causes_within(reply, [(0, 40)]):
        if stated.kind in ("caused_by", "leads_to") and stated.cause:  # "I left because ..."
            return Said(reply.text[slice(*stated.cause)], reply, stated.cause[0])
    opening = reply.text[:LONGEST_STEP]
    for start, end in sentences(opening):
        sentence = opening[start:end]
        if sentence.endswith("?") or pattern(NO_ANSWER).match(lowered(sentence)):
            return None
        if len(gist(sentence).words) > 1 and sentence.count(" ") > 1:  # past "Thanks, Mel!"
            return Said(sentence.rstrip(".!"), reply, start)
    return None
