"""Find the memory which says who changed the thing that a problem is blamed on.

One memory says "the outage was caused by a broken JWT config", and another says "Alice edited the
JWT config". No word such as "because" connects the two. `blamed_thing` takes "JWT config" from the
first memory, and `find_change_to` recognises the second.
"""

from ecphora.language.causes.boundaries import trim_clause
from ecphora.language.gists import gist
from ecphora.language.grammar import AUXILIARIES, WORD, Range, lowered, pattern
from ecphora.language.sentences import sentences
from ecphora.language.trouble import TROUBLE
from ecphora.language.words import tokens

_CHANGE_VERBS = """changed edited modified updated upgraded downgraded bumped altered tweaked
    touched rewrote replaced rotated renamed moved deleted removed disabled reconfigured
    overwrote merged deployed added installed"""
# Words that say what is wrong with a thing or was done to it, and are not part of its name.
_FAILURE_WORDS = f"""{_CHANGE_VERBS} broken bad wrong invalid faulty corrupt misconfigured
    missing gone new recent typo mistake error bug"""
_CHANGE_VERB = rf"(?:{'|'.join(_CHANGE_VERBS.split())})"
# "alice edited the jwt config on friday": the `actor` is "alice", the `thing` "the jwt config".
_ACTIVE_CHANGE = (
    rf"(?P<actor>(?:[\w@'-]+,? ){{0,5}}?)(?:(?:made|pushed|merged) (?:\w+ ){{0,2}}changes? to"
    rf"|{_CHANGE_VERB}) (?P<thing>[^,;:(]+?)"
    r"(?= (?:on|in|at|to|from|for|with|without|during|before|while"
    r"|and|but|so|because|yesterday|today|earlier|last|this)\b|[,;:(]|\W*$)"
)
# "the jwt config was edited by alice"
_PASSIVE_CHANGE = rf"(?P<thing>[^,;:(]+?) (?:was|were|got) {_CHANGE_VERB} by "
# The change is denied or uncertain ("never", "maybe"), or came after the problem ("to fix it").
_UNCERTAIN_OR_REPAIR = (
    r"\?|\b(?:not|never|nobody|no one|if|unless|whether|maybe|perhaps|almost|nearly|thinks?"
    r"|[cw]ould|should|might|may|thought|fix\w*|back|after\w*|resolv\w+|restor\w+)\b"
)
# One of these just before the verb means that no actor is named: "was edited", "the edited config".
_NOT_ACTOR_WORDS = (AUXILIARIES - {"has", "have", "had"}) | {"the", "a", "an", "been", "got"}


def blamed_thing(cause: str, effect: str) -> str:
    """The thing that a cause names: "JWT config" for "a broken JWT config".

    Returns "" unless the cause or the effect reports a problem.
    """
    if not pattern(TROUBLE).search(f"{effect} {cause}".lower()):
        return ""
    failure_stems = gist(_FAILURE_WORDS).words
    return " ".join(word for word in tokens(cause) if gist(word).words - failure_stems)


def find_change_to(thing: str, text: str) -> Range | None:
    """The first sentence of a text which says that someone changed exactly this thing.

    A change that was made to repair the thing does not count.
    """
    lower_text = lowered(text)
    for start, end in sentences(text):
        changed_thing = _changed_thing(lower_text[start:end])
        if changed_thing and gist(changed_thing).words == gist(thing.lower()).words:
            return trim_clause(lower_text, start, end)
    return None


def _changed_thing(sentence: str) -> str:
    """What a lower-case sentence says that someone changed, or "" if it reports no change."""
    if pattern(_UNCERTAIN_OR_REPAIR).search(sentence):
        return ""
    if change := pattern(_PASSIVE_CHANGE).match(sentence):
        return change["thing"]
    if change := pattern(_ACTIVE_CHANGE).match(sentence):
        words_before_verb = WORD.findall(change["actor"])[-2:]
        if _NOT_ACTOR_WORDS.isdisjoint(words_before_verb):
            return change["thing"]
    return ""
