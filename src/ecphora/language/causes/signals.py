"""A signal is a phrase that ties a cause to an effect, with the conditions under which it does."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from ecphora.language.grammar import is_clause, pattern

# After these, "so" and "because" only filled a pause.
_CHANGE_OF_SUBJECT = (
    r"\W*+(?:(?:well|um+|uh+|yeah|ok(?:ay)?|like)\W++){0,3}(?:any(?:ways?|how|hoo)|by the way|btw"
    r"|incidentally|moving on|in other news|on (?:another|a different|an unrelated) (?:note|topic)"
    r"|where was i|(?:yeah|whatever)\b\W*(?:$|,))(?!\w)"
)


class Signal(NamedTuple):
    """How to read the words around a phrase. The conditions are regular expressions."""

    kind: str
    first: Literal["cause", "effect"]  # the side that is said first
    verb: bool = False  # the phrase is a verb, and what comes before it is its subject
    opens: bool = False  # it may open the sentence: "Because of X, Y"
    lists: bool = False  # it takes noun phrases, of which there may be several
    kept: bool = False  # it is part of the clause that follows: "to save money"
    denies: bool = False  # it rules its cause out: "caused not by"
    split: str = ""  # both sides follow it, with this between them: "traced X to Y"
    before: str = ""
    not_before: str = ""
    after: str = ""
    not_after: str = ""
    test: Callable[[str, str], bool] | None = None

    def holds(self, before: str, after: str) -> bool:
        """Whether the phrase is causal between these words."""
        return not (
            pattern(_CHANGE_OF_SUBJECT).match(after)
            or (self.after and not pattern(self.after).match(after))
            or (self.not_after and pattern(self.not_after).match(after))
            or (self.split and not pattern(self.split).search(after))
            or (self.not_before and pattern(self.not_before).search(before))
            or (self.before and not pattern(self.before).search(before))
            or (self.test and not self.test(before, after))
        )


NOUN_NEXT = r"\b(?:the|an?|my|our|your|their|its|his|her|good|root|main|common|many|of|\w+'s) $"
PASSIVE = r"\b(?:is|are|was|were|been|be|being|got|get|gets|am|feel|felt|so)(?: \w+ly)? $|'[sm] $"
PERSON_ACTS = r"\b(?:i|we|you|he|she|they|who|to|let's|please)(?:'\w+)?(?: \w+ly| just| also)? $"
NO_SUBJECT = rf"{NOUN_NEXT}|{PASSIVE}|{PERSON_ACTS}|^\W*$"
NO_OBJECT = (
    r"(?:of|for|in|on|at|to|by|and|or|is|are|was|were|when|because|after|with|from|up|but)\b|\W"
)
SOMEONE = r"(?:me|us|him|her|them|(?:the |my |our )?\w+)"
# In "the reason the build is slow is the cache", it is the second "is" that parts the sides.
COPULA = (
    r"(?:\s(?:is|was|are|were|turned out to be)\b"
    r"(?: that| because(?: of)?|(?! (?!the |an? )(?:\S+ ){0,2}\w+(?::| is | was )))|:):?\s"
)


def is_reason(_before: str, after: str) -> bool:
    """The test of a signal that takes a whole clause."""
    return is_clause(after)


backward = partial(Signal, "caused_by", "effect")
forward = partial(Signal, "leads_to", "cause")
