"""`ecphora import`, also called `train`: read files and other sources into a brain."""

import os
import sys
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ecphora.cli.terminal import Terminal

if TYPE_CHECKING:
    from ecphora.importers import ImportReport, Skipped

_MAX_WARNINGS_PER_REASON = 3


def import_(
    terminal: Terminal,
    sources: Annotated[
        list[str], Argument(help="Files, archives, folders, repositories or database URLs; or -.")
    ],
    format: Annotated[
        str | None, Option(help="json, csv, text, sql or git, if the content misleads.")
    ] = None,
    encoding: Annotated[str | None, Option(help="Such as shift_jis, if it is misread.")] = None,
    dates: Annotated[str | None, Option(help="dmy or mdy, for dates like 01/02/2026.")] = None,
    text_field: Annotated[str | None, Option(help="The column or field with the text.")] = None,
    me: Annotated[str | None, Option(help="Your name in a chat between people.")] = None,
) -> None:
    """Import chats, notes, CSV, git history, schemas or an export.

    The format is found from the content. Secrets are masked, and a second run adds nothing.
    `train` is another name for this command.
    """
    from ecphora.importers import import_into
    from ecphora.language.secrets import mask_secrets

    terminal.note_brain_name()
    for source in sources:
        name = mask_secrets(source)
        with terminal.progress(name) as advance:
            report = import_into(
                terminal.brain,
                sys.stdin.buffer if source == "-" else source,
                format=format,
                encoding=encoding,
                dates=dates,
                text_field=text_field,
                by_project=not (terminal.named_brain or os.environ.get("ECPHORA_BRAIN")),
                me=me,
                progress=lambda so_far: advance(so_far.read, 0),
                on_skip=partial(_warn_of_skip, terminal, Counter()),
            )
        terminal.report(report, f"{name}: {_summary(report)}{_brains(report, terminal.brain.name)}")


def _warn_of_skip(terminal: Terminal, reasons: Counter[str], skip: "Skipped") -> None:
    """Warn that an item was skipped. On a terminal, show only the first few for each reason.

    A repository's source files alone would fill many screens. Redirected output gets them all.
    """
    reasons[skip.reason] += 1
    if reasons[skip.reason] <= _MAX_WARNINGS_PER_REASON or not sys.stderr.isatty():
        terminal.warn(f"skipped {skip}")
    elif reasons[skip.reason] == _MAX_WARNINGS_PER_REASON + 1:
        terminal.warn("skipped more of the same: add 2> FILE to have them all listed")


def _summary(report: "ImportReport") -> str:
    counts = [f"{report.read:,} read", f"{report.added:,} added"]
    for name in ("superseded", "concepts", "links", "skipped"):
        if count := getattr(report, name):
            counts.append(f"{count:,} {name}")
    return ", ".join(counts)


def _brains(report: "ImportReport", own_brain: str) -> str:
    """A line for each brain that got memories, unless they all went to the command's own."""
    if report.brains.keys() <= {own_brain}:
        return ""
    return "".join(f"\n  {count:,} to the brain {name}" for name, count in report.brains.items())
