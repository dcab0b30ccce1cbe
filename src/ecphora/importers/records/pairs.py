"""Write a record's fields as text: "name: Ana; pets: (name: Rex; age: 3), (name: Tom)"."""

from collections.abc import Mapping
from typing import Any

from ecphora.errors import InputError
from ecphora.language.secrets import MASK
from ecphora.language.secrets.tables import is_secret_field

MAX_DEPTH = 50  # of lists and objects within one another


class Unnamed(str):
    """Stands for the name of a column in a table that has no header. It is not written."""


def is_empty(value: object) -> bool:
    return value in (None, [], {}) or (isinstance(value, str) and not value.strip())


def masked(record: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that have a value, with each secret masked that a field's name gives away.

    That must be done before they are joined, while it is certain which name a value is under.
    """
    return dict(_masked(record, (), 0))


def _masked(value: Any, names: tuple[str, ...], depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise InputError(f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(value, list):
        return [_masked(part, names, depth + 1) for part in value if not is_empty(part)]
    if not isinstance(value, Mapping):
        text = _scalar(value)
        if not isinstance(value, bool) and any(is_secret_field(name, text) for name in names):
            return MASK
        return value if isinstance(value, int) else text
    fields, previous = {}, None
    for name, part in value.items():
        # In a table of settings, a value's name is in the cell before it.
        is_setting = isinstance(name, Unnamed) or name.lower() == "value"
        own_name = previous if is_setting and isinstance(previous, str) else name
        if not is_empty(part):
            fields[name] = _masked(part, (*names, own_name), depth + 1)
        previous = part
    return fields


def as_pairs(fields: Mapping[str, Any]) -> str:
    return "; ".join(
        as_text(value) if isinstance(name, Unnamed) else f"{name}: {as_text(value)}"
        for name, value in fields.items()
    )


def as_text(value: object) -> str:
    if isinstance(value, dict):
        return f"({as_pairs(value)})"
    if isinstance(value, list):
        parts = (
            f"({as_text(part)})" if isinstance(part, list) else as_text(part) for part in value
        )
        return ", ".join(parts)
    return _scalar(value)


def _scalar(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value).strip()
