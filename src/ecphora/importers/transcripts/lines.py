"""Read a transcript that is written as JSON Lines."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from ecphora.importers.files import READ_ERRORS, File, Format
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


def lines_format(
    client: str, is_own: Callable[[Line], bool], make_reader: Callable[[File], LineReader]
) -> Format:
    def matches(file: File) -> bool:
        return any(isinstance(value, dict) and is_own(value) for value in first_values(file))

    def read(file: File) -> Iterator[Item]:
        reader = make_reader(file)
        try:
            yield from _read_lines(file, reader)
        except READ_ERRORS:
            yield from reader.items()  # as far as a damaged file goes
            raise
        yield from reader.items()

    return Format(client, "json", matches, read)


def text_field(value: object) -> str:
    """A field that should be text. Raises what makes a line count as malformed."""
    if not isinstance(value, str):
        raise TypeError
    return value


def _read_lines(file: File, reader: LineReader) -> Iterator[Skipped]:
    for parsed in read_values(file):
        if isinstance(parsed, Skipped):
            yield parsed
            continue
        try:
            reader.read(parsed.value)
        except (*MALFORMED_VALUE_ERRORS, RecursionError) as error:
            yield skip_malformed(parsed.place, error)
