"""Judge whether a value that stands where a secret might is one."""

import re

from ecphora.language.grammar import pattern

MASK = "[secret]"

HASH_OR_ID = re.compile(r"(?:sha\d+:)?[0-9a-f]{7,}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}", re.I)
# What stands for a secret in a template, or says that there is none.
PLACEHOLDER = (
    r"(?i)\[secret|\$[{(]|(?-i:\$[A-Z_][A-Z_\d]*$)|<(?:[a-z|/][^<>]*>|[a-z_-]*$)|\{[{\w]*\}|\{\{"
    r"|%\w+%|%\(|%s$|[*x.…•-]+$|your[-_ ]|(?:true|false|null|none|nil|undefined|required|optional"
    r"|string|n/a)$"
)
_VARIABLE = r"(?i)\$[a-z_]+$|\$\d$|\{"  # in code; in a table's cell, it may be a password
# Numbers, ports, versions, paths, hosts, addresses and terms such as "256-bit" and "SHA-256".
_ORDINARY = (
    r"(?i)[\d.:/,-]+(?:[a-z]{1,4}|/\w+)?$|v\d[\d.]*$|[~.]{0,2}/|\w+://|[a-z]*\d{1,4}-[a-z]+$"
    r"|[a-z\d@-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}(?::\d+)?$|(?-i:[A-Z]{2,6}-?\d{1,3}$)"
)


def is_stand_in(value: str) -> bool:
    return bool(pattern(PLACEHOLDER).match(value) or pattern(_VARIABLE).match(value))


def is_mixed(value: str) -> bool:
    return " " not in value and bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def looks_like_password(value: str) -> bool:
    """Whether it is unlike a word: it mixes letters with digits or with signs."""
    has_signs = re.search(r"[A-Za-z]", value) and re.search(r"[!#$%&*+=?^~<@]", value)
    is_odd = len(value) >= 6 and (is_mixed(value) or bool(has_signs))
    return is_odd and not is_stand_in(value) and not pattern(_ORDINARY).match(value)


def masked(found: re.Match[str]) -> str:
    """What a pattern matched, without its group named "value"."""
    start, end = (place - found.start() for place in found.span("value"))
    return found[0][:start] + MASK + found[0][end:]
