"""Split a file of mail into its messages, holding one at a time."""

import re
from collections.abc import Iterator
from typing import IO

from ecphora.importers.documents.recognition import EMLX_LENGTH, MBOX_SEPARATOR
from ecphora.importers.documents.worker import MAX_FILE_BYTES

_ESCAPED_FROM = re.compile(rb">+From ")
_MAX_LINE_BYTES = 1 << 16  # a longer line is read in pieces


def messages(stream: IO[bytes]) -> Iterator[bytes]:
    """Each message. One that is over the limit of size is cut short, just past the limit."""
    first = b"\n"
    while first.isspace():
        first = stream.readline(_MAX_LINE_BYTES).removeprefix(b"\xef\xbb\xbf")
    if MBOX_SEPARATOR.match(first):
        yield from _mbox_messages(stream)
    elif length := EMLX_LENGTH.match(first):
        yield stream.read(min(int(length[1]), MAX_FILE_BYTES + 1))
    else:
        yield first + stream.read(MAX_FILE_BYTES + 1)


def _mbox_messages(stream: IO[bytes]) -> Iterator[bytes]:
    message = bytearray()
    while line := stream.readline(_MAX_LINE_BYTES):
        if MBOX_SEPARATOR.match(line):
            yield bytes(message)
            message.clear()
        elif len(message) <= MAX_FILE_BYTES:
            message += line[1:] if _ESCAPED_FROM.match(line) else line
    yield bytes(message)
