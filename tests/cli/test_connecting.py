"""install, uninstall, doctor and token, as a person runs them in a scratch home folder."""

import json
import os
import re
from datetime import UTC, datetime, timedelta

import anyio
import pytest
from mcp import Client, StdioServerParameters

from ecphora.settings import data_folder
from tests.servers import Server


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    (tmp_path / "home" / ".cursor").mkdir(parents=True)
    return tmp_path / "home"


def test_the_command_that_is_installed_serves_the_same_store(ecphora, home):
    ecphora("remember", "The wifi is called Heron.", "--embedder", "none")
    assert "Connected Cursor" in ecphora("install", "cursor", "--embedder", "none").out
    assert "already" in ecphora("install", "cursor").out
    entry = json.loads((home / ".cursor" / "mcp.json").read_text())["mcpServers"]["ecphora"]

    async def recall():
        # As a client starts it: in another folder, and without the shell's $ECPHORA_STORE.
        server = StdioServerParameters(command=entry["command"], args=entry["args"], cwd=home)
        async with Client(server) as client:
            return await client.call_tool("recall", {"cue": "wifi"})

    assert "Heron" in anyio.run(recall).content[0].text
    assert "Disconnected" in ecphora("uninstall", "cursor").out
    assert "not connected" in ecphora("uninstall", "cursor").out


def test_a_dry_run_shows_the_change_without_making_it_or_showing_secrets(ecphora, home):
    store = "redis://:hunter2hunter2@store.invalid"
    ran = ecphora("install", "claude-code", "--dry-run", "--store", store)
    assert "UserPromptSubmit" in ran.out
    assert "hunter2" not in ran.out
    assert os.listdir(home) == [".cursor"]  # noqa: PTH208


@pytest.mark.skipif(os.name != "posix", reason="it looks at modes")
def test_a_stores_password_goes_in_a_file_that_only_its_owner_reads(ecphora, home):
    with Server(requirepass="hunter2/hunter2") as server:
        url = server.url.replace("//", "//:hunter2%2Fhunter2@")
        ecphora("install", "claude-code", "--store", url, "--embedder", "none")
        files = [path for path in home.rglob("*") if path.is_file()]
        [holder] = [file for file in files if b"hunter2" in file.read_bytes()]
        assert holder.stat().st_mode & 0o777 == 0o600

        words = json.loads((home / ".claude.json").read_text())["mcpServers"]["ecphora"]["args"]
        store = words[words.index("--store") + 1]
        assert ecphora("remember", "It opens.", "--store", store, "--embedder", "none").code == 0


def test_one_broken_file_stops_the_whole_install(ecphora, home):
    (home / ".claude").mkdir()
    (home / ".claude" / "settings.json").write_text('{\n"hooks": }')
    ran = ecphora("install", "claude-code")
    assert ran.code == 1
    assert "settings.json can't be parsed" in ran.err
    assert "line 2" in ran.err
    assert not (home / ".claude.json").exists()


def test_wrong_options_are_refused_before_they_reach_a_client(ecphora, home):
    assert "no tool" in ecphora("install", "cursor", "--tools", "everything").err
    assert "lost" in ecphora("install", "cursor", "--store", ":memory:").err
    assert not (home / ".cursor" / "mcp.json").exists()


def test_the_doctor_finds_all_well(ecphora):
    ecphora("install", "claude-code")
    states = {each["subject"]: each["state"] for each in ecphora("doctor", "--json").json}
    assert states["Store"] == states["Model"] == states["Claude Code"] == states["Hooks"] == "ok"
    assert states["Codex"] == "note"


def test_install_gets_the_reader_ready_and_a_dry_run_does_not(no_reader, new_machine, ecphora):
    ecphora("install", "cursor", "--dry-run")
    assert no_reader.requests == []
    ran = ecphora("install", "cursor")
    assert ran.code == 0
    assert "(91 MB)" in ran.err and "(326 MB)" in ran.err
    assert len(list(new_machine.glob("assets/ecphora/*.onnx"))) == 3
    no_reader.requests.clear()
    assert "ok     Reader" in ecphora("doctor").out
    assert no_reader.requests == []


