"""Import chats, notes, git history and database schemas into a brain.

An import has three steps, each of which streams:

1. `sources.py` finds the files in a path, and `archives.py` those in an archive.
2. A reader, chosen by `formats.py`, turns each file into the plain data defined in `items.py`.
3. `writer.py` writes those items to the brain.
"""

import codecs
import io
import os
from collections.abc import Callable
from typing import BinaryIO

from ecphora.brain import Brain
from ecphora.errors import InputError
from ecphora.importers.dry_run import DryRun
from ecphora.importers.formats import FORMATS
from ecphora.importers.history.commit_ledger import Commit, noting_commits, record_import
from ecphora.importers.items import Options, Skipped
from ecphora.importers.report import ImportReport
from ecphora.importers.sources import read_source
from ecphora.importers.undo import undo_import
from ecphora.importers.writer import Writer

__all__ = ["ImportReport", "Skipped", "import_into", "undo_import"]


def import_into(
    brain: Brain,
    source: str | os.PathLike[str] | BinaryIO,
    *,
    format: str | None = None,
    encoding: str | None = None,
    dates: str | None = None,
    text_field: str | None = None,
    by_project: bool = False,
    me: str | None = None,
    header: bool | None = None,
    dry_run: bool = False,
    progress: Callable[[ImportReport], None] | None = None,
    on_skip: Callable[[Skipped], None] | None = None,
) -> ImportReport:
    """Import a file, an archive, a folder, a git repository, a database URL or a stream.

    Secrets are masked, and a second run adds nothing. What can't be read is skipped and reported;
    if that is everything, it is an InputError.

    - `brain`: the brain to write to.
    - `source`: a path, a database URL or a binary stream.
    - `format`: a format's name, such as "csv" or "git"; by default it is found from the content.
    - `encoding`: a codec's name, such as "cp1250"; by default it is detected.
    - `dates`: "dmy" or "mdy", for a date such as 01/02/2026 that could be read either way.
    - `text_field`: the name of the column or JSON field that holds the text.
    - `by_project`: put each coding agent's conversation in its own project's brain of the same
      store, and what it says about the user in the personal one, as hooks do.
    - `me`: your name in a WhatsApp, Telegram or Slack chat. Only those messages speak for you.
    - `header`: whether a table's first row names its columns; by default it is detected.
    - `dry_run`: store nothing, and give the first few memories in the report's `samples`.
    - `progress`: called with the report so far, after each batch of memories.
    - `on_skip`: called with each item that is skipped.
    """
    if not isinstance(source, str | os.PathLike | io.BufferedIOBase):
        raise InputError(f"Give a path, a URL or a binary stream, not {type(source).__name__}.")
    _check_choice("format", format, [*(one.name for one in FORMATS), "git"])
    _check_choice("order of dates", dates, ["dmy", "mdy"])
    options = Options(format, _codec_name(encoding), dates, text_field, header, me)
    items = read_source(source, options)
    if dry_run:
        report = DryRun(brain, progress, on_skip, by_project=by_project).read_all(items)
    else:
        commits: list[Commit] = []
        writer = Writer(brain, progress, on_skip, by_project=by_project)
        report = writer.write_all(noting_commits(items, commits))
        record_import(brain, commits)
    if report.skips and not (report.read or report.concepts):
        more = f" ({report.skipped - 1:,} more were skipped)" if report.skipped > 1 else ""
        raise InputError(f"Nothing could be imported. {report.skips[0]}{more}")
    return report


def _check_choice(name: str, value: str | None, choices: list[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(
            f"There is no {name} {value!r}: use one of {', '.join(dict.fromkeys(choices))}."
        )


def _codec_name(encoding: str | None) -> str | None:
    """Python's name for the encoding that the user gave. An unknown one is an InputError."""
    if encoding is None:
        return None
    try:
        "".encode(encoding)  # unlike `codecs.lookup`, this refuses codecs such as "base64"
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}: try cp1252 or shift_jis.") from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name  # "-sig" drops a byte-order mark, if any
