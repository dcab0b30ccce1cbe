"""Tell whether a cue asks for the latest, the first, or what is coming up.

The words that do so are few, but most have other uses: "last name", "next to", "how long does it
last". Grammar rules out many of those. The rest are left to the caller: see `Asked.phrase`.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from enum import Enum
from typing import NamedTuple

from ecphora.language.dates import DateMention, find_dates
from ecphora.language.grammar import (
    AUXILIARIES,
    DETERMINERS,
    SUBJECT_PRONOUNS,
    VERBS,
    WORD,
    Range,
    is_past,
    lowered,
    pattern,
    word_set,
)
from ecphora.language.words import STOP_WORDS

# In a longer prompt, one such word says little about what the whole is after.
_MAX_CUE_CHARS = 160
_MAX_CUE_CONTENT_WORDS = 7

_ENDS = (
    r"(?:at|in|from) the (?:very )?(?:start|beginning|outset)(?! of)|(?:to )?(?:begin|start) with"
)
_MARKER = (
    r"(?<![\w./:=-])(?:"
    r"(?P<latest>latest|newest|most recent(?:ly)?|(?:most )?up.to.date)"
    r"|(?P<recent>recent(?:ly)?|lately|of late$|the other day)"
    r"|(?P<current>current(?:ly)?|nowadays|these days|at (?:the moment|present)"
    r"|(?:right |as of )?now)"
    r"|(?P<last>last(?: time)?)"
    rf"|(?P<earliest>earliest|oldest|original(?:ly)?|initial(?:ly)?|{_ENDS})"
    r"|(?P<first>first(?: ever)?(?: time)?)"
    r"|(?P<ahead>(?:up|forth)coming|coming(?: up(?! (?:with|from))|(?=\W*$))|(?:still|yet) to come"
    r"|ahead(?! of)|(?<!as )soon|approaching|lined up|on the horizon"
    r"|(?:on|in) (?:my|our|the) (?:calendar|diary))"
    r"|(?P<next>next(?! to\b))"
    r"|(?P<planned>due(?! to\b)|planned|plans|scheduled|booked)"
    r")(?![\w/=-]|[.:]\w)"
)
_QUOTED = r"\"[^\"]*\"|“[^”]*”|`[^`]*`|(?<!\w)['‘][^'‘’]*['’](?!\w)"
# Advice, a reason or a guess; and a choice between two things that the cue names itself.
_OTHER_QUESTION = r"\b(?:(?:should|shall|can|could) (?:i|we)|why|how come)\b|^would\b"
_COMPARISON = r"\b(?:first|recently), .* or | or .* first\W*$"
_QUESTION_WORDS = word_set("what whats when whens where wheres which who whos whose how")
_ASKING_VERBS = word_set("tell show list give remind find look confirm check")
_PAST_AUXILIARIES = word_set("did didn't was wasn't were weren't had been done")
_PERFECT = r"\b(?:ha(?:ve|s)(?: (?:i|we|you|he|she|they))?|\w+'ve|ive) (?!got\b)(\w+)"
_NEWS = r"\b(?:new(?! year)|news|so far|since)\b"
_PREPOSITIONS = word_set("on with about from for in at")


class Order(Enum):
    LATEST = "latest"
    RECENT = "recent"  # like `LATEST`; with no topic, it asks for the last few days
    FIRST = "first"
    UPCOMING = "upcoming"


class Asked(NamedTuple):
    """The order that a cue asks for."""

    order: Order
    words: tuple[Range, ...]  # where the cue says so
    is_past: bool  # the cue is in a past tense, so it asks what has happened and not what holds
    is_firm: bool = True
    """False for "when is the rent due?", whose answer need not be a date that is still ahead."""
    phrase: str | None = None
    """The word with its noun, if they may be one name. Only a brain's memories can tell that
    "first aid" is the name of a thing and "first order" is not."""

    def topic(self, text: str) -> str:
        """The cue without the words that ask for the order."""
        for first, last in reversed(self.words):
            text = text[:first] + text[last:].removeprefix(" ")
        return text


def find_order(text: str, now: datetime) -> Asked | None:
    """What order in time a cue asks for, if any. `now` must have a time zone."""
    if len(text) > _MAX_CUE_CHARS:
        return None
    lower = lowered(text)
    markers = list(pattern(_MARKER).finditer(lower))
    # With no lean to the past, the Friday of "am I busy on Friday?" is the coming one.
    dates = find_dates(text, now)
    if not markers and not dates:
        return None
    words = WORD.findall(lower)
    if not words or not _is_plain_question(lower, words):
        return None
    taken = [quoted.span() for quoted in pattern(_QUOTED).finditer(text)]
    taken += [(date.first, date.last) for date in dates]
    markers = [marker for marker in markers if _is_free(text, marker, taken)]
    in_past = _is_in_past(lower, words, markers)
    readings = [asked for marker in markers if (asked := _read(lower, words, marker, in_past))]
    if not readings:
        return None if in_past else _asked_by_date(lower, words, dates, now)
    best = max(readings, key=lambda asked: asked.is_firm)
    if best.order is Order.UPCOMING and any(date.end <= now for date in dates):
        return None
    return best._replace(words=tuple(asked.words[0] for asked in readings))


def is_bare_question(text: str) -> bool:
    """Whether a text is one short question, and tells nothing besides."""
    lower = lowered(text[: _MAX_CUE_CHARS + 1]).strip()
    if len(lower) > _MAX_CUE_CHARS or pattern(r"[.!?,;:]\s|\n").search(lower):
        return False
    opening, following, *_ = (*WORD.findall(lower), "", "")
    is_wh_word = opening.removesuffix("'s") in _QUESTION_WORDS
    # People leave out the question mark in a chat, but "when I went it rained" is no question.
    return lower.endswith("?") or (is_wh_word and following not in SUBJECT_PRONOUNS)


def _is_plain_question(lower: str, words: list[str]) -> bool:
    """Whether the cue asks one simple thing of memory. A few bare words do, as in "latest news"."""
    is_statement = words[0] in SUBJECT_PRONOUNS and "?" not in lower
    return not (
        is_statement
        or sum(word not in STOP_WORDS for word in words) > _MAX_CUE_CONTENT_WORDS
        or _is_request(words)
        or pattern(f"{_OTHER_QUESTION}|{_COMPARISON}").search(lower)
    )


def _is_request(words: list[str]) -> bool:
    """Whether the cue opens with an order to do something, as in "plan next week's dinners"."""
    verb, following, *_ = (*(word for word in words if word != "please"), "", "")
    if verb in _ASKING_VERBS or verb in STOP_WORDS or verb in AUXILIARIES:
        return False
    if verb in _QUESTION_WORDS or verb.removesuffix("'s") in _QUESTION_WORDS:
        return False
    if pattern(_MARKER).fullmatch(verb):  # "latest my doctor said"
        return False
    return (verb in VERBS and following not in ("is", "was")) or following in (
        "the",
        "a",
        "an",
        "me",
        "my",
        "our",
        "it",
    )


def _is_free(text: str, marker: re.Match[str], taken: list[Range]) -> bool:
    """Whether a word is neither in a date or a quotation, nor in a title: "The Last of Us"."""
    start, end = marker.span()
    if any(first < end and start < last for first, last in taken):
        return False
    before = text[:start].rstrip()
    return not (text[start:end][:2].istitle() and before and before[-1] not in ".!?:")


def _is_in_past(lower: str, words: list[str], markers: list[re.Match[str]]) -> bool:
    if not _PAST_AUXILIARIES.isdisjoint(words):
        return True
    if any(marker.lastgroup in ("ahead", "next", "planned") for marker in markers):
        return False  # in "any trips booked soon", the participle is no past tense
    if any(is_past(verb) for verb in pattern(_PERFECT).findall(lower)):
        return True
    if not any(map(_is_present_auxiliary, words)):
        return any(is_past(word) and word != "got" for word in words)
    # "What's the last film I watched?" is about the past, and "am I invited?" is not.
    return any(
        before not in AUXILIARIES and subject in SUBJECT_PRONOUNS and is_past(verb)
        for before, subject, verb in zip(words, words[1:], words[2:], strict=False)
    )


def _read(lower: str, words: list[str], marker: re.Match[str], in_past: bool) -> Asked | None:
    """What one word asks for where it stands, or None if it has another sense there."""
    kind, word = marker.lastgroup, marker[0]
    before = ["", *WORD.findall(lower[: marker.start()])][-1]
    after = [*WORD.findall(pattern(r"[,;?!]").split(lower[marker.end() :])[0]), "", ""]
    has_noun = " " not in word and after[0] != "" and after[0] not in STOP_WORDS
    # In "when did we last deploy", the next word is a verb.
    has_noun = has_noun and before not in SUBJECT_PRONOUNS and not word.endswith("ly")
    phrase = f"{word} {after[0]}" if has_noun else None
    asked = Asked(Order.LATEST, (marker.span(),), in_past, phrase=phrase)
    # "The last step of the recipe" is a place in something, and not in time.
    is_part = (
        has_noun and after[1] == "of" and after[2:4] not in (["the", "year"], ["the", "month"])
    )
    # "What's the latest I can check out?" asks for a limit.
    is_limit = before == "the" and after[0] in SUBJECT_PRONOUNS | DETERMINERS and not in_past
    is_present = not in_past and any(map(_is_present_auxiliary, words))
    match kind:
        case "latest" if not is_limit:
            is_yes_or_no = words[0] in AUXILIARIES  # "do we use the latest tag?"
            return asked if is_yes_or_no else asked._replace(phrase=None)
        case "recent":
            return asked._replace(order=Order.RECENT, phrase=None)
        case "current" if "did" not in words and (word != "now" or not after[0]):
            return asked._replace(is_past=False)
        case "last" if word == "last time":
            return asked._replace(is_past=True)
        case "last" if in_past and not is_part and (has_noun or "long" not in words):
            return asked
        case "last" if has_noun and not is_part:
            # "What's my last name?" asks for an attribute, unlike "my last recorded weight".
            is_attribute = is_present and before != "the" and not is_past(after[0])
            return None if is_attribute else asked._replace(is_past=True)
        case "earliest" if not is_limit and (has_noun or not is_present):
            return asked._replace(order=Order.FIRST)
        case "first" if not (is_part or is_present or before == "at"):
            return asked._replace(order=Order.FIRST)
        case "ahead" if not in_past:
            # "The upcoming launch" names one launch, which may be over by now.
            is_named = has_noun and before in ("the", "my", "our") and not after[0].endswith("s")
            return asked._replace(order=Order.UPCOMING, is_firm=not is_named, phrase=None)
        case "next" if not (in_past or is_part) and (before or 1 < len(words) <= 3):
            # "What's next for the parser?" may well be answered by a memory with no date.
            is_firm = has_noun or words[0].startswith("when")
            phrase = f"next of {after[1]}" if after[0] == "of" else phrase
            return asked._replace(order=Order.UPCOMING, is_firm=is_firm, phrase=phrase)
        case "planned" if not in_past:
            is_open = words[0].startswith(("any", "what")) or "any" in words
            is_firm = is_open and not has_noun and word != "plans" and after[0] not in _PREPOSITIONS
            return asked._replace(order=Order.UPCOMING, is_firm=is_firm, phrase=phrase)
    return None


def _is_present_auxiliary(word: str) -> bool:
    if word.endswith("s") and word[:-1].rstrip("'") in _QUESTION_WORDS:  # "what's", "whats"
        return True
    return word in AUXILIARIES and word not in _PAST_AUXILIARIES


def _asked_by_date(
    lower: str, words: list[str], dates: Sequence[DateMention], now: datetime
) -> Asked | None:
    """A question in the present about days that are not over: "anything on this weekend?"."""
    if not dates or any(date.end <= now for date in dates) or pattern(_NEWS).search(lower):
        return None
    is_question = (
        "?" in lower or words[0].startswith(("any", "wh", "how")) or words[0] in AUXILIARIES
    )
    if not is_question or ("happen" in words and "will" not in words):
        return None
    return Asked(Order.UPCOMING, (), is_past=False, is_firm=False)
