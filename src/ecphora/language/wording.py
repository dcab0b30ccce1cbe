"""Describe a sentence by its wording, as the features that kinds.py has fitted weights for.

A feature is a string whose first character is its family. After any change here, fit the weights
again with `python -m benchmarks.fit_kinds`.
"""

from itertools import pairwise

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
    """The sentence's length, its pairs of words and of word classes, and how it opens."""
    classes = ["^", *map(_word_class, words), "$"]
    return {
        "*",  # every sentence has this one, so its weights are the bias
        f"l{min(len(sentence) // _CHARS_PER_LENGTH_CLASS, _MAX_LENGTH_CLASS)}",
        f"o{' '.join(classes[1:3])}",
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
