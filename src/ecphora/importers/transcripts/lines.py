"""Read a transcript that is written as JSON Lines."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Protocol

from ecphora.errors import InputError
from ecphora.importers.files import READ_ERRORS, File
from ecphora.importers.items import Item, Skipped
from ecphora.importers.json_values import (
    MALFORMED_VALUE_ERRORS,
    first_values,
    read_values,
    skip_malformed,
)

Line = dict[str, Any]


class LineReader(Protocol):
    def read(self, line: Line) -> None: ...

    def items(self) -> Iterator[Item]:
        """What was found, once all the lines have been read."""


def first_lines(file: File) -> list[Line]:
    return [value for value in first_values(file) if isinstance(value, dict)]


def read_transcript(file: File, reader: LineReader) -> Iterator[Item]:
    try:
        yield from _read_lines(file, reader.read)
    except READ_ERRORS:
        yield from reader.items()  # as far as a damaged file goes
        raise
    yield from reader.items()


def consult(file: File, read: Callable[[Line], None]) -> None:
    """Go through another transcript. What is wrong with it is reported when it has its turn."""
    with suppress(InputError, *READ_ERRORS):
        for _ in _read_lines(file, read):
            pass


def text_field(value: object) -> str:
    """A field that should be text. Raises what makes a line count as malformed."""
    if not isinstance(value, str):
        raise TypeError
    return value


def _read_lines(file: File, read: Callable[[Line], None]) -> Iterator[Skipped]:
    for parsed in read_values(file):
        if isinstance(parsed, Skipped):
            yield parsed
            continue
        try:
            read(parsed.value)
        except MALFORMED_VALUE_ERRORS as error:
            yield skip_malformed(parsed.place, error)
