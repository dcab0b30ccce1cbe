"""Decide, before a write, what must confirm it for it to outlast a crash or a failover."""

import time
from contextlib import suppress
from typing import NamedTuple

from redis.exceptions import ResponseError

from ecphora.core.stores.redis.node import Line
from ecphora.core.stores.redis.url import Address, Url
from ecphora.errors import StoreError

_FRESH_FOR = 1.0  # seconds for which a server's settings are not asked for again
# A replica that is cut off can still be promoted, and its primary no longer counts it.
_MISSED_FOR = 300.0  # seconds


class _Sighting(NamedTuple):
    at: float
    replicas: int


class Durability:
    """What is known of each primary's replicas."""

    def __init__(self, url: Url) -> None:
        self._url = url
        self._checked: dict[Address, _Sighting] = {}
        self._most_connected: dict[str, _Sighting] = {}  # by the id of a server's run

    def replicas_to_await(self, line: Line) -> int:
        """It is a `StoreError` if the server would keep a write nowhere but in its memory."""
        if not self._url.durable:
            return self._url.replicas or 0
        known = self._checked.get(line.address)
        if known and time.monotonic() - known.at < _FRESH_FOR:
            return known.replicas
        info = line.info("server", "persistence", "replication", "cluster")
        replicas = self._count(line, info) if self._url.replicas is None else self._url.replicas
        if info.get("aof_enabled") == "0" and not replicas and info.get("role") == "master":
            raise StoreError(
                f"The server at {line.address} has no append-only file and no replica to wait "
                "for, so a crash would lose this write. Set appendonly yes on the server, or add "
                "durable=false to the URL."
            )
        self._checked[line.address] = _Sighting(time.monotonic(), replicas)
        return replicas

    def _count(self, line: Line, info: dict[str, str]) -> int:
        if info.get("cluster_enabled") == "1" and (listed := _in_cluster(line)) is not None:
            return listed
        connected = sum("state=online" in value for value in info.values())
        run, now = info.get("run_id", str(line.address)), time.monotonic()
        most = self._most_connected.get(run)
        if most and most.replicas > connected and now - most.at < _MISSED_FOR:
            return most.replicas
        self._most_connected[run] = _Sighting(now, connected)
        return connected


def _in_cluster(line: Line) -> int | None:
    """The node's replicas, connected or not, less those that the cluster has agreed are down."""
    with suppress(ResponseError):
        nodes = [row.split() for row in line.call("CLUSTER", "NODES").decode().splitlines()]
        flags = {node[0]: node[2].split(",") for node in nodes}
        own = next(id for id in flags if "myself" in flags[id])
        return sum(node[3] == own and "fail" not in flags[node[0]] for node in nodes)
    return None
