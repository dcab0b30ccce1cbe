"""`ecphora ui`: serve the inspector, a web page for looking into brains, and open it."""

import html
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from ecphora.cli import serving, streams
from ecphora.cli.terminal import Terminal
from ecphora.private_files import private_file
from ecphora.server.tokens import OwnerToken
from ecphora.settings import cache_folder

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
    # Just looking at a brain must not change it, so background sleep is turned off.
    service = serving.service_for(terminal, allow_erase=True, sleep_after=0)
    serve_inspector(terminal, service, host=host, port=port, tokens=tokens, browser=not no_browser)


def serve_inspector(
    terminal: Terminal,
    service: "Service",
    *,
    host: str = serving.HOST,
    port: int,
    tokens: Path | None = None,
    browser: bool,
) -> None:
    """Serve the inspector until interrupted."""
    from ecphora.server.http import create_app, listen
    from ecphora.server.inspector import add_inspector

    token_check = serving.token_check(tokens)
    app = create_app(service, tokens=token_check)
    add_inspector(app)
    service.brains.check()

    def announce(url: str) -> None:
        # The token goes after the #, which a browser never sends to a server. The page reads it
        # and then removes it from the address bar.
        link = (
            f"{url}/#token={quote(token_check.text)}"
            if isinstance(token_check, OwnerToken)
            else url
        )
        message = f"The inspector is at {link}\nPress Ctrl-C to stop."
        terminal.report({"url": url, "link": link}, message)
        if browser and not terminal.json and streams.is_interactive():
            # In a thread, because with some browsers the call blocks until they are closed.
            threading.Thread(target=open_in_browser, args=(link,), daemon=True).start()

    listen(app, host, port, announce)


def open_in_browser(link: str) -> None:
    """Open the link through a private HTML file that redirects to it.

    The link contains the token, so it isn't passed to the browser directly: other users of the
    machine can see a process's command line.
    """
    import webbrowser

    page = cache_folder() / "open-inspector.html"
    with suppress(OSError):  # the user can still open the printed link
        with private_file(page) as file:
            file.write(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">'.encode())
        webbrowser.open(page.as_uri())
