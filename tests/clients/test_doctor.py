"""What `ecphora doctor` says of each client."""

import json
import sys

import pytest

from ecphora.clients.doctor import check_client
from ecphora.clients.install import connect
from ecphora.clients.known import find_client

pytestmark = pytest.mark.usefixtures("home")


def install(name):
    client = find_client(name)
    for file in connect(client):
        if file.is_changed:
            file.save()
    return client


def replace_in(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.mark.parametrize("name", ["claude-code", "cursor", "gemini", "opencode", "vscode"])
def test_a_new_install_is_well(name):
    assert check_client(install(name)).state == "ok"


def test_an_install_of_the_first_release_is_told_to_upgrade():
    client = find_client("claude-code")
    entry = {"type": "stdio", "command": sys.executable, "args": ["-m", "ecphora", "mcp"]}
    client.servers_file.write_text(json.dumps({"mcpServers": {"ecphora": entry}}))
    handlers = [{"type": "command", "command": f"{sys.executable} -m ecphora hook", "timeout": 20}]
    hooks = {
        "SessionStart": [{"hooks": handlers}],
        "UserPromptSubmit": [{"hooks": handlers}],
        "PreToolUse": [{"matcher": "Bash", "hooks": handlers}],
        "PostToolUse": [{"matcher": "Bash|Edit|MultiEdit|Write|NotebookEdit", "hooks": handlers}],
        "PostToolUseFailure": [{"matcher": "Bash", "hooks": handlers}],
    }
    client.hooks.file.parent.mkdir()
    client.hooks.file.write_text(json.dumps({"hooks": hooks}))

    detail = check_client(client).detail
    for words in ("SubagentStart", "Stop", "PreToolUse for PowerShell", "ecphora install"):
        assert words in detail
    assert check_client(install("claude-code")).state == "ok"
    groups = json.loads(client.hooks.file.read_text())["hooks"].values()
    assert [len(each) for each in groups] == [1] * 7


def test_codex_is_a_note_until_its_hooks_are_trusted():
    client = install("codex")
    assert "trust" in check_client(client).detail
    with client.servers_file.open("a") as settings:
        key = json.dumps(f"{client.hooks.file}:session_start:0:0")
        settings.write(f'[hooks.state.{key}]\ntrusted_hash = "sha256:0"\n')
    assert check_client(client).state == "ok"
    replace_in(client.servers_file, '"HF_HOME", ', "")
    assert "lacks env_vars" in check_client(client).detail


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("claude-code", "{", '{"disableAllHooks": true,', "turned off by disableAllHooks"),
        ("gemini", "{", '{"hooksConfig": {"enabled": false},', "off by hooksConfig.enabled"),
        ("gemini", " --client gemini", "", "lacks --client gemini"),
        ("cursor", '"Shell"', '"Read"', "No hook on postToolUse for Shell"),
        ("codex", '"Stop"', '"SessionEnd"', "No hook on Stop"),
        ("opencode", "20_000", "1", "not the current plugin"),
        ("opencode", 'COMMAND = ["', 'COMMAND = ["/gone', "is gone"),
    ],
)
def test_a_fault_in_the_hooks_or_the_plugin_is_named(name, old, new, words):
    client = install(name)
    replace_in(client.plugin_file or client.hooks.file, old, new)
    finding = check_client(client)
    assert (finding.state, words in finding.detail) == ("fault", True)
