"""Decide whether a value is a real secret. The other modules of this package share these checks."""

import re

from ecphora.language.grammar import pattern

MASK = "[secret]"

# A hexadecimal hash ("3f78685", "sha256:ab12...") or a UUID.
HASH_OR_ID = re.compile(r"(?:sha\d+:)?[0-9a-f]{7,}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}", re.I)
# What a template has in place of a secret ("${TOKEN}", "<your key>", "{{key}}", "%s", "****"), a
# value that is already masked, or a word such as "null" or "required".
PLACEHOLDER = (
    r"(?i)\[secret|\$[{(]|(?-i:\$[A-Z_][A-Z_\d]*$)|<(?:[a-z|/][^<>]*>|[a-z_-]*$)|\{[{\w]*\}|\{\{"
    r"|%\w+%|%\(|%s$|[*x.…•-]+$|your[-_ ]|(?:true|false|null|none|nil|undefined|required|optional"
    r"|string|n/a)$"
)
# "$token", "$1" or "{name}". These are kept out of `PLACEHOLDER` because a table's cell never
# contains a variable: there, "$unshine" is a password.
_VARIABLE = r"(?i)\$[a-z_]+$|\$\d$|\{"
# Numbers, ports, versions, paths, URLs, hosts, emails, and terms such as "256-bit" and "SHA-256".
_HARMLESS_VALUE = (
    r"(?i)[\d.:/,-]+(?:[a-z]{1,4}|/\w+)?$|v\d[\d.]*$|[~.]{0,2}/|\w+://|[a-z]*\d{1,4}-[a-z]+$"
    r"|[a-z\d@-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}(?::\d+)?$|(?-i:[A-Z]{2,6}-?\d{1,3}$)"
)
_MIN_PASSWORD_CHARS = 6


def is_placeholder_or_variable(value: str) -> bool:
    return bool(pattern(PLACEHOLDER).match(value) or pattern(_VARIABLE).match(value))


def mixes_letters_and_digits(value: str) -> bool:
    """Whether a value is one word with both a letter and a digit."""
    return " " not in value and bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def looks_like_password(value: str) -> bool:
    """Whether a value mixes letters with digits or symbols, and is not a version, path or host."""
    if len(value) < _MIN_PASSWORD_CHARS:
        return False
    has_letter_and_symbol = re.search(r"[A-Za-z]", value) and re.search(r"[!#$%&*+=?^~<@]", value)
    if not (mixes_letters_and_digits(value) or has_letter_and_symbol):
        return False
    return not is_placeholder_or_variable(value) and not pattern(_HARMLESS_VALUE).match(value)


def mask_value_group(match: re.Match[str]) -> str:
    """The matched text, with its group named "value" replaced by the mask."""
    start, end = (position - match.start() for position in match.span("value"))
    return match[0][:start] + MASK + match[0][end:]
