"""Read a note: its front matter, and then its lines, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO

from ecphora.importers.files import File
from ecphora.importers.items import Item
from ecphora.importers.notes.document import Block, document_items
from ecphora.importers.notes.front_matter import read_front_matter

_MAX_LINE_CHARS = 1_000_000


def read_note(
    file: File, find_blocks: Callable[[Iterable[str]], Iterator[Block]]
) -> Iterator[Item]:
    properties, length = read_front_matter(file.head)
    with file.text() as stream:
        stream.read(length)
        yield from document_items(file, find_blocks(_lines_of(stream)), properties=properties)


def _lines_of(stream: IO[str]) -> Iterator[str]:
    """The lines without their ends. A huge one comes in pieces, cut at spaces."""
    rest = ""
    while line := rest + stream.readline(_MAX_LINE_CHARS):
        rest = ""
        if len(line) >= _MAX_LINE_CHARS and not line.endswith("\n") and " " in line:
            line, _, rest = line.rpartition(" ")
        # Concatenated Windows files leave byte-order marks and Ctrl-Z in the middle of a text.
        yield line.rstrip().strip("\ufeff\x1a")
