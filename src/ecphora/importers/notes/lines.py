"""Read a note's lines, in bounded memory."""

from collections.abc import Iterator
from typing import IO

_MAX_LINE_CHARS = 1_000_000


def lines_of(stream: IO[str]) -> Iterator[str]:
    """The lines without their ends. A huge one comes in pieces, cut at spaces."""
    rest = ""
    while line := rest + stream.readline(_MAX_LINE_CHARS):
        rest = ""
        if len(line) >= _MAX_LINE_CHARS and not line.endswith("\n") and " " in line:
            line, _, rest = line.rpartition(" ")
        # Concatenated Windows files leave byte-order marks and Ctrl-Z in the middle of a text.
        yield line.rstrip().strip("\ufeff\x1a")
