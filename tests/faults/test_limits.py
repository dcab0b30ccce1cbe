"""A full disk and a full server refuse clearly, and lose nothing that they had taken."""

import secrets
import subprocess
import sys

import pytest

from ecphora import Brain, StoreError
from tests.servers import Server, until

resource = pytest.importorskip("resource")


def fill(brain):
    """Write until the store refuses. Returns the ids that it took, and its refusal."""
    kept = []
    with pytest.raises(StoreError) as refusal:
        for _ in range(5000):
            kept.append(brain.remember(f"Log {len(kept)}", data=secrets.token_hex(10_000)).id)
    assert kept
    return kept, str(refusal.value)


def test_a_full_disk_under_sqlite(store):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with Brain(store, embedder=None) as brain:
        # No file of this process can grow past the limit, which SQLite meets as a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
        try:
            kept, refusal = fill(brain)
            assert brain.recall("log").hits
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        kept.append(brain.remember("There is room again.").id)
    assert "disk is full" in refusal
    with Brain(store, embedder=None) as brain:
        assert [memory.id for memory in brain.memories()] == kept


def test_a_new_process_recalls_from_a_full_disk(store):
    with Brain(store, embedder=None) as brain:
        brain.remember("The kettle leaks")
    ran = subprocess.run(
        [sys.executable, "-m", "ecphora", "context", "kettle", "--store", store, "--embedder=none"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        capture_output=True,
        cwd=store.parent,
        text=True,
    )
    assert "The kettle leaks" in ran.stdout, ran.stderr


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux limits another process")
def test_a_full_disk_under_a_server():
    with Server() as server, Brain(server.url, embedder=None) as brain:
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (500_000, limits[1]))
        kept, refusal = fill(brain)
        assert "can't write to its disk" in refusal
        assert brain.recall("log").hits
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        until(lambda: server.client.info()["aof_last_write_status"] == "ok", "the log to recover")
        server.kill()
        server.start()
        assert [memory.id for memory in brain.memories()] == kept


@pytest.mark.parametrize("program", ["redis-server", None], ids=["redis", "valkey"])
def test_a_full_server_still_reads_erases_and_drops(program):
    with Server(program, maxmemory="3mb") as server, Brain(server.url, embedder=None) as brain:
        kept, refusal = fill(brain)
        assert "is full" in refusal
        server.client.config_set("maxmemory", "1mb")  # so that one erasure can't make room
        assert [memory.id for memory in brain.memories()] == kept
        brain.erase(kept[0])
        assert brain.get(kept[0]) is None
        brain.drop(brain.name)
        assert brain.brains() == []
