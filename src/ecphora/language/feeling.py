"""How good or bad a text sounds, by VADER (Hutto and Gilbert, 2014)."""

import math
import string
from functools import cache, lru_cache
from typing import Any, NamedTuple

_MOST_CHARACTERS = 400
_REACH = 3  # VADER looks this many words back for "not" and "very"


class _Vader(NamedTuple):
    analyser: Any
    charged: frozenset[str]  # words and emoji that carry feeling
    modifiers: frozenset[str]


def valence(text: str) -> float:
    """From -1 to 1, by the opening of the text.

    VADER takes a quarter of a millisecond over a whole turn of chat. So it is shown each word that
    carries feeling with only the modifiers before it, and those few phrases are cached.
    """
    vader = _vader()
    opening = text[:_MOST_CHARACTERS].lower().replace("’", "'")
    words = [word.strip(string.punctuation) or word for word in opening.split()]
    total = 0.0
    for place, word in enumerate(words):
        if word in vader.charged:
            before = words[max(place - _REACH, 0) : place]
            total += _feeling(*filter(vader.modifiers.__contains__, before), word)
    return round(math.tanh(total), 4)


@lru_cache(maxsize=8192)
def _feeling(*phrase: str) -> float:
    """On a scale where feelings add up."""
    return math.atanh(_vader().analyser.polarity_scores(" ".join(phrase))["compound"])


@cache
def _vader() -> _Vader:
    from vaderSentiment.vaderSentiment import BOOSTER_DICT, NEGATE, SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()
    charged = frozenset((*analyser.lexicon, *analyser.emojis)) - {"no"}
    return _Vader(analyser, charged, frozenset((*BOOSTER_DICT, *NEGATE, "no")))
