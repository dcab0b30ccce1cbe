"""Tell whether the words around a date speak of the past or of the future."""

from collections.abc import Iterable
from enum import Enum

from ecphora.language.grammar import pattern, word_set

# How far to look on each side of a date. Without a limit, a huge sentence takes quadratic time.
_CONTEXT_CHARS = 120

_WORD_OR_SENTENCE_END = r"[a-z]+(?:'[a-z]+)?|[.!?;](?=\s)|\n"
_SENTENCE_ENDS = frozenset(".!?;\n")
_PAST_WORDS = word_set(
    """
    was were wasn't weren't did didn't had hadn't been ago since yesterday went came saw met got
    made took gave said told left ran bought sold sent wrote spoke broke began found lost won flew
    drove ate paid built brought caught taught thought felt fell heard held kept knew became spent
    slept swam sang threw woke wore chose drew grew rode stood born
    """
)
_FUTURE_WORDS = word_set(
    """
    will won't shall gonna let's please remind due deadline upcoming tomorrow plan plans planning
    planned scheduled rescheduled postponed must should need needs want wants hope hoping expect
    expected expects expires
    """
)
# These verbs are in the past tense, but their date is ahead: "the review was moved to Monday".
_SCHEDULING_VERBS = word_set("moved pushed delayed booked set shifted extended")
# After these, an "-ed" word is a passive ("is released") and not a past tense.
_PRESENT_AUXILIARIES = word_set("be is are am i'm we're it's get gets being")


class Tense(Enum):
    PAST = "past"
    FUTURE = "future"


def tense_around(text: str, start: int, end: int) -> Tense | None:
    """The tense of the sentence around `text[start:end]`, or None if no word shows a tense.

    The nearest clue before the date decides, or else the first clue after the date.
    """
    before = _words(text[max(0, start - _CONTEXT_CHARS) : start])
    follows_preposition = bool(before) and before[-1] in ("to", "for", "until")
    if follows_preposition and not _SCHEDULING_VERBS.isdisjoint(before[-5:]):
        return Tense.FUTURE
    if tense := _first_tense(before, reversed(range(len(before)))):
        return tense
    after = _words(text[end : end + _CONTEXT_CHARS])
    return _first_tense(after, range(len(after)))


def _words(text: str) -> list[str]:
    return pattern(_WORD_OR_SENTENCE_END).findall(text.lower().replace("’", "'"))


def _first_tense(words: list[str], indexes: Iterable[int]) -> Tense | None:
    """The first tense shown by the words at `indexes`, stopping where the sentence ends."""
    for index in indexes:
        if words[index] in _SENTENCE_ENDS:
            break
        if tense := _tense_of_word(words, index):
            return tense
    return None


def _tense_of_word(words: list[str], index: int) -> Tense | None:
    word = words[index]
    previous = words[index - 1] if index else ""
    if word in _FUTURE_WORDS or word.endswith("'ll"):
        # In "what did we plan on Friday", "plan" takes its tense from "did".
        return Tense.PAST if "did" in words[max(0, index - 3) : index] else Tense.FUTURE
    if word == "going" and previous in _PRESENT_AUXILIARIES:
        return Tense.FUTURE
    is_regular_past = len(word) > 4 and word.endswith("ed") and not word.endswith("eed")
    if word in _PAST_WORDS or is_regular_past or word in ("died", "used"):
        return None if previous in _PRESENT_AUXILIARIES else Tense.PAST
    return None
