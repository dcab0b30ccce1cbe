"""Connecting and disconnecting each client, in a scratch home folder."""

import codecs
import json
import shlex
import sys
import tomllib

import pytest

from ecphora import InputError
from ecphora.clients import jsonc
from ecphora.clients.commands import command_of
from ecphora.clients.install import connect, disconnect
from ecphora.clients.known import find_client

pytestmark = pytest.mark.usefixtures("home")

CLIENTS = ["claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini", "opencode"]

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
def test_a_client_is_connected_once_and_disconnected(name, home):
    client = find_client(name)
    save(connect(client, reading_tools=["recall"]))
    assert "mcp" in command_of(servers_of(client)["ecphora"])
    assert save(connect(client, reading_tools=["recall"])) == []
    save(disconnect(client))
    assert [file for file in home.rglob("*") if file.is_file() and file.suffix != ".bak"] == []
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

    backup, *_ = save(connect(client))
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
    write(client.hooks.file, before)

    save(connect(client, where={"--store": "/my files/brain.db"}))
    hooks = json.loads(client.hooks.file.read_text())["hooks"]
    assert set(hooks) == set(client.hooks.events)
    assert hooks["PreToolUse"][0] == theirs
    assert hooks["PreToolUse"][1]["matcher"] == "Bash|PowerShell"
    command = shlex.split(hooks["SessionStart"][0]["hooks"][0]["command"])
    assert command[-3:] == ["hook", "--store", "/my files/brain.db"]
    assert save(connect(client)) == []

    save(disconnect(client))
    assert client.hooks.file.read_text() == before


def test_a_second_install_mends_the_path_and_keeps_the_users_options():
    client = find_client("claude-code")
    entry = {"command": "/gone/ecphora", "args": ["mcp", "--tools", "all"], "env": {"TZ": "UTC"}}
    write(client.servers_file, json.dumps({"mcpServers": {"ecphora": entry}}))
    handler = {"type": "command", "command": "/gone/ecphora hook", "timeout": 5}
    write(client.hooks.file, json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}}))

    save(connect(client))
    mended = servers_of(client)["ecphora"]
    assert mended["args"][-2:] == ["--tools", "all"]
    assert mended["env"] == {"TZ": "UTC"}
    [group] = json.loads(client.hooks.file.read_text())["hooks"]["SessionStart"]
    assert group["hooks"][0]["timeout"] == 5
    assert "/gone" not in client.hooks.file.read_text() + client.servers_file.read_text()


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


def test_a_packaged_claude_desktop_has_its_own_folder(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert find_client("claude-desktop").servers_file.parent == home / "Claude"
    packaged = home / "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"
    packaged.mkdir(parents=True)
    assert find_client("claude-desktop").servers_file.parent == packaged


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_a_linked_file_stays_linked_and_private(home):
    client = find_client("cursor")
    target = write(home / "dotfiles" / "mcp.json", "{}")
    target.chmod(0o640)
    client.servers_file.parent.mkdir()
    client.servers_file.symlink_to(target)
    backup, _ = save(connect(client))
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


# What the user had before, in each of the files that `install` edits.
USERS_FILES = {
    "claude-code": {
        ".claude.json": '{\n  "theme": "dark"\n}\n',
        ".claude/settings.json": '{\n  "permissions": {\n    "allow": [\n      "Bash(ls)",\n'
        '      "mcp__ecphora__remember"\n    ]\n  },\n  "hooks": {\n    // none yet\n  }\n}\n',
    },
    "codex": {
        ".codex/config.toml": f"#:schema ./schema.json\n{COMMENTED_TOML}",
        ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"command": "beep"}]}]}}',
    },
    "gemini": {
        ".gemini/settings.json": '{\n  // Mine\n  "hooks": {\n    "disabled": ["lint"]\n  }\n}\n',
    },
    "opencode": {
        ".config/opencode/opencode.jsonc": '{\n  "permission": {\n    "*": "ask", // all\n  },\n}',
    },
    "cursor": {
        ".cursor/hooks.json": '{"version": 1, "hooks": {"postToolUse": [{"command": "./log"}]}}',
        ".cursor/permissions.json": '{"mcpAllowlist": []}',
    },
}


