"""Find fixed phrases in a sentence, each with the rules that it calls for."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Generic, TypeVar

from ecphora.language.grammar import WORD

Rule = TypeVar("Rule")

_WIDEST_GAP = 9  # of space between the words of a phrase


class Phrasebook(Generic[Rule]):
    """A search costs one look-up a word, however many phrases there are."""

    def __init__(self, entries: Iterable[tuple[str, Rule]]) -> None:
        """Each entry has its phrases between commas; `a|b c` stands for "a c" and "b c"."""
        self._entries = entries

    def find(self, lower: str, start: int, end: int) -> Iterator[tuple[int, int, list[Rule]]]:
        """The place and the rules of each phrase, from the left, the longest winning."""
        pieces, edges = _cut(lower, start, end)
        rules = self._rules
        for first in [place for place in range(1, len(pieces), 2) if pieces[place] in rules]:
            if edges[first] < start:
                continue
            phrase, last, found = pieces[first], first, None
            while phrase in rules:
                gap = pieces[last + 1]
                if rules[phrase] and not gap.startswith(("'", "-")):
                    found, start = rules[phrase], edges[last + 1]
                last += 2
                if last == len(pieces) or not gap.isspace() or len(gap) > _WIDEST_GAP:
                    break
                phrase = f"{phrase} {pieces[last]}"
            if found:
                yield edges[first], start, found

    @cached_property
    def _rules(self) -> dict[str, list[Rule]]:
        """The rules of each phrase. What only opens a phrase is listed too, with none."""
        rules: dict[str, list[Rule]] = {}
        for phrases, rule in self._entries:
            for written in phrases.split(","):
                for phrase in _spelled_out(written):
                    rules.setdefault(phrase, []).append(rule)
                    while phrase := phrase.rpartition(" ")[0]:
                        rules.setdefault(phrase, [])
        return rules


@lru_cache(maxsize=16)  # several phrasebooks go over the same sentence in turn
def _cut(lower: str, start: int, end: int) -> tuple[list[str], list[int]]:
    """Gaps and words by turns, and where each starts."""
    pieces = WORD.split(lower[start:end])
    return pieces, list(accumulate(map(len, pieces), initial=start))


def _spelled_out(written: str) -> list[str]:
    phrases = [""]
    for choices in written.split():
        phrases = [f"{head} {word}".strip() for head in phrases for word in choices.split("|")]
    return [phrase for phrase in phrases if phrase]
