"""PowerShell is a shell like any other to the hooks."""

import subprocess

import pytest

from ecphora.hooks.output import error_in, shows_failure
from ecphora.hooks.risks import is_risky
from ecphora.hooks.shell import parse_command
from tests.servers import find_program


@pytest.mark.parametrize(
    "line",
    [
        "Get-ChildItem -Recurse src | Where-Object { $_.Length -gt 0 } | Select-Object -First 5",
        "Set-Location web; Get-Content .\\package.json 2>$null | ConvertFrom-Json",
        "if (Test-Path .env) { Write-Host 'yes' } else { Write-Host 'no' }",
        "$ErrorActionPreference = 'Stop'; $lines = Get-Content a.py; $lines.Count",
        "dir | ForEach-Object { $_.Name }",
        'pwsh -NoProfile -Command "Get-Process | Format-Table"',
    ],
)
def test_looking_around(line):
    assert parse_command(line) is None


@pytest.mark.parametrize(
    ("line", "tasks", "hides_status"),
    [
        (".\\.venv\\Scripts\\python.exe -m pytest .\\tests\\unit", ["pytest tests/unit"], False),
        ('& "C:\\Program Files\\nodejs\\npm.cmd" test *> $null', ["npm test"], False),
        ("npm ci; if ($?) { npm test }", ["npm ci", "npm test"], False),
        ("dotnet build `\r\n  --no-restore | Select-Object -Last 20", ["dotnet build"], True),
        ("cmd /c npm test", ["npm test"], False),
        ("powershell.exe -ExecutionPolicy Bypass -Command 'npm test'", ["npm test"], False),
        ("@'\nmake all\n'@ | Set-Content notes.txt", ["Set-Content notes.txt"], False),
        ("./test-all", ["test-all"], False),
    ],
)
def test_work(line, tasks, hides_status):
    command = parse_command(line)
    assert (command.tasks, command.hides_status) == (tasks, hides_status)
    assert command.text.count("{") == command.text.count("}")


def test_a_here_string_is_an_inline_script():
    assert parse_command("@'\nprint(1)\n'@ | python -").is_inline_script


@pytest.mark.parametrize(
    ("line", "risky"),
    [
        ("Remove-Item -Recurse -Force .\\uploads", True),
        ("Remove-Item dist,uploads", True),
        ("Get-ChildItem *.db | ForEach-Object { ri $_ }", True),
        ("Clear-Content orders.csv", True),
        ("Remove-AzResourceGroup shop", True),
        ("cmd /c rd /s /q uploads", True),
        ("Remove-Item -Recurse .\\node_modules, dist -ErrorAction SilentlyContinue", False),
        ("cmd /c rd /s /q node_modules", False),
        ("Copy-Item .env.example .env", False),
    ],
)
def test_what_destroys_work(line, risky):
    assert is_risky(line) == risky


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("pnpm-x install", "The term 'pnpm-x' is not recognized as a name of a cmdlet"),
        ("Get-Content /no/such.txt", "Cannot find path '/no/such.txt' because it does not exist."),
    ],
)
@pytest.mark.parametrize("before", ["", "echo building\n"], ids=["one line", "a script"])
def test_an_error_of_the_real_powershell(before, command, error, monkeypatch):
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    shell = [find_program("pwsh"), "-NoProfile", "-NonInteractive", "-Command", before + command]
    ran = subprocess.run(shell, capture_output=True, text=True)
    assert shows_failure(ran.stdout + ran.stderr)
    assert error_in(ran.stdout + ran.stderr, "build").startswith(error)


def test_an_error_of_windows_powershell_5():
    output = (
        "Import-Module : The specified module 'Pester' was not loaded.\r\nAt line:1 char:1\r\n"
        "+ Import-Module Pester\r\n+ ~~~~~~~~~~~~~~~~~~~~\r\n"
        "    + CategoryInfo          : ResourceUnavailable: (Pester:String) [Import-Module]\r\n"
    )
    assert error_in(output, "build") == "The specified module 'Pester' was not loaded."


def test_http_headers_are_no_cmdlets_errors():
    assert not shows_failure("HTTP/1.1 200 OK\nContent-Type: text/html\nSet-Cookie: theme=dark")
