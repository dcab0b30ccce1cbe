"""The hook as the client meets it: a process for each event."""

import json
import os
import shlex
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ecphora import Brain
from ecphora.clients.doctor import run_checks
from ecphora.hooks.faults import describe_fault, log_fault
from ecphora.settings import cache_folder, data_folder

LOCKED = """Traceback (most recent call last):
  File "{0}", line {1}, in save
    cursor.execute(query)
sqlite3.OperationalError: database is locked (pid {2}, {0})"""


def faults():
    log = data_folder() / "hook-faults.jsonl"
    return [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []


def test_three_conversations(converse):
    monday = converse("monday", real=True)
    assert monday.start() == ""
    assert monday.say("We decided to keep prices in integer cents, never in floats.") == ""
    assert monday.fails("python sync.py", LOCKED.format("/srv/shop/db.py", 41, 5120)) == ""
    monday.passes("grep -rn connect src | head")
    monday.edits("src/db.py", "db = connect(path)", "db = connect(path, timeout=30)")
    assert monday.passes("python sync.py") == ""

    tuesday = converse("tuesday", real=True)
    assert "integer cents" in tuesday.say("Add a discount to the prices. Should it be a float?")
    assert tuesday.say("What is a good name for a grey kitten?") == ""

    friday = converse("friday", real=True)
    assert "integer cents" in friday.start()
    told = friday.fails("python report.py --week 12", LOCKED.format("/opt/app/reports.py", 7, 88))
    assert "This error was fixed before" in told
    assert "edit src/db.py" in told and "timeout=30" in told and "grep" not in told
    assert friday.fails("cargo build", "error[E0308]: mismatched types") == ""
    assert faults() == []


@pytest.mark.parametrize(
    ("given", "options", "is_fault"),
    [
        (b"", [], False),
        (b'{"hook_event_name": "Stop"}', [], False),
        (b'{"hook_event_name": "UserPromptSubmit", "prompt": 7, "cwd": []}', [], False),
        (b'{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": 1}', [], False),
        (b'{"hook_event_name": "PostToolUse", "tool_name": "Edit"}', [], False),
        (b'{"hook_event_name": "PostToolUseFailure", "tool_name": "Bash"}', [], False),
        (b'{"hook_event_name": "SessionSt', [], True),
        (b"[1]", [], True),
        (b"\xff\x00\x81", [], True),
        (b'{"hook_event_name": "SessionStart"}', ["--stor"], True),
        (b'{"hook_event_name": "SessionStart"}', ["--store", "."], True),
    ],
)
def test_bad_input_never_blocks(converse, given, options, is_fault):
    done = subprocess.run(converse("a", *options).command, input=given, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert bool(faults()) == is_fault


def test_a_locked_store_gives_its_memories_and_gets_the_writes_later(converse, shop, store):
    shop.remember("The staging database is on port 5544.")
    chat = converse("a", real=True)
    with closing(sqlite3.connect(store)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "5544" in chat.say("From now on, use the staging database. Which port is it on?")
        assert chat.passes("PGPASSWORD=swordfish make build") == ""
        waiting = list(data_folder().glob("inbox/*/*"))
        assert [file.stat().st_mode & 0o777 for file in waiting] == [0o600] * 2
        assert not any(b"swordfish" in file.read_bytes() for file in waiting)
        doctor = [sys.executable, "-m", "ecphora", "doctor", "--store", store, "--brain", shop.name]
        assert b"wait for the store: 2" in subprocess.run(doctor, capture_output=True).stdout
    assert "From now on, use the staging" in converse("b", real=True).start()
    assert [attempt.action for attempt in shop.attempts()] == ["PGPASSWORD=[secret] make build"]
    assert (faults(), list(data_folder().glob("inbox/*/*"))) == ([], [])


def test_two_dozen_hooks_at_once_drop_nothing_and_double_nothing(converse, shop, store):
    chat = converse("a", "--embedder", "none")
    rules = [f"From now on, always lint module{number} first." for number in range(12)]
    events = [chat.event("UserPromptSubmit", prompt=rule) for rule in rules]
    events += [
        chat.event("PostToolUse", tool_name="Bash", tool_input={"command": f"make part{number}"})
        for number in range(12)
    ]
    with ThreadPoolExecutor(len(events)) as pool:
        list(pool.map(lambda event: subprocess.run(chat.command, input=event, check=True), events))
    with Brain(store, shop.name, embedder=None) as brain:
        assert sorted(memory.text for memory in brain.memories()) == sorted(rules)
        assert len(brain.attempts()) == 12


def test_a_store_that_is_away_gets_the_writes_when_it_is_back(converse, shop, store):
    shop.close()
    store.unlink()
    store.mkdir()
    converse("a", real=True).say("From now on, always use pnpm.")
    assert "is a folder" in faults()[0]["error"]
    store.rmdir()
    assert "pnpm" in converse("b").start()


def test_words_that_are_erased_do_not_arrive_later(converse, shop, store):
    rule = "From now on, always ask Quillon."
    converse("a").say(rule)
    with closing(sqlite3.connect(store)) as other:
        other.execute("BEGIN IMMEDIATE")
        converse("a").say(rule)
    shop.erase(next(shop.memories()).id)
    assert converse("c").start() == ""


def test_the_log_of_faults_holds_no_input(converse, tmp_path, monkeypatch):
    (tmp_path / "rude.py").write_text("def embed(texts):\n    raise ValueError(texts)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    converse("a", "--embedder=rude:embed", real=True).say("Always ask Quillon first.")
    with pytest.raises(ValueError) as raised:
        int("Quillon")
    log_fault("Stop", describe_fault(raised.value))
    assert {fault["event"] for fault in faults()} == {"loading a model", "Stop"}
    assert "Quillon" not in str(faults())


def test_the_command_that_install_writes_is_a_working_hook(converse, store, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    install = [sys.executable, "-m", "ecphora", "install", "claude-code", "--store", str(store)]
    subprocess.run(install, check=True, capture_output=True)
    hooks = json.loads((tmp_path / "claude" / "settings.json").read_bytes())["hooks"]
    assert "Edit" in hooks["PostToolUse"][0]["matcher"].split("|")
    chat = converse("a", real=True)
    chat.command = shlex.split(hooks["UserPromptSubmit"][0]["hooks"][0]["command"])
    chat.say("Always squash commits before merging.")
    assert "squash" in converse("b").start()
    findings = run_checks(str(store), "default", "none", None)
    assert "fault" not in [finding.state for finding in findings]


def test_a_hook_that_hangs_gives_up():
    script = "from ecphora.hooks import main, process; process._DEADLINE_SECONDS = 0.1; main()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as hook:
        assert hook.wait() == 0
    assert "gave up" in faults()[0]["error"]


def test_a_missing_model_is_not_downloaded(converse, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "models"))
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    converse("a", real=True).say("Always run the linter before a commit.")
    assert "linter" in converse("b", real=True).say("Do I run the linter before a commit?")
    assert not list(tmp_path.glob("models/**/*.onnx"))
    assert "model" in faults()[0]["error"]


def test_a_missing_reader_is_mentioned_once_in_a_conversation(no_reader, converse, shop):
    shop.remember("The linter runs before each commit.")
    shop.remember("The linter is slow on Windows.")
    chat = converse("a", real=True)
    assert "`ecphora doctor`" in chat.say("When does the linter run?")
    shop.remember("The backups run on Sundays.")
    shop.remember("The backups are kept in Oslo.")
    assert "`ecphora doctor`" not in chat.say("When do the backups run?")
    assert "`ecphora doctor`" in converse("c", real=True).say("When do the backups run?")
    reply = converse("b", "--reader", "none", real=True).say("When does the linter run?")
    assert "each commit" in reply and "`ecphora doctor`" not in reply
    assert (no_reader.requests, faults()) == ([], [])


def test_a_narrow_console_and_a_noisy_embedder(converse, tmp_path, monkeypatch):
    noisy = "import os\ndef embed(texts):\n    os.write(1, b'hi')\n    return [[1, 2]] * len(texts)"
    (tmp_path / "noisy.py").write_text(noisy)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    rule = "Always label the build naïve ✓ 東京."
    converse("a", "--embedder=noisy:embed", real=True).say(rule)
    assert rule in converse("b", real=True).start()


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_a_hundred_hooks_leave_no_process(converse, shop):
    chat = converse("a")
    for batch in range(25):
        hooks = []
        for place in range(4):
            command = f"make part{place}" if batch == 0 else "ls"
            hook = subprocess.Popen(chat.command, stdin=subprocess.PIPE, start_new_session=True)
            with hook.stdin as event:
                event.write(
                    chat.event("PostToolUse", tool_name="Bash", tool_input={"command": command})
                )
            hooks.append(hook)
        for hook in hooks:
            assert hook.wait() == 0
            with pytest.raises(ProcessLookupError):
                os.killpg(hook.pid, 0)
    assert len(shop.attempts()) == 4


def test_looking_around_loads_no_engine(converse):
    chat = converse("a")
    event = chat.event("PostToolUse", tool_name="Bash", tool_input={"command": "git status"})
    command = [sys.executable, "-X", "importtime", *chat.command[1:]]
    imported = subprocess.run(command, input=event, capture_output=True).stderr
    assert b"ecphora.hooks.shell" in imported and b"numpy" not in imported


def test_a_secret_is_in_no_file(converse, shop, tmp_path):
    token = "ghp_" + "Zx81Qw7Lm2" * 4
    chat = converse("a")
    chat.say(f"From now on, deploy with export GITHUB_TOKEN={token} in the shell.")
    chat.say("Rotate the API key monthly.")
    chat.fails(f"GITHUB_TOKEN={token} ./deploy {token}", f"error: {token} was refused")
    chat.edits("deploy.toml", "token = ''", f"token = '{token}'")
    chat.edits(".env", "old", "plainword")
    chat.writes(".env", "plainword")
    chat.writes("ci.toml", f"token = '{token}'")
    chat.fails("make docs", "error: keeps the journal open")
    chat.passes(f"GITHUB_TOKEN={token} ./deploy {token}")
    log_fault("PostToolUse", f"Bad token {token}")
    files = [*tmp_path.rglob("*"), *cache_folder().glob("conversations/*/*")]
    kept = b"".join(file.read_bytes() for file in files if file.is_file())
    assert b"deploy.toml" in kept
    assert token[4:].encode() not in kept and b"plainword" not in kept
    assert "Rotate the API key monthly." in [memory.text for memory in shop.memories()]


def test_the_log_of_faults_is_bounded():
    for number in range(600):
        log_fault("SessionStart", f"{number} " + "wrong " * 200)
    assert (data_folder() / "hook-faults.jsonl").stat().st_size <= 100_000
    assert faults()[-1]["error"].startswith("599 ")


def test_old_journals_are_cleared(converse):
    converse("a").fails("make", "error: no rule")
    journals = list(cache_folder().glob("conversations/*/*"))
    for journal in journals:
        os.utime(journal, (time.time() - 8 * 86_400,) * 2)
    converse("b").start()
    assert journals and not any(journal.exists() for journal in journals)


@pytest.mark.parametrize("verb", ["erase", "drop"])
def test_erasing_reaches_the_journals_of_that_brain_alone(converse, shop, tmp_path, verb):
    def journals():
        return b"".join(path.read_bytes() for path in cache_folder().glob("conversations/*/*"))

    chat = converse("a")
    chat.fails("make", "error: Quillon has no rule")
    converse("b", folder=tmp_path).fails("make", "error: Vraxby has no rule")
    with Brain(":memory:", shop.name, embedder=None) as unrelated:
        unrelated.erase(unrelated.remember("A passing thought").id)
    assert b"Quillon" in journals()

    if verb == "erase":
        shop.erase(*(attempt.id for attempt in shop.attempts()))
    else:
        shop.drop(shop.name)
    assert b"Quillon" not in journals() and b"Vraxby" in journals()
    chat.passes("make")
    assert "Quillon" not in "".join(shop.export())
