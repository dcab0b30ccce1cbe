"""Mask secrets that follow the name of a setting: `API_TOKEN=...`, `"password": "..."`."""

import re

from ecphora.language.grammar import pattern
from ecphora.language.secrets.values import (
    HASH_OR_ID,
    MASK,
    is_placeholder_or_variable,
    looks_like_password,
    mixes_letters_and_digits,
)

# For speed, `_SETTING` is tried only on a text that has one of these strings.
_CLUES = ("pass", "pw", "psk", "secret", "token", "key", "credential", "_auth", "_pat")
# The end of a setting's name ("password", "api_key", "_PAT"), a separator ("=", ": ", " is " or a
# space), and then a quoted value or the first character of an unquoted value. The look-behind
# before "pass" rules out "bypass", "compass" and "overpass".
_SETTING = re.compile(
    r"(?P<name>(?i:pass(?:word|wd|phrase)|[_.-]\w{0,8}?(?<!by|om|er)pass|pwd|[_.-]pw|\bpsk|secret|token|credentials?"
    r"|(?:api|access|account|private|secret|signing|encryption|master|auth)[ _-]?key(?:_base)?)"
    r"|_KEY|_AUTH|_PAT)"
    r"(?P<separator>\\?[\"'`*]{0,2}\]?[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:))\*{0,2}[ \t]{0,8}| is:? | )"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>[^\"'`\n]{1,4096}?)\\?(?P=quote)"
    r"|(?P<unquoted>[^\s\"'`]))"
)
# A value without quotes ends at a space, at the next `name=`, or at closing punctuation.
_UNQUOTED_VALUE = re.compile(
    r"""(?>(?:(?![&;,][\w ]{1,30}=|\\n|[.,;:)\]}]{1,4}(?:\s|$))[^\s"'`])*)"""
)
# Values that only refer to a secret: "get_key(", "config.token", "/run/secret", "db_password".
_CODE_OR_PATH = re.compile(
    r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[~.]{0,2}(?:/[a-z_.-][\w.-]{0,24})+/?$"
    r"|\w+://|[a-z_]*(?:password|secret|token|key)$|[A-Z_]*(?:PASSWORD|SECRET|TOKEN|KEY)$"
)
# "--api-key", at the end of the text that is searched.
_COMMAND_LINE_OPTION = re.compile(r"(?<!\S)-[\w-]*$")
# Names such as "eos_token" and "STOP_TOKEN" are about a language model's tokens, not credentials.
_LANGUAGE_MODEL_TOKEN = re.compile(
    r"(?i)(?:\b|_)(?:stop|start|end|[be]os|pad|unk|sep|cls|mask)_token$"
)
_CONSTANT_NAME = re.compile(r"[A-Z]{1,12}(?:_[A-Z]{1,12})+")  # "END_OF_REPLY"
# "base64-encoded", "256-bit", "SHA-256"
_TECHNICAL_TERM = r"[A-Za-z]*\d{1,4}-[a-z]+|[A-Z]{2,6}-?\d{1,3}"

_MAX_JUDGED_CHARS = 100  # an unquoted value is judged by its start, and then masked to its end
_NAME_PREFIX_CHARS = 30  # how far before "token" to look for the rest of its name, such as "eos_"

# The shortest value that is masked in each case. The less the text around a value looks like a
# setting, the longer the value must be. Hand-set, and checked by tests/language/test_secrets.py.
_MIN_CHARS_ASSIGNED = 6  # TOKEN=abc123
_MIN_CHARS_ASSIGNED_WORD = 8  # TOKEN=swordfish
_MIN_CHARS_STATED_PASSWORD = 6  # password: abc123
_MIN_CHARS_STATED_KEY = 10  # the token is abc123def4
_MIN_CHARS_GENERIC_NAME = 16  # STRIPE_KEY=..., since "_KEY" also ends names like SORT_KEY
_MIN_CHARS_NO_SEPARATOR = 20  # use the token ...


def mask_settings(text: str, lowered: str) -> str:
    if not any(clue in lowered for clue in _CLUES):
        return text
    pieces = []
    copied_up_to = position = 0
    while match := _SETTING.search(text, position):
        quoted = match["quoted"]
        position = match.start("quoted" if quoted else "unquoted")
        value = quoted or _unquoted_value(text, position, position + _MAX_JUDGED_CHARS)
        if value and _is_secret(match, value):
            pieces += [text[copied_up_to:position], MASK]
            position += len(quoted or _unquoted_value(text, position, len(text)))
            copied_up_to = position
    return "".join(pieces) + text[copied_up_to:]


def _unquoted_value(text: str, start: int, end: int) -> str:
    match = _UNQUOTED_VALUE.match(text, start, end)
    return match[0] if match else ""


def _is_secret(setting: re.Match[str], value: str) -> bool:
    """Whether the value after a match of `_SETTING` is a secret."""
    name, separator, is_quoted = setting["name"], setting["separator"], bool(setting["quoted"])
    if is_placeholder_or_variable(value) or (not is_quoted and _CODE_OR_PATH.match(value)):
        return False
    if name.lower() == "token" and (
        _CONSTANT_NAME.fullmatch(value) or _LANGUAGE_MODEL_TOKEN.search(_name_with_prefix(setting))
    ):
        return False
    if separator == " ":
        return _is_secret_after_space(setting, value)
    is_mixed = mixes_letters_and_digits(value)
    if name in ("_KEY", "_AUTH", "_PAT"):
        return is_mixed and len(value) >= _MIN_CHARS_GENERIC_NAME
    is_password = _names_password(name)
    # `token=x`, `token: "x"` and `TOKEN: x` are assignments. `token: x` may be a sentence.
    if not separator.startswith(" is") and (is_quoted or separator == "=" or name.isupper()):
        min_chars = _MIN_CHARS_ASSIGNED if is_mixed else _MIN_CHARS_ASSIGNED_WORD
        return is_password or (len(value) >= min_chars and " " not in value)
    min_chars = _MIN_CHARS_STATED_PASSWORD if is_password else _MIN_CHARS_STATED_KEY
    return is_mixed and len(value) >= min_chars and not pattern(_TECHNICAL_TERM).fullmatch(value)


def _is_secret_after_space(setting: re.Match[str], value: str) -> bool:
    """Judge a value in an option ("--password hunter2") or in a sentence ("the token abc...")."""
    is_mixed, name_with_prefix = mixes_letters_and_digits(value), _name_with_prefix(setting)
    if not _COMMAND_LINE_OPTION.search(name_with_prefix):
        is_long = len(value) >= _MIN_CHARS_NO_SEPARATOR
        return is_mixed and is_long and not HASH_OR_ID.fullmatch(value)
    if is_mixed and "--" in name_with_prefix:
        return True
    is_quoted = bool(setting["quoted"])
    return _names_password(setting["name"]) and (is_quoted or looks_like_password(value))


def _names_password(name: str) -> bool:
    return any(word in name.lower() for word in ("pass", "pw", "psk"))


def _name_with_prefix(setting: re.Match[str]) -> str:
    return setting.string[max(0, setting.start() - _NAME_PREFIX_CHARS) : setting.end("name")]
