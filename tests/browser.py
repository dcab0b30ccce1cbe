"""The Chromium on PATH, with all of its own use of the network turned off."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.servers import find_program

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
PATIENCE = 60_000  # milliseconds


@contextmanager
def chromium():
    """While it is open, this thread has an event loop, so no async test can run."""
    program = find_program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


def settle(page):
    """Wait until a view is drawn and every part of it has loaded."""
    expect(page.locator("main > :not(noscript)").first).to_be_attached()
    expect(page.locator("[aria-busy]")).to_have_count(0)
