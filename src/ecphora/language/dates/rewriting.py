"""Apply grammar rules to a run of tokens. Each match is replaced by one larger token.

A rule's pattern is a regular expression whose terms are kinds of token, separated by spaces. For
example, `the? day=NUMBER of month=MONTH` matches the tokens of "the 3 of March". `day=NUMBER`
passes that token's value to the rule's function, as the argument `day`.

To use Python's `re`, each kind of token is given a character, its symbol. A run of tokens is then
a short string of symbols, and a pattern is a small regular expression over symbols.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

from ecphora.language.dates.lexer import Token
from ecphora.language.dates.periods import Period
from ecphora.language.dates.tense import Tense, tense_around
from ecphora.language.grammar import pattern

_TERM = r"(?:(\w+)=)?([A-Za-z_]+)"  # "MONTH" or "month=MONTH"
_INNERMOST_BRACKETS = r"\([^()]*\)"
_KIND_OF_PRECISION = {"day": "Day", "week": "Week", "month": "Month", "year": "Year"}

_symbol_of_kind: dict[str, str] = {}
_unused_code_points = count(128)  # beyond ASCII, no character is special in a regular expression


class RuleContext(NamedTuple):
    """The first argument of every rule's function: the match, and the arguments of `find_dates`."""

    text: str
    anchor: datetime
    """When the text was written."""
    is_question: bool
    """Whether the text is a question or a search cue."""
    first_token: Token
    last_token: Token

    @property
    def word_before(self) -> str:
        return self.first_token.word_before

    @property
    def word_after(self) -> str:
        return self.last_token.word_after

    @property
    def tense(self) -> Tense | None:
        """The tense around the match. A question that shows no tense is about the past."""
        tense = tense_around(self.text, self.first_token.start, self.last_token.end)
        return Tense.PAST if tense is None and self.is_question else tense


class Rule(NamedTuple):
    pattern: str
    """Any `|` must be in parentheses, because a term outside them is taken to be required."""
    resolve: Callable[..., Any]
    """Returns the new token's value, or None to leave the matched tokens as they are. Raises
    ValueError if the tokens name no real date ("31 February"), so that no other rule reads them."""
    kind: str | None = None
    """The new token's kind. For a `Period` it is left out, and follows from the precision."""


class Grammar:
    def __init__(self, kind_groups: Mapping[str, str], rules: Sequence[Rule]) -> None:
        """`kind_groups` defines terms that match any of several kinds, separated by spaces."""
        self._kind_groups = kind_groups
        self._rules = rules
        # Most runs are one of a few sequences of kinds, so this cache saves trying every rule.
        self._next_matching_rule = lru_cache(maxsize=4096)(self._find_next_matching_rule)

    def rewrite(
        self, run: list[Token], text: str, anchor: datetime, is_question: bool
    ) -> list[Token]:
        """Apply each rule in turn to all its matches, left to right. Changes `run` in place."""
        symbols = "".join([_symbol(token.kind) for token in run])
        rule_index = self._next_matching_rule(symbols, 0)
        while rule_index is not None:
            rule, regex = self._rules[rule_index], pattern(self._regexes[rule_index])
            position = 0
            while match := regex.search(symbols, position):
                start, end = match.span()
                context = RuleContext(text, anchor, is_question, run[start], run[end - 1])
                arguments = {
                    name: run[match.start(name)].value
                    for name, symbol in match.groupdict().items()
                    if symbol
                }
                if token := _apply(rule, context, arguments):
                    run[start:end] = [token]
                    symbols = symbols[:start] + _symbol(token.kind) + symbols[end:]
                position = start + 1
            rule_index = self._next_matching_rule(symbols, rule_index + 1)
        return run

    def _find_next_matching_rule(self, symbols: str, first_index: int) -> int | None:
        """The index of the first rule, from `first_index` on, that matches the symbols.

        Required terms are checked first, so that most rules' patterns are never compiled.
        """
        is_absent = frozenset(symbols).isdisjoint
        for index in range(first_index, len(self._rules)):
            may_match = not any(map(is_absent, self._required_terms[index]))
            if may_match and pattern(self._regexes[index]).search(symbols):
                return index
        return None

    @cached_property
    def _regexes(self) -> list[str]:
        """Each rule's pattern, as a regular expression over symbols."""

        def translate(term: re.Match[str]) -> str:
            argument, symbols = term[1], self._symbols_of_term(term[2])
            return f"(?P<{argument}>[{symbols}])" if argument else f"[{symbols}]"

        return [
            pattern(_TERM).sub(translate, rule.pattern).replace(" ", "") for rule in self._rules
        ]

    @cached_property
    def _required_terms(self) -> list[list[str]]:
        """For each rule, the symbols of each term that is neither optional nor in parentheses."""
        required = []
        for rule in self._rules:
            flattened = rule.pattern
            while "(" in flattened:
                flattened = pattern(_INNERMOST_BRACKETS).sub("?", flattened)
            terms = [term.rpartition("=")[2] for term in flattened.split() if "?" not in term]
            required.append([self._symbols_of_term(term) for term in terms])
        return required

    def _symbols_of_term(self, term: str) -> str:
        return "".join(map(_symbol, self._kind_groups.get(term, term).split()))


def _symbol(kind: str) -> str:
    """The character that stands for a kind of token, which is assigned at first use."""
    if symbol := _symbol_of_kind.get(kind):
        return symbol
    # With `setdefault`, two threads that get here together agree on the symbol.
    return _symbol_of_kind.setdefault(kind, chr(next(_unused_code_points)))


def _apply(rule: Rule, context: RuleContext, arguments: dict[str, Any]) -> Token | None:
    """The token that replaces a rule's match, or None if the rule's function rejects the match."""
    try:
        value, kind = rule.resolve(context, **arguments), rule.kind
        if value is None:
            return None
    except (ValueError, OverflowError):
        value, kind = None, "Impossible"  # no rule matches this kind
    if kind is None:
        assert isinstance(value, Period)
        kind = _KIND_OF_PRECISION.get(value.precision, "Period")
    first, last = context.first_token, context.last_token
    return Token(kind, value, first.start, last.end, first.word_before, last.word_after)
