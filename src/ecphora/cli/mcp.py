"""`ecphora mcp`: serve the MCP tools on standard input and output, or over HTTP."""

from typing import Annotated

import typer

from ecphora.cli import serving, streams
from ecphora.cli.terminal import Terminal
from ecphora.server.brains import SLEEP_AFTER_SECONDS
from ecphora.server.tools import Tools

_PROJECT_HELP = "The project's folder. Default: the current one."


def mcp(
    terminal: Terminal,
    tools: serving.ToolChoice = "core",
    project: Annotated[
        str | None, typer.Option(envvar="CLAUDE_PROJECT_DIR", metavar="FOLDER", help=_PROJECT_HELP)
    ] = None,
    allow_erase: serving.AllowErase = False,
    allow_read: serving.AllowRead = None,
    sleep_after: serving.SleepAfter = SLEEP_AFTER_SECONDS,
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
    offered_tools = Tools(service, tools)
    if not http:
        from ecphora.hooks.listener import Listener
        from ecphora.server.mcp import serve_stdio

        if streams.is_interactive():
            terminal.note("Waiting for an MCP client on standard input. For a port, add --http.")
        options = {
            "store": terminal.store,
            "embedder": terminal.embedder,
            "reader": terminal.reader,
        }
        hooks = Listener(service.brains, options)
        serve_stdio(
            service, offered_tools, hooks.listening(), lambda: hooks.warm_up(service.default_brains)
        )
        return

    from ecphora.server.http import create_app, listen

    token_check = serving.token_check(tokens, no_token)
    app = create_app(service, offered_tools, tokens=token_check, with_api=False)
    listen(
        app,
        host,
        port,
        lambda url: serving.announce(terminal, url, f"Serving {url}/mcp", token_check),
    )
