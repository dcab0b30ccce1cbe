"""Read a cue: its terms, and the speakers, subjects and periods that it names.

A term is the stem of a word that is not a stop word. The index holds no text, so terms and names
are handled as their 64-bit hashes, which are called codes.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from ecphora.core import Engine, View
from ecphora.core.engine import Embeddings
from ecphora.core.indexes.arrays import Array, Postings, top_k
from ecphora.core.indexes.links import node_code
from ecphora.core.models.base import Embedding
from ecphora.core.records.links import NAME_PREFIX, StoredLink
from ecphora.language.codes import Codes, code, pack_codes, phrase_codes, unpack_codes
from ecphora.language.dates import DateMention, find_dates
from ecphora.language.dates.order import Asked, Order
from ecphora.language.words import search_terms, terms
from ecphora.recall.other_senses import has_other_sense
from ecphora.recall.periods import Period

_MAX_TERMS = 48  # a longer cue keeps its rarest terms
_MAX_PERIODS = 4
_MAX_LINKED_NAMES = 8
_MAX_EMBEDDED_CHARS = 1200
_MAX_MEMORIES_PER_SPEAKER_NAME = 64  # how many recent memories `_speakers_named` reads per name
_MAX_TERMS_WITH_GENERIC = 12  # a longer cue has a topic, whatever words such as "said" it has too
_LATELY = timedelta(days=14)

# Dates and speakers have pathways of their own, so their terms count for little in the word
# search. These hand-set factors multiply a term's rarity; benchmarks/recall.py measures them.
_DATE_TERM_FACTOR = 0.25
_SPEAKER_TERM_FACTOR = 0.1

_SAME_AS = code("same_as")
# The name of the group that matches is the kind of question: "How come it failed?" is "why", and
# "What day is the launch?" is "when". "Tell me when you are done" matches nothing.
_QUESTION_KIND = re.compile(
    r"(?P<why>\bwhy\b|\bhow come\b)|(?P<where>\bwhere\b)"
    r"|(?P<when>^\W*when\b|\b(?:when (?:did|was|is|will|does|were|are|do)|how long"
    r"|(?:what|which) (?:time|day|date|week|month|year))\b)",
    re.IGNORECASE,
)
# A speaker may be stored under a role, such as "user". That word refers to the speaker only before
# a verb of saying or thinking: in "what did the user say", but not in "the user table".
_ROLE_TERMS = frozenset(terms("user assistant agent system human tool bot model admin"))
_ROLE_AS_SPEAKER = re.compile(
    r"\b(?:user|assistant|agent|system|human|tool|bot|model|admin)(?:'s)? "
    r"(?:sa[iy]|t[eo]l[ld]|ask|mention|want|prefer|like|think|thought|suggest|recommend|decide)",
    re.IGNORECASE,
)
# In a cue with a time, these are not a topic: "what happened on Friday?" asks for all of Friday.
# They stand for any event, for the telling of it, or for the asking.
_GENERIC_EVENT_TERMS = frozenset(
    terms(
        """anything something everything thing stuff else ever happened going went get got done
        changed new news events plans schedule calendar diary agenda busy said say told tell
        discussed talked chatted mentioned messaged
        asked remind summary summarise summarize please whats whens im ive"""
    )
)
# These are generic only as phrases: "work" alone is a topic.
_GENERIC_EVENT_PHRASE = re.compile(
    r"\bwork(?:ed|ing)? on\b|\blook(?:s|ing)? like\b|^(?:show|list|give)\b", re.IGNORECASE
)


class Mention(NamedTuple):
    """Consecutive terms in a text that together form a name known to the index."""

    code: int  # of the whole name
    start: int  # the position of the name's first term among the text's terms
    length: int  # in terms

    @property
    def positions(self) -> slice:
        return slice(self.start, self.start + self.length)


@dataclass(frozen=True, kw_only=True)
class Cue:
    text: str
    now: datetime
    terms: Codes  # without repeats; the next three arrays have a value for each term
    rarity: Array  # inverse document frequency
    passage_counts: Array  # how many passages contain the term
    weights: Array  # in the word search: the rarity, reduced if the term is a date or a speaker
    speakers: list[int]  # the speakers that the cue names, as in the index's "who" column
    speaker_names: list[int]  # the names that the cue uses for them: "Ana" for "Ana Silva"
    subjects: dict[int, float]  # for each subject that the cue names, the weight of its terms
    periods: list[Period]
    linked_names: list[int]  # the names in the cue that have stored links
    aliases: dict[int, list[int]]  # for a term of a name, the terms of that name's aliases
    question_kind: str | None  # "why", "when" or "where"
    embedding: Embedding | None
    context: dict[str, str] = field(default_factory=dict)
    asked: Asked | None = None  # the order in time that the cue asks for, such as the latest

    @property
    def has_time(self) -> bool:
        """Whether the cue names a period, or asks for an order in time."""
        return bool(self.periods or self.asked)

    @property
    def has_topic(self) -> bool:
        """False if the cue names only speakers or times, as in "what did Ana say on Friday?"."""
        if not self.speakers and not self.has_time:
            return True
        is_topic_term = self.weights == self.rarity  # date and speaker terms have lower weights
        return bool(is_topic_term.any())


def embed_cue(engine: Engine, text: str) -> Embeddings | None:
    """Embed a cue. This is slow, so do it before opening a view."""
    if len(text) > _MAX_EMBEDDED_CHARS:
        # In a long prompt, the question is usually at the start or at the end.
        half = _MAX_EMBEDDED_CHARS // 2
        text = f"{text[:half]} {text[-half:]}"
    return engine.embed([text])


def read_cue(
    view: View,
    text: str,
    embedding: Embedding | None = None,
    now: datetime | None = None,
    context: dict[str, str] | None = None,
    asked: Asked | None = None,
) -> Cue:
    """`asked` is from `find_order`. Without it, a word such as "latest" is just a term."""
    memories = view.index.memories
    now = (now or view.now).astimezone(view.zone)
    if asked and has_other_sense(view, text, asked, now):
        asked = None
    cue_terms = (terms(asked.topic(text)) if asked and asked.is_firm else []) or search_terms(text)
    codes = unpack_codes(pack_codes(cue_terms))
    is_ahead = asked is not None and asked.order is Order.UPCOMING
    dates = find_dates(text, now, is_question=not is_ahead)[:_MAX_PERIODS]
    speaker_mentions = [
        mention
        for mention in find_mentions(codes, memories.speakers)
        if cue_terms[mention.start] not in _ROLE_TERMS or _ROLE_AS_SPEAKER.search(text)
    ]
    linked_mentions = find_mentions(codes, view.index.links.by_node)[:_MAX_LINKED_NAMES]
    aliases = _aliases_by_term(view, codes, linked_mentions)
    passage_counts = _passage_counts(view, codes, aliases)
    rarity = memories.words.rarity(passage_counts)
    weights = rarity * _term_factors(text, cue_terms, dates, speaker_mentions, asked)
    subjects = {
        mention.code: float(weights[mention.positions].sum())
        for mention in find_mentions(codes, memories.subjects)
    }
    searched = _positions_to_search(codes, rarity, passage_counts)
    question = _QUESTION_KIND.search(text)
    cue = Cue(
        text=text,
        now=now,
        terms=codes[searched],
        rarity=rarity[searched],
        passage_counts=passage_counts[searched],
        weights=weights[searched],
        speakers=_speakers_named(view, speaker_mentions),
        speaker_names=[mention.code for mention in speaker_mentions],
        subjects=subjects,
        periods=[Period(date.start, date.end) for date in dates],
        linked_names=[mention.code for mention in linked_mentions],
        aliases=aliases,
        question_kind=question.lastgroup if question else None,
        embedding=embedding,
        context=context or {},
        asked=asked,
    )
    if asked and asked.order is Order.RECENT and not cue.periods and not cue.has_topic:
        cue.periods.append(Period(now - _LATELY, now + timedelta(seconds=1)))
    return cue


def find_mentions(codes: Codes, known_names: Postings) -> list[Mention]:
    """The runs of terms that are known names. Of two runs that overlap, the longer is kept."""
    if not known_names or not len(codes):
        return []
    # The codes of all runs go in one array: the runs of one term, then those of two, and so on.
    runs_by_length = phrase_codes(codes)
    run_codes = np.concatenate(runs_by_length)
    group_starts = [0, *np.cumsum([len(runs) for runs in runs_by_length]).tolist()]
    known_runs = known_names.counts(run_codes).nonzero()[0].tolist()
    used_positions: set[int] = set()
    mentions = []
    for run in reversed(known_runs):  # longest first
        length = bisect_right(group_starts, run)
        start = run - group_starts[length - 1]
        positions = range(start, start + length)
        if used_positions.isdisjoint(positions):
            used_positions.update(positions)
            mentions.append(Mention(int(run_codes[run]), start, length))
    return mentions


def _term_factors(
    text: str,
    cue_terms: list[str],
    dates: list[DateMention],
    speaker_mentions: list[Mention],
    asked: Asked | None,
) -> Array:
    """For each term, 1 if it is part of the topic, and less if it names a date or a speaker."""
    date_terms = {term for date in dates for term in terms(text[date.first : date.last])}
    if asked or (dates and len(cue_terms) <= _MAX_TERMS_WITH_GENERIC):
        date_terms |= _GENERIC_EVENT_TERMS
        date_terms.update(terms(" ".join(_GENERIC_EVENT_PHRASE.findall(text))))
    if asked and date_terms.issuperset(terms(asked.topic(text))):  # as in "what's the latest?"
        date_terms.update(cue_terms)
    factors = np.array([_DATE_TERM_FACTOR if term in date_terms else 1.0 for term in cue_terms])
    for mention in speaker_mentions:
        factors[mention.positions] = _SPEAKER_TERM_FACTOR
    return factors


def _speakers_named(view: View, mentions: list[Mention]) -> list[int]:
    """One name can stand for several speakers: "Ana" for "Ana Silva" and "Ana Costa"."""
    memories = view.index.memories
    speakers: set[int] = set()
    for mention in mentions:
        rows = memories.speakers.latest(mention.code, _MAX_MEMORIES_PER_SPEAKER_NAME)
        speakers.update(memories.rows.values["who"][rows].tolist())
    return sorted(speakers)


def _passage_counts(view: View, codes: Codes, aliases: dict[int, list[int]]) -> Array:
    """For each term, count the passages that contain it, plus those with its commonest alias."""
    words = view.index.memories.words
    counts = words.counts(codes)
    for position, term in enumerate(codes.tolist()):
        if term in aliases:
            counts[position] += words.counts(np.array(aliases[term], dtype=np.int64)).max()
    return counts


def _positions_to_search(codes: Codes, rarity: Array, passage_counts: Array) -> Array:
    """The position of each distinct term. If too many, keep the rarest that occur in the brain."""
    _, positions = np.unique(codes, return_index=True)
    if len(positions) > _MAX_TERMS:
        is_in_brain = passage_counts[positions] > 0
        positions = positions[top_k(rarity[positions] * is_in_brain, _MAX_TERMS)]
    return positions


def _aliases_by_term(view: View, codes: Codes, mentions: list[Mention]) -> dict[int, list[int]]:
    aliases: dict[int, list[int]] = {}
    for mention in mentions:
        names = _aliases_of(view, mention.code)
        if alias_terms := [code(term) for name in names for term in terms(name)]:
            aliases |= dict.fromkeys(codes[mention.positions].tolist(), alias_terms)
    return aliases


def _aliases_of(view: View, name_code: int) -> list[str]:
    """The other names that "same_as" links lead to from a name, in any number of steps."""
    aliases = []
    seen, unvisited = {name_code}, [name_code]
    while unvisited:
        links = view.index.links.touching(unvisited.pop(0))
        ids = [id.decode() for id in links["id"][links["kind"] == _SAME_AS]]
        for link in view.get_many(StoredLink, ids).values():
            for end in (link.start, link.end):
                if (node := node_code(end)) not in seen:
                    seen.add(node)
                    unvisited.append(node)
                    aliases.append(end.removeprefix(NAME_PREFIX))
    return aliases
