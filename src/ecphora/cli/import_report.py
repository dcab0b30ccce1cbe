"""What `ecphora import` prints."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ecphora.cli.terminal import Terminal
from ecphora.operations.plain_text import count_text, one_line

if TYPE_CHECKING:
    from ecphora.importers import ImportReport, Skipped

_MAX_WARNINGS_PER_REASON = 3
_MAX_SAMPLE_CHARS = 300


def warn_of_skip(terminal: Terminal, reasons: Counter[str], skip: "Skipped") -> None:
    """Warn that an item was skipped. On a terminal, show only the first few for each reason.

    Redirected output gets them all, but for files that were not opened: a repository has thousands.
    """
    from ecphora.importers.report import general_reason
    from ecphora.importers.selection import PROGRAM_DATA, UNREAD_KIND

    reason, is_unopened = general_reason(skip), skip.reason in (UNREAD_KIND, PROGRAM_DATA)
    reasons[reason] += 1
    if reasons[reason] <= _MAX_WARNINGS_PER_REASON or not (is_unopened or sys.stderr.isatty()):
        terminal.warn(f"skipped {skip}")
    elif reasons[reason] == _MAX_WARNINGS_PER_REASON + 1:
        how = (
            "--json lists the first 1,000" if is_unopened else "add 2> FILE to have them all listed"
        )
        terminal.warn(f"skipped more of the same: {how}")


def report_text(name: str, report: "ImportReport", brain: str, *, is_dry_run: bool) -> str:
    counts = [
        f"{report.read:,} read",
        "nothing stored" if is_dry_run else f"{report.added:,} added",
    ]
    for field in ("superseded", "concepts", "links", "skipped"):
        if count := getattr(report, field):
            counts.append(f"{count:,} {field}")
    details = [f"  {line}" for line in _details(report, brain, is_dry_run)]
    return "\n".join([f"{name}: {', '.join(counts)}", *details])


def _details(report: "ImportReport", own_brain: str, is_dry_run: bool) -> Iterator[str]:
    if report.brains.keys() - {own_brain}:
        yield from (f"{count:,} to the brain {name}" for name, count in report.brains.items())
    if is_dry_run:
        for format, count in report.formats.items():
            yield f"format: {format} ({count_text(count, 'file')})"
    for reason, count in Counter(report.left_out).most_common():
        yield f"left out: {reason} ({count:,})"
    for reason, count in Counter(report.skipped_by_reason).most_common():
        yield f"skipped: {reason} ({count:,})"
    for sample in report.samples:
        time = f"{sample.at:%Y-%m-%d %H:%M}" if sample.at else ""
        heading = f"{time} {sample.who or ''}".strip()
        text = one_line(" | ".join(filter(str.strip, sample.text.splitlines())), _MAX_SAMPLE_CHARS)
        yield f"- [{one_line(heading)}] {text}" if heading else f"- {text}"
