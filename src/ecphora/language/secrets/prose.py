"""Mask passwords in sentences: "the password for prod is ...", "... is my password"."""

import re

from ecphora.language.grammar import pattern
from ecphora.language.secrets.values import (
    is_placeholder_or_variable,
    looks_like_password,
    mask_value_group,
)

# For speed, the patterns are tried only on a text that has one of these strings.
_CLUES = ("pass", "pw", "pin", "login", "log in", "sign in", "cred", "secret", "token", "api key")
_PASSWORD_NOUN = r"(?:pass(?:word|wd|phrase|code)|pwd?|pin(?: code| number)?)"
_A_FEW_WORDS = r"(?: [\w'’./@-]++){1,6}?"
# One word, without the quotation marks around it or the punctuation after it.
_VALUE = r"[\"'`“‘]?(?P<value>[^\s\"'`“”‘’]{4,200}?)(?=[\"'`”’]|[.,;)]*(?:\s|$))"
# "the password for prod is now VALUE", "my PIN was reset to VALUE"
_NOUN_THEN_VALUE = (
    rf"(?i)\b(?P<name>{_PASSWORD_NOUN})(?: \([^()\n]{{1,40}}\))?"
    rf"(?: (?:for|of|on|to|at|in){_A_FEW_WORDS})?"
    r"(?:(?:'s| is| was| will be|(?: (?:has been|was|got))? (?:changed|set|reset) to| to)"
    rf"(?: (?:now|still|just))?:?| ?[:=]) {_VALUE}"
)
# "VALUE is my wifi password", but not "VALUE is the password manager"
_VALUE_THEN_NOUN = (
    r"(?i)(?<![^\s\"'`])(?P<value>[^\s\"'`]{4,200}+)[\"'`]? (?:is|was|as|for) "
    rf"(?:the|my|our|his|her|their|your|a)(?: [\w-]++){{0,2}}? (?P<name>{_PASSWORD_NOUN})\b"
    r"(?! (?:hash|polic|reset|manager))"
)
# A heading, a label or a list's item that ends so, and VALUE alone below it, perhaps as code.
# Obsidian writes a property as "password:: VALUE".
_NOUN_ABOVE_VALUE = (
    rf"(?im)\b(?P<name>{_PASSWORD_NOUN})(?::: ?|(?: is)?[:*_ ]{{0,4}}+\n\s{{0,20}}+"
    rf"(?:```\w{{0,20}}\n|[-*>] )?)(?=\S++[ \t]*+$){_VALUE}"
)
# "log in as admin / VALUE"
_USER_SLASH_VALUE = (
    rf"(?i)\b(?P<name>log ?in|sign in|creds|credentials)\b[^\n/]{{0,60}}[\w.@-] / {_VALUE}"
)
# "the credentials are admin and VALUE"
_USER_AND_VALUE = rf"(?i)\b(?P<name>creds|credentials) are [\w.@-]++ and {_VALUE}"
_STATED_VALUES = (
    _NOUN_THEN_VALUE,
    _NOUN_ABOVE_VALUE,
    _VALUE_THEN_NOUN,
    _USER_SLASH_VALUE,
    _USER_AND_VALUE,
)
# A word that probably describes the password in "the password is ...": a short word, or a word
# that starts or ends like "incorrect", "required" or "somewhere".
_DESCRIPTIVE_WORD = (
    r"(?i).{0,6}$|(?:un|in|non|mis)\w*$|correct$|default$|\w+[-_]\w+"
    r"|\w*(?:ed|en(?<!ein)|ing|ive|ble|al|ory|ary|[ae]nt|less|ous|ful|ic|ly|er|est|where|one|te)$"
)
_CLAUSE_END = r"[\"'`”’]?(?:[.,;!)]|[ \t]*(?:\n|$))"
_MENTION_OF_SECRET = r"(?i)(?:pass(?:word|wd|phrase)|\bpass is|secret|token|api key)s?(?![a-z])"
# A word with both cases and a digit, and also either two digits together ("Sk1pper2207"), a symbol
# ("Autumn!Fox9"), or letters and digits that alternate ("Tr0ub4dor9x").
_PASSWORD_LIKE_WORD = (
    r"(?<![^\s\"'`(])(?=[^\s\d]{0,60}\d)(?=[^\sa-z]{0,60}[a-z])(?=[^\sA-Z]{0,60}[A-Z])"
    r"(?=\S{0,60}?(?:\d\d\b|[!#$%&*?@]\w)|\d\d|(?:[A-Za-z]{1,9}+\d{1,9}+){3})"
    r"(?P<value>[A-Za-z\d!#$%&*?@]{8,60}+)(?=[\"'`.,;)]*+(?:\s|$))"
)
_PRODUCT_NAME = r"[A-Z][a-z]+\d{1,4}"  # "Ubuntu22"
# After "is", "try" or a colon, even a word that looks like a product's name is taken for a value.
_WORD_BEFORE_VALUE = r"(?i)(?:\b(?:is|was|to|try|use|pass\w*)|[:=\"'`])$"
_STATING_VERB = r"\b(?:is|was)\b|(?:set|changed) to"
_CONTEXT_CHARS = 80  # how far to look on each side of a word for a mention of a secret
_SENTENCE_BREAK = re.compile(r"[.?] |\n")


def mask_in_prose(text: str, lowered: str) -> str:
    if any(clue in lowered for clue in _CLUES):
        for regex in _STATED_VALUES:
            text = pattern(regex).sub(_mask_stated_value, text)
        text = pattern(_PASSWORD_LIKE_WORD).sub(_mask_if_sentence_mentions_secret, text)
    return text


def _mask_stated_value(match: re.Match[str]) -> str:
    value, noun = match["value"], match["name"].lower()
    if noun.startswith(("pin", "passcode")) and value.isdigit():
        return mask_value_group(match)
    if noun.startswith("pin") or is_placeholder_or_variable(value):
        return match[0]
    if _is_dictionary_password(match) or looks_like_password(value):
        return mask_value_group(match)
    return match[0]


def _is_dictionary_password(match: re.Match[str]) -> bool:
    """Whether an ordinary word is given as the password: "the password is swordfish."."""
    value = match["value"]
    if not value.isalnum() or pattern(_DESCRIPTIVE_WORD).match(value):
        return False
    value_is_last = match.end() == match.end("value")
    ends_clause = pattern(_CLAUSE_END).match(match.string, match.end()) is not None
    return value_is_last and ends_clause and pattern(_STATING_VERB).search(match[0]) is not None


def _mask_if_sentence_mentions_secret(word: re.Match[str]) -> str:
    """Mask a password-like word in any sentence about a password, however it is phrased."""
    start = max(word.start() - _CONTEXT_CHARS, 0)
    # Stripping the line break keeps a label on the line above in the same sentence.
    before = word.string[start : word.start()].rstrip()
    after = word.string[word.end() : word.end() + _CONTEXT_CHARS]
    if pattern(_PRODUCT_NAME).fullmatch(word[0]) and not pattern(_WORD_BEFORE_VALUE).search(before):
        return word[0]
    sentence = f"{_SENTENCE_BREAK.split(before)[-1]} {_SENTENCE_BREAK.split(after)[0]}"
    return mask_value_group(word) if pattern(_MENTION_OF_SECRET).search(sentence) else word[0]
