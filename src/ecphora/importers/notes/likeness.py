"""Find which of many earlier texts a new one is most like, without comparing it with each."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)

_MAX_TEXTS_PER_WORD = 50  # a commoner word is no clue to which text is meant
_MAX_COMPARED = 5


class Likeness(Generic[T]):
    """Holds sets of words, each under a label."""

    def __init__(self) -> None:
        self._words: dict[T, frozenset[str]] = {}
        self._labels_by_clue: dict[Hashable, dict[T, None]] = defaultdict(dict)

    def add(self, label: T, words: frozenset[str], clues: Iterable[Hashable] = ()) -> None:
        """`clues` help to find it, as its words do, but don't count towards similarity."""
        self._words[label] = words
        for clue in (words, *words, *clues):
            self._labels_by_clue[clue][label] = None

    def discard(self, label: T) -> None:
        self._words.pop(label, None)

    def closest(
        self, words: frozenset[str], clues: Iterable[Hashable] = ()
    ) -> list[tuple[T, float]]:
        """A few labels with the Jaccard similarity of their words, the most similar first."""
        votes: Counter[T] = Counter()
        for clue in (*clues, words, *sorted(words)):
            labels = self._labels_by_clue.get(clue, {})
            if len(labels) <= _MAX_TEXTS_PER_WORD:
                votes.update(label for label in labels if label in self._words)
        similarities = [
            (label, len(words & self._words[label]) / (len(words | self._words[label]) or 1))
            for label, _ in votes.most_common(_MAX_COMPARED)
        ]
        return sorted(similarities, key=lambda pair: -pair[1])
