"""Gather the statements of cause that might explain an event, from memories and stored links.

The search is cheap and loose. `reasons.py` then judges which candidates really explain the event.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ecphora.core import View
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.records.structure import EFFECT, EXPLAINS
from ecphora.graph import lookup
from ecphora.graph.edges import EdgeReader, Vertex
from ecphora.graph.statements import MAX_STEP_CHARS, Clause, cause_and_effect, stated_causes
from ecphora.graph.targets import Target
from ecphora.language.gists import Gist, gist, merge_gists
from ecphora.memories.link_kinds import EFFECT_FIRST, INFERRED_ORIGINS

# Hand-set limits on the work for one event. benchmarks/graph.py measures what `why` costs.
_MAX_MEMORIES_BY_WORDS = 10  # for each of the two searches by words
_MAX_LINK_SEARCH_WORDS = 20
_MAX_LINKS_PER_WORD = 10
_MAX_LINKS_PER_MEMORY = 80


@dataclass(frozen=True)
class Reason:
    """One statement that a cause had an effect."""

    kind: str  # a kind of link such as "caused_by" or "prevents", or else "asked" or "ruled_out"
    cause: Clause
    effect: Clause
    origin: str = "text"  # "text" if a memory's text states it, or else the origin of its link
    cause_is_whole_memory: bool = False  # as opposed to a clause of a memory, or a name
    is_read: bool = False  # the reader found it, and no rule
    score: float = 0.0  # how well `effect` matches the event to be explained

    @property
    def key(self) -> tuple[str, str]:
        """Identifies a reason by its cause and effect texts, whichever memories they are from."""
        return self.cause.text, self.effect.text


class CandidateFinder:
    def __init__(self, view: View) -> None:
        self._view = view
        self._edge_reader = EdgeReader(view)

    def for_target(self, target: Target, extra_words: str = "") -> list[Reason]:
        """The statements whose effect may be the target, the event that is to be explained.

        `extra_words`, such as the date in a question, help the search but are not in the target.
        """
        view = self._view
        key_words = merge_gists([*target.all_gists, gist(extra_words)])
        rows = lookup.rows_by_clause_words(view, EFFECT, key_words, _MAX_MEMORIES_BY_WORDS)
        rows += self._explaining_rows_near(
            lookup.rows_by_words(view, f"{target.text} {extra_words}", _MAX_MEMORIES_BY_WORDS)
        )
        reasons: list[Reason] = []
        for entry in view.entries(dict.fromkeys(rows)):
            reasons += self.stated_in(entry, target.text)
        reasons += self._from_links(self._links_by_effect_words(key_words))
        return _without_duplicates(reasons)

    def for_memory(self, entry: Entry) -> list[Reason]:
        """The links that have this memory as their effect, then the causes that its text states."""
        linked = [
            reason
            for reason in self._from_links(self._view.links(entry.id, _MAX_LINKS_PER_MEMORY))
            if _effect_memory_id(reason) == entry.id
        ]
        return [*linked, *self.stated_in(entry, entry.text[:MAX_STEP_CHARS])]

    def stated_in(self, entry: Entry, topic: str) -> Iterator[Reason]:
        """The causes that a memory states, in its passages that share most words with `topic`."""
        for stated in stated_causes(entry, lookup.best_passages(self._view, entry, topic)):
            if clauses := cause_and_effect(self._view, entry, stated):
                yield Reason(stated.kind, clauses.cause, clauses.effect)

    def _explaining_rows_near(self, rows: list[int]) -> list[int]:
        """The rows that state a cause, among `rows` and the two turns that follow each of them.

        A cause can come two turns late: "I moved to Lisbon." "Why?" "Because the rent doubled."
        """
        memories = self._view.index.memories
        explaining_rows = memories.labelled(EXPLAINS)
        if not len(explaining_rows):
            return []
        next_row = memories.rows.values["after"]  # negative where no turn follows
        one_turn_later = [int(next_row[row]) for row in rows if next_row[row] >= 0]
        two_turns_later = [int(next_row[row]) for row in one_turn_later if next_row[row] >= 0]
        # Use the index's dtype, or numpy would copy `explaining_rows` to search it.
        nearby = np.array(rows + one_turn_later + two_turns_later, dtype=np.uint32)
        explaining_nearby = nearby[lookup.is_in_sorted(nearby, explaining_rows)]
        current: list[int] = lookup.current_rows(self._view, explaining_nearby).tolist()
        return current

    def _links_by_effect_words(self, key_words: Gist) -> list[StoredLink]:
        links = []
        for key in key_words.index_keys()[:_MAX_LINK_SEARCH_WORDS]:
            links += self._view.find(StoredLink, EFFECT + key, _MAX_LINKS_PER_WORD)
        return links

    def _from_links(self, links: list[StoredLink]) -> list[Reason]:
        """A reason for each causal link. Inferred links and links of weight 0 are skipped."""
        reasons = []
        for link in {link.id: link for link in links}.values():
            if link.kind not in EFFECT_FIRST or not link.weight or link.origin in INFERRED_ORIGINS:
                continue
            edge = self._edge_reader.edge_of_link(link)
            if edge is None:
                continue
            if EFFECT_FIRST[link.kind]:
                effect, cause = edge.start, edge.end
            else:
                cause, effect = edge.start, edge.end
            reason = Reason(
                link.kind,
                cause=self._as_clause(cause, edge.entry),
                effect=self._as_clause(effect, edge.entry),
                origin=link.origin,
                cause_is_whole_memory=cause.kind == "memory",
            )
            reasons.append(reason)
        return reasons

    def _as_clause(self, link_end: Vertex, evidence: Entry | None) -> Clause:
        entry = self._view.entry(link_end.key) if link_end.kind == "memory" else evidence
        return Clause(link_end.text, entry)


def _without_duplicates(reasons: list[Reason]) -> list[Reason]:
    """Drop repeats within a memory. Equal reasons in two memories may be about different days."""
    distinct = {(reason.key, _effect_memory_id(reason)): reason for reason in reasons}
    return list(distinct.values())


def _effect_memory_id(reason: Reason) -> str | None:
    return reason.effect.entry.id if reason.effect.entry else None