def test_offline_install_and_the_doctor_say_what_is_missing(no_reader, ecphora):
    no_reader.stop()
    ran = ecphora("install", "cursor")
    assert (ran.code, "Connected" in ran.out, ran.err.count("rules alone")) == (0, True, 1)
    ran = ecphora("doctor")
    assert ran.code == 0
    assert re.search("note +Reader .* could not be downloaded", ran.out)


def test_a_reader_that_is_turned_off_stays_off_in_the_client(no_reader, ecphora, home, monkeypatch):
    monkeypatch.setenv("ECPHORA_READER", "none")
    ecphora("install", "claude-code")
    monkeypatch.delenv("ECPHORA_READER")
    assert "already" in ecphora("install", "claude-code").out
    assert "--reader none" in (home / ".claude" / "settings.json").read_text()
    assert "It is off" in ecphora("doctor", "--reader", "none").out
    assert ecphora("health", "--reader", "none", "--json").json["reader"] == "off"
    assert ecphora("health", "--reader", "off").code == 2
    assert no_reader.requests == []


@pytest.mark.parametrize("command", [["mcp", "--http"], ["serve"]])
def test_no_call_to_a_server_downloads_the_reader(no_reader, process, command):
    async def ask(url):
        async with Client(f"{url}/mcp") as client:
            await client.call_tool("remember", {"text": "We left because the rent rose."})
            return (await client.call_tool("why", {"cue": "Why did we leave?"})).content[0].text

    options = ["--port", "0", "--no-token", "--json"]
    with process(*command, *options, env={"ECPHORA_EMBEDDER": ""}) as server:
        try:
            reply = anyio.run(ask, json.loads(server.stdout.readline())["url"])
        finally:
            server.terminate()
    assert "rent rose" in reply and "`ecphora doctor`" in reply
    assert no_reader.requests == []


def test_the_doctor_names_each_fault(ecphora, home, store):
    store.write_text("This is no database, but it is long enough to be taken for one.")
    ecphora("install", "claude-code")
    (home / ".claude" / "settings.json").write_text("{}")
    moved = {"mcpServers": {"ecphora": {"command": str(home / "ecphora"), "args": ["mcp"]}}}
    (home / ".cursor" / "mcp.json").write_text(json.dumps(moved))
    times = [datetime.now(UTC) - timedelta(days=days) for days in (30, 1)]
    faults = [json.dumps({"at": str(at), "event": "PreToolUse", "error": "Oops"}) for at in times]
    data_folder().mkdir(parents=True, exist_ok=True)
    (data_folder() / "hook-faults.jsonl").write_text("\n".join([*faults, '{"at": "20']))

    ran = ecphora("doctor", "--embedder", home / "no-model")
    assert ran.code == 1
    found = "\n".join(line for line in ran.out.splitlines() if line.startswith("fault"))
    for words in ("not an Ecphora store", "no-model", "No hook on", "is gone", "days: 1,", "Oops"):
        assert words in found


def test_tokens_are_made_listed_and_revoked(ecphora, home):
    file = ["--tokens", home / "tokens.json"]
    assert ecphora("token", "ci", "shop", "team-*", "--write", *file).out.startswith("ecphora_")
    assert ecphora("token", *file).out == "ci: writes shop, team-*\n"
    assert "already" in ecphora("token", "ci", "shop", *file).err
    assert "at least one brain" in ecphora("token", "other", *file).err
    ecphora("token", "ci", "--revoke", *file)
    assert ecphora("token", *file).out == "No tokens.\n"


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_install_says_what_will_be_kept_and_what_is_left_to_do(ecphora, store, options):
    said = ecphora("install", "codex", "--embedder", "none", "--reader", "none", *options).out
    for words in ("your prompts", "<private>", "--capture off", store.as_posix(), "/hooks"):
        assert words in said
    assert "your prompts" not in ecphora("install", "vscode", "--dry-run").out


def test_install_allows_the_tools_that_read_and_no_other(ecphora, home):
    ecphora("install", "claude-code", "--tools", "recall,remember,forget,path", "--reader", "none")
    settings = json.loads((home / ".claude" / "settings.json").read_text())
    assert settings["permissions"] == {"allow": ["mcp__ecphora__recall", "mcp__ecphora__path"]}
