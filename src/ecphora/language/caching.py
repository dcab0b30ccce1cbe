"""A cache for functions that are called on every word of every text, such as the stemmer."""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_MAX_CACHED_WORDS = 100_000


def cache_by_word(function: Callable[[str], Result]) -> Callable[[str], Result]:
    """A decorator that caches a function of one string.

    It is faster than `lru_cache`, because a hit is a plain dict look-up. In exchange it does not
    track which entries were used recently, so a full cache is emptied altogether.
    """

    class Cache(dict[str, Result]):
        def __missing__(self, word: str) -> Result:
            if len(self) >= _MAX_CACHED_WORDS:
                self.clear()
            result = self[word] = function(word)
            return result

    return Cache().__getitem__
