"""Read Markdown and plain text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ecphora.importers.files import File
from ecphora.importers.items import Item
from ecphora.importers.notes.document import document_items
from ecphora.importers.notes.sections import read_blocks

_MAX_LINE_CHARS = 1_000_000  # a longer line is read in pieces
_MAX_FRONT_MATTER_CHARS = 16_000  # a longer block is read as text: nested YAML is slow to parse
# YAML between two lines of "---", of which the second may also be "...".
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)


class _FrontMatter(NamedTuple):
    """The YAML block that a Markdown file may start with."""

    fields: dict[str, Any]  # with their names in lower case
    length: int  # in characters; 0 if the file has no such block


def read_document(file: File) -> Iterator[Item]:
    front_matter = _parse_front_matter(file.head)
    with file.text() as stream:
        stream.read(front_matter.length)
        lines = iter(lambda: stream.readline(_MAX_LINE_CHARS), "")
        yield from document_items(file, read_blocks(lines), properties=front_matter.fields)


def _parse_front_matter(head: str) -> _FrontMatter:
    if match := _FRONT_MATTER.match(head, 0, _MAX_FRONT_MATTER_CHARS):
        import yaml

        with suppress(yaml.YAMLError, RecursionError):
            # The base loader leaves every value as text, so "no" and 1.10 stay as written.
            parsed = yaml.load(match[1], yaml.BaseLoader)
            if isinstance(parsed, dict):
                fields = {name.lower(): value for name, value in parsed.items()}
                return _FrontMatter(fields, match.end())
    return _FrontMatter({}, 0)
