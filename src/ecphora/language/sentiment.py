"""Score how positive or negative a text is, with VADER (Hutto and Gilbert, 2014)."""

import math
import string
from functools import cache, lru_cache
from typing import Any, NamedTuple

_MAX_SCORED_CHARS = 400
_MODIFIER_WINDOW_WORDS = 3  # VADER looks this many words back for "not" and "very"


class _Vader(NamedTuple):
    analyser: Any
    sentiment_words: frozenset[str]
    """The words and emoji that VADER has a score for."""
    modifiers: frozenset[str]
    """The words that strengthen, weaken or negate a sentiment word."""


def valence(text: str) -> float:
    """The sentiment of the start of a text, from -1 (negative) to 1 (positive).

    VADER takes a quarter of a millisecond over a whole turn of chat. To save that time, it scores
    only each sentiment word with its modifiers ("not very good"), and those phrases are cached.
    """
    vader = _load_vader()
    lowered = text[:_MAX_SCORED_CHARS].lower().replace("’", "'")
    # A word that is all punctuation is kept, because it may be an emoticon such as ":)".
    words = [word.strip(string.punctuation) or word for word in lowered.split()]
    total = 0.0
    for index, word in enumerate(words):
        if word in vader.sentiment_words:
            preceding = words[max(index - _MODIFIER_WINDOW_WORDS, 0) : index]
            modifiers = [other for other in preceding if other in vader.modifiers]
            total += _phrase_score(*modifiers, word)
    return round(math.tanh(total), 4)


@lru_cache(maxsize=8192)
def _phrase_score(*words: str) -> float:
    """The atanh of VADER's score. `valence` sums these, and its tanh maps the sum to (-1, 1)."""
    return math.atanh(_load_vader().analyser.polarity_scores(" ".join(words))["compound"])


@cache
def _load_vader() -> _Vader:
    from vaderSentiment.vaderSentiment import BOOSTER_DICT, NEGATE, SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()
    # VADER scores "no" as negative, but here it only negates: "no problem".
    sentiment_words = frozenset((*analyser.lexicon, *analyser.emojis)) - {"no"}
    return _Vader(analyser, sentiment_words, frozenset((*BOOSTER_DICT, *NEGATE, "no")))
