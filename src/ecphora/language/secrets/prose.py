"""Passwords that a sentence gives away: "the password for prod is ...", "... is my password"."""

import re

from ecphora.language.grammar import pattern
from ecphora.language.secrets.values import is_stand_in, looks_like_password, masked

_CLUES = ("pass", "pw", "pin", "login", "log in", "sign in", "cred", "secret", "token", "api key")
_PASSWORD = r"(?:pass(?:word|wd|phrase|code)|pwd?|pin(?: code| number)?)"
_WORDS = r"(?: [\w'’./@-]++){1,6}?"
_VALUE = r"[\"'`“‘]?(?P<value>[^\s\"'`“”‘’]{4,200}?)(?=[\"'`”’]|[.,;)]*(?:\s|$))"
_VALUE_FOLLOWS = (
    rf"(?i)\b(?P<name>{_PASSWORD})(?: \([^()\n]{{1,40}}\))?(?: (?:for|of|on|to|at|in){_WORDS})?"
    r"(?:(?:'s| is| was| will be|(?: (?:has been|was|got))? (?:changed|set|reset) to| to)"
    rf"(?: (?:now|still|just))?:?| ?[:=]) {_VALUE}"
)
_VALUE_LEADS = (
    r"(?i)(?<![^\s\"'`])(?P<value>[^\s\"'`]{4,200}+)[\"'`]? (?:is|was|as|for) "
    rf"(?:the|my|our|his|her|their|your|a)(?: [\w-]++){{0,2}}? (?P<name>{_PASSWORD})\b"
    r"(?! (?:hash|polic|reset|manager))"
)
_PAIR = rf"(?i)\b(?P<name>log ?in|sign in|creds|credentials)\b[^\n/]{{0,60}}[\w.@-] / {_VALUE}"
_BOTH = rf"(?i)\b(?P<name>creds|credentials) are [\w.@-]++ and {_VALUE}"
# What is said of a password, rather than being one: "required", "incorrect", "somewhere".
_DESCRIPTION = (
    r"(?i).{0,6}$|(?:un|in|non|mis)\w*$|correct$|default$|\w+[-_]\w+"
    r"|\w*(?:ed|en(?<!ein)|ing|ive|ble|al|ory|ary|[ae]nt|less|ous|ful|ic|ly|er|est|where|one|te)$"
)
_ENDS_CLAUSE = r"[\"'`”’]?(?:[.,;!)]|[ \t]*(?:\n|$))"
_SPEAKS_OF_ONE = r"(?i)(?:pass(?:word|wd|phrase)|\bpass is|secret|token|api key)s?(?![a-z])"
# Letters of both cases with a run of digits or a sign, as password rules demand; or a random key.
_MADE_UP = (
    r"(?<![^\s\"'`(])(?=[^\s\d]{0,60}\d)(?=[^\sa-z]{0,60}[a-z])(?=[^\sA-Z]{0,60}[A-Z])"
    r"(?=\S{0,60}?(?:\d\d\b|[!#$%&*?@]\w)|\d\d|(?:[A-Za-z]{1,9}+\d{1,9}+){3})"
    r"(?P<value>[A-Za-z\d!#$%&*?@]{8,60}+)(?=[\"'`.,;)]*+(?:\s|$))"
)
_MAY_BE_A_PRODUCT = r"[A-Z][a-z]+\d{1,4}"  # "Ubuntu22"
_INTRODUCES = r"(?i)(?:\b(?:is|was|to|try|use|pass\w*)|[:=\"'`])$"
_NEAR = 80  # characters
_SENTENCE_BREAK = re.compile(r"[.?] |\n")


def mask_in_prose(text: str, lowered: str) -> str:
    if any(clue in lowered for clue in _CLUES):
        for source in (_VALUE_FOLLOWS, _VALUE_LEADS, _PAIR, _BOTH):
            text = pattern(source).sub(_mask, text)
        text = pattern(_MADE_UP).sub(_mask_if_spoken_of, text)
    return text


def _mask_if_spoken_of(found: re.Match[str]) -> str:
    """However a sentence is built, a word like that is the password that the sentence speaks of."""
    start = max(found.start() - _NEAR, 0)
    before = found.string[start : found.start()].rstrip()  # a label may be on the line above
    after = found.string[found.end() : found.end() + _NEAR]
    sentence = f"{_SENTENCE_BREAK.split(before)[-1]} {_SENTENCE_BREAK.split(after)[0]}"
    if pattern(_MAY_BE_A_PRODUCT).fullmatch(found[0]) and not pattern(_INTRODUCES).search(before):
        return found[0]
    return masked(found) if pattern(_SPEAKS_OF_ONE).search(sentence) else found[0]


def _mask(found: re.Match[str]) -> str:
    value, name = found["value"], found["name"].lower()
    if name.startswith(("pin", "passcode")) and value.isdigit():
        return masked(found)
    if name.startswith("pin") or is_stand_in(value):
        return found[0]
    is_stated = re.search(r"\b(?:is|was)\b|(?:set|changed) to", found[0]) is not None
    is_last = pattern(_ENDS_CLAUSE).match(found.string, found.end()) is not None
    is_word = value.isalnum() and not pattern(_DESCRIPTION).match(value)
    is_plain = is_stated and is_last and is_word and found.end() == found.end("value")
    return masked(found) if is_plain or looks_like_password(value) else found[0]
