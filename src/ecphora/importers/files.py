"""A file to import, on disk or in an archive, read as text whatever its encoding."""

import codecs
import csv
import io
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import PurePath
from typing import IO

from ecphora.importers.items import Options

# What reading a damaged file raises.
UNREADABLE: tuple[type[Exception], ...] = (
    OSError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    csv.Error,
    NotImplementedError,  # a compression method that Python lacks
    UnicodeError,
)
with suppress(ImportError):  # Python can be built without it
    from lzma import LZMAError

    UNREADABLE += (LZMAError,)

_HEAD_BYTES = 1 << 18
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]


@dataclass
class File:
    name: str  # its full path, which memories keep as their source
    open: Callable[[], IO[bytes]]
    modified: datetime
    options: Options

    @property
    def suffix(self) -> str:
        return PurePath(self.name.removesuffix(".gz")).suffix.lower()

    @cached_property
    def first_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """The start of the text, from which its format is told."""
        with self.text() as stream:
            return stream.read(_HEAD_BYTES)

    def text(self) -> IO[str]:
        """A new stream of the text, with every kind of line end as a newline."""
        encoding = self.options.encoding or _encoding_of(self.first_bytes)
        errors = "ecphora-windows" if encoding.startswith("utf-8") else "replace"
        return io.TextIOWrapper(self.open(), encoding, errors)


def _encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    for offset, encoding in enumerate(["utf-16-be", "utf-16-le"]):
        if start[offset::2].count(0) > max(len(start) / 8, 10 * start[1 - offset :: 2].count(0)):
            return encoding
    as_utf8 = codecs.getincrementaldecoder("utf-8")("replace").decode(start)
    # Western text has its accents one or two at a time. Other scripts come in runs, which is
    # what a detector needs: on Western text it often picks a wrong neighbouring code page.
    if "\ufffd" * 3 not in as_utf8:
        return "utf-8-sig"
    from charset_normalizer import from_bytes

    guess = from_bytes(start[: start.rfind(b"\n") + 1] or start).best()
    return guess.encoding if guess else "utf-8-sig"


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are Windows-1252, be it the whole file or one pasted line."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("ecphora-windows", _as_windows_text)
