"""Finds the server that holds a key, and retries through restarts, failovers and migrations.

redis-py's cluster client is not used: a write and its WAIT must share a connection, retries must
end at a deadline, and an ASK must not be followed into a slot that holds half of a brain.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from redis import exceptions
from redis.crc import key_slot

from ecphora.core.stores.redis.node import Line, Node
from ecphora.core.stores.redis.url import Address, Url
from ecphora.errors import FormatError, StoreError

Result = TypeVar("Result")

_FIRST_PAUSE = 0.005
_LONGEST_PAUSE = 0.25
_PASSING = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.AskError,  # and MOVED
    exceptions.TryAgainError,
    exceptions.ClusterDownError,
    exceptions.ReadOnlyError,
)
_PASSING_REPLIES = ("BUSY ", "UNBLOCKED ", "NOREPLICAS ", "WAIT cannot be used with replica")


class Router:
    def __init__(self, url: Url) -> None:
        self._url = url
        self._nodes: dict[Address, Node] = {}
        self._vetted: set[Address] = set()
        self._known = [url.address]  # whom to ask for the map of slots, likeliest first
        self._owners: list[tuple[range, Address]] = []
        self._clustered = url.cluster
        self._lost = True  # the map must be fetched before it is used
        try:
            self._greet()
        except exceptions.RedisError as error:
            raise self._explain(error) from None

    def send(self, key: bytes, action: Callable[[Line], Result]) -> Result:
        """Run `action` on the server that holds `key`. It must be harmless to repeat."""
        deadline = time.monotonic() + self._url.timeout
        pause = _FIRST_PAUSE
        while True:
            address = None
            try:
                address = self._owner(key)
                with self.line(address) as line:
                    return action(line)
            except exceptions.RedisError as error:
                if not _may_pass(error):
                    raise self._explain(error) from None
                self._doubt(address, error)
                if time.monotonic() + pause > deadline:
                    raise self._explain(error) from None
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def primaries(self) -> list[Address]:
        if not self._clustered:
            return [self._url.address]
        with suppress(exceptions.RedisError):  # the last map will do
            self._fetch_map()
        return sorted({address for _, address in self._owners})

    @contextmanager
    def line(self, address: Address) -> Iterator[Line]:
        with self._node(address).line() as line:
            if address not in self._vetted:
                _vet(address, line.info())
                self._vetted.add(address)
            yield line

    def close(self) -> None:
        for node in list(self._nodes.values()):
            node.hang_up()

    def _greet(self) -> None:
        """Connect once, without retries, so that a wrong URL fails at once."""
        with self.line(self._url.address) as line:
            clustered = line.info().get("cluster_enabled")
        if self._url.cluster and clustered == "0":
            raise StoreError(f"{self._url.location} is no cluster. Take cluster=true off the URL.")
        if self._url.cluster or clustered == "1":
            self._clustered = True
            with suppress(exceptions.BusyLoadingError):
                self._fetch_map()

    def _node(self, address: Address) -> Node:
        if address not in self._nodes:
            self._nodes.setdefault(address, Node(self._url, address))
        return self._nodes[address]

    def _owner(self, key: bytes) -> Address:
        if not self._clustered:
            return self._url.address
        if self._lost:
            self._fetch_map()
        slot = key_slot(key)
        for slots, address in self._owners:
            if slot in slots:
                return address
        raise exceptions.ClusterDownError(f"no node serves slot {slot}")

    def _fetch_map(self) -> None:
        *others, last = self._known
        for address in others:
            try:
                return self._fetch_map_from(address)
            except exceptions.RedisError as error:
                self._doubt(address, error)
                if isinstance(error, exceptions.TimeoutError):
                    raise  # that took the whole of the caller's time
        return self._fetch_map_from(last)

    def _fetch_map_from(self, source: Address) -> None:
        with self._node(source).line() as line:
            shards = line.call("CLUSTER", "SLOTS")
        owners, known = [], [source]
        for first, last, *members in shards:
            # A node with no host of its own is at the host that was asked.
            addresses = [
                Address(host.decode() if host else source.host, port) for host, port, *_ in members
            ]
            owners.append((range(first, last + 1), addresses[0]))
            known += addresses
        self._owners = owners
        self._known = list(dict.fromkeys([*known, self._url.address]))
        self._lost = False

    def _doubt(self, address: Address | None, error: exceptions.RedisError) -> None:
        """After a failure, ask for the map again, and ask somebody else first."""
        self._lost = True
        doubted = address or self._known[0]
        self._known = sorted(self._known, key=lambda known: known == doubted)
        if isinstance(error, exceptions.ReadOnlyError):
            self._node(doubted).hang_up()  # its name may lead to a new primary now

    def _explain(self, error: exceptions.RedisError) -> StoreError:
        said = str(error).rstrip(".")
        if self._url.password:
            said = said.replace(self._url.password, "***")
        where = self._url.location
        if said.startswith("NEWERFORMAT"):
            return FormatError(f"A newer Ecphora wrote this brain at {where}. Upgrade Ecphora.")
        return StoreError(f"{where} {_diagnose(error)} ({said}).")


def _may_pass(error: exceptions.RedisError) -> bool:
    if isinstance(error, exceptions.AuthenticationError):
        return False
    return isinstance(error, _PASSING) or str(error).startswith(_PASSING_REPLIES)


def _diagnose(error: exceptions.RedisError) -> str:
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
    if _may_pass(error):
        return "is not answering. Check that it is running and that the URL is right"
    return "refused a command"


def _vet(address: Address, info: dict[str, str]) -> None:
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
