"""`ecphora ui`: the inspector, in a browser."""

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
    # Looking changes nothing, so no brain is put to sleep.
    service = serving.service_for(terminal, allow_erase=True, sleep_after=0)
    inspect(terminal, service, host=host, port=port, tokens=tokens, browser=not no_browser)


def inspect(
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

    check = serving.token_check(tokens)
    app = create_app(service, tokens=check)
    add_inspector(app)
    service.brains.check()

    def announce(url: str) -> None:
        # A browser sends no fragment to a server, and the page takes it out of the address.
        link = f"{url}/#token={quote(check.text)}" if isinstance(check, OwnerToken) else url
        message = f"The inspector is at {link}\nPress Ctrl-C to stop."
        terminal.report({"url": url, "link": link}, message)
        if browser and not terminal.json and streams.is_interactive():
            # Some browsers don't return until they are closed.
            threading.Thread(target=open_in_browser, args=(link,), daemon=True).start()

    listen(app, host, port, announce)


def open_in_browser(link: str) -> None:
    """By way of a private page, since any user can see the browser's command line."""
    import webbrowser

    page = cache_folder() / "open-inspector.html"
    with suppress(OSError):  # the link has been printed too
        with private_file(page) as file:
            file.write(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">'.encode())
        webbrowser.open(page.as_uri())
