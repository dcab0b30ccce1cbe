"""Part what was chosen from what was passed over: "Postgres over MySQL", "tea, not coffee"."""

from typing import NamedTuple

from ecphora.language.gists import gist
from ecphora.language.grammar import pattern

_RIVAL = (
    r"(?i)(?<=\S),? (?P<mark>instead of|rather than|as opposed to|in place of|versus|vs\.?|over"
    r"|(?:and|but|(?<=, ))\s?not) (?P<rival>[^,]+?)(?=,| (?:for|in|on|at|as|when)\b|$)"
)
# "Over" names a rival only after a choice, or in a bare "why Postgres over MySQL?".
_CHOOSES = (
    r"(?i)\b(?:cho+s|pick|select|prefer|favou?r|opt|adopt|recommend|decid|settl)\w*"
    r"|\b(?:us(?:e|es|ed|ing)|(?:go|went|going|gone) (?:with|for))\b|^\S+$"
)
_SPOKEN_AGAINST = r"(?:(?:nobody|no one|[a-z]+ (?:don't|do not|can't)) [a-z ]+)?(?P<name>[A-Z]\w+)"


class Choice(NamedTuple):
    text: str  # the clause without its rival
    chosen: str = ""  # the last word of what was preferred
    rival: str = ""


def read_choice(clause: str) -> Choice:
    for found in pattern(_RIVAL).finditer(clause):
        before = clause[: found.start()]
        if found["mark"].lower() != "over" or pattern(_CHOOSES).search(before):
            return Choice(before + clause[found.end() :], before.split()[-1], found["rival"])
    return Choice(clause)


def rival_in(reason: str, decision: str) -> str:
    """The name that the reason for a choice speaks against: "Stripe, since Adyen is dear"."""
    chosen = gist(decision)
    found = pattern(_SPOKEN_AGAINST).match(reason)
    if not found or "choose" not in chosen.families or chosen.negated:
        return ""
    return found["name"] if gist(found["name"]).words.isdisjoint(chosen.words) else ""
