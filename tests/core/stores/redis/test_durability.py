"""By default a write returns only once it would outlast a crash or a failover."""

import signal

import pytest

from ecphora import Brain, StoreError
from tests.servers import HOST, Server, until


@pytest.fixture(params=["redis-server", None], ids=["redis", "valkey"])
def program(request):
    return request.param


@pytest.fixture
def replicated(program):
    """A primary with no append-only file, and its replica."""
    settings = {"appendonly": "no", "repl_diskless_sync_delay": 0}
    with Server(program, **settings) as primary, Server(program, rdbcompression="no") as replica:
        replica.call("REPLICAOF", HOST, primary.port)
        until(lambda: "online" in str(primary.client.info("replication")), "the replica")
        # A new replica is "online" up to a second before it confirms its first write.
        probe = primary.client.pipeline(transaction=False).set("probe", 1).delete("probe")
        assert probe.wait(1, 4000).execute()[-1] == 1
        yield primary, replica


def test_a_stock_server_refuses_writes_unless_the_url_accepts_the_risk(program):
    with Server(program, appendonly="no") as server, Brain(server.url, embedder=None) as brain:
        with pytest.raises(StoreError, match=r"appendonly yes.*durable=false"):
            brain.remember("The kettle leaks")
        assert brain.health().memories == 0
        with Brain(f"{server.url}?durable=false", embedder=None) as reckless:
            reckless.remember("The tap drips")
        assert "tap" in brain.context("tap").text
        server.client.config_set("appendonly", "yes")
        brain.remember("The kettle leaks")


def test_a_write_waits_for_the_replica_that_the_url_does_not_name(replicated):
    primary, replica = replicated
    with Brain(f"{primary.url}?timeout=1", embedder=None) as brain:
        kept = brain.remember("The kettle leaks")
        replica.process.send_signal(signal.SIGSTOP)
        with pytest.raises(StoreError, match="replicas"):
            brain.remember("The tap drips")
        primary.kill()
    replica.process.send_signal(signal.SIGCONT)
    replica.call("REPLICAOF", "NO", "ONE")
    with Brain(replica.url, embedder=None) as brain:
        assert brain.get(kept.id) is not None


def test_erase_reaches_the_replicas_files(replicated):
    primary, replica = replicated
    with Brain(primary.url, embedder=None) as brain:
        secret = brain.remember("A quokka has the key")
        until(lambda: replica.holds_on_disk("quokka"), "the replica's log")
        brain.erase(secret.id)
    assert not replica.holds_on_disk("quokka")
