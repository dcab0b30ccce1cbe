"""`ecphora import`, also called `train`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ecphora.cli.terminal import Terminal

if TYPE_CHECKING:
    from ecphora.importers import ImportReport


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
) -> None:
    """Import chat exports, notes, CSV, git history, database schemas or an export.

    The format is found from the content. Secrets are masked, and a second run adds nothing.
    """
    from ecphora.importers import import_into
    from ecphora.text.secrets import mask_secrets

    terminal.name_brain()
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
                progress=lambda so_far: advance(so_far.read, 0),
                on_skip=lambda skip: terminal.warn(f"skipped {skip}"),
            )
        terminal.report(report, f"{name}: {_summary(report)}")


train = import_


def _summary(report: "ImportReport") -> str:
    counts = [f"{report.read:,} read", f"{report.added:,} added"]
    for name in ("superseded", "concepts", "links", "skipped"):
        if count := getattr(report, name):
            counts.append(f"{count:,} {name}")
    return ", ".join(counts)
