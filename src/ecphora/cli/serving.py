"""The options that the servers' commands share, and the service that they describe."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ecphora import checks
from ecphora.cli.terminal import Terminal
from ecphora.errors import InputError
from ecphora.projects import PERSONAL, brain_for
from ecphora.server.brains import MOST_OPEN, SLEEP_AFTER, Brains
from ecphora.server.tokens import OwnerToken, TokenCheck, Tokens

if TYPE_CHECKING:
    from ecphora import Brain
    from ecphora.server.service import Service

HOST = "127.0.0.1"
PORT = 7437

Host = Annotated[str, typer.Option(help="Where to listen. Any but loopback needs --tokens.")]
Port = Annotated[int, typer.Option(help="The port to listen on; 0 for any that is free.")]
TokensFile = Annotated[
    Path | None,
    typer.Option(envvar="ECPHORA_TOKENS", metavar="FILE", help="The file of `ecphora token`."),
]
NoToken = Annotated[
    bool, typer.Option("--no-token", help="Ask for no token: every user of the machine can call.")
]
ToolChoice = Annotated[
    str, typer.Option(help="The MCP tools: core, all, or names with commas, such as core,path.")
]
AllowErase = Annotated[
    bool, typer.Option("--allow-erase", help="Let callers destroy memories for good.")
]
AllowRead = Annotated[
    list[Path] | None,
    typer.Option(metavar="FOLDER", help="Let `train` read in this folder. Repeat it for more."),
]
SleepAfter = Annotated[
    float,
    typer.Option(
        metavar="SECONDS", help="The idle time before a brain that is due sleeps; 0 for never."
    ),
]


def token_check(tokens: Path | None, no_token: bool = False) -> TokenCheck:
    if tokens and no_token:
        raise InputError("Give either --tokens or --no-token.")
    if tokens:
        return Tokens(tokens)
    return None if no_token else OwnerToken()


def announce(terminal: Terminal, url: str, message: str, check: TokenCheck) -> None:
    """Say where a server is and how to call it. The token stays out of what may be a log."""
    if not isinstance(check, OwnerToken):
        terminal.report({"url": url}, message)
        return
    header = '-H "Authorization: Bearer $(ecphora token)"'
    how = f"Calls need the token in {check.path}, as in: curl {header} ..."
    terminal.report({"url": url, "token_file": str(check.path)}, f"{message}\n{how}")


def service_for(
    terminal: Terminal,
    *,
    project: str | None = None,
    allow_erase: bool = False,
    allow_read: list[Path] | None = None,
    most_open: int = MOST_OPEN,
    sleep_after: float = SLEEP_AFTER,
) -> "Service":
    """A brain that the user named stands alone. A project's comes with the personal one."""
    from ecphora.server.service import Service

    if terminal.named_brain is not None or os.environ.get("ECPHORA_BRAIN"):
        home = [checks.brain_name(terminal.brain_name)]
    else:
        home = list(dict.fromkeys([brain_for(project), PERSONAL]))

    def open_store() -> "Brain":
        from ecphora import Brain

        return Brain(terminal.store, embedder=terminal.embedder)

    brains = Brains(open_store, most_open=most_open, sleep_after=sleep_after)
    return Service(brains, home=home, allow_erase=allow_erase, folders=allow_read or ())
