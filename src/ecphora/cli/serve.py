"""`ecphora serve`, the HTTP server, and `ecphora token`, which manages its access tokens."""

from typing import Annotated

import typer

from ecphora.cli import serving
from ecphora.cli.terminal import Terminal
from ecphora.errors import InputError
from ecphora.server.brains import MAX_OPEN_BRAINS, SLEEP_AFTER_SECONDS
from ecphora.server.tokens import Grant, OwnerToken, Tokens
from ecphora.server.tools import Tools


def serve(
    terminal: Terminal,
    host: serving.Host = serving.HOST,
    port: serving.Port = serving.PORT,
    tokens: serving.TokensFile = None,
    no_token: serving.NoToken = False,
    max_brains: Annotated[
        int, typer.Option(help="The most brains to keep open.")
    ] = MAX_OPEN_BRAINS,
    tools: serving.ToolChoice = "core",
    allow_erase: serving.AllowErase = False,
    allow_read: serving.AllowRead = None,
    sleep_after: serving.SleepAfter = SLEEP_AFTER_SECONDS,
) -> None:
    """Serve the store's brains over HTTP, as a JSON API and as MCP."""
    from ecphora.server.http import create_app, listen

    service = serving.service_for(
        terminal,
        allow_erase=allow_erase,
        allow_read=allow_read,
        max_open=max_brains,
        sleep_after=sleep_after,
    )
    offered_tools = Tools(service, tools)
    token_check = serving.token_check(tokens, no_token)
    app = create_app(service, offered_tools, tokens=token_check)
    service.brains.check()

    def announce(url: str) -> None:
        terminal.note_brain_name()
        message = f"Serving {url} (API in /openapi.json, MCP at /mcp)."
        serving.announce(terminal, url, message, token_check)

    listen(app, host, port, announce)


def token(
    terminal: Terminal,
    name: Annotated[
        str | None, typer.Argument(help="Who it is for. Without one, the tokens are listed.")
    ] = None,
    brains: Annotated[
        list[str] | None, typer.Argument(help="The brains that it opens. One may end in `*`.")
    ] = None,
    tokens: serving.TokensFile = None,
    write: Annotated[bool, typer.Option("--write", help="Let it write as well as read.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="End the named token.")] = False,
) -> None:
    """Print your own token for the servers. With --tokens, make, list or revoke those of others."""
    if tokens is None and name is None and not revoke:
        owner_token = OwnerToken()
        terminal.report(
            {"token": owner_token.text, "token_file": str(owner_token.path)}, owner_token.text
        )
        return
    if tokens is None:
        raise InputError("Name the file of tokens, with --tokens FILE or $ECPHORA_TOKENS.")
    tokens_file = Tokens(tokens)
    if revoke:
        tokens_file.revoke(name or "")
        terminal.report({"revoked": name}, f"Revoked {name}.")
    elif name is None:
        grants = tokens_file.listing()
        lines = [
            f"{holder}: {'writes' if grant.write else 'reads'} {', '.join(grant.brains)}"
            for holder, grant in grants.items()
        ]
        terminal.report(grants, "\n".join(lines) or "No tokens.")
    else:
        brain_names = brains or ([terminal.named_brain] if terminal.named_brain else [])
        new_token = tokens_file.add(name, Grant(tuple(brain_names), write))
        terminal.report({"token": new_token}, new_token)
        terminal.note("Only its hash is kept, so it can't be shown again.")
