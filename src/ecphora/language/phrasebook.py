"""Search a sentence for many fixed phrases at once, and return the rules listed for each."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from ecphora.language.grammar import WORD

Rule = TypeVar("Rule")

_MAX_GAP_CHARS = 9  # of white space between two words of a phrase, as at an indented line break


class PhraseMatch(NamedTuple, Generic[Rule]):
    """Where a phrase is in the text, and its rules in the order in which they were listed."""

    start: int
    end: int
    rules: list[Rule]


class Phrasebook(Generic[Rule]):
    """A table from phrases to rules. A rule is any value that the caller wants back on a match.

    A search costs about one dict look-up for each word of the text, however many phrases there are.
    """

    def __init__(self, entries: Iterable[tuple[str, Rule]]) -> None:
        """Each entry is a string of phrases and the rule for them all.

        Commas separate phrases, and `|` separates the alternatives for one word. So
        "due|owing to, because" stands for "due to", "owing to" and "because".
        """
        self._entries = entries

    def find(self, lower_text: str, start: int, end: int) -> Iterator[PhraseMatch[Rule]]:
        """The phrases in `lower_text[start:end]`, from left to right and without overlaps.

        Where several phrases start at the same word, the longest is taken.
        """
        pieces, offsets = _split_at_words(lower_text, start, end)
        rules_by_phrase = self._rules_by_phrase
        word_indexes = range(1, len(pieces), 2)
        matched_until = start
        for first_word in [index for index in word_indexes if pieces[index] in rules_by_phrase]:
            if offsets[first_word] < matched_until:
                continue
            # Add one word at a time, for as long as the words so far can begin a listed phrase.
            phrase, last_word, rules = pieces[first_word], first_word, None
            while phrase in rules_by_phrase:
                gap = pieces[last_word + 1]
                if rules_by_phrase[phrase] and not gap.startswith(("'", "-")):
                    rules, matched_until = rules_by_phrase[phrase], offsets[last_word + 1]
                last_word += 2
                if last_word == len(pieces) or not gap.isspace() or len(gap) > _MAX_GAP_CHARS:
                    break
                phrase = f"{phrase} {pieces[last_word]}"
            if rules:
                yield PhraseMatch(offsets[first_word], matched_until, rules)

    @cached_property
    def _rules_by_phrase(self) -> dict[str, list[Rule]]:
        """The rules of each phrase, built at first use to keep imports quick.

        The beginnings of phrases are keys too, with no rules: "as" and "as a" for "as a result".
        They tell `find` to read on.
        """
        rules_by_phrase: dict[str, list[Rule]] = {}
        for templates, rule in self._entries:
            for template in templates.split(","):
                for phrase in _expand_alternatives(template):
                    rules_by_phrase.setdefault(phrase, []).append(rule)
                    while phrase := phrase.rpartition(" ")[0]:
                        rules_by_phrase.setdefault(phrase, [])
        return rules_by_phrase


@lru_cache(maxsize=16)  # the phrasebooks for causes and for relations search the same sentences
def _split_at_words(lower_text: str, start: int, end: int) -> tuple[list[str], list[int]]:
    """Split a range of text into pieces, and return the pieces and the offset of each.

    Words are at the odd indexes. The gaps around them, which may be empty, are at the even ones.
    """
    pieces = WORD.split(lower_text[start:end])
    return pieces, list(accumulate(map(len, pieces), initial=start))


def _expand_alternatives(template: str) -> list[str]:
    """Turn "due|owing to" into ["due to", "owing to"]."""
    phrases = [""]
    for alternatives in template.split():
        words = alternatives.split("|")
        phrases = [f"{beginning} {word}".strip() for beginning in phrases for word in words]
    return [phrase for phrase in phrases if phrase]
