"""Real Valkey and Redis servers for tests and benchmarks, each on a free loopback port.

`Server` and `Cluster` are context managers. The fixtures give URLs of empty stores:
`redis_url`, `valkey_url` and `cluster_url`, and `server_url` for each of the three in turn.
"""

import os
import random
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

HOST = "127.0.0.1"
SLOTS = 16384


def find_program(*names):
    """The first of the programs that is on PATH. Without one, skip; in CI, fail."""
    for name in names:
        if path := shutil.which(name):
            return path
    return skip_outside_ci(f"{' or '.join(names)} is not on PATH")


def skip_outside_ci(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def free_port():
    """A port below those that the system hands out, so it is still free after a restart."""
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind((HOST, port))
            return port


def until(condition, what, timeout=30):
    """Wait for a condition to give something true, and return that."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        with suppress(redis.ConnectionError):
            if result := condition():
                return result
        time.sleep(0.02)
    raise TimeoutError(f"waited {timeout} s for {what}")


class Server:
    """One server with an append-only file. `settings` are its own, with _ for -."""

    def __init__(self, program=None, **settings):
        self.program = find_program(*([program] if program else ["valkey-server", "redis-server"]))
        self.folder = Path(tempfile.mkdtemp(prefix="ecphora-server-"))
        self.port = free_port()
        self.url = f"redis://{HOST}:{self.port}"
        self.settings = {"appendonly": "yes", "save": "", "dir": self.folder, **settings}
        self.process = None
        self.client = redis.Redis(
            HOST,
            self.port,
            password=settings.get("requirepass"),
            protocol=2,
            decode_responses=True,
            socket_timeout=30,
            retry=Retry(NoBackoff(), 0),
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        command = [self.program, "--bind", HOST, "--port", str(self.port)]
        for name, value in self.settings.items():
            command += [f"--{name.replace('_', '-')}", str(value)]
        log = self.folder / "server.log"
        with log.open("ab") as output:
            # SIGXFSZ stays ignored, so a limit on file size looks to it like a full disk.
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, restore_signals=False
            )

        def ready():
            if self.process.poll() is not None:
                raise RuntimeError(f"the server stopped: {log.read_text()[-1000:]}")
            return self.client.ping()

        until(ready, "the server to start")

    def kill(self):
        """Stop it as a crash would."""
        self.process.kill()
        self.process.wait()
        self.client.close()

    def call(self, *command):
        return self.client.execute_command(*command)

    @property
    def alive(self):
        return self.process.poll() is None

    def holds_on_disk(self, text):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return any(text.encode() in path.read_bytes() for path in files)


class Cluster:
    """Three primaries, each with `replicas` replicas."""

    def __init__(self, program=None, replicas=1, node_timeout=5.0, **settings):
        self.servers = [
            Server(
                program,
                cluster_enabled="yes",
                cluster_port=free_port(),
                cluster_node_timeout=int(node_timeout * 1000),
                cluster_allow_replica_migration="no",
                cluster_replica_validity_factor=0,
                repl_diskless_sync_delay=0,
                repl_ping_replica_period=1,
                **settings,
            )
            for _ in range(3 * (1 + replicas))
        ]
        self.url = f"{self.servers[0].url}?cluster=true"

    def __enter__(self):
        with ExitStack() as stack:
            for server in self.servers:
                stack.enter_context(server)
            self._form()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _form(self):
        primaries, replicas = self.servers[:3], self.servers[3:]
        for index, primary in enumerate(primaries):
            first, last = index * SLOTS // 3, (index + 1) * SLOTS // 3 - 1
            primary.call("CLUSTER", "ADDSLOTSRANGE", first, last)
        for index, server in enumerate(self.servers):
            server.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1)
        for index, server in enumerate(self.servers):
            for other in self.servers[:index]:
                server.call("CLUSTER", "MEET", HOST, other.port, other.settings["cluster_port"])
        for index, replica in enumerate(replicas):
            primary = primaries[index % 3].call("CLUSTER", "MYID")
            until(lambda: primary in replica.call("CLUSTER", "NODES"), "nodes to meet")  # noqa: B023
            replica.call("CLUSTER", "REPLICATE", primary)
        self.settle()

    def settle(self):
        """Wait until every living node serves, knows the replicas and is in step."""
        living = [server for server in self.servers if server.alive]

        def settled(server):
            return (
                "cluster_state:ok" in server.call("CLUSTER", "INFO")
                and server.call("CLUSTER", "NODES").count("slave") >= len(living) - 3
                and server.client.info("replication").get("master_link_status", "up") == "up"
            )

        until(lambda: all(map(settled, living)), "the cluster to settle")

    def primaries(self):
        living = (server for server in self.servers if server.alive)
        return [server for server in living if server.call("ROLE")[0] == "master"]

    def owner(self, slot):
        for server in self.primaries():
            for first, last, (_, port, *_), *_ in server.call("CLUSTER", "SLOTS"):
                if first <= slot <= last and port == server.port:
                    return server
        return None

    def slots_in_use(self):
        """The slots that hold a brain."""
        return sorted(
            server.call("CLUSTER", "KEYSLOT", key)
            for server in self.primaries()
            for key in server.client.scan_iter("*:head", count=1000)
        )

    def migrate(self, slot, between_keys=lambda: None):
        """Move a slot to another primary a key at a time, as resharding does."""
        source = self.owner(slot)
        target = next(server for server in self.primaries() if server is not source)
        source_id, target_id = source.call("CLUSTER", "MYID"), target.call("CLUSTER", "MYID")
        target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
        source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        while keys := source.call("CLUSTER", "GETKEYSINSLOT", slot, 1):
            source.call("MIGRATE", HOST, target.port, keys[0], 0, 10_000)
            between_keys()
        for server in dict.fromkeys([target, source, *self.primaries()]):
            server.call("CLUSTER", "SETSLOT", slot, "NODE", target_id)


def empty_store(url):
    """The URL of a store of its own on a shared server."""
    return f"{url}{'&' if '?' in url else '?'}prefix=test-{secrets.token_hex(6)}"


@pytest.fixture(scope="session")
def redis_server():
    with Server("redis-server") as server:
        yield server


@pytest.fixture(scope="session")
def valkey_server():
    """Valkey, or Redis on a machine without it."""
    with Server() as server:
        yield server


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def redis_url(redis_server):
    return empty_store(redis_server.url)


@pytest.fixture
def valkey_url(valkey_server):
    return empty_store(valkey_server.url.replace("redis://", "valkey://"))


@pytest.fixture
def cluster_url(cluster):
    return empty_store(cluster.url)


@pytest.fixture(params=["redis", "valkey", "cluster"])
def server_url(request):
    return request.getfixturevalue(f"{request.param}_url")
