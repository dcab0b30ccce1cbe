"""Separate what was chosen from the alternative that was rejected.

In "we use Postgres instead of MySQL" and "tea, not coffee", the rejected alternative is MySQL or
coffee. It is called the rival here.
"""

from typing import NamedTuple

from ecphora.language.gists import gist
from ecphora.language.grammar import pattern

# " instead of MySQL", ", not coffee". The rival ends at a comma or at a word such as "for" or "in".
_REJECTED_ALTERNATIVE = (
    r"(?i)(?<=\S),? (?P<connector>instead of|rather than|as opposed to|in place of|versus|vs\.?"
    r"|over|(?:and|but|(?<=, ))\s?not) (?P<rival>[^,]+?)(?=,| (?:for|in|on|at|as|when)\b|$)"
)
# "Over" has other meanings ("it ran over the weekend"). It introduces a rival only after a verb of
# choosing ("we picked Postgres over MySQL") or after a single word ("Postgres over MySQL").
_CHOICE_BEFORE_OVER = (
    r"(?i)\b(?:cho+s|pick|select|prefer|favou?r|opt|adopt|recommend|decid|settl)\w*"
    r"|\b(?:us(?:e|es|ed|ing)|(?:go|went|going|gone) (?:with|for))\b|^\S+$"
)
# The capitalised name that a reason opens with: "Adyen costs more", "nobody here knows Rust".
_NAME_OPENING_REASON = (
    r"(?:(?:nobody|no one|[a-z]+ (?:don't|do not|can't)) [a-z ]+)?(?P<name>[A-Z]\w+)"
)


class Choice(NamedTuple):
    """A clause split into its choice and the rival. The examples are for "we use A, not B"."""

    text: str  # the clause without the rival: "we use A"
    chosen: str = ""  # the last word before the rival: "A"
    rival: str = ""  # the rejected alternative: "B"


def read_choice(clause: str) -> Choice:
    """Split a clause at its rejected alternative. If it names none, only `text` is filled in."""
    for match in pattern(_REJECTED_ALTERNATIVE).finditer(clause):
        before, after = clause[: match.start()], clause[match.end() :]
        if match["connector"].lower() != "over" or pattern(_CHOICE_BEFORE_OVER).search(before):
            return Choice(before + after, chosen=before.split()[-1], rival=match["rival"])
    return Choice(clause)


def rejected_option_in(reason: str, decision: str) -> str:
    """The rejected alternative that the reason for a decision names, or "" if there is none.

    For the decision "we chose Stripe" and the reason "Adyen costs more", it is "Adyen".
    """
    decision_gist = gist(decision)
    match = pattern(_NAME_OPENING_REASON).match(reason)
    if not match or "choose" not in decision_gist.families or decision_gist.negated:
        return ""
    name = match["name"]
    return name if gist(name).words.isdisjoint(decision_gist.words) else ""
