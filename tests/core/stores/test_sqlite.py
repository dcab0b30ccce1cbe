"""Files that are not what they should be, and many writers on one file."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import apsw
import pytest

from ecphora import Brain, FormatError, InputError, StoreError
from ecphora.core.stores import sqlite_file
from ecphora.core.stores.base import FORMAT


def python(code, *arguments):
    start = "import os, sys; from ecphora import Brain; brain = Brain(sys.argv[1], embedder=None)\n"
    return subprocess.Popen([sys.executable, "-c", start + code, *map(str, arguments)])


@pytest.mark.parametrize("content", [b"x", b"my shopping list\n" * 100])
def test_a_file_that_is_no_store_is_refused_and_untouched(store, content):
    store.write_bytes(content)
    with pytest.raises(FormatError, match="not an Ecphora store"):
        Brain(store)
    assert store.read_bytes() == content


def test_another_programs_database_is_refused_and_untouched(store):
    with closing(sqlite3.connect(store)) as other:
        other.execute("CREATE TABLE customers (name)")
    before = store.read_bytes()
    with pytest.raises(FormatError, match="not an Ecphora store"):
        Brain(store)
    assert store.read_bytes() == before


def test_a_store_from_a_newer_version_is_refused(store):
    Brain(store).close()
    with closing(apsw.Connection(str(store))) as connection:
        connection.pragma("user_version", FORMAT + 1)
    with pytest.raises(FormatError, match="upgrade Ecphora"):
        Brain(store)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(StoreError, match="is a folder"):
        Brain(tmp_path)


def test_a_store_in_a_read_only_folder_is_read_and_refuses_writes(store, monkeypatch):
    with Brain(store, embedder=None) as brain:
        brain.remember("The kettle leaks")
    monkeypatch.setattr(sqlite_file.os, "access", lambda *_: False)  # root may write anywhere
    with Brain(store, embedder=None) as brain:
        assert "kettle" in brain.context("kettle").text
        with pytest.raises(StoreError, match="read-only"):
            brain.remember("More")
        assert brain.health().memories == 1


def test_a_write_survives_being_killed_as_it_returns(store):
    writer = python("brain.remember('Last words'); os.kill(os.getpid(), 9)", store)
    assert abs(writer.wait()) == 9
    with Brain(store, embedder=None) as brain:
        assert [memory.text for memory in brain.memories()] == ["Last words"]


def test_processes_and_threads_share_one_brain_and_one_key(store):
    code = """
for n in range(25):
    brain.remember(f"Note {n} of writer {sys.argv[2]}")
    brain.remember(f"Turn {n} of writer {sys.argv[2]}", key="turn")
"""
    writers = [python(code, store, number) for number in range(4)]
    with Brain(store, embedder=None) as brain, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: brain.recall(brain.remember(f"Thread note {n}").text), range(50)))
        assert [writer.wait() for writer in writers] == [0] * 4
        assert brain.health().memories == 250
        assert len(list(brain.memories(key="turn"))) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows takes these names")
@pytest.mark.parametrize("path", ["~no-such-user/brain.db", "caf\udce9.db"])
def test_a_path_that_cannot_be_used_is_refused(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="name another"):
        Brain(path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_writes_are_flushed_in_full_and_windows_maps_nothing(store, monkeypatch, platform):
    monkeypatch.setattr(sqlite_file, "sys", SimpleNamespace(platform=platform))
    with closing(sqlite_file.connect(store, lock_timeout=1)) as connection:
        assert connection.pragma("fullfsync")
        assert (connection.pragma("mmap_size") == 0) == (platform == "win32")


def test_a_reader_that_may_not_write_sees_what_a_writer_adds(store, monkeypatch):
    assert python("brain.remember('First'); brain.close()", store).wait() == 0
    monkeypatch.setattr(sqlite_file.os, "access", lambda *_: False)  # root may write anywhere
    with Brain(store, embedder=None) as reader:
        assert reader.health().memories == 1
        assert python("brain.remember('Second'); brain.close()", store).wait() == 0
        assert reader.health().memories == 2
        with python("brain.remember('Third'); os.kill(os.getpid(), 9)", store):
            pass  # its write is still in the log, as a live writer's would be
        assert [memory.text for memory in reader.memories()] == ["First", "Second", "Third"]
