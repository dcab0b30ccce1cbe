"""Nothing is lost when processes and servers die. benchmarks/faults.py is the long version."""

import sys

import pytest

from tests.faults import drills
from tests.servers import Cluster, Server

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


@pytest.fixture(scope="module")
def fragile_cluster():
    with Cluster(node_timeout=1.0) as cluster:
        yield cluster


@pytest.fixture
def cluster(fragile_cluster):
    for primary in fragile_cluster.primaries():
        primary.client.flushall()
    return fragile_cluster


def test_killed_processes_lose_nothing_on_sqlite(store):
    audit = drills.kills(store, 10)
    assert (audit.broken, audit.failed_calls) == ({}, [])


def test_killed_processes_lose_nothing_on_a_server(valkey_url):
    audit = drills.kills(valkey_url, 10)
    assert (audit.broken, audit.failed_calls) == ({}, [])


@pytest.mark.parametrize("location", ["store", "valkey_url"])
def test_forks_lose_nothing(request, location):
    audit = drills.forks(request.getfixturevalue(location), 15)
    assert (audit.broken, audit.failed_calls) == ({}, [])


def test_a_restart_loses_nothing():
    with Server(appendfsync="always") as server:
        assert drills.restarts(server, 3).broken == {}


def test_a_migration_loses_nothing(cluster):
    assert drills.migrations(cluster, 2).broken == {}


def test_a_write_that_is_sent_again_is_applied_once(cluster):
    assert drills.stalls(cluster, 1).broken == {}


def test_a_failover_loses_nothing(cluster):
    assert drills.failovers(cluster, 1).broken == {}


def test_with_replicas_0_a_failover_loses_writes_but_every_reader_notices(cluster):
    assert drills.failovers(cluster, 1, waits=False).broken.keys() == {"acknowledged write lost"}
