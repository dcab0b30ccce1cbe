"""Find the known causes of one thing: a single step of `why`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from ecphora.core.indexes.arrays import best
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.records.structure import EFFECT, EXPLAINS
from ecphora.graph import lookup
from ecphora.graph.edges import LONGEST_STEP, Said, Vertex, Web, causes_within, sides
from ecphora.graph.matching import ENOUGH, Clause, Matcher
from ecphora.language.causes.deeds import blamed_thing, change_to
from ecphora.language.choices import read_choice, rival_in
from ecphora.language.dates import DateMention, find_dates
from ecphora.language.gists import coverage, gist, joined
from ecphora.language.grammar import AUXILIARIES, verb_of
from ecphora.language.words import terms
from ecphora.memories.link_kinds import EFFECT_FIRST, GUESSED

_BY_WORDS = 10  # memories that are read for one step
_BY_MEANING = 2
_FEW_WORDS = 0.3  # with a smaller share in common, only closeness in meaning earns a comparison
_WEIGHED = 8  # the effects among them that are compared in full
_MOST_SCANS = 3  # of the vector index, for one question
_CLOSE_IN_MEANING = 0.35
_MARGIN = 0.2  # a match this far behind the best one is of some other event
_TOLD_TOGETHER = timedelta(minutes=10)  # so close, the order of telling is not that of events
_OLDEST_CHANGE = timedelta(days=30)


@dataclass(frozen=True)
class Reason:
    """One statement of a cause, and how well its effect fits what was wanted."""

    kind: str
    cause: Said
    effect: Said
    origin: str = "text"
    is_whole: bool = False  # the cause is a whole memory
    is_close: bool = False  # its memory is among the nearest in meaning to what was wanted
    score: float = 0.0

    @property
    def key(self) -> tuple[str, str]:
        return self.cause.text, self.effect.text


class Reasons:
    def __init__(self, matcher: Matcher) -> None:
        self.view = matcher.view
        self._matcher = matcher
        self._web = Web(self.view)
        self._scans = 0

    def for_question(self, text: str, dates: list[DateMention], dated: str) -> list[Reason]:
        """Best first. `text` is without its `dates`, whose words are in `dated`."""
        choice = read_choice(text)
        wanted = self._matcher.wanted(Said(choice.text, None))
        candidates = self._candidates(wanted, f"{dated} {choice.rival}")
        # Whoever asks "why did Bob wipe the disk?" has no use for "Bob".
        news = [each for each in candidates if not _is_known(each, text)]
        found = self._matched(wanted, news, mutual=False)
        if choice.rival:
            found = [
                replace(each, score=each.score + _rivalry(each, choice.rival)) for each in found
            ]
        if dates:
            found = [
                replace(each, score=each.score + self._timeliness(each, dates, dated))
                for each in found
            ]
        # All parts of a record share its title. Asked of that, start from the decision.
        found = self._sifted(found)
        effects = [each.effect for each in found]
        return [each for each in found if not (each.is_whole and each.cause in effects)] or found

    def for_cause(self, reason: Reason) -> list[Reason]:
        """What lies behind the cause that a reason gives, best first."""
        cause = reason.cause
        wanted = self._matcher.wanted(cause._replace(text=_with_subject(reason)))
        others = [each for each in self._candidates(wanted, "") if not _restates(each, reason)]
        found = self._matched(wanted, others, mutual=True)
        found = [each for each in found if not _mends(each.cause, reason.effect)]
        if reason.is_whole and cause.entry:
            found += self.for_memory(cause.entry)
        if cause.entry:  # "X because of Y, which came from Z" needs no matching
            own = self._stated_in(cause.entry, cause.text)
            found += [replace(each, score=1.0) for each in own if each.effect == cause]
        return self._sifted(found)

    def for_memory(self, entry: Entry) -> list[Reason]:
        """The causes that a memory gives, and those that are linked to it."""
        linked = self._linked(self.view.links(entry.id, 8 * _BY_WORDS))
        own = [each for each in linked if each.effect.entry and each.effect.entry.id == entry.id]
        found = [*own, *self._stated_in(entry, entry.text[:LONGEST_STEP])]
        return [replace(each, score=1.0) for each in found if each.kind not in _NO_REASON]

    def change_behind(self, reason: Reason) -> list[Reason]:
        """Where trouble is blamed on a thing, the latest report that someone had changed it."""
        effect = reason.effect.entry
        if not effect or reason.is_whole or reason.kind in _NO_REASON:
            return []
        if not (thing := blamed_thing(reason.cause.text, reason.effect.text)):
            return []
        entries = self.view.entries(lookup.mentioning(self.view, thing.lower(), 2 * _BY_WORDS)[0])
        for entry in sorted(entries, key=_happened, reverse=True):
            if _may_precede(entry, effect) and (
                span := change_to(thing, entry.text[:LONGEST_STEP])
            ):
                deed = Said(entry.text[slice(*span)], entry, span[0])
                return [Reason("involves", deed, reason.cause)]
        return []

    def _candidates(self, wanted: Clause, hints: str) -> list[Reason]:
        view, words = self.view, joined([*wanted.gists, gist(hints)])
        rows = lookup.filed_under(view, EFFECT, words, _BY_WORDS)
        rows += self._near(lookup.worded_like(view, f"{wanted.text} {hints}", _BY_WORDS))
        close = self._meaning_like(wanted.text)
        found: list[Reason] = []
        for entry in view.entries(row for row in dict.fromkeys(rows) if row not in close):
            found += self._stated_in(entry, wanted.text)
        for entry in view.entries(close):
            found += [replace(each, is_close=True) for each in self._stated_in(entry, wanted.text)]
        labels = [EFFECT + key for key in words.filing()[: 2 * _BY_WORDS]]
        links = [link for label in labels for link in view.find(StoredLink, label, _BY_WORDS)]
        return list(
            {each.key + _source(each): each for each in found + self._linked(links)}.values()
        )

    def _near(self, rows: list[int]) -> list[int]:
        """Of some rows and the two turns after each, those that give a cause."""
        memories = self.view.index.memories
        after = memories.rows.values["after"]
        following = [int(after[row]) for row in rows if after[row] >= 0]
        following += [int(after[row]) for row in following if after[row] >= 0]
        near, explaining = np.array(rows + following, dtype=np.intp), memories.labelled(EXPLAINS)
        if not len(explaining):
            return []
        explains = (
            explaining.take(explaining.searchsorted(near.astype(np.uint32)), mode="clip") == near
        )
        found: list[int] = lookup.current(self.view, near[explains]).tolist()
        return found

    def _meaning_like(self, text: str) -> list[int]:
        """The memories that give a cause and are closest in meaning to a text."""
        memories, vectors = self.view.index.memories, self.view.index.vectors
        self._scans += 1
        explaining = memories.labelled(EXPLAINS)
        vector = (
            self._matcher.vector(text) if len(explaining) and self._scans <= _MOST_SCANS else None
        )
        if vector is None or len(vector) != vectors.size:
            return []
        barred = np.ones(len(memories), dtype=np.bool_)
        barred[explaining] = False
        passages = vectors.nearest(
            vector, 40, barred.take(memories.owner.values) | memories.hidden.values
        )
        cosines = vectors.units(passages) @ vector
        closest = [
            place for place in best(cosines, _BY_MEANING) if cosines[place] > _CLOSE_IN_MEANING
        ]
        found: list[int] = memories.owner.values[passages[closest]].tolist()
        return found

    def _stated_in(self, entry: Entry, text: str) -> Iterator[Reason]:
        for stated in causes_within(entry, lookup.telling_parts(self.view, entry, text)):
            if found := sides(self.view, entry, stated):
                yield Reason(stated.kind, *found)

    def _linked(self, links: list[StoredLink]) -> list[Reason]:
        found = []
        for link in {link.id: link for link in links if link.kind in EFFECT_FIRST}.values():
            if link.weight and link.origin not in GUESSED and (edge := self._web.edge(link)):
                effect, cause = (
                    (edge.start, edge.end) if EFFECT_FIRST[link.kind] else (edge.end, edge.start)
                )
                said = (self._said(cause, edge.entry), self._said(effect, edge.entry))
                found.append(Reason(link.kind, *said, link.origin, cause.kind == "memory"))
        return found

    def _said(self, end: Vertex, evidence: Entry | None) -> Said:
        return Said(end.text, self.view.entry(end.key) if end.kind == "memory" else evidence)

    def _matched(self, wanted: Clause, candidates: list[Reason], *, mutual: bool) -> list[Reason]:
        matcher, ranked = self._matcher, []
        for reason in candidates:
            if reason.kind == "resolved_by" and not _asks_of_a_fix(wanted, mutual):
                continue
            effect = matcher.effect(_as_asked(reason, wanted), reason.cause)
            if reason.kind == "prevents":
                effect.gists[0] = effect.gists[0]._replace(negated=True)
            elif reason.kind == "resolved_by":
                effect.gists[0] = joined([effect.gists[0], gist("fixed")])
            ranked.append((matcher.by_words(wanted, effect, mutual=mutual), reason, effect))
        ranked.sort(key=lambda each: -each[0])
        found: list[Reason] = []
        for place, (words, reason, effect) in enumerate(ranked):
            is_outdone = bool(found) and words < ranked[0][0] - 0.35
            is_likely = words == 1 or (words > _FEW_WORDS and place < _WEIGHED)
            if is_outdone or not (is_likely or reason.is_close):
                continue
            if (score := matcher.score(wanted, effect, mutual=mutual)) >= ENOUGH:
                found.append(replace(reason, score=score))
        return found

    def _timeliness(self, reason: Reason, dates: list[DateMention], dated: str) -> float:
        """Monday's outage does not explain Tuesday's."""
        entry, effect = reason.effect.entry, reason.effect.text
        if entry is None:
            return 0.0
        own = find_dates(effect, entry.at.astimezone(self.view.zone))
        spans = [(date.start, date.end) for date in own] or list(entry.analysis.when)
        names_it = bool(terms(dated)) and set(terms(dated)) <= set(terms(effect))
        if names_it or any(_overlaps(dates, *span) for span in spans):
            return 0.25 if own else 0.2
        if own:
            return -1.0
        return 0.2 if _overlaps(dates, entry.at, entry.at) else -0.05

    def _sifted(self, found: list[Reason]) -> list[Reason]:
        """Leave out what was later ruled out, what is said twice, and what fits far worse."""
        denials = [each for each in found if each.kind == "ruled_out"]
        kept: list[Reason] = []
        for reason in sorted(found, key=lambda each: (-round(each.score, 2), -_time(each))):
            if reason.score < max(ENOUGH, kept[0].score - _MARGIN if kept else 0):
                break
            later = [each for each in denials if _time(each) >= _time(reason)]
            if not any(is_same(reason.cause.text, other.cause.text) for other in kept + later):
                kept += [] if reason.kind == "ruled_out" else [reason]
        return kept


_NO_REASON = ("resolved_by", "ruled_out")


def is_same(one: str, other: str) -> bool:
    """Whether two clauses have nearly all their words in common."""
    first, second = gist(one), gist(other)
    return one == other or min(coverage(first, second), coverage(second, first)) > 0.85


def _asks_of_a_fix(wanted: Clause, mutual: bool) -> bool:
    return not mutual and "fix" in wanted.gists[0].families


def _as_asked(reason: Reason, wanted: Clause) -> Said:
    """Asked of MySQL alone, "we chose Postgres over MySQL" says that it was not chosen."""
    effect, asked = reason.effect, wanted.gists[0]
    choice = read_choice(effect.text)
    asks_why_not = asked.negated and ("choose" in asked.families or wanted.text.startswith("not "))
    rival = choice.rival or (rival_in(reason.cause.text, effect.text) if asks_why_not else "")
    if coverage(gist(rival), asked) > 0.5 >= coverage(gist(choice.chosen), asked):
        return effect._replace(text=f"did not choose {rival}")
    return effect


def _rivalry(reason: Reason, rival: str) -> float:
    """Of the reasons for a choice, one that speaks of the rival that was asked about is best."""
    return 0.15 * coverage(gist(rival), gist(f"{reason.effect.text} {reason.cause.text}"))


def _happened(entry: Entry) -> datetime:
    return entry.analysis.when[0][0] if entry.analysis.when else entry.at


def _may_precede(change: Entry, effect: Entry) -> bool:
    """A change that came after the trouble is more likely its cure."""
    end = effect.analysis.when[0][1] if effect.analysis.when else effect.at
    if not change.analysis.when and abs(change.at - effect.at) <= _TOLD_TOGETHER:
        return True
    return timedelta(0) < end - _happened(change) <= _OLDEST_CHANGE


def _with_subject(reason: Reason) -> str:
    """The cause, with "Tom was ill" for the "he was ill" of "Tom left because he was ill"."""
    words = reason.effect.text.split()
    verbs = (place for place, word in enumerate(words[:5]) if word in AUXILIARIES or verb_of(word))
    subject = " ".join(words[: next(verbs, 0)])
    pronoun = re.match(r"(?:he|she|they)\b", reason.cause.text, re.IGNORECASE)
    if not pronoun or not terms(subject):
        return reason.cause.text
    return subject + reason.cause.text[pronoun.end() :]


def _is_known(reason: Reason, question: str) -> bool:
    cause = gist(reason.cause.text).words
    return bool(cause) and cause <= gist(question).words - gist(reason.effect.text).words


def _restates(candidate: Reason, reason: Reason) -> bool:
    """Whether a candidate is the reason itself, or only a part of the cause that it gives."""
    return candidate.key == reason.key or candidate.cause.text in reason.cause.text


def _mends(purpose: Said, trouble: Said) -> bool:
    """What was done "to fix the outage" does not lie behind the outage."""
    aim = gist(purpose.text)
    return "fix" in aim.families and coverage(aim, gist(trouble.text)) >= 0.5


def _source(reason: Reason) -> tuple[str]:
    return (reason.effect.entry.id if reason.effect.entry else "",)


def _time(reason: Reason) -> float:
    return reason.cause.entry.at.timestamp() if reason.cause.entry else 0.0


def _overlaps(dates: list[DateMention], start: datetime, end: datetime) -> bool:
    return any(start < date.end and (date.start < end or date.start == start) for date in dates)
