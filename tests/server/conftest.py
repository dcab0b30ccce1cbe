"""Real `ecphora` servers, on loopback."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from ecphora.server.tokens import OwnerToken


class Served(str):
    """A server's URL, with the owner's token as `headers`, and an inspector's `link`."""

    link = None

    @property
    def headers(self):
        return {"Authorization": f"Bearer {OwnerToken().text}"}


@contextmanager
def _serving(*arguments):
    command = [sys.executable, "-m", "ecphora", *map(str, arguments), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            announced = json.loads(process.stdout.readline())
            url = Served(announced["url"])
            url.link = announced.get("link")
            yield url
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def serving():
    """`with serving("serve", ...) as url` runs a command that listens."""
    return _serving


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"
