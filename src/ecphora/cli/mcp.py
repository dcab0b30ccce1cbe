"""`ecphora mcp`."""

from typing import Annotated

import typer

from ecphora.cli import serving, streams
from ecphora.cli.terminal import Terminal
from ecphora.server.brains import SLEEP_AFTER
from ecphora.server.tools import Tools

_PROJECT = "The project's folder. Default: the current one."


def mcp(
    terminal: Terminal,
    tools: serving.ToolChoice = "core",
    project: Annotated[
        str | None, typer.Option(envvar="CLAUDE_PROJECT_DIR", metavar="FOLDER", help=_PROJECT)
    ] = None,
    allow_erase: serving.AllowErase = False,
    allow_read: serving.AllowRead = None,
    sleep_after: serving.SleepAfter = SLEEP_AFTER,
    http: Annotated[
        bool, typer.Option("--http", help="Use streamable HTTP, not standard input and output.")
    ] = False,
    host: serving.Host = serving.HOST,
    port: serving.Port = serving.PORT,
    tokens: serving.TokensFile = None,
    no_token: serving.NoToken = False,
) -> None:
    """Give an agent memory as MCP tools.

    `ecphora install` sets this up.
    """
    service = serving.service_for(
        terminal,
        project=project,
        allow_erase=allow_erase,
        allow_read=allow_read,
        sleep_after=sleep_after,
    )
    offered = Tools(service, tools)
    if not http:
        from ecphora.server.mcp import serve_stdio

        if streams.is_interactive():
            terminal.note("Waiting for an MCP client on standard input. For a port, add --http.")
        serve_stdio(service, offered)
        return

    from ecphora.server.http import create_app, listen

    check = serving.token_check(tokens, no_token)
    app = create_app(service, offered, tokens=check, with_api=False)
    listen(
        app, host, port, lambda url: serving.announce(terminal, url, f"Serving {url}/mcp", check)
    )
