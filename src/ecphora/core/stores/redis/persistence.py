"""A Valkey or Redis server's files: rewrite them after an erasure, and check their settings.

The server keeps an append-only file (AOF, a log of writes), a dump (RDB), or both. Deleted text
stays in either until the server rewrites that file.
"""

import re
import time
from typing import NamedTuple

from redis.exceptions import NoPermissionError, ResponseError

from ecphora.core.stores.redis.node import Connection
from ecphora.core.stores.redis.url import Address, Url
from ecphora.errors import StoreError

_POLL_SECONDS = 0.02
# A replica as INFO lists it: "ip=10.0.0.2,port=6379,state=online,offset=42,lag=0".
_ONLINE_REPLICA = re.compile(r"ip=(?P<host>[^,]+),port=(?P<port>\d+),state=online")
# The fields of INFO that are "1" while the server is writing one of its files, or is about to.
_SAVING_FIELDS = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
_STATUS_FIELD_BY_COMMAND = {
    "BGREWRITEAOF": "aof_last_bgrewrite_status",
    "BGSAVE": "rdb_last_bgsave_status",
}
_LEFT_ON_DISK_MESSAGE = (
    "The records are deleted, but the server {problem}, so their text may be on its disk until "
    "its next {command}."
)


class Replication(NamedTuple):
    offset: int  # how far the server has got in the stream of writes, in bytes
    replicas: list[Address]  # the server's replicas that are online


def rewrite_files(connection: Connection, timeout: float) -> None:
    """Have the server rewrite whichever of the two files it keeps, from its present data."""
    info = connection.info()
    has_aof = info.get("aof_enabled") == "1"
    if has_aof:
        _rewrite(connection, "BGREWRITEAOF", timeout)
    has_saved = info.get("rdb_saves", "0") != "0"
    began_from_dump = not has_aof and info.get("rdb_last_load_keys_loaded", "0") != "0"
    if has_saved or began_from_dump or connection.setting("save"):
        _rewrite(connection, "BGSAVE", timeout)


def read_replication(connection: Connection) -> Replication:
    info = connection.info("replication")
    matches = (_ONLINE_REPLICA.match(value) for value in info.values())
    replicas = [Address(match["host"], int(match["port"])) for match in matches if match]
    return Replication(int(info.get("master_repl_offset", 0)), replicas)


def wait_for_offset(connection: Connection, offset: int, timeout: float) -> None:
    """Wait for a replica to reach its primary's offset, so that it has received the deletion."""
    deadline = time.monotonic() + timeout
    while read_replication(connection).offset < offset and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def _rewrite(connection: Connection, command: str, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while True:
        # A rewrite that is already running may have begun before the deletion, so it won't do.
        if not _wait_until_not_saving(connection, deadline):
            raise StoreError(
                _LEFT_ON_DISK_MESSAGE.format(problem="is busy saving", command=command)
            )
        try:
            connection.call(command)
            break
        except ResponseError as error:
            if isinstance(error, NoPermissionError) or "unknown command" in str(error):
                return  # hosted services forbid these commands; `describe_risks` warns of that
            if "progress" not in str(error) and "child process" not in str(error):
                raise  # only "another save is in progress" is retried
    # A timeout here is not an error: the rewrite has started, and the server will finish it.
    has_finished = _wait_until_not_saving(connection, deadline)
    if has_finished and connection.info().get(_STATUS_FIELD_BY_COMMAND[command]) != "ok":
        raise StoreError(
            _LEFT_ON_DISK_MESSAGE.format(problem="can't write to its disk", command=command)
        )


def _wait_until_not_saving(connection: Connection, deadline: float) -> bool:
    """Returns false if the server is still writing one of its files at the deadline."""
    while time.monotonic() < deadline:
        info = connection.info()
        if all(info.get(flag, "0") == "0" for flag in _SAVING_FIELDS):
            return True
        time.sleep(_POLL_SECONDS)
    return False


def describe_risks(connection: Connection, url: Url) -> list[str]:
    """A sentence for each setting of this server that could lose a memory or keep erased text."""
    info = connection.info()
    fsync_policy = connection.setting("appendfsync")
    risks = []
    if info.get("aof_enabled") == "0":
        risks.append("has no append-only file, so a crash loses memories: set appendonly yes")
    elif fsync_policy not in (None, "always"):
        risks.append("can lose its last writes in a power cut: set appendfsync always")
    awaited_replicas = url.replicas if url.durable else url.replicas or 0  # None means all
    if awaited_replicas is not None and awaited_replicas < int(info.get("connected_slaves", 0)):
        risks.append("can lose writes in a failover: take replicas and durable off the URL")
    if fsync_policy is None or not info:
        risks.append("hides its settings: ask its operator how long its files keep erased text")
    return [f"The server at {connection.address} {risk}." for risk in risks]
