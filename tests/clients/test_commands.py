"""A hook's command line, run by the shells that clients use."""

import json
import subprocess
import sys

import pytest

from ecphora import InputError
from ecphora.clients.commands import command_of, shell_line
from tests.servers import find_program

SHELLS = {"bash": ["-c"], "pwsh": ["-NoProfile", "-NonInteractive", "-Command"]}


@pytest.mark.skipif(sys.platform == "win32", reason="its program is a script for sh")
@pytest.mark.parametrize(
    ("platform", "shell"), [("linux", "bash"), ("win32", "bash"), ("win32", "pwsh")]
)
def test_a_path_with_spaces_runs_in_each_shell(platform, shell, tmp_path, monkeypatch):
    find_program(shell)
    program = tmp_path / "Ann O'Neil (work)" / "ecphora"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"; cat\n')
    program.chmod(0o755)
    arguments = ["hook", "--store", "C:/my files/a&b.db", "--brain", "redis://db?a=%2F;b,c"]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        line = shell_line([str(program), *arguments], must_succeed=True)

    event = json.dumps({"hook_event_name": "Stop"})
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    ran = subprocess.run([shell, *SHELLS[shell], line], input=event, text=True, capture_output=True)
    assert ran.stdout.splitlines() == [*arguments, event]
    assert command_of({"command": line}, shell=True) == [str(program), *arguments]


def test_a_path_that_the_shells_of_windows_would_change_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(InputError, match="would change it"):
        shell_line(["C:/$tools/ecphora.exe", "hook"])
