"""Find the server that holds a key, and retry through restarts, failovers and slot migrations.

A cluster hashes each key to a slot, and its slot map says which server holds each slot. All the
keys of one brain are in one slot. redis-py's own cluster client is not used, because:
- a write and its WAIT (for replicas to confirm) must be sent on the same connection;
- retries must end at a deadline;
- an ASK redirect must not be followed: the slot is being moved, so the other server may have only
  half of the brain.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from redis import exceptions
from redis.crc import key_slot

from ecphora.core.stores.redis.node import Connection, Node
from ecphora.core.stores.redis.url import Address, Url
from ecphora.errors import FormatError, StoreError

Result = TypeVar("Result")

_FIRST_RETRY_PAUSE = 0.005  # seconds; it doubles at each retry
_MAX_RETRY_PAUSE = 0.25  # seconds
_TRANSIENT_ERRORS = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.AskError,  # includes its subclass MovedError
    exceptions.TryAgainError,
    exceptions.ClusterDownError,
    exceptions.ReadOnlyError,
)
# The starts of error replies that are also worth a retry, but have no class in redis-py.
_TRANSIENT_REPLIES = ("BUSY ", "UNBLOCKED ", "NOREPLICAS ", "WAIT cannot be used with replica")


class Router:
    """Sends commands to the right server. A single server is treated as holding every key."""

    def __init__(self, url: Url) -> None:
        self._url = url
        self._nodes: dict[Address, Node] = {}
        self._checked_servers: set[Address] = set()
        self._map_sources = [url.address]  # the servers to ask for the slot map, in order
        self._slot_map: list[tuple[range, Address]] = []  # ranges of slots, with their primary
        self._is_cluster = url.cluster
        self._needs_slot_map = True
        try:
            self._handshake()
        except exceptions.RedisError as error:
            raise self._to_store_error(error) from None

    def send(self, key: bytes, action: Callable[[Connection], Result]) -> Result:
        """Run `action` on the server that holds `key`. It must be safe to retry."""
        deadline = time.monotonic() + self._url.timeout
        pause = _FIRST_RETRY_PAUSE
        while True:
            address = None
            try:
                address = self._server_for(key)
                with self.connection(address) as connection:
                    return action(connection)
            except exceptions.RedisError as error:
                if not _is_transient(error):
                    raise self._to_store_error(error) from None
                self._note_failure(address, error)
                if time.monotonic() + pause > deadline:
                    raise self._to_store_error(error) from None
            time.sleep(pause)
            pause = min(2 * pause, _MAX_RETRY_PAUSE)

    def primaries(self) -> list[Address]:
        if not self._is_cluster:
            return [self._url.address]
        with suppress(exceptions.RedisError):  # fall back on the last map that was fetched
            self._fetch_slot_map()
        return sorted({address for _, address in self._slot_map})

    @contextmanager
    def connection(self, address: Address) -> Iterator[Connection]:
        """A connection to one server, with no retries. The server is checked on first use."""
        with self._node(address).connection() as connection:
            if address not in self._checked_servers:
                _check_server(address, connection.info())
                self._checked_servers.add(address)
            yield connection

    def close(self) -> None:
        for node in list(self._nodes.values()):
            node.close()

    def _handshake(self) -> None:
        """Connect once, without retries, so that a wrong URL fails at once."""
        with self.connection(self._url.address) as connection:
            cluster_enabled = connection.info().get("cluster_enabled")
        if self._url.cluster and cluster_enabled == "0":
            raise StoreError(f"{self._url.location} is no cluster. Take cluster=true off the URL.")
        if self._url.cluster or cluster_enabled == "1":
            self._is_cluster = True
            with suppress(exceptions.BusyLoadingError):
                self._fetch_slot_map()

    def _node(self, address: Address) -> Node:
        if address not in self._nodes:  # `setdefault`, in case two threads get here at once
            self._nodes.setdefault(address, Node(self._url, address))
        return self._nodes[address]

    def _server_for(self, key: bytes) -> Address:
        if not self._is_cluster:
            return self._url.address
        if self._needs_slot_map:
            self._fetch_slot_map()
        slot = key_slot(key)
        for slots, address in self._slot_map:
            if slot in slots:
                return address
        raise exceptions.ClusterDownError(f"no node serves slot {slot}")

    def _fetch_slot_map(self) -> None:
        *others, last = self._map_sources
        for address in others:
            try:
                return self._fetch_slot_map_from(address)
            except exceptions.RedisError as error:
                self._note_failure(address, error)
                if isinstance(error, exceptions.TimeoutError):
                    raise  # the caller's timeout is used up, so ask no other server
        return self._fetch_slot_map_from(last)

    def _fetch_slot_map_from(self, source: Address) -> None:
        with self._node(source).connection() as connection:
            shards = connection.call("CLUSTER", "SLOTS")
        slot_map, sources = [], [source]
        for first_slot, last_slot, *members in shards:  # the first member is the primary
            # An empty host means the same host as the server that answered.
            addresses = [
                Address(host.decode() if host else source.host, port) for host, port, *_ in members
            ]
            slot_map.append((range(first_slot, last_slot + 1), addresses[0]))
            sources += addresses
        self._slot_map = slot_map
        self._map_sources = list(dict.fromkeys([*sources, self._url.address]))
        self._needs_slot_map = False

    def _note_failure(self, address: Address | None, error: exceptions.RedisError) -> None:
        """Mark the slot map as outdated, and move the failed server to the end of those to ask."""
        self._needs_slot_map = True
        failed = address or self._map_sources[0]
        self._map_sources = sorted(self._map_sources, key=lambda source: source == failed)
        if isinstance(error, exceptions.ReadOnlyError):
            # The server has become a replica. Reconnect, as its host name may by now resolve to the
            # new primary.
            self._node(failed).close()

    def _to_store_error(self, error: exceptions.RedisError) -> StoreError:
        message = str(error).rstrip(".")
        if self._url.password:
            message = message.replace(self._url.password, "***")
        where = self._url.location
        if message.startswith("NEWERFORMAT"):  # from lua/shared.lua
            return FormatError(f"A newer Ecphora wrote this brain at {where}. Upgrade Ecphora.")
        return StoreError(f"{where} {_diagnose(error)} ({message}).")


def _is_transient(error: exceptions.RedisError) -> bool:
    if isinstance(error, exceptions.AuthenticationError):
        return False
    return isinstance(error, _TRANSIENT_ERRORS) or str(error).startswith(_TRANSIENT_REPLIES)


def _diagnose(error: exceptions.RedisError) -> str:
    """What went wrong and what to do, worded to follow the store's location in a sentence."""
    if isinstance(error, exceptions.AuthenticationError):
        return "refused the login. Check the user and password in the URL"
    if isinstance(error, exceptions.NoPermissionError):
        return "denied a command. Give this user the rights listed in docs/storage.md"
    if isinstance(error, exceptions.OutOfMemoryError):
        return "is full. Raise its maxmemory, or erase memories or drop a brain"
    if isinstance(error, exceptions.ReadOnlyError):
        return "is a replica. Point the URL at the primary"
    if isinstance(error, exceptions.AskError | exceptions.TryAgainError):
        return "is moving this brain between nodes. Try again, or finish the slot's migration"
    if str(error).startswith("NOREPLICAS"):
        return "has too few replicas to confirm a write. Restore them, or lower the URL's replicas"
    if str(error).startswith("MISCONF"):
        return "can't write to its disk, which may be full. Make room there"
    if _is_transient(error):
        return "is not answering. Check that it is running and that the URL is right"
    return "refused a command"


def _check_server(address: Address, info: dict[str, str]) -> None:
    """Refuse a server that would lose memories, or that can't run the scripts."""
    policy = info.get("maxmemory_policy", "")
    if policy.startswith("allkeys"):
        raise StoreError(
            f"The server at {address} has maxmemory-policy {policy}, so it deletes memories when "
            "it is full. Set maxmemory-policy to noeviction."
        )
    version = info.get("redis_version", "7")
    if int(version.partition(".")[0]) < 7:
        raise StoreError(f"The server at {address} is Redis {version}. Use Valkey, or Redis 7 up.")
