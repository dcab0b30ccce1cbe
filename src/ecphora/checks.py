"""Check the arguments that users give, once, for every door."""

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

ANY_NUMBER = 2**40  # the upper bound of a count that has no limit


def text(value: object, name: str = "text", longest: int = settings.LONGEST_TEXT) -> str:
    """Text that is not blank and can be stored exactly as it is."""
    string = _string(value, name, longest)
    if not string.strip():
        raise InputError(f"The {name} is empty: give some words.")
    return _encodable(string, name)


def cue(value: object, name: str = "cue") -> str:
    """Text to search by. It is never stored, so what can't be encoded is just left out."""
    string = _string(value, name, settings.LONGEST_CUE)
    if not string.strip():
        raise InputError(f"The {name} is empty: give some words.")
    return string.encode(errors="replace").decode()


def label(value: object, name: str) -> str:
    """A short text, such as a speaker or a tag. Whole numbers are taken as their digits."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        value = str(value)
    return text(value, name, settings.LONGEST_LABEL)


def optional_label(value: object, name: str) -> str | None:
    return None if value is None else label(value, name)


def labels(value: object, name: str) -> tuple[str, ...]:
    """Distinct labels, in order. A single string is one label, not its letters."""
    if value is None:
        return ()
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, Iterable) or isinstance(value, bytes | Mapping):
        raise InputError(f"The {name} must be a list of strings, not {type(value).__name__}.")
    found = tuple(dict.fromkeys(label(item, f"item in {name}") for item in value))
    if len(found) > settings.MOST_LABELS:
        raise InputError(f"There are {len(found)} {name}; the limit is {settings.MOST_LABELS}.")
    return found


def ids(value: object, name: str) -> frozenset[str]:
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
    if len(value) > settings.MOST_LABELS:
        raise InputError(f"The context has more than {settings.MOST_LABELS} names.")
    return {
        label(name, "name in context"): label(item, f"value of {name!r} in context")
        for name, item in value.items()
    }


def brain_name(value: object) -> str:
    name = text(value, "brain's name", settings.LONGEST_BRAIN_NAME)
    if name.startswith(".") or not name.isprintable():
        raise InputError(f"A brain's name must be printable and not start with a dot: {name!r}.")
    return name


def number(value: object, name: str, lowest: float = 0.0, highest: float = 1.0) -> float:
    """A finite number within bounds."""
    given: Any = value
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    with contextlib.suppress(OverflowError):
        if is_number and lowest <= given <= highest and math.isfinite(given):
            return float(given)
    raise InputError(
        f"The {name} must be a number from {lowest:g} to {highest:g}: {_brief(value)}."
    )


def count(value: object, name: str, lowest: int = 1, highest: int = settings.MOST_HITS) -> int:
    """A whole number within bounds."""
    given: Any = value
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if is_whole and lowest <= given <= highest:
        return int(given)
    raise InputError(
        f"The {name} must be a whole number from {lowest} to {highest:,}: {_brief(value)}."
    )


def flag(value: object, name: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"The {name} argument must be true or false: {_brief(value)}.")
    return value


def moment(value: object, name: str, zone: tzinfo) -> datetime:
    """A time in UTC, from a datetime, a date or ISO text. A naive one is read in `zone`."""
    return local_moment(value, name, zone)[0]


def local_moment(value: object, name: str, zone: tzinfo) -> tuple[datetime, int]:
    """As `moment`, with the seconds by which the time that was given is ahead of UTC."""
    given = value
    try:
        if isinstance(value, str):
            value = datetime.fromisoformat(value.strip())
        if isinstance(value, date) and not isinstance(value, datetime):
            value = datetime.combine(value, time())
        if isinstance(value, datetime):
            aware = value if value.utcoffset() is not None else value.replace(tzinfo=zone)
            universal = aware.astimezone(UTC)
            if 2 <= universal.year <= 9998:  # leaves room to show it in any zone
                # Built afresh, since subclasses such as pandas' Timestamp can't be stored.
                offset = int((aware.utcoffset() or timedelta()).total_seconds())
                return datetime.combine(universal.date(), universal.timetz()), offset
    except (ValueError, OverflowError):
        pass
    raise InputError(
        f"The time given as {name} can't be read: {_brief(given)}. "
        "Use a datetime, or ISO text such as 2026-03-02 or 2026-03-02T14:30+01:00."
    )


def optional_moment(value: object, name: str, zone: tzinfo) -> datetime | None:
    return None if value is None else moment(value, name, zone)


def unix_time(seconds: float) -> datetime:
    """In UTC. On Windows, `datetime.fromtimestamp` takes only the years from 1970 to 3000."""
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


def plain_data(value: Any, name: str = "data") -> str | None:
    """Plain data as JSON text. What JSON would silently alter is refused."""
    if value is None:
        return None
    try:
        _refuse_other_keys(value)
        encoded = json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The {name} must be plain JSON data: {error}.") from None
    return text(encoded, name)


def _refuse_other_keys(value: Any, depth: int = 0) -> None:
    if depth > 100:
        raise ValueError("it is nested more than 100 deep")
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise TypeError("its keys must be strings")
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            _refuse_other_keys(item, depth + 1)


def _brief(value: object) -> str:
    """A wrong value, for a message. A container may be of any size or depth."""
    return reprlib.repr(value) if isinstance(value, list | tuple | dict) else f"{value!r:.60}"


def _string(value: object, name: str, longest: int) -> str:
    if not isinstance(value, str):
        raise InputError(f"The {name} must be a string, not {type(value).__name__}.")
    if len(value) > longest:
        raise InputError(
            f"The {name} has {len(value):,} characters and the limit is {longest:,}: "
            "split or shorten it."
        )
    return value if type(value) is str else "".join(value)  # a subclass, such as numpy's


def _encodable(value: str, name: str) -> str:
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"The {name} has a lone surrogate at position {error.start}, so it is not valid "
            "Unicode: check how it was decoded."
        ) from None
    return value
