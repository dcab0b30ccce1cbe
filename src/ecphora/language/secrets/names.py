"""Secrets that are known by the name of their setting: `API_TOKEN=...`, `"password": "..."`."""

import re

from ecphora.language.secrets.values import (
    HASH_OR_ID,
    MASK,
    is_mixed,
    is_stand_in,
    looks_like_password,
)

_NAME_WORDS = ("pass", "pw", "psk", "secret", "token", "key", "credential", "_auth", "_pat")
_NAMED = re.compile(
    r"(?P<name>(?i:pass(?:word|wd|phrase)|[_.-]\w{0,8}?(?<!by|om|er)pass|pwd|[_.-]pw|\bpsk|secret|token|credentials?"
    r"|(?:api|access|account|private|secret|signing|encryption|master|auth)[ _-]?key(?:_base)?)"
    r"|_KEY|_AUTH|_PAT)"
    r"(?P<sign>\\?[\"'`*]{0,2}\]?[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:))\*{0,2}[ \t]{0,8}| is:? | )"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>[^\"'`\n]{1,4096}?)\\?(?P=quote)"
    r"|(?P<bare>[^\s\"'`]))"
)
# A value without quotes ends at a space, at the next `name=`, or at closing punctuation.
_BARE_VALUE = re.compile(r"""(?>(?:(?![&;,][\w ]{1,30}=|\\n|[.,;:)\]}]{1,4}(?:\s|$))[^\s"'`])*)""")
_ENOUGH_TO_JUDGE = 100
_CODE_OR_PATH = re.compile(
    r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[~.]{0,2}(?:/[a-z_.-][\w.-]{0,24})+/?$"
    r"|\w+://|[a-z_]*(?:password|secret|token|key)$|[A-Z_]*(?:PASSWORD|SECRET|TOKEN|KEY)$"
)
_OPTION = re.compile(r"(?<!\S)-[\w-]*$")
# The tokens that a language model reads, and values that are the name of a constant.
_NO_CREDENTIAL = re.compile(r"(?i)(?:\b|_)(?:stop|start|end|[be]os|pad|unk|sep|cls|mask)_token$")
_CONSTANT = re.compile(r"[A-Z]{1,12}(?:_[A-Z]{1,12})+")


def mask_named(text: str, lowered: str) -> str:
    if not any(word in lowered for word in _NAME_WORDS):
        return text
    pieces = []
    copied = position = 0
    while found := _NAMED.search(text, position):
        position = found.start("quoted" if found["quoted"] else "bare")
        value = found["quoted"] or _bare_value(text, position, position + _ENOUGH_TO_JUDGE)
        if value and _is_secret(found, value):
            pieces += [text[copied:position], MASK]
            position += len(found["quoted"] or _bare_value(text, position, len(text)))
            copied = position
    return "".join(pieces) + text[copied:]


def _bare_value(text: str, start: int, end: int) -> str:
    found = _BARE_VALUE.match(text, start, end)
    return found[0] if found else ""


def _is_secret(found: re.Match[str], value: str) -> bool:
    """The less that the words around a value look like a setting, the more random it must look."""
    name, sign = found["name"], found["sign"]
    if is_stand_in(value) or (not found["quoted"] and _CODE_OR_PATH.match(value)):
        return False
    is_password = any(word in name.lower() for word in ("pass", "pw", "psk"))
    mixed = is_mixed(value)
    whole_name = found.string[max(0, found.start() - 30) : found.end("name")]
    if name.lower() == "token" and (
        _CONSTANT.fullmatch(value) or _NO_CREDENTIAL.search(whole_name)
    ):
        return False
    if sign == " ":
        if _OPTION.search(whole_name):
            return (mixed and "--" in whole_name) or (
                is_password and bool(found["quoted"] or looks_like_password(value))
            )
        return mixed and len(value) >= 20 and not HASH_OR_ID.fullmatch(value)
    if name in ("_KEY", "_AUTH", "_PAT"):
        return mixed and len(value) >= 16
    is_setting = not sign.startswith(" is") and (found["quoted"] or sign == "=" or name.isupper())
    if is_password:
        return bool(is_setting) or (mixed and len(value) >= 6 and not _is_phrase(value))
    if is_setting:
        return len(value) >= (6 if mixed else 8) and " " not in value
    return mixed and len(value) >= 10 and not _is_phrase(value)


def _is_phrase(value: str) -> bool:
    """Such as "base64-encoded", "256-bit" or "SHA-256"."""
    return bool(re.fullmatch(r"[A-Za-z]*\d{1,4}-[a-z]+|[A-Z]{2,6}-?\d{1,3}", value))
