"""Read a file written by `ecphora export`.

An export is JSON Lines, but it is also accepted if someone has since indented it, put it in a
Markdown code fence, or turned it into one JSON list.
"""

import json
import re
from collections.abc import Iterator

from ecphora.errors import InputError
from ecphora.importers.files import READ_ERRORS, File
from ecphora.importers.items import Export, Item, Skipped
from ecphora.importers.json_cursor import GAP_PATTERN
from ecphora.importers.json_values import read_values

# An export's first object holds "ecphora": "export". A "[" may come before that object.
_HEADER = re.compile(rf'{GAP_PATTERN}\[?{GAP_PATTERN}\{{[^{{}}]{{0,300}}"ecphora"\s*:\s*"export"')


def is_export(head: str) -> bool:
    return _HEADER.match(head) is not None


def read_export(file: File) -> Iterator[Item]:
    yield Export(file.name, _json_lines(file))


def _json_lines(file: File) -> Iterator[str]:
    """Yield each record as a line of JSON. Raise at any damage, to prevent a partial load."""
    try:
        for parsed in read_values(file):
            if isinstance(parsed, Skipped):
                line = parsed.place.removeprefix(f"{file.name}, ")
                raise InputError(f"The export has broken JSON at {line}: export it again.")
            yield json.dumps(parsed.value)
    except READ_ERRORS as error:
        raise InputError(f"The export can't be read ({error}): export it again.") from None
