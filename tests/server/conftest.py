"""Real `ecphora` servers, on loopback."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def _serving(*arguments):
    command = [sys.executable, "-m", "ecphora", *map(str, arguments), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def serving():
    """`with serving("serve", ...) as url` runs a command that listens."""
    return _serving


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"
