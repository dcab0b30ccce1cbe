"""Define a signal: a phrase, such as "because" or "led to", that joins a cause to an effect.

Most such phrases have other uses too ("since Monday"), so a `Signal` carries the conditions under
which its phrase is causal. The cause and the effect are called the two sides of the signal.

The tables in `effect_first`, `cause_first` and `other_signals` pair phrases with signals, and share
the regular expressions at the end of this file.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from ecphora.language.grammar import is_clause, pattern

_NEW_TOPIC = (
    r"any(?:ways?|how|hoo)|by the way|btw|incidentally|moving on|in other news"
    r"|on (?:another|a different|an unrelated) (?:note|topic)|where was i"
)
# A change of topic. A "so" or "because" just before it only fills a pause: "so, anyway, ...".
_CHANGE_OF_TOPIC = (
    r"\W*+(?:(?:well|um+|uh+|yeah|ok(?:ay)?|like)\W++){0,3}"
    rf"(?:{_NEW_TOPIC}|(?:yeah|whatever)\b\W*(?:$|,))(?!\w)"
)
_LEAD_IN_CHARS = 30


class Signal(NamedTuple):
    """When a phrase is causal, and how to find its cause and effect in the sentence."""

    kind: str  # the `Cause.kind` that it gives
    first_side: Literal["cause", "effect"]  # which side is normally said first

    # How to read the sentence.
    is_verb: bool = False  # the first side is the phrase's subject: "X caused Y"
    can_open_sentence: bool = False  # the sides can come in reverse order: "Because of X, Y"
    takes_list: bool = False  # the cause can be several noun phrases: "due to a storm and a strike"
    keeps_phrase: bool = False  # the phrase is part of the second side: "to save money"
    denies: bool = False  # the phrase rules its cause out: "caused not by"
    # If both sides follow the phrase, a regular expression for what is between them: the " to " of
    # "traced X to Y".
    separator: str = ""

    # Conditions, as regular expressions for lower-case text. An empty one is ignored.
    before: str = ""  # must occur in the text before the phrase; with `$`, directly before it
    not_before: str = ""  # must not occur there
    after: str = ""  # must match at the start of the text after the phrase
    not_after: str = ""  # must not match there
    test: Callable[[str, str], bool] | None = None  # must accept the texts before and after

    def applies(self, before: str, after: str) -> bool:
        """Whether every condition is met by the text before the phrase and the text after it."""
        return not (
            pattern(_CHANGE_OF_TOPIC).match(after)
            or (self.after and not pattern(self.after).match(after))
            or (self.not_after and pattern(self.not_after).match(after))
            or (self.separator and not pattern(self.separator).search(after))
            or (self.not_before and pattern(self.not_before).search(before))
            or (self.before and not pattern(self.before).search(before))
            or (self.test and not self.test(before, after))
        )


def opens_new_topic(text: str, start: int) -> bool:
    """Whether the clause at `start` is introduced by words such as "anyway" or "by the way"."""
    lead_in = text[max(0, start - _LEAD_IN_CHARS) : start].lower()
    opening = text[start : start + _LEAD_IN_CHARS].lower()
    return bool(
        pattern(rf"\b(?:{_NEW_TOPIC})[, ]*$").search(lead_in)
        or pattern(rf"(?:so\W+)?(?:{_NEW_TOPIC})\b").match(opening)
    )


# Shorthands for the two commonest kinds of signal.
caused_by = partial(Signal, "caused_by", "effect")
leads_to = partial(Signal, "leads_to", "cause")


def is_followed_by_clause(_before: str, after: str) -> bool:
    """A `Signal.test` for a phrase that needs a subject and verb after it: "now that it works"."""
    return is_clause(after)


# For `not_before`. Each matches the end of the text before a phrase.
# The phrase is a noun here: "the cause", "our results".
NOUN_EXPECTED = r"\b(?:the|an?|my|our|your|their|its|his|her|good|root|main|common|many|of|\w+'s) $"
# The phrase is a passive verb or an adjective here: "was delayed", "I'm exhausted".
_PASSIVE = r"\b(?:is|are|was|were|been|be|being|got|get|gets|am|feel|felt|so)(?: \w+ly)? $|'[sm] $"
# The phrase is something that a person does: "we just enabled", "please fix".
_PERSON_AS_SUBJECT = (
    r"\b(?:i|we|you|he|she|they|who|to|let's|please)(?:'\w+)?(?: \w+ly| just| also)? $"
)
# Any of the three patterns above, or no text: the verb has no subject that could be a cause.
NO_CAUSE_AS_SUBJECT = rf"{NOUN_EXPECTED}|{_PASSIVE}|{_PERSON_AS_SUBJECT}|^\W*$"

# For `not_after`: the verb has no object that could be an effect, as in "it crashed on Monday".
NO_OBJECT = (
    r"(?:of|for|in|on|at|to|by|and|or|is|are|was|were|when|because|after|with|from|up|but)\b|\W"
)
# For `after`: the object in "forced us to" or "forced the team to".
SOMEONE = r"(?:me|us|him|her|them|(?:the |my |our )?\w+)"
# For `separator`: the "is", "was" or colon between two sides. It skips an "is" that has another
# soon after it, so "the reason the build is slow is the cache" is split at the second "is".
IS_OR_COLON = (
    r"(?:\s(?:is|was|are|were|turned out to be)\b"
    r"(?: that| because(?: of)?|(?! (?!the |an? )(?:\S+ ){0,2}\w+(?::| is | was )))|:):?\s"
)
