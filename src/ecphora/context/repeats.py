"""Tell whether one statement only repeats another.

Vectors can't: "allergic to peanuts" is very close to "allergic to walnuts", and to "not allergic to
peanuts". So a repeat must have no word of substance that the other statement lacks.
"""

from typing import NamedTuple

from ecphora.language.grammar import pattern
from ecphora.language.kinds import judge
from ecphora.language.words import terms

_ASIDE_BREAK = r",\s|\s[-–—]\s"
_ASIDES = ("filler", "remark", "request")
_QUALIFIES = r"(?i)\d|^(?:on|in|at|for|with|when|if|unless|after|before|during|until)\b"
_MAX_ASIDE_TERMS = 2
_STEM_ENDING = r"(?<=[a-z]{5})i$"  # "allergy" has the stem "allergi", and "allergic" "allerg"
_NEGATION = (
    r"(?i)\w+n[’']t\b|\b(?:no|not|never|cannot|(?:do|does|did|is|are|was|ca|wo|have|has)nt)\b"
)
_SPEAKS_OF_SELF = r"(?i)\b(?:i|im|ive|we)\b"
_PAST = r"(?i)\b(?:was|were|had|used to)\b"


class Content(NamedTuple):
    terms: frozenset[str]
    is_negated: bool
    is_about_self: bool
    is_past: bool

    def repeats(self, other: "Content") -> bool:
        """Whether this says nothing that the other does not."""
        return self[1:] == other[1:] and self.terms <= other.terms

    def reverses(self, earlier: "Content") -> bool:
        """As "it's fine to push to main" does to "don't push to main"."""
        has_same_matter = len(earlier.terms) > 1 and earlier.terms <= self.terms
        return has_same_matter and self.is_negated != earlier.is_negated


def content_of(statement: str) -> Content:
    opening, *rest = pattern(_ASIDE_BREAK).split(statement, maxsplit=1)
    if rest and _is_aside(opening):
        statement = rest[0]
    stems = (
        pattern(_STEM_ENDING).sub("", term)
        for term in terms(pattern(_NEGATION).sub(" ", statement))
    )
    marks = (_NEGATION, _SPEAKS_OF_SELF, _PAST)
    return Content(frozenset(stems), *(bool(pattern(mark).search(statement)) for mark in marks))


def _is_aside(opening: str) -> bool:
    """An opening such as "as I said" is one, while "on Mondays" is part of the fact."""
    is_short = len(terms(opening)) <= _MAX_ASIDE_TERMS
    return is_short and not pattern(_QUALIFIES).search(opening) and judge(opening).kind in _ASIDES