@pytest.mark.parametrize("name", USERS_FILES)
def test_uninstalling_gives_the_user_their_own_files_back(name, home):
    for path, text in USERS_FILES[name].items():
        write(home / path, text)
    save(connect(find_client(name), reading_tools=["recall", "why"]))
    assert all((home / path).read_text() != text for path, text in USERS_FILES[name].items())

    save(disconnect(find_client(name)))
    files = [file for file in home.rglob("*") if file.is_file() and file.suffix != ".bak"]
    left = {file.relative_to(home).as_posix(): file.read_text() for file in files}
    assert left == USERS_FILES[name]


def test_a_matcher_that_the_users_hook_shares_is_not_widened():
    client = find_client("claude-code")
    theirs, ours = {"command": "lint"}, {"command": "/old/ecphora hook", "timeout": 5}
    settings = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [ours, theirs]}]}}
    write(client.hooks.file, json.dumps(settings))
    save(connect(client))
    kept, added = json.loads(client.hooks.file.read_text())["hooks"]["PreToolUse"]
    assert kept == {"matcher": "Bash", "hooks": [theirs]}
    assert (added["matcher"], added["hooks"][0]["timeout"]) == ("Bash|PowerShell", 5)


def test_hooks_that_are_added_later_use_the_servers_store():
    client = find_client("cursor")
    entry = {"command": "ecphora", "args": ["mcp", "--store", "/data/brain.db"]}
    write(client.servers_file, json.dumps({"mcpServers": {"ecphora": entry}}))
    save(connect(client))
    settings = json.loads(client.hooks.file.read_text())
    [handler] = settings["hooks"]["postToolUse"]
    assert handler["command"].endswith("hook --client cursor --store /data/brain.db")
    assert (settings["version"], handler["matcher"]) == (1, "Shell")


def test_the_users_own_wait_and_variables_stay_in_codex():
    client = find_client("codex")
    entry = '[mcp_servers.ecphora]\ncommand = "ecphora"\nargs = ["mcp"]\nenv_vars = ["TZ"]\n'
    write(client.servers_file, f"mcp_optional_startup_grace_ms = 5000\n{entry}")
    save(connect(client))
    assert {"TZ", "XDG_DATA_HOME", "HF_HOME"} < set(servers_of(client)["ecphora"]["env_vars"])
    save(disconnect(client))
    assert client.servers_file.read_text() == "mcp_optional_startup_grace_ms = 5000\n"


@pytest.mark.parametrize(
    ("name", "before", "added"),
    [
        ("opencode", {"permission": {"*": "ask"}}, '"ecphora_recall": "allow"'),
        ("opencode", {"permission": {"*": "ask", "ecphora_*": "deny"}}, None),
        ("opencode", {"permission": {"*": "ask", "ecphora_recall": "deny"}}, None),
        ("opencode", {"permission": "ask"}, None),
        ("cursor", {"mcpAllowlist": ["db:query"]}, '"ecphora:recall"'),
        ("cursor", {"terminalAllowlist": ["ls"]}, None),  # a list would replace the application's
    ],
)
def test_a_reading_tool_is_allowed_unless_that_would_overrule_the_user(name, before, added):
    client = find_client(name)
    write(client.permissions_file, json.dumps(before))
    save(connect(client, reading_tools=["recall"]))
    after = client.permissions_file.read_text()
    assert added in after if added else before.items() <= json.loads(after).items()
    assert added or "ecphora:" not in after


def test_a_plugin_that_is_not_ours_is_not_removed():
    client = find_client("opencode")
    write(client.plugin_file, "export const Mine = async () => ({});")
    assert save(disconnect(client)) == []
