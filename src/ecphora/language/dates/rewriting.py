"""A small rewriting engine: rules fold runs of tokens into larger ones, in order.

A pattern is a regular expression over kinds of token. `name=KIND` passes a token's value to the
rule's function. Each kind stands as one character, so patterns are tiny and quick to compile.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

from ecphora.language.dates.lexer import Token
from ecphora.language.dates.periods import Period
from ecphora.language.dates.tense import PAST, tense
from ecphora.language.grammar import pattern

_TERM = r"(?:(\w+)=)?([A-Za-z_]+)"
_KIND_OF_PRECISION = {"day": "Day", "week": "Week", "month": "Month", "year": "Year"}

_symbols: dict[str, str] = {}
_unused_codes = count(128)


class Scene(NamedTuple):
    """What a rule knows beyond its own tokens."""

    text: str
    anchor: datetime
    asking: bool
    opening: Token
    closing: Token

    @property
    def lean(self) -> int:
        found = tense(self.text, self.opening.first, self.closing.last)
        return found or (PAST if self.asking else found)


class Rule(NamedTuple):
    pattern: str
    """Its alternatives must be in brackets."""
    resolve: Callable[..., Any]
    """Gives a value; None to leave the tokens alone; or ValueError if they name no real date."""
    kind: str | None = None
    """The kind of the result. A period's kind follows from its precision."""


class Grammar:
    def __init__(self, classes: Mapping[str, str], rules: Sequence[Rule]) -> None:
        self._classes = classes
        self._rules = rules
        # Few shapes are common, and few rules fit any one of them.
        self._next_rule = lru_cache(maxsize=4096)(self._find_rule)

    def fold(self, run: list[Token], text: str, anchor: datetime, asking: bool) -> list[Token]:
        """Apply every rule, from left to right."""
        shape = "".join([_symbol(token.kind) for token in run])
        number = -1
        while (number := self._next_rule(shape, number)) >= 0:
            position = 0
            while found := pattern(self._sources[number]).search(shape, position):
                start, end = found.span()
                scene = Scene(text, anchor, asking, run[start], run[end - 1])
                slots = {
                    name: run[found.start(name)].value
                    for name, symbol in found.groupdict().items()
                    if symbol
                }
                if token := _apply(self._rules[number], scene, slots):
                    run[start:end] = [token]
                    shape = shape[:start] + _symbol(token.kind) + shape[end:]
                position = start + 1
        return run

    def _find_rule(self, shape: str, after: int) -> int:
        """The number of the next rule that fits, or -1. One that can't fit is not compiled."""
        lacks = frozenset(shape).isdisjoint
        for number in range(after + 1, len(self._rules)):
            may_fit = not any(map(lacks, self._needs[number]))
            if may_fit and pattern(self._sources[number]).search(shape):
                return number
        return -1

    @cached_property
    def _sources(self) -> list[str]:
        def translate(term: re.Match[str]) -> str:
            name, choices = term[1], self._choices(term[2])
            return f"(?P<{name}>[{choices}])" if name else f"[{choices}]"

        return [
            pattern(_TERM).sub(translate, rule.pattern).replace(" ", "") for rule in self._rules
        ]

    @cached_property
    def _needs(self) -> list[list[str]]:
        """For each rule, the choices of each term that is neither optional nor in brackets."""
        needs = []
        for rule in self._rules:
            outside = rule.pattern
            while "(" in outside:
                outside = pattern(r"\([^()]*\)").sub("?", outside)
            terms = [term.rpartition("=")[2] for term in outside.split() if "?" not in term]
            needs.append([self._choices(term) for term in terms])
        return needs

    def _choices(self, term: str) -> str:
        return "".join(map(_symbol, self._classes.get(term, term).split()))


def _symbol(kind: str) -> str:
    """The character that stands for a kind of token."""
    return _symbols.get(kind) or _symbols.setdefault(kind, chr(next(_unused_codes)))


def _apply(rule: Rule, scene: Scene, slots: dict[str, Any]) -> Token | None:
    try:
        value, kind = rule.resolve(scene, **slots), rule.kind
        if value is None:
            return None
    except (ValueError, OverflowError):
        value, kind = None, "Impossible"
    if kind is None:
        assert isinstance(value, Period)
        kind = _KIND_OF_PRECISION.get(value.precision, "Period")
    opening, closing = scene.opening, scene.closing
    return Token(kind, value, opening.first, closing.last, opening.before, closing.after)
