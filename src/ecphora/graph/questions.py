"""Take a why-question apart into the event that it asks about and the dates that it gives."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ecphora.language.dates import DateMention, find_dates

_MAX_QUESTION_CHARS = 600
_MAX_CHARS_ASKED_AS_TYPED = 160  # a longer cue says much besides its question

# The words that ask for a cause: "why did", "what led to", "the root cause of".
_WHY_PHRASE = re.compile(
    r"\b(?:why|how come|for what reasons?"
    r"|(?:what|who)(?:'s| is| was| has)? (?:caus(?:ed|es|ing)|made|makes|making|led|leads"
    r"|triggered|triggers|prompted|motivated|inspired|drove|behind|explains|broke|went wrong)"
    r"(?: to| with)?"
    r"|(?:root |main )?(?:causes?|reasons?|rationale|explanation|motivation)"
    r" (?:of|for|behind|that)|the reason(?! of| for| behind| that))"
    # A following "did" is part of the phrase, but "didn't" is left, because it negates the event.
    r"\b(?: (?:did|does|do|is|are|was|were|has|have|had|would)\b(?!n?'))?",
    re.IGNORECASE,
)
# Words that say nothing of the event: "why ON EARTH did we END UP with Vite, DO YOU REMEMBER?"
_FILLER = re.compile(
    r"\b(?:in the (?:end|first place)|(?:after|at) all(?=\W*$)|on earth|the (?:hell|heck)"
    r"|(?:end|wind)(?:s|ed)? up|exactly|originally|initially|eventually|ultimately|anyway"
    r"|back then|at the time|(?:do|can) you (?:know|remember|recall)|please)\b",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(r"\W*(?:what|how|who)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[?!]|\.\s")
_TRAILING_PUNCTUATION = re.compile(r"[.,;:!?-]\W*$")
_TRAILING_PREPOSITION = re.compile(r"\b(?:in|on|at|since) $")


class WhyQuestion(NamedTuple):
    """A parsed question. The examples are for "why did the deploy fail on Monday?"."""

    text: str  # the question as a reader should be asked it
    event: str  # "the deploy fail"
    dates: list[DateMention]  # that Monday, as a period
    date_words: str  # the dates as they were written


def has_why_phrase(cue: str) -> bool:
    return _WHY_PHRASE.search(_question_text(cue)) is not None


def parse_question(cue: str, now: datetime) -> WhyQuestion:
    """Split a cue into event and dates. A cue without "why" ("the outage") is itself the event."""
    text = _FILLER.sub(" ", _without_why_phrase(_question_text(cue)))
    dates = find_dates(text, now, is_question=True)
    date_words = " ".join(text[date.first : date.last] for date in dates)
    for date in reversed(dates):
        text = _TRAILING_PREPOSITION.sub("", text[: date.first]) + text[date.last :]
    event = " ".join(text.split()).strip("?!., ")
    event = event or cue[:_MAX_QUESTION_CHARS]
    is_question = has_why_phrase(cue) or _QUESTION_WORD.match(cue)
    is_asked_as_typed = is_question and len(cue) <= _MAX_CHARS_ASKED_AS_TYPED
    asked = cue if is_asked_as_typed else f"why {event} {date_words}"
    return WhyQuestion(" ".join(asked.split()), event, dates, date_words)


def overlaps_any(dates: Sequence[DateMention], start: datetime, end: datetime) -> bool:
    """Whether a period overlaps any of the dates. An instant has `start` equal to `end`."""
    return any(start < date.end and (date.start < end or date.start == start) for date in dates)


def _question_text(cue: str) -> str:
    """The end of a cue, which is where a long prompt usually asks its question."""
    return cue[-_MAX_QUESTION_CHARS:].replace("’", "'")


def _without_why_phrase(text: str) -> str:
    """The part of a question that names the event: usually the rest of the sentence after "why"."""
    phrase = _WHY_PHRASE.search(text)
    if not phrase:
        return text
    before = text[: phrase.start()]
    after = _SENTENCE_END.split(_WHY_PHRASE.sub(" ", text[phrase.start() :]), maxsplit=1)[0]
    words_after = after.split()
    # The event may be named before the phrase instead: "The build failed. Why?", or "We moved the
    # wiki. Why is it slow?".
    if not words_after:
        return f"{before} {after}"
    refers_back = len(words_after) == 1 or words_after[0].lower() in ("it", "that", "this")
    if refers_back and _TRAILING_PUNCTUATION.search(before):
        return f"{before} {after}"
    return after
