"""Judge whether a question, or a cause, tells of the same event as a stated effect."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ecphora.core import View
from ecphora.core.indexes.arrays import Array
from ecphora.core.models.base import Embedding, unit
from ecphora.graph.edges import Said
from ecphora.graph.lookup import aliases_in, neighbour
from ecphora.language.causes.guards import TROUBLE
from ecphora.language.codes import phrase_code
from ecphora.language.gists import Gist, clash, coverage, differ, gist, held, joined
from ecphora.language.grammar import is_past, pattern
from ecphora.language.subjects import is_of_someone_else
from ecphora.language.words import terms, tokens

Embed = Callable[[Sequence[str]], list[Embedding] | None]

ENOUGH = 0.56  # the least score of a match; tests/graph/test_why.py has pairs on either side
_ALIKE = 0.35  # the cosine of two single words from which they count for each other
_MOST_EMBEDDED = 12  # clauses for one question; after that, words decide alone
_NEARBY = 200  # characters before a clause in which its pronouns are looked for
_FIRST_PERSON = re.compile(r"\b(?:i|me|my|myself)\b", re.IGNORECASE)
_SECOND_PERSON = re.compile(r"\byour?\b", re.IGNORECASE)
_PRONOUN = re.compile(r"\b(?:it|its|he|him|his|she|her|they|them|their|there|this|these)\b", re.I)
_ROLES = ("user", "assistant", "system", "human", "agent", "tool", "ai")


@dataclass
class Clause:
    """A clause as it is compared.

    Speakers are named all through a conversation, so they say nothing of what a clause is about.
    They are kept apart from its words, and only rule out what happened to someone else.
    """

    said: str
    text: str  # without the speakers' names
    gists: list[Gist]  # as it was said, then with each alias
    people: frozenset[int]  # the speakers that it is of, by name or as "I"
    context: str = ""  # what was said just before it
    leans: bool = False  # it has a pronoun or no subject, so its context is part of it


class Matcher:
    """Compares by words, and where they leave doubt, by meaning."""

    def __init__(self, view: View, embed: Embed) -> None:
        self.view = view
        self._embed = embed
        self._vectors: dict[str, Array | None] = {}
        self._known_speakers: dict[str, frozenset[int]] = {}

    def wanted(self, said: Said) -> Clause:
        """What a cause is wanted for: a question, or the cause that was found before."""
        text, people = self._without_speakers(said)
        gists = [gist(text)]
        for name, alias in aliases_in(self.view, said.text):
            people |= self._speakers(alias)
            rest = gists[0]._replace(words=gists[0].words - gist(name).words)
            gists.append(rest if self._speakers(alias) else joined([rest, gist(alias)]))
        return Clause(said.text, text, gists, people)

    def effect(self, said: Said, cause: Said) -> Clause:
        """A stated effect, with what is needed to understand it."""
        text, people = self._without_speakers(said)
        own, entry = gist(text), said.entry
        if entry is None:
            return Clause(said.text, text, [own], people)
        if cause.entry and cause.entry.id != entry.id and _SECOND_PERSON.search(text):
            people = self._speakers(cause.entry.who or "")  # "Why did you move?" "Because ..."
        leans = not (own.things or people) or _PRONOUN.search(text) is not None
        context = entry.text[max(0, said.place - _NEARBY) : said.place]
        if leans and not said.place and (earlier := neighbour(self.view, entry, "before")):
            context = earlier.text[-_NEARBY:]
        elif not leans:
            context = context.replace(cause.text, " ")
        if said.place > _NEARBY:
            context += " " + entry.text[:80].partition("\n")[0]  # its title
        if not people:
            is_of_another = re.search(r"\b(?:he|she)\b", text, re.IGNORECASE)
            named = self._without_speakers(Said(context, None))[1] if is_of_another else None
            people = named or self._speakers(entry.who or "" if _is_ours(text) else "")
        return Clause(said.text, text, [own], people, f"{context} {entry.who or ''}", leans)

    def by_words(self, wanted: Clause, effect: Clause, *, mutual: bool) -> float:
        """From 0 to 1. A question may name part of an effect; a cause must match it `mutual`ly."""
        if _are_strangers(wanted, effect, mutual):
            return 0.0
        return max(self._words(each, effect, mutual) for each in wanted.gists)

    def score(self, wanted: Clause, effect: Clause, *, mutual: bool) -> float:
        """From 0 to 1: half by words and half by meaning, less for whatever sets them apart."""
        asked = max(wanted.gists, key=lambda each: self._words(each, effect, mutual))
        own, context = effect.gists[0], gist(effect.context)
        if clash(asked, own) or _are_strangers(wanted, effect, mutual):
            return 0.0
        words = self._words(asked, effect, mutual)
        missing = {word for word in asked.words if not held(word, own) and not held(word, context)}
        extra = {word for word in own.words if not held(word, asked)}
        penalty = 0.1 * differ(asked, own)
        if mutual:  # "the upgrade" is not explained by why the upgrade failed
            penalty += 0.12 * bool(own.families and not asked.families and not asked.negated)
        else:
            penalty += _of_another(wanted, missing & asked.things, effect, extra)
            if missing and (asked.negated or _is_trouble(_written(wanted.text, missing))):
                # Trouble has many names, and what went well is never one of them.
                told = _written(effect.text, own.words - asked.words)
                penalty += -0.08 if own.negated or _is_trouble(told) else 0.06
        guess = 0.45 * (words + coverage(own, asked))
        if mutual and own.families and own.words <= asked.words and _is_definite(effect.text):
            return max(ENOUGH, (words + guess) / 2)  # "the timeouts", of "it retried on timeout"
        if guess > 0.8 or penalty > words + 0.1 or asked is not wanted.gists[0]:
            return (words + guess) / 2 - penalty
        borrowed = _written(effect.context, asked.things - own.words) if effect.leans else ""
        meaning = self.likeness(wanted.text, f"{borrowed} {effect.text}".strip())
        if meaning is None:
            return (words + guess) / 2 - penalty
        # Meaning can carry a match without words, but words can't carry one against meaning.
        score = min(max((words + meaning) / 2, meaning - 0.12), meaning + 0.25) - penalty
        if missing and extra and score > ENOUGH - 0.1:
            # "Bob left" is as near "Bob was promoted" as "Bob resigned", so weigh what differs.
            others = self.likeness(_written(wanted.text, missing), _written(effect.text, extra))
            share = min(len(missing) / len(asked.words), len(extra) / len(own.words))
            score += share * max(-0.3, min(0.3, (others or 0.0) - _ALIKE))
        return score

    def likeness(self, one: str, other: str) -> float | None:
        """The cosine of two texts, unless there is no model or it has been asked enough."""
        first = self.vector(one)
        second = None if first is None else self.vector(other)
        return None if first is None or second is None else float(first @ second)

    def vector(self, text: str) -> Array | None:
        if text not in self._vectors:
            is_spent = len(self._vectors) >= _MOST_EMBEDDED
            found = None if is_spent or not text else self._embed([text])
            self._vectors[text] = unit(found[0].vector) if found else None
        return self._vectors[text]

    def know(self, text: str, embedding: Embedding) -> None:
        """Take an embedding that was made before the view was opened."""
        self._vectors[text] = unit(embedding.vector)

    def _without_speakers(self, said: Said) -> tuple[str, frozenset[int]]:
        """A clause less the speakers that it names, and who they are."""
        named = [word for word in tokens(said.text) if self._speakers(word)]
        text = said.text
        for word in named:
            text = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", "", text)
        if said.entry and said.entry.who and _FIRST_PERSON.search(text):
            named.append(said.entry.who)
        return " ".join(text.split()) or said.text, frozenset().union(*map(self._speakers, named))

    def _speakers(self, name: str) -> frozenset[int]:
        """The speakers who go by a name. A role, such as "user", is an ordinary word."""
        if name not in self._known_speakers:
            memories = self.view.index.memories
            is_name = bool(terms(name)) and not gist(name).words <= gist(" ".join(_ROLES)).words
            rows = memories.speakers.latest(phrase_code(name), 16) if is_name else []
            self._known_speakers[name] = frozenset(memories.rows.values["who"][rows].tolist())
        return self._known_speakers[name]

    def _words(self, asked: Gist, effect: Clause, mutual: bool) -> float:
        own, context = effect.gists[0], gist(effect.context)
        direct = {word: held(word, own) for word in asked.words}
        if not any(direct.values()):
            return 0.0
        lent = 0.9 if effect.leans else 0.3 if mutual else 0.6
        things = [max(direct[word], lent * held(word, context)) for word in asked.things]
        recalled = context.words if effect.leans else frozenset()
        states = [
            max(direct[word], lent * (word in recalled)) for word in asked.words - asked.things
        ]
        # That two things both failed says little, unless they are the same thing.
        state_worth = 1.0 if not things or any(things) else 0.5
        forward = (sum(things) + state_worth * sum(states)) / len(asked.words)
        if not mutual:
            return forward
        back = coverage(own, asked) * state_worth
        if len(own.words) < 2 or len(asked.words) < 2:
            return (forward + back) / 2
        return 0.6 * max(forward, back) + 0.4 * min(forward, back)


def _are_strangers(wanted: Clause, effect: Clause, mutual: bool) -> bool:
    """Whether they are about different people: by their speakers, or else by their grammar."""
    if wanted.people and effect.people:
        return wanted.people.isdisjoint(effect.people)
    has_alias = len(wanted.gists) > 1
    return not (mutual or has_alias) and is_of_someone_else(
        wanted.said, effect.said, effect.context
    )


def _is_definite(text: str) -> bool:
    return text.lower().startswith(("the ", "these ", "those ", "that "))


def _is_trouble(text: str) -> bool:
    return pattern(TROUBLE).search(text.lower()) is not None


def _is_ours(text: str) -> bool:
    """Whether a clause is of its speaker without saying "I": "we moved", or just "moved"."""
    words = text.lower().split()
    return bool(words) and (is_past(words[0]) or not {"we", "us", "our"}.isdisjoint(words))


def _of_another(wanted: Clause, missing: set[str], effect: Clause, extra: set[str]) -> float:
    """How far an effect seems to be of someone, or some product, that was not asked about."""
    asked, others = _written(wanted.text, missing), _written(effect.text, extra)
    has_other_name = any(word != word.lower() for word in others.split() if word[0].isalpha())
    if asked != asked.lower():
        return 0.3 if has_other_name or (effect.people and not wanted.people) else 0.08
    if wanted.people and not effect.people and has_other_name and len(extra) == 1:
        return 0.3
    is_in_its_place = len(missing) == len(extra) == 1 and not effect.text.startswith(others)
    return 0.25 if has_other_name and is_in_its_place else 0.0


def _written(text: str, stems: set[str] | frozenset[str]) -> str:
    """The words of a text that have these stems."""
    return " ".join(dict.fromkeys(word for word in tokens(text) if gist(word).words & stems))
