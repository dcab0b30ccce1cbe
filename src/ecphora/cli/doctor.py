"""`ecphora doctor`: check the installation, and print a line for each finding."""

import typer

from ecphora.cli.terminal import Terminal
from ecphora.operations.plain_text import one_line


def doctor(terminal: Terminal) -> None:
    """Check the store, the models, the clients and their hooks.

    It downloads the models that are missing. The exit code is 1 if there is a fault.
    """
    from ecphora.clients.doctor import run_checks

    findings = list(
        run_checks(terminal.store, terminal.brain_name, terminal.embedder, terminal.reader)
    )
    lines = [
        f"{finding.state:<5}  {finding.subject:<14}  {one_line(finding.detail)}"
        for finding in findings
    ]
    terminal.report(findings, "\n".join(lines))
    if any(finding.state == "fault" for finding in findings):
        raise typer.Exit(1)
