"""Find who changed the thing that some trouble is blamed on. No word ties the two together."""

from ecphora.language.causes.edges import trimmed
from ecphora.language.causes.guards import TROUBLE
from ecphora.language.gists import gist
from ecphora.language.grammar import AUXILIARIES, WORD, Range, lowered, pattern
from ecphora.language.sentences import sentences
from ecphora.language.words import tokens

_CHANGED = """changed edited modified updated upgraded downgraded bumped altered tweaked touched
    rewrote replaced rotated renamed moved deleted removed disabled reconfigured overwrote merged
    deployed added installed"""
_AMISS = f"""{_CHANGED} broken bad wrong invalid faulty corrupt misconfigured missing gone
    new recent typo mistake error bug"""
_VERB = rf"(?:{'|'.join(_CHANGED.split())})"
_DEED = (
    rf"(?P<doer>(?:[\w@'-]+,? ){{0,5}}?)(?:(?:made|pushed|merged) (?:\w+ ){{0,2}}changes? to"
    rf"|{_VERB}) (?P<thing>[^,;:(]+?)(?= (?:on|in|at|to|from|for|with|without|during|before|while"
    r"|and|but|so|because|yesterday|today|earlier|last|this)\b|[,;:(]|\W*$)"
)
_PASSIVE_DEED = rf"(?P<thing>[^,;:(]+?) (?:was|were|got) {_VERB} by "
_NOT_DONE = (
    r"\?|\b(?:not|never|nobody|no one|if|unless|whether|maybe|perhaps|almost|nearly|thinks?"
    r"|[cw]ould|should|might|may|thought|fix\w*|back|after\w*|resolv\w+|restor\w+)\b"
)
_NO_DOER = (AUXILIARIES - {"has", "have", "had"}) | {"the", "a", "an", "been", "got"}


def blamed_thing(cause: str, effect: str) -> str:
    """The "JWT config" of "a broken JWT config", or nothing if no trouble is told of."""
    if not pattern(TROUBLE).search(f"{effect} {cause}".lower()):
        return ""
    amiss = gist(_AMISS).words
    return " ".join(word for word in tokens(cause) if gist(word).words - amiss)


def change_to(thing: str, text: str) -> Range | None:
    """The sentence which reports that someone changed this very thing, and not to mend it."""
    lower = lowered(text)
    for start, end in sentences(text):
        changed = _changed_in(lower[start:end])
        if changed and gist(changed).words == gist(thing.lower()).words:
            return trimmed(lower, start, end)
    return None


def _changed_in(sentence: str) -> str:
    if pattern(_NOT_DONE).search(sentence):
        return ""
    if deed := pattern(_PASSIVE_DEED).match(sentence):
        return deed["thing"]
    deed = pattern(_DEED).match(sentence)
    return deed["thing"] if deed and _NO_DOER.isdisjoint(WORD.findall(deed["doer"])[-2:]) else ""
