"""Bring chats, notes, history and database schemas into a brain.

`sources` finds what a path holds, a reader turns each file into plain `items`, and `feed` writes
them. Every step streams.
"""

import codecs
import io
import os
from collections.abc import Callable
from typing import BinaryIO

from ecphora.brain import Brain
from ecphora.errors import InputError
from ecphora.importers.feed import Feed, ImportReport
from ecphora.importers.formats import READERS
from ecphora.importers.items import Options, Skipped
from ecphora.importers.sources import read

__all__ = ["ImportReport", "Skipped", "import_into"]


def import_into(
    brain: Brain,
    source: str | os.PathLike[str] | BinaryIO,
    *,
    format: str | None = None,
    encoding: str | None = None,
    dates: str | None = None,
    text_field: str | None = None,
    progress: Callable[[ImportReport], None] | None = None,
    on_skip: Callable[[Skipped], None] | None = None,
) -> ImportReport:
    """Import a file, an archive, a folder, a git repository, a database URL or a stream.

    The format is found from the content, secrets are masked, and a second run adds nothing. What
    can't be read is skipped and reported; if that is everything, it is an InputError.
    """
    if not isinstance(source, str | os.PathLike | io.BufferedIOBase):
        raise InputError(f"Give a path, a URL or a binary stream, not {type(source).__name__}.")
    _check_choice("format", format, [*READERS, "git"])
    _check_choice("order of dates", dates, ["dmy", "mdy"])
    options = Options(format, _checked_encoding(encoding), dates, text_field)
    report = Feed(brain, progress, on_skip).run(read(source, options))
    if report.skips and not (report.read or report.concepts):
        more = f" ({report.skipped - 1:,} more were skipped)" if report.skipped > 1 else ""
        raise InputError(f"Nothing could be imported. {report.skips[0]}{more}")
    return report


def _check_choice(name: str, given: str | None, choices: list[str]) -> None:
    if given is not None and given not in choices:
        raise InputError(f"There is no {name} {given!r}: use one of {', '.join(choices)}.")


def _checked_encoding(encoding: str | None) -> str | None:
    if encoding is None:
        return None
    try:
        "".encode(encoding)  # refuses codecs that are not for text, too
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}: try cp1252 or shift_jis.") from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name
