"""The options and set-up that `ecphora mcp`, `ecphora serve` and `ecphora ui` share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ecphora import checks
from ecphora.cli.terminal import Terminal
from ecphora.errors import InputError
from ecphora.projects import PERSONAL_BRAIN, brain_for
from ecphora.server.brains import MAX_OPEN_BRAINS, SLEEP_AFTER_SECONDS, BrainPool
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
    """Choose how to authenticate callers: by a tokens file, by the owner's token, or not at all."""
    if tokens and no_token:
        raise InputError("Give either --tokens or --no-token.")
    if tokens:
        return Tokens(tokens)
    return None if no_token else OwnerToken()


def announce(terminal: Terminal, url: str, message: str, check: TokenCheck) -> None:
    """Print a server's URL and how to call it. The token is left out: this may go to a log."""
    if not isinstance(check, OwnerToken):
        terminal.report({"url": url}, message)
        return
    header = '-H "Authorization: Bearer $(ecphora token)"'
    instructions = f"Calls need the token in {check.path}, as in: curl {header} ..."
    terminal.report({"url": url, "token_file": str(check.path)}, f"{message}\n{instructions}")


def service_for(
    terminal: Terminal,
    *,
    project: str | None = None,
    allow_erase: bool = False,
    allow_read: list[Path] | None = None,
    max_open: int = MAX_OPEN_BRAINS,
    sleep_after: float = SLEEP_AFTER_SECONDS,
) -> "Service":
    """Build the `Service` that a server runs operations with.

    If the user named a brain, that is the only default. Otherwise the defaults are the project's
    brain and the personal one.
    """
    from ecphora.server.service import Service

    is_named = terminal.named_brain is not None or os.environ.get("ECPHORA_BRAIN")
    if is_named:
        default_brains = [checks.brain_name(terminal.brain_name)]
    else:
        project_brain = brain_for(project, store=terminal.store)
        default_brains = list(dict.fromkeys([project_brain, PERSONAL_BRAIN]))

    def open_store() -> "Brain":
        from ecphora import Brain

        return Brain(terminal.store, embedder=terminal.embedder, reader=terminal.local_reader)

    brains = BrainPool(open_store, max_open=max_open, sleep_after=sleep_after)
    return Service(
        brains,
        default_brains=default_brains,
        lacks_project=not is_named and default_brains == [PERSONAL_BRAIN],
        allow_erase=allow_erase,
        folders=allow_read or (),
    )
