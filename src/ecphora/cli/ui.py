"""`ecphora ui`: the inspector, in a browser."""

import threading
from typing import TYPE_CHECKING, Annotated

import typer

from ecphora.cli import serving, streams
from ecphora.cli.terminal import Terminal
from ecphora.server.tokens import Tokens

if TYPE_CHECKING:
    from ecphora.server.service import Service

PORT = serving.PORT + 1  # so that it can run beside `ecphora serve`

NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Don't open the page in a browser.")]


def ui(
    terminal: Terminal,
    host: serving.Host = serving.HOST,
    port: serving.Port = PORT,
    tokens: serving.TokensFile = None,
    no_browser: NoBrowser = False,
) -> None:
    """Look into your brains, and correct them, in a browser."""
    # Looking changes nothing, so no brain is put to sleep.
    service = serving.service_for(terminal, allow_erase=True, sleep_after=0)
    file = Tokens(tokens) if tokens else None
    inspect(terminal, service, host=host, port=port, tokens=file, browser=not no_browser)


def inspect(
    terminal: Terminal,
    service: "Service",
    *,
    host: str = serving.HOST,
    port: int,
    tokens: Tokens | None = None,
    browser: bool,
) -> None:
    """Serve the inspector until interrupted."""
    import webbrowser

    from ecphora.server.http import create_app, listen
    from ecphora.server.inspector import add_inspector

    app = create_app(service, tokens=tokens)
    add_inspector(app)
    service.brains.check()

    def announce(url: str) -> None:
        terminal.report({"url": url}, f"The inspector is at {url}. Press Ctrl-C to stop.")
        if browser and not terminal.json and streams.is_interactive():
            # Some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    listen(app, host, port, announce)
