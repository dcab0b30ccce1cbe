"""Stream the elements of a JSON list, or the lines of JSON Lines, one value at a time."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from typing import IO, Any, NamedTuple, TextIO, cast

from ecphora.errors import InputError
from ecphora.importers.files import File
from ecphora.importers.items import Skipped
from ecphora.importers.json_cursor import (
    DECODER,
    MAX_VALUE_CHARS,
    BrokenJsonError,
    JsonCursor,
    over_limit,
    skip_gap,
)
from ecphora.language.grammar import word_set

# An object of this size is not parsed at once if it has a list under one of these names.
_MIN_BYTES_TO_UNWRAP = MAX_VALUE_CHARS // 4
_WRAPPED_LISTS = word_set("conversations chats data items memories records results messages")

_SAMPLE_VALUES = 20  # examined to recognize a file's format
_MAX_SAMPLE_BYTES = 4_000_000  # no further value is examined once this much has been read
# What the readers raise when a JSON value lacks a field or has the wrong type.
MALFORMED_VALUE_ERRORS = (InputError, AttributeError, KeyError, TypeError, RecursionError)


class ParsedValue(NamedTuple):
    place: str  # for skip reports: "log.jsonl, line 3" or "chats.json, item 3"
    value: Any


class WrapperFields(ParsedValue):
    """The fields before or after the list of a large object, whose elements come one by one."""


def first_values(file: File) -> list[Any]:
    """The first few values that `read_values` gives. They are parsed once for all formats."""
    if "values" not in file.samples:
        values = []
        with file.text() as stream:
            for parsed in islice(_read_stream(stream, file), _SAMPLE_VALUES):
                if isinstance(parsed, ParsedValue):
                    values.append(parsed.value)
                if cast("TextIO", stream).buffer.tell() > _MAX_SAMPLE_BYTES:
                    break
        file.samples["values"] = values
    return list(file.samples["values"])


def skip_malformed(place: str, error: Exception) -> Skipped:
    """The `Skipped` item for a malformed value. `place` says where in the file the value is."""
    if isinstance(error, InputError):
        return Skipped(place, str(error))
    if isinstance(error, KeyError):
        return Skipped(place, f"malformed: {error} is missing")
    return Skipped(place, "malformed: a field holds the wrong kind of value")


def read_values(file: File) -> Iterator[ParsedValue | Skipped]:
    """Yield each top-level value in the file. For a top-level list, yield its elements instead."""
    file.samples.pop("values", None)  # or a large value would be in memory twice
    with file.text() as stream:
        yield from _read_stream(stream, file)


def _read_stream(stream: IO[str], file: File) -> Iterator[ParsedValue | Skipped]:
    if is_json_lines(file.head):
        yield from _read_lines(stream, file.name)
        return
    cursor = JsonCursor(stream)
    places = (f"{file.name}, item {number}" for number in count(1))
    try:
        if cursor.peek() == "{" and _has_at_least(file, _MIN_BYTES_TO_UNWRAP):
            yield from _read_wrapper(cursor, file.name, places)
        while char := cursor.peek():
            for _ in cursor.elements() if char == "[" else [None]:
                yield ParsedValue(next(places), cursor.value())
    except BrokenJsonError as error:
        yield cursor.skip_rest(file.name, error)


def _read_wrapper(cursor: JsonCursor, name: str, places: Iterator[str]) -> Iterator[ParsedValue]:
    """The elements of an object such as {"messages": [...]}. Any other object is given whole."""
    others: dict[str, Any] = {}
    is_wrapper = False
    for field in cursor.fields():
        if field not in _WRAPPED_LISTS or cursor.peek() != "[":
            others[field] = cursor.value()
            continue
        if others:
            yield WrapperFields(name, others)
        others, is_wrapper = {}, True
        for _ in cursor.elements():
            yield ParsedValue(next(places), cursor.value())
    if others:
        yield WrapperFields(name, others) if is_wrapper else ParsedValue(next(places), others)


def is_json_lines(head: str) -> bool:
    """Whether a text starts like JSON Lines: one of its first three lines is a whole object.

    The first line alone can't decide, because a log may have been cut in the middle of a line.
    """
    lines = [line for line in head.split("\n", 20)[:20] if line.strip()]
    if len(lines) < 2:
        return False
    first_line = lines[0].strip()
    if first_line == "{" or first_line.startswith("[") or first_line.endswith("["):
        return False  # one object or list that is spread over many lines
    for line in lines[:3]:
        with suppress(ValueError, RecursionError):
            if line.startswith("{") and json.loads(line, strict=False):
                return True
    return False


def _has_at_least(file: File, byte_count: int) -> bool:
    with file.open() as stream:  # a compressed file's size is known only by reading it
        return len(stream.read(byte_count)) == byte_count


def _read_lines(stream: IO[str], file_name: str) -> Iterator[ParsedValue | Skipped]:
    """The values of JSON Lines. A broken line is skipped, and reading goes on."""
    lines = iter(lambda: stream.readline(MAX_VALUE_CHARS), "")
    for number, line in enumerate(lines, start=1):
        place = f"{file_name}, line {number}"
        if excess := over_limit(line):
            while line and not line.endswith("\n"):
                line = next(lines, "")
            yield Skipped(place, excess)
            continue
        line, position = f"{line.rstrip()}\n", 0
        # A line can hold two values, where files without a final newline were concatenated.
        while (position := skip_gap(line, position)) < len(line):
            try:
                value, position = DECODER.raw_decode(line, position)
            except (ValueError, RecursionError) as error:
                yield Skipped(place, f"broken JSON ({getattr(error, 'msg', 'nested too deep')})")
                break
            yield ParsedValue(place, value)
