"""Decide how many replicas must confirm a write, so that it survives a crash or a failover.

In a failover, a replica is promoted to primary. Any write that the replica had not received is
lost, so by default a write waits for all of them.
"""

import time
from contextlib import suppress
from typing import NamedTuple

from redis.exceptions import ResponseError

from ecphora.core.stores.redis.node import Connection
from ecphora.core.stores.redis.url import Address, Url
from ecphora.errors import StoreError

_CACHE_SECONDS = 1.0  # how long a server's settings and its count of replicas are reused
# How long a replica that has disconnected is still waited for. Its primary no longer lists it, but
# a failover could still promote it, and the writes that it missed would be lost.
_MISSING_REPLICA_SECONDS = 300.0


class _ReplicaCount(NamedTuple):
    at: float  # when the replicas were counted, by `time.monotonic`
    replicas: int


class Durability:
    """Keeps count of each primary's replicas."""

    def __init__(self, url: Url) -> None:
        self._url = url
        self._cached_counts: dict[Address, _ReplicaCount] = {}
        # Each server's highest recent replica count. The key is its `run_id`, new at each restart.
        self._peak_counts: dict[str, _ReplicaCount] = {}

    def replicas_to_await(self, connection: Connection) -> int:
        """How many replicas must confirm a write to this server.

        Raises `StoreError` if the write would be kept only in the server's memory, unless the URL
        has durable=false.
        """
        if not self._url.durable:
            return self._url.replicas or 0
        cached = self._cached_counts.get(connection.address)
        if cached and time.monotonic() - cached.at < _CACHE_SECONDS:
            return cached.replicas
        info = connection.info("server", "persistence", "replication", "cluster")
        replicas = self._url.replicas
        if replicas is None:
            replicas = self._count_replicas(connection, info)
        if info.get("aof_enabled") == "0" and not replicas and info.get("role") == "master":
            raise StoreError(
                f"The server at {connection.address} has no append-only file and no replica to "
                "wait for, so a crash would lose this write. Set appendonly yes on the server, or "
                "add durable=false to the URL."
            )
        self._cached_counts[connection.address] = _ReplicaCount(time.monotonic(), replicas)
        return replicas

    def _count_replicas(self, connection: Connection, info: dict[str, str]) -> int:
        if info.get("cluster_enabled") == "1":
            in_cluster = _count_cluster_replicas(connection)
            if in_cluster is not None:
                return in_cluster
        connected = sum("state=online" in value for value in info.values())
        run_id, now = info.get("run_id", str(connection.address)), time.monotonic()
        peak = self._peak_counts.get(run_id)
        if peak and peak.replicas > connected and now - peak.at < _MISSING_REPLICA_SECONDS:
            return peak.replicas
        self._peak_counts[run_id] = _ReplicaCount(now, connected)
        return connected


def _count_cluster_replicas(connection: Connection) -> int | None:
    """Count this node's replicas, connected or not, except those that the cluster marks as failed.

    None if this user may not run CLUSTER NODES.
    """
    with suppress(ResponseError):
        flags_by_id, primary_by_id = {}, {}
        for line in connection.call("CLUSTER", "NODES").decode().splitlines():
            id, _address, flags, primary_id, *_ = line.split()
            flags_by_id[id], primary_by_id[id] = flags.split(","), primary_id
        this_node = next(id for id, flags in flags_by_id.items() if "myself" in flags)
        replicas = [id for id, primary_id in primary_by_id.items() if primary_id == this_node]
        return sum("fail" not in flags_by_id[id] for id in replicas)
    return None
