"""Ecphora's own export, which may have been indented, fenced or made into a list on its way."""

import json
import re
from collections.abc import Iterator

from ecphora.errors import InputError
from ecphora.importers.files import READ_ERRORS, File
from ecphora.importers.items import Export, Item, Skipped
from ecphora.importers.json_values import GAP, values

_HEADER = re.compile(rf'{GAP}\[?{GAP}\{{[^{{}}]{{0,300}}"ecphora"\s*:\s*"export"')


def is_export(head: str) -> bool:
    return _HEADER.match(head) is not None


def read_export(file: File) -> Iterator[Item]:
    yield Export(file.name, _lines(file))


def _lines(file: File) -> Iterator[str]:
    """One record a line. An export comes in whole or not at all, so any fault ends it."""
    try:
        for found in values(file):
            if isinstance(found, Skipped):
                line = found.place.removeprefix(f"{file.name}, ")
                raise InputError(f"The export has broken JSON at {line}: export it again.")
            yield json.dumps(found[1])
    except READ_ERRORS as error:
        raise InputError(f"The export can't be read ({error}): export it again.") from None
