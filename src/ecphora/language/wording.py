"""Describe a sentence by its wording, as the features that kinds.py and intents.py weigh.

A feature is a string whose first character is its family. After any change here, fit the weights
again with `python -m benchmarks.fit_kinds` and `python -m benchmarks.fit_context`.
"""

from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ecphora.language.caching import cache_by_word
from ecphora.language.grammar import VERBS, pattern
from ecphora.language.words import STOP_WORDS

_WORD_OR_MARK = r"\w{1,24}|[^\w\s]"
_MAX_CHARS = 500  # the rest of a longer sentence is not read
_MAX_LENGTH_CLASS, _CHARS_PER_LENGTH_CLASS = 8, 10
_RUN_LENGTHS = (2, 3, 4)
_LAST_LATIN_CHAR = "\u024f"  # the end of the Unicode block Latin Extended-B
# These words give a sentence its grammar, so each is a word class of its own.
_FUNCTION_WORDS = frozenset(word.replace("'", "") for word in STOP_WORDS) | {
    *("always", "never", "still", "now", "today", "every", "please"),
}
# The words that point at the moment of speaking or the task at hand. Each is too
# rare in the examples to outweigh the rest of a long sentence, but as a class they are not.
_DEIXIS = {
    "moment": r"\b(?:todays?|tonight|tomorrow|atm|rn|yet|until|till?|(?:for|right) now|once)\b",
    "this": r"\b(?:(?:for|in|on) (?:this|these)|this (?:one|time|morning|afternoon|week))\b",
}


class WordingWeights:
    """A fitted table, with a row for each feature and a column for each thing that is scored."""

    def __init__(self, file: Path) -> None:
        stored = load_file(file)
        features = stored["features"].tobytes().decode().split("\n")
        self._row_by_feature = dict(zip(features, range(len(features)), strict=True))
        self._weights = stored["weights"].astype(np.float32)
        self._rows_of_word = cache_by_word(self._find_rows)

    def score(self, sentence: str) -> list[float]:
        """A logit for each column."""
        words = split_words(sentence)
        found = map(self._row_by_feature.get, order_features(sentence, words))
        rows = [row for row in found if row is not None]
        for word in set(words):
            rows += self._rows_of_word(word)
        return list(np.add.reduce(self._weights.take(rows, axis=0), dtype=np.float64).tolist())

    def _find_rows(self, word: str) -> list[int]:
        """A known word has one row, to which those of its runs of letters were added in fitting."""
        rows = self._row_by_feature
        features = [word_feature(word)] if word_feature(word) in rows else run_features(word)
        return [rows[feature] for feature in features if feature in rows]


load_weights = cache(WordingWeights)


def split_words(sentence: str) -> list[str]:
    """The words and punctuation marks, without what typists leave out: case, "'" and a last "."."""
    plain = sentence[:_MAX_CHARS].lower().replace("'", "").replace("’", "").removesuffix(".")
    return pattern(_WORD_OR_MARK).findall(plain)


def word_feature(word: str) -> str:
    return f"w{word}"


def run_features(word: str) -> set[str]:
    """A word's runs of letters, which also match a typo or another form of it."""
    padded = f"<{word}>"
    ends = range(len(padded) + 1)
    return {f"c{padded[end - size : end]}" for size in _RUN_LENGTHS for end in ends[size:]}


def order_features(sentence: str, words: list[str]) -> set[str]:
    """The sentence's length, its pairs of words and of word classes, how it opens and points."""
    classes, joined = ["^", *map(_word_class, words), "$"], " ".join(words)
    return {
        "*",  # every sentence has this one, so its weights are the bias
        f"l{min(len(sentence) // _CHARS_PER_LENGTH_CLASS, _MAX_LENGTH_CLASS)}",
        f"o{' '.join(classes[1:3])}",
        *[f"d{name}" for name, pointer in _DEIXIS.items() if pattern(pointer).search(joined)],
        *[f"p{first} {second}" for first, second in pairwise(["^", *words, "$"])],
        *[f"g{first} {second}" for first, second in pairwise(classes)],
    }


def is_mostly_non_latin(text: str) -> bool:
    """Whether more than half of a text's letters are of a script other than Latin."""
    if text.isascii():
        return False
    letters = [char for char in text if char.isalpha()]
    return sum(char > _LAST_LATIN_CHAR for char in letters) > len(letters) / 2


@cache_by_word
def _word_class(word: str) -> str:
    """A rough part of speech, such as "V" for "fix" and "Xing" for "flaking"."""
    if word in _FUNCTION_WORDS or not word[0].isalnum():
        return word
    if word[0].isdigit():
        return "0"
    if not word.isascii():
        return "Z" if word[0] > _LAST_LATIN_CHAR else "É"
    ending = next((ending for ending in ("ing", "ed", "ly", "s") if word.endswith(ending)), "")
    return ("V" if word in VERBS else "X") + ending
