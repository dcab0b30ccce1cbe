"""Make a `Format` of a product whose files are a list of JSON objects, or lines of them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ecphora.importers.dates import DateParser
from ecphora.importers.files import File, Format
from ecphora.importers.items import Item, LeftOut, Skipped
from ecphora.importers.json_values import (
    MALFORMED_VALUE_ERRORS,
    ParsedValue,
    WrapperFields,
    first_values,
    read_values,
    skip_malformed,
)
from ecphora.importers.records.json_records import RecordReader

ObjectTest = Callable[[dict[str, Any]], bool]
# Takes an object, its place for error reports, such as "chats.json, item 3", and the file's dates.
ObjectReader = Callable[[dict[str, Any], str, DateParser], Iterable[Item]]

_MAX_WRAPPER_DEPTH = 2  # as in {"data": {"conversations": [...]}}
_SAMPLE_ELEMENTS = 20  # of a list in a wrapper


def json_format(
    name: str, is_own: ObjectTest, read_object: ObjectReader, may_be_own: ObjectTest | None = None
) -> Format:
    """`is_own` tells the product's objects from any ordinary record, and so recognizes its files.

    In such a file, the looser `may_be_own` says which objects go to `read_object`.
    """

    def read(file: File) -> Iterator[Item]:
        return read_objects(file, may_be_own or is_own, read_object)

    return Format(name, "json", lambda file: has_object(file, is_own), read)


def has_object(file: File, is_own: ObjectTest) -> bool:
    """Whether one of a file's first values passes the test, or wraps a list of those that do."""
    return any(
        _is_object(value, is_own) or _is_wrapper(value, is_own, _MAX_WRAPPER_DEPTH)
        for value in first_values(file)
    )


def read_objects(file: File, is_own: ObjectTest, read_object: ObjectReader) -> Iterator[Item]:
    """A malformed object costs only itself, and a value that is not the product's is kept whole."""
    dates, others = DateParser(file), RecordReader(file)

    def read(parsed: ParsedValue) -> Iterator[Item]:
        place, value = parsed
        if _is_object(value, is_own):
            try:
                yield from read_object(value, place, dates)
            except MALFORMED_VALUE_ERRORS as error:
                yield skip_malformed(place, error)
        elif isinstance(parsed, WrapperFields) or _is_wrapper(value, is_own, _MAX_WRAPPER_DEPTH):
            for name, part in value.items():
                yield from read_field(part, f"{place}, {name}")
        else:
            yield from others.read(parsed)

    def read_field(value: object, place: str) -> Iterator[Item]:
        if isinstance(value, list):
            for number, element in enumerate(value, start=1):
                yield from read(ParsedValue(f"{place} {number}", element))
        elif isinstance(value, dict) and value:
            yield from read(ParsedValue(place, value))
        elif value not in (None, "", {}):
            yield LeftOut("fields about an export itself, such as its version")

    for parsed in read_values(file):
        yield from [parsed] if isinstance(parsed, Skipped) else read(parsed)


def _is_object(value: object, is_own: ObjectTest) -> bool:
    return isinstance(value, dict) and is_own(value)


def _is_wrapper(value: object, is_own: ObjectTest, depth: int) -> bool:
    if not isinstance(value, dict) or not depth:
        return False
    return any(
        any(_is_object(element, is_own) for element in part[:_SAMPLE_ELEMENTS])
        if isinstance(part, list)
        else _is_wrapper(part, is_own, depth - 1)
        for part in value.values()
    )
