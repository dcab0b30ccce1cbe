"""Turn a memory's stored statements of cause into clauses of text.

When a memory is written, each cause that it states is stored as two ranges of its characters, one
for the cause and one for the effect. In a conversation one of the two may be missing, because it
was said in another turn: "I moved to Lisbon." "Why?" "Because the rent doubled."
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecphora.core import View
from ecphora.core.records.memories import Entry
from ecphora.core.records.structure import Range, StatedCause
from ecphora.graph import lookup
from ecphora.language.causes.clauses import NO_ANSWER
from ecphora.language.gists import gist
from ecphora.language.grammar import lowered, pattern
from ecphora.language.sentences import sentences

MAX_STEP_CHARS = 400  # a trail or a graph shows no more of a memory's text than this

# "Why?", "Oh, why is that?", "Really?": the question word, up to two words before it and four after
_SHORT_WHY = re.compile(r"\W*(?:\w+\W+){0,2}(?:why|how come|really)\b(?:\W+\w+){0,4}\W*", re.I)
_MAX_SHORT_WHY_CHARS = 80
_REPLY_OPENING: Range = (0, 40)  # a cause stated this early in a reply answers the question


class Clause(NamedTuple):
    """A piece of text, and the memory that it comes from."""

    text: str
    entry: Entry | None  # None for a name in a link that a user stated
    start: int = 0  # the offset of the clause in the memory's text


class CauseAndEffect(NamedTuple):
    cause: Clause
    effect: Clause


def stated_causes(entry: Entry, within: list[Range] | None) -> Iterator[StatedCause]:
    """A memory's statements of cause: all of them, or those that overlap the ranges `within`."""
    structure = entry.analysis.structure
    for stated in structure.causes if structure else ():
        if within is None or overlaps(stated.effect, within) or overlaps(stated.cause, within):
            yield stated


def overlaps(span: Range | None, ranges: list[Range]) -> bool:
    if span is None:
        return False
    start, end = span
    return any(other_start < end and start < other_end for other_start, other_end in ranges)


def cause_and_effect(view: View, entry: Entry, stated: StatedCause) -> CauseAndEffect | None:
    """The two clauses of a statement, or None if one belongs in another turn that is missing."""
    if stated.kind == "asked":  # "Why did you move?" gives the effect, and its reply the cause
        cause = _answer_in_next_turn(view, entry)
    else:
        cause = _clause_at(entry, stated.cause) or _end_of_previous_turn(view, entry)
    effect = _clause_at(entry, stated.effect) or _end_of_previous_turn(view, entry)
    return CauseAndEffect(cause, effect) if cause and effect else None


def _clause_at(entry: Entry, span: Range | None) -> Clause | None:
    if span is None:
        return None
    start, end = span
    return Clause(entry.text[start:end], entry, start)


def _end_of_previous_turn(view: View, entry: Entry) -> Clause | None:
    """The last sentence of the previous turn, skipping a turn that only asks "Why?"."""
    previous = lookup.adjacent_turn(view, entry, "before")
    if previous and _only_asks_why(previous.text):
        previous = lookup.adjacent_turn(view, previous, "before")
    if previous is None:
        return None
    tail_start = max(0, len(previous.text) - MAX_STEP_CHARS)
    tail = previous.text[tail_start:]
    spans = sentences(tail)
    if not spans:
        return None
    start, end = spans[-1]
    # A last sentence such as "It failed." names too little, so take the sentence before it too.
    if len(spans) > 1 and len(gist(tail[start:end]).topic_words) < 2:
        start, _ = spans[-2]
    return Clause(tail[start:end].rstrip(".!?"), previous, tail_start + start)


def _only_asks_why(turn: str) -> bool:
    opening = turn[:_MAX_SHORT_WHY_CHARS]
    return _SHORT_WHY.fullmatch(opening) is not None and len(gist(opening).words) < 2


def _answer_in_next_turn(view: View, question: Entry) -> Clause | None:
    """The opening of the reply to a why-question, if another speaker replies with an answer."""
    reply = lookup.adjacent_turn(view, question, "after")
    if reply is None or (reply.who and reply.who == question.who):
        return None
    for stated in stated_causes(reply, [_REPLY_OPENING]):
        if stated.kind in ("caused_by", "leads_to") and stated.cause:  # "I left because ..."
            return _clause_at(reply, stated.cause)
    opening = reply.text[:MAX_STEP_CHARS]
    for start, end in sentences(opening):
        sentence = opening[start:end]
        if sentence.endswith("?") or pattern(NO_ANSWER).match(lowered(sentence)):  # "No idea."
            return None
        # A very short sentence, such as "Thanks, Mel!", is skipped: the answer comes after it.
        if len(gist(sentence).words) > 1 and sentence.count(" ") > 1:
            return Clause(sentence.rstrip(".!"), reply, start)
    return None
