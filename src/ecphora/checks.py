"""Validate users' arguments, in the same way for the library, the command line and the servers.

Each check returns the value in its normal form, or raises an `InputError`. Its `name` argument is
what the error message calls the value.
"""

import contextlib
import json
import math
import numbers
import reprlib
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from ecphora import settings
from ecphora.errors import InputError

NO_LIMIT = 2**40  # pass it as `highest` to `count` when there is no real upper limit

_MAX_DATA_DEPTH = 100  # levels of nested lists and dicts


def text(value: object, name: str = "text", max_chars: int = settings.MAX_TEXT_CHARS) -> str:
    """Text that is not blank and can be stored exactly as it is."""
    string = _string(value, name, max_chars)
    if not string.strip():
        raise InputError(f"The {name} is empty: give some words.")
    return _encodable(string, name)


def cue(value: object, name: str = "cue") -> str:
    """Text to search by. It is never stored, so invalid Unicode is just replaced by "?"."""
    string = _string(value, name, settings.MAX_CUE_CHARS)
    if not string.strip():
        raise InputError(f"The {name} is empty: give some words.")
    return string.encode(errors="replace").decode()


def label(value: object, name: str) -> str:
    """A short text, such as a speaker or a tag. An integer is accepted: 42 becomes "42"."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        value = str(value)
    return text(value, name, settings.MAX_LABEL_CHARS)


def optional_label(value: object, name: str) -> str | None:
    return None if value is None else label(value, name)


def labels(value: object, name: str) -> tuple[str, ...]:
    """A list of labels, in order and without duplicates. A single string counts as one label."""
    if value is None:
        return ()
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, Iterable) or isinstance(value, bytes | Mapping):
        raise InputError(f"The {name} must be a list of strings, not {type(value).__name__}.")
    distinct = tuple(dict.fromkeys(label(item, f"item in {name}") for item in value))
    if len(distinct) > settings.MAX_LABELS:
        raise InputError(f"There are {len(distinct)} {name}; the limit is {settings.MAX_LABELS}.")
    return distinct


def ids(value: object, name: str) -> frozenset[str]:
    """A set of ids. A single string counts as one id."""
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, Iterable):
        raise InputError(f"The {name} argument must be a list of ids, not {type(value).__name__}.")
    return frozenset(label(item, f"id in {name}") for item in value)


def context(value: object) -> dict[str, str]:
    """A map of strings, such as {"project": "shop"}."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InputError(f"The context must be a map of strings, not {type(value).__name__}.")
    if len(value) > settings.MAX_LABELS:
        raise InputError(f"The context has more than {settings.MAX_LABELS} names.")
    return {
        label(name, "name in context"): label(item, f"value of {name!r} in context")
        for name, item in value.items()
    }


def brain_name(value: object) -> str:
    """A brain's name. Names that start with a dot are reserved for Ecphora's internal brains."""
    name = text(value, "brain's name", settings.MAX_BRAIN_NAME_CHARS)
    if name.startswith(".") or not name.isprintable():
        raise InputError(f"A brain's name must be printable and not start with a dot: {name!r}.")
    return name


def number(value: object, name: str, lowest: float = 0.0, highest: float = 1.0) -> float:
    """A finite number within bounds."""
    untyped: Any = value  # mypy can't compare a `numbers.Real`
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    with contextlib.suppress(OverflowError):  # from an int that is too large for a float
        if is_number and lowest <= untyped <= highest and math.isfinite(untyped):
            return float(untyped)
    raise InputError(
        f"The {name} must be a number from {lowest:g} to {highest:g}: {_short_repr(value)}."
    )


def count(value: object, name: str, lowest: int = 1, highest: int = settings.MAX_HITS) -> int:
    """A whole number within bounds."""
    untyped: Any = value  # mypy can't compare a `numbers.Integral`
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if is_whole and lowest <= untyped <= highest:
        return int(untyped)
    raise InputError(
        f"The {name} must be a whole number from {lowest} to {highest:,}: {_short_repr(value)}."
    )


def flag(value: object, name: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"The {name} argument must be true or false: {_short_repr(value)}.")
    return value


def moment(value: object, name: str, zone: tzinfo) -> datetime:
    """Convert a datetime, a date or ISO text to UTC. A value with no time zone is in `zone`."""
    return local_moment(value, name, zone)[0]


def local_moment(value: object, name: str, zone: tzinfo) -> tuple[datetime, int]:
    """The time in UTC, and the value's original UTC offset in seconds: 3600 for +01:00."""
    original = value
    try:
        if isinstance(value, str):
            value = datetime.fromisoformat(value.strip())
        if isinstance(value, date) and not isinstance(value, datetime):
            value = datetime.combine(value, time())
        if isinstance(value, datetime):
            aware = value if value.utcoffset() is not None else value.replace(tzinfo=zone)
            in_utc = aware.astimezone(UTC)
            if 2 <= in_utc.year <= 9998:  # year 1 or 9999 could overflow in another zone
                offset = int((aware.utcoffset() or timedelta()).total_seconds())
                # A new datetime, since subclasses such as pandas' Timestamp can't be stored.
                return datetime.combine(in_utc.date(), in_utc.timetz()), offset
    except (ValueError, OverflowError):
        pass
    raise InputError(
        f"The time given as {name} can't be read: {_short_repr(original)}. "
        "Use a datetime, or ISO text such as 2026-03-02 or 2026-03-02T14:30+01:00."
    )


def optional_moment(value: object, name: str, zone: tzinfo) -> datetime | None:
    return None if value is None else moment(value, name, zone)


def unix_time(seconds: float) -> datetime:
    """The UTC datetime of a Unix time.

    `datetime.fromtimestamp` won't do: on Windows it takes only the years from 1970 to 3000.
    """
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


def json_data(value: Any, name: str = "data") -> str | None:
    """The value as JSON text. NaN is refused, and so is {1: "a"}, which would become {"1": "a"}."""
    if value is None:
        return None
    try:
        _check_keys_and_depth(value)
        encoded = json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The {name} must be plain JSON data: {error}.") from None
    return text(encoded, name)


def _check_keys_and_depth(value: Any, depth: int = 0) -> None:
    if depth > _MAX_DATA_DEPTH:
        raise ValueError(f"it is nested more than {_MAX_DATA_DEPTH} deep")
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise TypeError("its keys must be strings")
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            _check_keys_and_depth(item, depth + 1)


def _short_repr(value: object) -> str:
    """A repr that is short enough for an error message, even for a huge or deeply nested list."""
    return reprlib.repr(value) if isinstance(value, list | tuple | dict) else f"{value!r:.60}"


def _string(value: object, name: str, max_chars: int) -> str:
    if not isinstance(value, str):
        raise InputError(f"The {name} must be a string, not {type(value).__name__}.")
    if len(value) > max_chars:
        raise InputError(
            f"The {name} has {len(value):,} characters and the limit is {max_chars:,}: "
            "split or shorten it."
        )
    # Copy a subclass of str, such as numpy's, into a plain str.
    return value if type(value) is str else "".join(value)


def _encodable(value: str, name: str) -> str:
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"The {name} has a lone surrogate at position {error.start}, so it is not valid "
            "Unicode: check how it was decoded."
        ) from None
    return value
