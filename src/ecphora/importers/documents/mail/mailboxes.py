"""Split a file of mail into its messages, holding one at a time."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from ecphora.importers.documents.recognition import EMLX_LENGTH, MBOX_SEPARATOR
from ecphora.importers.documents.worker import MAX_FILE_BYTES

_ESCAPED_FROM = re.compile(rb">+From ")
_MAX_LINE_BYTES = 1 << 16  # a longer line is read in pieces


def messages(stream: IO[bytes]) -> Iterator[bytes]:
    """Each message. One that is over the limit of size is cut short, just past the limit."""
    # Latin-1 leaves every byte as it is, and this wrapper knows all three kinds of line end.
    text = io.TextIOWrapper(stream, "latin-1", newline="")
    pieces = iter(lambda: text.readline(_MAX_LINE_BYTES).encode("latin-1"), b"")
    lines = (line[:-1] + b"\n" if line.endswith(b"\r") else line for line in pieces)
    first = next((line for line in lines if line.strip()), b"").removeprefix(codecs.BOM_UTF8)
    is_mbox, length = MBOX_SEPARATOR.match(first), EMLX_LENGTH.match(first)
    message = bytearray(b"" if is_mbox or length else first)
    for line in lines:
        if is_mbox and MBOX_SEPARATOR.match(line):
            yield bytes(message)
            message.clear()
        elif len(message) <= MAX_FILE_BYTES:
            message += line[1:] if is_mbox and _ESCAPED_FROM.match(line) else line
    yield bytes(message[: int(length[1])] if length else message)
