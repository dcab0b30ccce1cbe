"""Connecting and disconnecting each client, in a scratch home folder."""

import codecs
import json
import shlex
import sys
import tomllib

import pytest

from ecphora import InputError
from ecphora.clients import jsonc
from ecphora.clients.install import HOOK_EVENTS, connect, disconnect
from ecphora.clients.known import find_client

pytestmark = pytest.mark.usefixtures("home")

CLIENTS = ["claude-code", "claude-desktop", "cursor", "vscode", "codex"]

COMMENTED_JSON = """\
// Mine
{
\t"servers": {
\t\t/* keep */ "db": {"url": "http://localhost/a//b"}, // the database
\t},
\t"inputs": [] // none yet
}
"""
COMMENTED_TOML = """\
# Mine
model = "large"  # for now

[mcp_servers.db]
command = "db"

# Where I work
[projects."/x/api"]
trust_level = "trusted"
"""


def save(files):
    return [file.save() for file in files if file.is_changed]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def servers_of(client):
    read = tomllib.loads if client.name == "codex" else jsonc.loads
    return read(client.servers_file.read_text()).get(client.servers_key, {})


@pytest.mark.parametrize("name", CLIENTS)
def test_a_client_is_connected_once_and_disconnected(name):
    client = find_client(name)
    save(connect(client))
    assert "mcp" in servers_of(client)["ecphora"]["args"]
    assert save(connect(client)) == []
    save(disconnect(client))
    assert servers_of(client) == {}
    assert save(disconnect(client)) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text", "mark", "encoding"),
    [
        ("vscode", COMMENTED_JSON, b"", "utf-8"),
        ("vscode", COMMENTED_JSON, codecs.BOM_UTF8, "utf-8"),
        ("vscode", COMMENTED_JSON, codecs.BOM_UTF16_LE, "utf-16-le"),
        ("vscode", COMMENTED_JSON, codecs.BOM_UTF16_BE, "utf-16-be"),
        ("codex", COMMENTED_TOML, b"", "utf-8"),
    ],
    ids=["jsonc", "bom", "utf-16", "utf-16-be", "toml"],
)
def test_comments_and_layout_survive(name, text, mark, encoding, newline):
    client = find_client(name)
    before = mark + text.replace("\n", newline).encode(encoding)
    write(client.servers_file, before)

    [backup] = save(connect(client))
    assert backup.read_bytes() == before
    after = client.servers_file.read_bytes().removeprefix(mark).decode(encoding)
    assert "ecphora" in after
    assert set(text.splitlines()) <= set(after.split(newline))

    save(disconnect(client))
    assert client.servers_file.read_bytes() == before


def test_a_comment_below_our_toml_table_outlives_it():
    client = find_client("codex")
    theirs = '# The database\n[mcp_servers.db]\ncommand = "db"\n'
    write(client.servers_file, f'[mcp_servers.ecphora]\ncommand = "ecphora"\n\n{theirs}')
    save(disconnect(client))
    assert client.servers_file.read_text().lstrip() == theirs


@pytest.mark.parametrize(
    "text",
    [
        '[mcp_servers."db"]\nnote = """\n[mcp_servers.ecphora]\n"""',
        'mcp_servers.db.command = "db"\nx = 1',
    ],
)
def test_other_ways_of_writing_toml_tables(text):
    client = find_client("codex")
    write(client.servers_file, text)
    save(connect(client))
    assert set(servers_of(client)) == {"db", "ecphora"}
    save(disconnect(client))
    assert tomllib.loads(client.servers_file.read_text()) == tomllib.loads(text)


def test_our_hooks_come_and_go_beside_the_users_own():
    client = find_client("Claude Code")
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint ecphora"}]}
    before = json.dumps({"model": "large", "hooks": {"PreToolUse": [theirs]}}, indent=2)
    write(client.hooks_file, before)

    save(connect(client, where={"--store": "/my files/brain.db"}))
    hooks = json.loads(client.hooks_file.read_text())["hooks"]
    assert set(hooks) == set(HOOK_EVENTS)
    assert hooks["PreToolUse"][0] == theirs
    assert hooks["PreToolUse"][1]["matcher"] == "Bash"
    command = shlex.split(hooks["SessionStart"][0]["hooks"][0]["command"])
    assert command[-3:] == ["hook", "--store", "/my files/brain.db"]
    assert save(connect(client)) == []

    save(disconnect(client))
    assert client.hooks_file.read_text() == before


def test_a_second_install_mends_the_path_and_keeps_the_users_options():
    client = find_client("claude-code")
    entry = {"command": "/gone/ecphora", "args": ["mcp", "--tools", "all"], "env": {"TZ": "UTC"}}
    write(client.servers_file, json.dumps({"mcpServers": {"ecphora": entry}}))
    handler = {"type": "command", "command": "/gone/ecphora hook", "timeout": 5}
    write(client.hooks_file, json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}}))

    save(connect(client))
    mended = servers_of(client)["ecphora"]
    assert mended["args"][-2:] == ["--tools", "all"]
    assert mended["env"] == {"TZ": "UTC"}
    [group] = json.loads(client.hooks_file.read_text())["hooks"]["SessionStart"]
    assert group["hooks"][0]["timeout"] == 5
    assert "/gone" not in client.hooks_file.read_text() + client.servers_file.read_text()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cursor", '{"mcpServers": {'),
        ("cursor", "[]"),
        ("cursor", '{"mcpServers": []}'),
        ("cursor", b'{"caf\xe9": 1}'),
        ("codex", "model = "),
        ("codex", "mcp_servers = 3"),
        ("codex", 'mcp_servers = { db = { command = "db" } }'),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_refused(name, content):
    client = find_client(name)
    write(client.servers_file, content)
    with pytest.raises(InputError, match="left alone"):
        connect(client)


@pytest.mark.parametrize(
    ("platform", "folder"),
    [("linux", "dotfiles"), ("darwin", "Library/Application Support"), ("win32", "Roaming")],
)
def test_a_desktop_client_is_found_where_its_system_keeps_it(platform, folder, home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "dotfiles"))
    monkeypatch.setenv("APPDATA", str(home / "Roaming"))
    monkeypatch.setattr(sys, "platform", platform)
    assert find_client("vscode").servers_file == home / folder / "Code" / "User" / "mcp.json"


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_a_linked_file_stays_linked_and_private(home):
    client = find_client("cursor")
    target = write(home / "dotfiles" / "mcp.json", "{}")
    target.chmod(0o640)
    client.servers_file.parent.mkdir()
    client.servers_file.symlink_to(target)
    [backup] = save(connect(client))
    assert client.servers_file.is_symlink()
    assert "ecphora" in target.read_text()
    assert target.stat().st_mode & 0o777 == backup.stat().st_mode & 0o777 == 0o640


def test_an_edit_made_meanwhile_is_not_overwritten():
    client = find_client("cursor")
    files = connect(client)
    write(client.servers_file, '{"theirs": 1}')
    with pytest.raises(InputError, match="try again"):
        save(files)
    assert client.servers_file.read_text() == '{"theirs": 1}'


def test_an_unknown_client_is_told_the_known_ones():
    with pytest.raises(InputError, match="claude-desktop, cursor"):
        find_client("emacs")
