"""`ecphora import`, also called `train`: read files and other sources into a brain."""

import os
import sys
from collections import Counter
from functools import partial
from typing import Annotated

from typer import Argument, Option

from ecphora.cli.import_report import report_text, warn_of_skip
from ecphora.cli.import_undo import undo_source
from ecphora.cli.terminal import Terminal
from ecphora.errors import InputError


def import_(
    terminal: Terminal,
    sources: Annotated[
        list[str], Argument(help="Files, archives, folders, repositories or database URLs; or -.")
    ],
    format: Annotated[
        str | None, Option(help="Such as json, csv, text, sql or git, if the content misleads.")
    ] = None,
    encoding: Annotated[str | None, Option(help="Such as shift_jis, if it is misread.")] = None,
    dates: Annotated[str | None, Option(help="dmy or mdy, for dates like 01/02/2026.")] = None,
    text_field: Annotated[str | None, Option(help="The column or field with the text.")] = None,
    me: Annotated[str | None, Option(help="Your name in a chat between people.")] = None,
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether a table's first row names its columns."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the formats and a few memories; store nothing.")
    ] = False,
    undo: Annotated[
        bool, Option("--undo", help="Forget all that came from these sources.")
    ] = False,
    erase: Annotated[bool, Option("--erase", help="With --undo: destroy it for good.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="With --erase: don't ask first.")] = False,
) -> None:
    """Import chats, notes, CSV, git history, schemas or an export.

    The format is found from the content. Secrets are masked, and a second run adds nothing.
    `train` is another name for this command.
    """
    from ecphora.importers import import_into
    from ecphora.language.secrets import mask_secrets

    if erase and not undo:
        raise InputError("--erase goes with --undo: ecphora import --undo --erase SOURCE")
    terminal.note_brain_name()
    by_project = not (terminal.named_brain or os.environ.get("ECPHORA_BRAIN"))
    for source in sources:
        name = mask_secrets(source)
        if undo:
            undo_source(
                terminal, source, erase=erase, dry_run=dry_run, yes=yes, by_project=by_project
            )
            continue
        with terminal.progress(name) as advance:
            report = import_into(
                terminal.brain,
                sys.stdin.buffer if source == "-" else source,
                format=format,
                encoding=encoding,
                dates=dates,
                text_field=text_field,
                me=me,
                header=header,
                by_project=by_project,
                dry_run=dry_run,
                progress=lambda so_far: advance(so_far.read, 0),
                on_skip=partial(warn_of_skip, terminal, Counter()),
            )
        terminal.report(report, report_text(name, report, terminal.brain.name, is_dry_run=dry_run))
