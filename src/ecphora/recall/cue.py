"""Read a cue: its terms, and the speakers, subjects and times that it names."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ecphora.core import View
from ecphora.core.indexes.arrays import Array, Postings, best
from ecphora.core.indexes.links import node_code
from ecphora.core.models.base import Embedding
from ecphora.core.records.links import NAME, StoredLink
from ecphora.language.codes import Codes, code, pack, phrase_codes, unpack
from ecphora.language.dates import find_dates
from ecphora.language.names import is_first_person
from ecphora.language.words import search_terms, terms

_MOST_TERMS = 48  # of a long cue, the rarest
_MOST_PERIODS = 4
_MOST_LINKED = 8
_LONGEST_EMBEDDED = 1200  # characters
_SAME_AS = code("same_as")
_ASKS = re.compile(
    r"(?P<why>\bwhy\b|\bhow come\b)|(?P<where>\bwhere\b)"
    r"|(?P<when>^\W*when\b|\b(?:when (?:did|was|is|will|does|were|are|do)|how long"
    r"|(?:what|which) (?:time|day|date|week|month|year))\b)",
    re.IGNORECASE,
)
# A speaker known by a role is meant in "what did the user say", but not in "the user table".
_ROLES = frozenset(terms("user assistant agent system human tool bot model admin"))
_ROLE_SPEAKS = re.compile(
    r"\b(?:user|assistant|agent|system|human|tool|bot|model|admin)(?:'s)? "
    r"(?:sa[iy]|t[eo]l[ld]|ask|mention|want|prefer|like|think|thought|suggest|recommend|decide)",
    re.IGNORECASE,
)
# In a question about a period, these ask for anything at all.
_HAPPENING = frozenset(terms("happened happening going went said say discussed talked news events"))


class Mention(NamedTuple):
    code: int
    first: int  # its place among the terms of the text
    length: int


@dataclass(frozen=True, kw_only=True)
class Cue:
    text: str
    now: datetime
    terms: Codes  # distinct
    rarity: Array  # of each term
    counts: Array  # how many passages hold each term
    weights: Array  # of each term in the word search; speakers and dates have pathways of their own
    speakers: list[int]  # the codes of the speakers that it names
    speaker_names: list[int]  # and of the names that it calls them by
    subjects: dict[int, float]  # the codes of the subjects that it names, each with its weight
    periods: list[tuple[datetime, datetime]]
    linked: list[int]  # the names in it that have stored links
    aliases: dict[int, list[int]]  # by term: the terms of other names for the same thing
    asks: str | None  # "why", "when" or "where"
    first_person: bool
    embedding: Embedding | None
    context: dict[str, str] = field(default_factory=dict)

    @property
    def has_topic(self) -> bool:
        """Whether it asks for more than a speaker or a time."""
        return not (self.speakers or self.periods) or bool((self.weights == self.rarity).any())


def to_embed(text: str) -> str:
    """Of a long cue, its two ends, where people put the question."""
    half = _LONGEST_EMBEDDED // 2
    return text if len(text) <= _LONGEST_EMBEDDED else f"{text[:half]} {text[-half:]}"


def read_cue(
    view: View,
    text: str,
    embedding: Embedding | None = None,
    now: datetime | None = None,
    context: dict[str, str] | None = None,
) -> Cue:
    memories = view.index.memories
    now = (now or view.now).astimezone(view.zone)
    found = search_terms(text)
    codes = unpack(pack(found))
    dates = find_dates(text, now, asking=True)[:_MOST_PERIODS]
    aside = {term for date in dates for term in terms(text[date.first : date.last])}
    aside |= _HAPPENING if dates else set()
    weights = np.array([0.25 if term in aside else 1.0 for term in found])
    speakers, names = set(), []
    for mention in mentions(codes, memories.speakers):
        if found[mention.first] in _ROLES and not _ROLE_SPEAKS.search(text):
            continue
        names.append(mention.code)
        weights[mention.first : mention.first + mention.length] = 0.1
        rows = memories.speakers.latest(mention.code, 64)
        speakers.update(memories.rows.values["who"][rows].tolist())
    linked = mentions(codes, view.index.links.by_node)[:_MOST_LINKED]
    aliases = _aliases(view, codes, linked)
    counts = memories.words.counts(codes)
    if aliases:
        others = (np.array(aliases.get(term, ()), dtype=np.int64) for term in codes.tolist())
        counts += [memories.words.counts(terms).max(initial=0) for terms in others]
    rarity = memories.words.rarity(counts)
    subjects = {
        mention.code: float(
            (rarity * weights)[mention.first : mention.first + mention.length].sum()
        )
        for mention in mentions(codes, memories.subjects)
    }
    kept = np.unique(codes, return_index=True)[1]
    if len(kept) > _MOST_TERMS:
        kept = kept[best(rarity[kept] * (counts[kept] > 0), _MOST_TERMS)]
    return Cue(
        text=text,
        now=now,
        terms=codes[kept],
        rarity=rarity[kept],
        counts=counts[kept],
        weights=(rarity * weights)[kept],
        speakers=sorted(speakers),
        speaker_names=names,
        subjects=subjects,
        periods=[(date.start, date.end) for date in dates],
        linked=[mention.code for mention in linked],
        aliases=aliases,
        asks=asked.lastgroup if (asked := _ASKS.search(text)) else None,
        first_person=is_first_person(text),
        embedding=embedding,
        context=context or {},
    )


def _aliases(view: View, codes: Codes, linked: list[Mention]) -> dict[int, list[int]]:
    aliases: dict[int, list[int]] = {}
    for mention in linked:
        names: dict[int, str] = {mention.code: ""}
        for node in (waiting := [mention.code]):
            links = view.index.links.touching(node)
            ids = [id.decode() for id in links["id"][links["kind"] == _SAME_AS]]
            for link in view.get_many(StoredLink, ids).values():
                new = {node_code(end): end for end in (link.start, link.end)}
                waiting += new.keys() - names.keys()
                names = new | names
        if others := [
            code(term) for name in names.values() for term in terms(name.removeprefix(NAME))
        ]:
            own = codes[mention.first : mention.first + mention.length].tolist()
            aliases |= dict.fromkeys(own, others)
    return aliases


def mentions(codes: Codes, known: Postings) -> list[Mention]:
    """The runs of terms that are names in `known`. Of runs that overlap, the longest wins."""
    if not known or not len(codes):
        return []
    runs = phrase_codes(codes)
    every = np.concatenate(runs)
    ends = np.cumsum([len(run) for run in runs]).tolist()
    taken: set[int] = set()
    found = []
    for place in known.counts(every).nonzero()[0][::-1].tolist():
        longer = bisect_right(ends, place)
        first = place - (ends[longer - 1] if longer else 0)
        covered = range(first, first + longer + 1)
        if taken.isdisjoint(covered):
            taken.update(covered)
            found.append(Mention(int(every[place]), first, longer + 1))
    return found
