"""Judge whether a question, or a cause, tells of the same event as a stated effect."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ecphora.engine import View
from ecphora.indexes.arrays import Array
from ecphora.models.base import Embedding, unit
from ecphora.recall.edges import Said
from ecphora.recall.lookup import aliases_in, neighbour
from ecphora.text.codes import phrase_code
from ecphora.text.gists import Gist, clash, coverage, differ, gist, held, joined
from ecphora.text.words import tokens

Embed = Callable[[Sequence[str]], list[Embedding] | None]

ENOUGH = 0.56  # the least score of a match; tests/recall/test_why.py has pairs on either side
_ALIKE = 0.35  # the cosine of two single words from which they count for each other
_MOST_EMBEDDED = 12  # clauses for one question; after that, words decide alone
_NEARBY = 200  # characters before a clause in which its pronouns are looked for
_SPEAKER = re.compile(r"\b(?:i|me|my|myself)\b(?:'[a-z]+)?", re.IGNORECASE)
_PRONOUN = re.compile(r"\b(?:it|its|he|him|his|she|her|they|them|their|there|this|these)\b", re.I)
_OPENS_WITH_A_NAME = re.compile(r"[A-Z][a-z]+\b")


@dataclass
class Clause:
    """A clause as it is compared, with "I" spelled out."""

    text: str
    gists: list[Gist]  # as it was said, then with each alias
    context: str = ""  # what was said just before it
    leans: bool = False  # it has a pronoun or no subject, so its context is part of it
    names: frozenset[str] = frozenset()  # the stems of the names in it
    speakers: frozenset[str] = frozenset()  # those of them that have spoken


class Matcher:
    """Compares by words, and where they leave doubt, by meaning."""

    def __init__(self, view: View, embed: Embed) -> None:
        self.view = view
        self._embed = embed
        self._vectors: dict[str, Array | None] = {}

    def wanted(self, text: str) -> Clause:
        """What a cause is wanted for."""
        own = gist(text)
        gists = [own]
        for name, alias in aliases_in(self.view, text):
            rest = own._replace(words=own.words - gist(name).words)
            gists.append(joined([rest, gist(alias)]))
        words = tokens(text)
        speakers = gist(" ".join(filter(self._has_spoken, words))).things
        names = gist(" ".join(word for word in words if word.istitle())).things
        return Clause(text, gists, names=names | speakers, speakers=speakers)

    def spelled_out(self, said: Said, *, answerer: str | None = None) -> str:
        """A clause with its speaker's name for "I", or the `answerer`'s for "you"."""
        if answerer:
            return re.sub(r"\byour?\b", lambda _: answerer, said.text, flags=re.IGNORECASE)
        who = said.entry.who if said.entry else None
        return _SPEAKER.sub(lambda _: who, said.text) if who else said.text

    def effect(self, said: Said, cause: Said) -> Clause:
        """A stated effect, with what is needed to understand it."""
        entry = said.entry
        answers = entry and cause.entry and cause.entry.id != entry.id
        text = self.spelled_out(said, answerer=cause.entry.who if answers and cause.entry else None)
        text = self.spelled_out(said._replace(text=text))
        own = gist(text)
        if entry is None:
            return Clause(text, [own])
        leans = not own.things or _PRONOUN.search(said.text) is not None
        context = entry.text[max(0, said.place - _NEARBY) : said.place]
        if leans and not said.place and (earlier := neighbour(self.view, entry, "before")):
            context = earlier.text[-_NEARBY:]
        elif not leans:
            context = context.replace(cause.text, " ")
        if said.place > _NEARBY:
            context += " " + entry.text[:_NEARBY].partition("\n")[0][:80]  # its title
        if entry.who and _SPEAKER.search(said.text):  # "Hi Mel, I moved" is not about Mel
            for name in filter(self._has_spoken, entry.analysis.names[:20]):
                context = context.replace(name, " ")
        elif entry.who and not _OPENS_WITH_A_NAME.match(said.text.replace("We", "we", 1)):
            context += f" {entry.who}"
        return Clause(text, [own], context, leans)

    def by_words(self, wanted: Clause, effect: Clause, *, mutual: bool) -> float:
        """From 0 to 1. A question may name part of an effect; a cause must match it `mutual`ly."""
        return max(self._words(each, effect, mutual) for each in wanted.gists)

    def score(self, wanted: Clause, effect: Clause, *, mutual: bool) -> float:
        """From 0 to 1: half by words and half by meaning, less for whatever sets them apart."""
        asked = max(wanted.gists, key=lambda each: self._words(each, effect, mutual))
        own, context = effect.gists[0], gist(effect.context)
        if clash(asked, own):
            return 0.0
        words = self._words(asked, effect, mutual)
        missing = {word for word in asked.words if not held(word, own) and not held(word, context)}
        extra = {word for word in own.words if not held(word, asked)}
        penalty = 0.1 * differ(asked, own)
        if mutual:  # "the upgrade" is not explained by why the upgrade failed
            penalty += 0.12 * bool(own.families and not asked.families and not asked.negated)
        elif strangers := missing & wanted.names:
            has_other_name = not _written(effect.text, extra).islower() and bool(extra)
            penalty += 0.3 if has_other_name or strangers & wanted.speakers else 0.08
        guess = 0.45 * (words + coverage(own, asked))
        if guess > 0.8 or penalty > words + 0.1 or asked is not wanted.gists[0]:
            return (words + guess) / 2 - penalty
        borrowed = _written(effect.context, asked.things - own.words) if effect.leans else ""
        meaning = self.likeness(wanted.text, f"{borrowed} {effect.text}".strip())
        if meaning is None:
            return (words + guess) / 2 - penalty
        score = max((words + meaning) / 2, meaning - 0.12) - penalty
        if missing and extra and score > ENOUGH - 0.1:
            # "Bob left" is as close to "Bob was promoted" as to "Bob resigned". What differs decides.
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

    def _has_spoken(self, name: str) -> bool:
        return self.view.index.memories.speakers.last(phrase_code(name)) is not None

    def _words(self, asked: Gist, effect: Clause, mutual: bool) -> float:
        own, context = effect.gists[0], gist(effect.context)
        direct = {word: held(word, own) for word in asked.words}
        if not any(direct.values()):
            return 0.0
        lent = 0.9 if effect.leans else 0.6
        things = [max(direct[word], lent * held(word, context)) for word in asked.things]
        states = [direct[word] for word in asked.words - asked.things]
        # That two things both failed says little, unless they are the same thing.
        state_worth = 1.0 if not things or any(things) else 0.5
        forward = (sum(things) + state_worth * sum(states)) / len(asked.words)
        if not mutual:
            return forward
        back = coverage(own, asked) * state_worth
        if len(own.words) < 2 or len(asked.words) < 2:
            return (forward + back) / 2
        return 0.7 * max(forward, back) + 0.3 * min(forward, back)


def _written(text: str, stems: set[str] | frozenset[str]) -> str:
    """The words of a text that have these stems."""
    return " ".join(dict.fromkeys(word for word in tokens(text) if gist(word).words & stems))
