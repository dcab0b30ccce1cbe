"""Cut the stretch of text that the reader is shown for one hit: its evidence.

Reading costs time for every word, so the evidence is the sentence that best matches the question,
and as much around it as fits. In a conversation it runs on into the neighbouring turns.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from ecphora.core import View
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.graph import lookup
from ecphora.graph.statements import Clause
from ecphora.language.causes.boundaries import trim_clause
from ecphora.language.grammar import lowered
from ecphora.language.sentences import sentences
from ecphora.language.words import search_terms

# Hand-set. benchmarks/why.py measures what they are worth, and what they cost.
_MAX_WORDS = 90
_MAX_WORDS_WITH_NEIGHBOURS = 60  # past this, no other turn is added
_MAX_TITLE_WORDS = 20
# The side on which each further turn is taken. A cause tends to come after its effect: "I moved."
# "Why?" "The rent doubled."
_NEIGHBOURS: tuple[lookup.Side, ...] = ("after", "after", "before", "after", "before")
_MAX_PAUSE = timedelta(minutes=10)
_MAX_CHARS_SEARCHED = 1600  # of a long memory, around the passage that matched

_END_OF_BLOCK = re.compile(r"[ \t\r]*(?:\Z|\n\s*?(?:\n|\Z|[-*•] |\d+[.)] ))")
_WORD = re.compile(r"\S+")


class Word(NamedTuple):
    text: str  # as the models see it, which may be with a full stop added
    entry: Entry | None = None  # None for a speaker's name, which is no part of any memory's text
    start: int = 0
    end: int = 0
    ends_block: bool = False  # it is the last of a title, a paragraph or a list item


Sentence = list[Word]


@dataclass(frozen=True)
class Evidence:
    centre: Entry  # the memory that was found
    words: list[Word]
    reaches_last_turn: bool = False  # of its conversation

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """The memories that the words are from, in order, by id."""
        return {word.entry.id: word.entry for word in self.words if word.entry}

    def covers(self, entry: Entry) -> bool:
        """Whether a memory is here with what follows it, so that its own evidence adds little."""
        return (
            entry.id == self.centre.id
            or entry.id in list(self.entries)[:-1]
            or (entry.id in self.entries and self.reaches_last_turn)
        )

    def clause(self, positions: range) -> Clause | None:
        """The verbatim text of some words of one memory, without punctuation at its edges."""
        if not positions or not (entry := self.words[positions[0]].entry):
            return None
        words = [self.words[position] for position in positions]
        last = [word for word in words if word.entry is entry][-1]
        text = entry.text[words[0].start : last.end]
        if span := trim_clause(lowered(text), 0, len(text)):
            return Clause(text[slice(*span)], entry, words[0].start + span[0])
        return None

    def positions_of(self, clause: Clause) -> list[int]:
        """The positions of the words that overlap a clause."""
        end = clause.start + len(clause.text)
        return [
            position
            for position, word in enumerate(self.words)
            if word.entry and clause.entry and word.entry.id == clause.entry.id
            if word.start < end and clause.start < word.end
        ]


def evidence_around(view: View, entry: Entry, offset: int, question: str) -> Evidence:
    """The evidence in and around a memory. `offset` is where its matching passage starts."""
    title, body = _title_and_body(entry, offset)
    rarities = lookup.rarities(view, question)
    for term in _terms(title):
        rarities.pop(term, None)  # the title is always shown, so look for what it lacks
    scores = [sum(rarities.get(term, 0.0) for term in _terms(sentence)) for sentence in body]
    focus = scores.index(max(scores)) if body else 0
    shown = _grow(body, focus, _MAX_WORDS - len(title))
    words = _spoken(entry, [*title, *(word for sentence in shown for word in sentence)])
    if voice_of(entry) == "document":  # a document's sections are too long to run together
        return Evidence(entry, words)
    words = _with_neighbouring_turns(view, entry, words)
    last_turn = (words and words[-1].entry) or entry
    return Evidence(entry, words, lookup.adjacent_turn(view, last_turn, "after") is None)


def _title_and_body(entry: Entry, offset: int) -> tuple[Sentence, list[Sentence]]:
    """A title is a short first line, such as a heading or a commit's subject. It may be empty."""
    title_end = max(entry.text.find("\n", 0, _MAX_CHARS_SEARCHED), 0)
    title = _words(entry, 0, title_end, is_title=True)
    is_wrapped_line = entry.text[title_end + 1 : title_end + 2].islower()
    if len(title) > _MAX_TITLE_WORDS or is_wrapped_line:
        title, title_end = [], 0
    # Start a little before the passage, since a cause often comes before its effect.
    start = max(title_end, offset - _MAX_CHARS_SEARCHED // 4)
    body = list(_sentences(entry, start))
    return title, body[1:] if start > title_end else body


def _sentences(entry: Entry, start: int) -> Iterator[Sentence]:
    """A very long sentence, or a text with no full stops, is given in parts."""
    for first, last in sentences(entry.text[start : start + _MAX_CHARS_SEARCHED]):
        words = _words(entry, start + first, start + last)
        part = _MAX_WORDS - _MAX_TITLE_WORDS
        yield from (words[at : at + part] for at in range(0, len(words), part))


def _words(entry: Entry, start: int, end: int, *, is_title: bool = False) -> list[Word]:
    """The models see no line breaks, so a title, a paragraph or a list item gets a full stop."""
    words = [Word(word[0], entry, *word.span()) for word in _WORD.finditer(entry.text, start, end)]
    if words and (is_title or _END_OF_BLOCK.match(entry.text, end)):
        last = words[-1]
        stop = "" if last.text[-1] in ".!?:;," else "."
        words[-1] = last._replace(text=last.text + stop, ends_block=not last.text.endswith(":"))
    return words


def _terms(sentence: Sentence) -> set[str]:
    return set(search_terms(" ".join(word.text for word in sentence)))


def _grow(body: list[Sentence], focus: int, room: int) -> list[Sentence]:
    """The sentences nearest to the one at `focus` that fit. Later ones are a little preferred."""
    kept: set[int] = set()
    for place in sorted(range(len(body)), key=lambda place: abs(place - focus - 0.4)):
        is_adjacent = place == focus or place - 1 in kept or place + 1 in kept
        if is_adjacent and len(body[place]) <= room:
            kept.add(place)
            room -= len(body[place])
    return [body[place] for place in sorted(kept)]


def speaker_of(entry: Entry | None) -> str | None:
    """A document's author is no speaker: the name would only distract the models."""
    return entry.who if entry and voice_of(entry) != "document" else None


def _spoken(entry: Entry, words: list[Word]) -> list[Word]:
    """The words after their speaker's name, which tells the reader who "I" is."""
    speaker = speaker_of(entry)
    return [Word(f"{speaker}:"), *words] if speaker else words


def _is_new_thought(turn: Entry, adjacent: Entry) -> bool:
    """A reply may take its time, but what one speaker adds after a pause is another matter."""
    return turn.who == adjacent.who and abs(turn.at - adjacent.at) > _MAX_PAUSE


def _with_neighbouring_turns(view: View, entry: Entry, words: list[Word]) -> list[Word]:
    outermost: dict[str, Entry | None] = {"before": entry, "after": entry}
    for side in _NEIGHBOURS:
        nearer = outermost[side]
        turn = outermost[side] = nearer and lookup.adjacent_turn(view, nearer, side)
        if not (nearer and turn) or _is_new_thought(nearer, turn):
            outermost[side] = None
            continue
        start = 0 if side == "after" else max(0, len(turn.text) - _MAX_CHARS_SEARCHED)
        body = list(_sentences(turn, start))
        nearest = 0 if side == "after" else len(body) - 1
        shown = _grow(body, nearest, _MAX_WORDS_WITH_NEIGHBOURS - len(words))
        if len(shown) < len(body):  # the next turn would not follow on from this one
            outermost[side] = None
        added = _spoken(turn, [word for sentence in shown for word in sentence]) if shown else []
        words = words + added if side == "after" else added + words
    return words
