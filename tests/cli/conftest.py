"""Ways to run the `ecphora` command: in this process, in its own, and on a terminal."""

import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from ecphora.cli.app import run


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert (self.code, self.err) == (0, "")
        return json.loads(self.out)


@pytest.fixture
def surroundings(store, tmp_path, monkeypatch):
    """A new store, a folder that is in no repository, and a console of 80 columns."""
    monkeypatch.setenv("ECPHORA_STORE", str(store))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TZ", "UTC")
    for name in ("FORCE_COLOR", "NO_COLOR", "PYTHONIOENCODING"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ecphora(surroundings, capsys, monkeypatch):
    """Run a command in this process. With `tty`, its output is drawn as on a terminal."""

    def ecphora(*words, input=b"", tty=False):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input), "utf-8"))
            if tty:
                patch.setenv("TERM", "dumb")
                patch.setattr(sys.stdout, "isatty", lambda: True)
            code = run([str(word) for word in words])
        return Ran(code, *capsys.readouterr())

    return ecphora


@pytest.fixture
def process(surroundings):
    """Start `python -m ecphora`, by words only so that it starts quickly."""

    def process(*words, env=(), **streams):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [sys.executable, "-m", "ecphora", *words],
            env=os.environ | {"ECPHORA_EMBEDDER": "none"} | dict(env),
            **pipes | streams,
        )

    return process
