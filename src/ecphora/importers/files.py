"""A file to import, on disk or in an archive, which can be read as text any number of times."""

import csv
import io
import logging
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any, Literal, NamedTuple

from ecphora.decoding import MAX_EXAMINED_BYTES, detect_encoding
from ecphora.errors import InputError
from ecphora.importers.items import Item, Options

_log = logging.getLogger("ecphora")

# What reading a damaged file raises.
READ_ERRORS: tuple[type[Exception], ...] = (
    OSError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    csv.Error,
    NotImplementedError,  # a compression method that Python lacks
    UnicodeError,
)

ENCODING_ADVICE = (
    "import again with --encoding, such as cp1252; "
    "--encoding utf-8 reads each byte that is not UTF-8 as U+FFFD"
)
_HEAD_CHARS = 1 << 18


@dataclass
class File:
    name: str  # the full path, which memories keep as their source
    open: Callable[[], IO[bytes]]  # each call gives a new stream, from the first byte
    modified: datetime
    options: Options
    path: Path | None = None  # None for a file in an archive
    # Finds another file of the same folder or archive by its path from this one's folder, such as
    # "../users.json". It gives None if there is none, or if that would leave what may be read.
    nearby: Callable[[str], "File | None"] = lambda path: None
    # What was parsed to recognize the format, kept so that the next format need not parse it again.
    samples: dict[str, Any] = field(default_factory=dict, init=False)

    @property
    def suffix(self) -> str:
        """The file's extension in lower case, ignoring ".gz": ".csv" for "Log.CSV.gz"."""
        return PurePath(self.name.removesuffix(".gz")).suffix.lower()

    @cached_property
    def first_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(MAX_EXAMINED_BYTES + 1)

    @cached_property
    def head(self) -> str:
        """The start of the text, for detecting the format. Invalid bytes become U+FFFD."""
        with io.TextIOWrapper(self.open(), self._encoding, "replace") as stream:
            return stream.read(_HEAD_CHARS)

    def text(self) -> IO[str]:
        """A new stream of the text, with every kind of line end as a newline.

        An invalid byte raises `UnicodeDecodeError`, because the detected encoding may be wrong.
        If the user named the encoding, the byte becomes U+FFFD instead.
        """
        errors = "replace" if self.options.encoding else "strict"
        return io.TextIOWrapper(self.open(), self._encoding, errors)

    @cached_property
    def _encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        encoding = detect_encoding(self.first_bytes)
        if not encoding.startswith("utf"):  # a code page is a guess, which may garble the text
            _refuse_damaged_utf8(self.first_bytes)
            _log.warning(
                "%s was read as %s. If that is wrong, use --encoding.", self.name, encoding
            )
        return encoding


class Format(NamedTuple):
    """A kind of file, and its reader. `formats.py` takes the first format that matches."""

    name: str  # as `--format` takes it, and as the report gives it
    # When `matches` is asked. "binary": first, before a file is unpacked or decoded. "signed": for
    # any text, which must then show the format beyond doubt. The others: for text of that syntax.
    syntax: Literal["binary", "signed", "json", "csv", "sql", "text"]
    matches: Callable[[File], bool]
    read: Callable[[File], Iterator[Item]]
    suffixes: tuple[str, ...] = ()  # further extensions to open in a folder or an archive


def _refuse_damaged_utf8(data: bytes) -> None:
    """Raise if most of the non-ASCII characters in `data` are valid UTF-8.

    Such a file is UTF-8 with a few bad bytes, perhaps from one pasted line. It gets detected as a
    Windows code page, and reading it as one would garble all its valid accented letters.
    """
    non_ascii = [char for char in data.decode("utf-8", "replace") if not char.isascii()]
    if non_ascii.count("\ufffd") <= len(non_ascii) / 2:
        raise InputError(f"it mixes UTF-8 with bytes that are not UTF-8; {ENCODING_ADVICE}")
