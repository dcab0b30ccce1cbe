"""Prepare the two clauses that `matching.py` compares: a target and an effect.

The target is the event to be explained, and the effect is an event that some memory explains.
Each is reduced to a gist, which holds the stems of its key words.

The speakers' names appear all through a conversation, so they would make unrelated
clauses look alike. The names are taken out of the text and kept in `speakers`, where they only
rule out an effect that happened to someone else.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ecphora.core import View
from ecphora.core.records.memories import Entry
from ecphora.graph import lookup
from ecphora.graph.statements import Clause
from ecphora.language.codes import phrase_code
from ecphora.language.gists import Gist, gist, merge_gists
from ecphora.language.grammar import is_past
from ecphora.language.words import terms, tokens

Speakers = frozenset[int]  # each speaker as the number that the index keeps for a memory's `who`

_CONTEXT_CHARS = 200  # how much of the text before an effect is its context
_MAX_TITLE_CHARS = 80
_MAX_TURNS_PER_NAME = 16  # the latest turns that are read to learn which speakers have a name
_ROLE_NAMES = "user assistant system human agent tool ai"

_FIRST_PERSON = re.compile(r"\b(?:i|me|my|myself)\b", re.I)
_SECOND_PERSON = re.compile(r"\byour?\b", re.I)
_HE_OR_SHE = re.compile(r"\b(?:he|she)\b", re.I)
_PRONOUN = re.compile(r"\b(?:it|its|he|him|his|she|her|they|them|their|there|this|these)\b", re.I)


@dataclass(frozen=True, kw_only=True)
class Target:
    """The event to be explained: what a question asks about, or the previous step's cause."""

    original_text: str
    text: str  # without the speakers' names
    gist: Gist
    alias_gists: list[Gist]  # one gist per alias, with the alias in place of the original name
    speakers: Speakers  # the speakers whom the clause is about, by name or as "I"
    is_question: bool  # False for a cause

    @property
    def all_gists(self) -> list[Gist]:
        return [self.gist, *self.alias_gists]


@dataclass(frozen=True, kw_only=True)
class Effect:
    """An event for which a memory or a link gives a cause."""

    original_text: str
    text: str  # without the speakers' names
    gist: Gist
    speakers: Speakers  # the speakers whom the clause is about
    context: str = ""  # the text just before the clause, and the name of whoever said it
    depends_on_context: bool = False  # it has a pronoun ("he sold it") or no subject ("failed")


class _TextAndSpeakers(NamedTuple):
    text: str
    speakers: Speakers


class ClauseParser:
    """Makes targets and effects. It needs the brain to know which names are those of speakers."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._speakers_by_name: dict[str, Speakers] = {}

    def target(self, clause: Clause, *, is_question: bool) -> Target:
        text, speakers = self._separate_speakers(clause)
        text_gist = gist(text)
        alias_gists = []
        for alias in lookup.aliases_in(self._view, clause.text):
            without_name = text_gist._replace(words=text_gist.words - gist(alias.name).words)
            if aliased_speakers := self._speakers_named(alias.other_name):
                speakers |= aliased_speakers
                alias_gists.append(without_name)
            else:
                alias_gists.append(merge_gists([without_name, gist(alias.other_name)]))
        return Target(
            original_text=clause.text,
            text=text,
            gist=text_gist,
            alias_gists=alias_gists,
            speakers=speakers,
            is_question=is_question,
        )

    def effect(self, clause: Clause, cause: Clause) -> Effect:
        """Prepare `clause`, the effect in a statement whose other half is `cause`."""
        text, speakers = self._separate_speakers(clause)
        text_gist, entry = gist(text), clause.entry
        if entry is None:
            return Effect(original_text=clause.text, text=text, gist=text_gist, speakers=speakers)
        if cause.entry and cause.entry.id != entry.id and _SECOND_PERSON.search(text):
            # In "Why did you move?" "Because ...", the word "you" means whoever gives the cause.
            speakers = self._speakers_named(cause.entry.who or "")
        has_subject = bool(text_gist.topic_words or speakers)
        depends_on_context = not has_subject or _PRONOUN.search(text) is not None
        context = self._context_before(clause.start, entry, cause, depends_on_context)
        return Effect(
            original_text=clause.text,
            text=text,
            gist=text_gist,
            speakers=speakers or self._implied_speakers(text, context, entry),
            context=f"{context} {entry.who or ''}",
            depends_on_context=depends_on_context,
        )

    def speakers_in(self, text: str) -> Speakers:
        """The speakers whom a text names."""
        return self._separate_speakers(Clause(text, None)).speakers

    def _context_before(
        self, start: int, entry: Entry, cause: Clause, depends_on_context: bool
    ) -> str:
        """The text that helps to read an effect which begins at the offset `start` of a memory."""
        context = entry.text[max(0, start - _CONTEXT_CHARS) : start]
        if not depends_on_context:
            # The cause's words are not the effect's. In "The disk was full, so the backup
            # failed", nothing says that the disk failed.
            context = context.replace(cause.text, " ")
        elif start == 0 and (previous := lookup.adjacent_turn(self._view, entry, "before")):
            context = previous.text[-_CONTEXT_CHARS:]
        if start > _CONTEXT_CHARS:  # deep in a long text, the first line says what it is about
            title = entry.text[:_MAX_TITLE_CHARS].partition("\n")[0]
            context += " " + title
        return context

    def _implied_speakers(self, text: str, context: str, entry: Entry) -> Speakers:
        """Whom an effect is about when it names no speaker: "she moved", "we moved", "moved"."""
        if _HE_OR_SHE.search(text):
            named_in_context = self._separate_speakers(Clause(context, None)).speakers
            if named_in_context:
                return named_in_context
        if entry.who and _implies_first_person(text):
            return self._speakers_named(entry.who)
        return frozenset()

    def _separate_speakers(self, clause: Clause) -> _TextAndSpeakers:
        """A clause without the names of speakers, and the speakers whom it is about."""
        names = [word for word in tokens(clause.text) if self._speakers_named(word)]
        text = clause.text
        for name in names:
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "", text)
        if clause.entry and clause.entry.who and _FIRST_PERSON.search(text):
            names.append(clause.entry.who)
        speakers = frozenset(speaker for name in names for speaker in self._speakers_named(name))
        # A clause that is nothing but a name keeps its text.
        return _TextAndSpeakers(" ".join(text.split()) or clause.text, speakers)

    def _speakers_named(self, name: str) -> Speakers:
        """The speakers with this name. A role such as "user" is a common word, and gives none."""
        if name not in self._speakers_by_name:
            memories = self._view.index.memories
            is_name = bool(terms(name)) and not gist(name).words <= gist(_ROLE_NAMES).words
            rows = (
                memories.speakers.latest(phrase_code(name), _MAX_TURNS_PER_NAME) if is_name else []
            )
            self._speakers_by_name[name] = frozenset(memories.rows.values["who"][rows].tolist())
        return self._speakers_by_name[name]


def _implies_first_person(text: str) -> bool:
    """Whether a clause is about its speaker without saying "I": "we moved", or just "moved"."""
    words = text.lower().split()
    if not words:
        return False
    return is_past(words[0]) or any(word in ("we", "us", "our") for word in words)
