"""A cache for what is worked out for every word of every text."""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_MOST_WORDS = 100_000


def by_word(function: Callable[[str], Result]) -> Callable[[str], Result]:
    """Like `lru_cache`, but a hit costs only a look-up. When it is full, it starts afresh."""

    class Known(dict[str, Result]):
        def __missing__(self, word: str) -> Result:
            if len(self) >= _MOST_WORDS:
                self.clear()
            found = self[word] = function(word)
            return found

    return Known().__getitem__
