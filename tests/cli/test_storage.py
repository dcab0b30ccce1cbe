"""The commands that span processes and stores: watch, copy, backup and worker."""

import json
import subprocess
import sys
from subprocess import PIPE

from ecphora import Brain
from ecphora.cli.app import run

ECPHORA = [sys.executable, "-c", "from ecphora.cli import main; main()"]


def test_watch_prints_what_another_process_writes(valkey_url):
    command = [*ECPHORA, "watch", "--store", valkey_url, "--brain", "team", "--timeout", "60"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE) as watcher:
        try:
            assert b"Watching team" in watcher.stderr.readline()
            with Brain(valkey_url, "team", embedder=None) as brain:
                memory = brain.remember("Line one\nerased 0123 \x1b[2J")
            line = watcher.stdout.readline().decode()
        finally:
            watcher.kill()
    assert line.startswith(f"remembered {memory.id} Line one erased 0123")
    assert "\x1b" not in line


def test_a_store_is_copied_to_a_server_and_backed_up_from_there(store, valkey_url, capsys):
    with Brain(store, "ada", embedder=None) as brain:
        brain.remember("Ada keeps bees.")
        brain.sibling("bob").remember("Bob keeps goats.")
    assert run(["copy", str(store), valkey_url, "--only", "ada"]) == 0
    printed = capsys.readouterr().out
    assert run(["backup", f"{store}.bak", "--store", valkey_url, "--json"]) == 0
    (copied,) = json.loads(capsys.readouterr().out)
    assert printed == f"ada: 1 memory copied and checked ({copied['checksum']})\n"


def test_a_mistyped_source_is_refused_and_not_created(tmp_path, capsys):
    assert run(["copy", str(tmp_path / "typo.db"), str(tmp_path / "new.db")]) == 1
    assert "no store at" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_worker_sleeps_what_is_due_and_stops_cleanly(valkey_url, capsys):
    options = ["--store", valkey_url, "--embedder", "none"]
    with (
        Brain(valkey_url, "team", embedder=None) as brain,
        subprocess.Popen([*ECPHORA, "worker", "--every", "0.1", *options], stdout=PIPE) as worker,
    ):
        try:
            brain.remember_many(f"Parcel {number} was sent" for number in range(200))
            assert worker.stdout.readline().strip() == b"team: slept"
        finally:
            worker.terminate()
        assert not brain.health().sleep_due
    assert worker.returncode == 0
    assert run(["worker", "--once", *options]) == 0
    assert capsys.readouterr().out == ""
