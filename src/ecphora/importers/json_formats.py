"""Make a `Format` of a product whose files are a list of JSON objects, or lines of them."""

from collections.abc import Callable, Iterator
from typing import Any

from ecphora.importers.dates import DateParser
from ecphora.importers.files import File, Format
from ecphora.importers.items import Item, Skipped
from ecphora.importers.json_values import (
    MALFORMED_VALUE_ERRORS,
    first_values,
    read_values,
    skip_malformed,
)
from ecphora.importers.records.json_records import RecordReader

# Takes an object, its place for error reports, such as "chats.json, item 3", and the file's dates.
ObjectReader = Callable[[dict[str, Any], str, DateParser], Iterator[Item]]


def json_format(
    name: str, is_own: Callable[[dict[str, Any]], bool], read_object: ObjectReader
) -> Format:
    """A malformed object costs only itself, and a value that is not the product's is kept whole."""

    def is_own_value(value: object) -> bool:
        return isinstance(value, dict) and is_own(value)

    def read(file: File) -> Iterator[Item]:
        dates, others = DateParser(file), RecordReader(file)
        for parsed in read_values(file):
            if isinstance(parsed, Skipped):
                yield parsed
            elif not is_own_value(parsed.value):
                yield from others.read(parsed)
            else:
                try:
                    yield from read_object(parsed.value, parsed.place, dates)
                except (*MALFORMED_VALUE_ERRORS, RecursionError) as error:
                    yield skip_malformed(parsed.place, error)

    return Format(name, "json", lambda file: any(map(is_own_value, first_values(file))), read)
