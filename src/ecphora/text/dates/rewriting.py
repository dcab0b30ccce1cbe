"""A small rewriting engine: rules fold runs of tokens into larger ones, in order.

A pattern is a regular expression over kinds of token. `name=KIND` passes a token's value to the
rule's function. Each kind stands as one character, so patterns are tiny and quick to compile.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from ecphora.text.dates.lexer import Token
from ecphora.text.dates.periods import Period
from ecphora.text.dates.tense import PAST, tense

_TERM = re.compile(r"(?:(\w+)=)?([A-Za-z_]+)")
_KIND_OF_PRECISION = {"day": "Day", "week": "Week", "month": "Month", "year": "Year"}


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
    resolve: Callable[..., Any]
    """Gives a value; None to leave the tokens alone; or ValueError if they name no real date."""
    kind: str | None = None
    """The kind of the result. A period's kind follows from its precision."""


class Grammar:
    def __init__(self, classes: Mapping[str, str], rules: Iterable[Rule]) -> None:
        self._classes = classes
        self._rules = rules
        self._symbols: dict[str, str] = {}

    def fold(self, run: list[Token], text: str, anchor: datetime, asking: bool) -> list[Token]:
        """Apply every rule, from left to right."""
        compiled = self._compiled
        shape = "".join([self._symbol(token.kind) for token in run])
        for pattern, rule in compiled:
            position = 0
            while found := pattern.search(shape, position):
                start, end = found.span()
                scene = Scene(text, anchor, asking, run[start], run[end - 1])
                slots = {
                    name: run[found.start(name)].value
                    for name, symbol in found.groupdict().items()
                    if symbol
                }
                if token := _apply(rule, scene, slots):
                    run[start:end] = [token]
                    shape = shape[:start] + self._symbol(token.kind) + shape[end:]
                position = start + 1
        return run

    def _symbol(self, kind: str) -> str:
        return self._symbols.get(kind, " ")

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], Rule]]:
        symbols: dict[str, str] = {}

        def translate(term: re.Match[str]) -> str:
            name, kinds = term[1], self._classes.get(term[2], term[2]).split()
            choices = "".join(symbols.setdefault(kind, chr(128 + len(symbols))) for kind in kinds)
            return f"(?P<{name}>[{choices}])" if name else f"[{choices}]"

        compiled = [
            (re.compile(_TERM.sub(translate, rule.pattern).replace(" ", "")), rule)
            for rule in self._rules
        ]
        self._symbols = symbols
        return compiled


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
