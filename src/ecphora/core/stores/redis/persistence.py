"""A server's own files: rewriting them after an erasure, and the settings that put them at risk."""

import re
import time

from redis.exceptions import NoPermissionError, ResponseError

from ecphora.core.stores.redis.node import Line
from ecphora.core.stores.redis.url import Address, Url
from ecphora.errors import StoreError

_POLL = 0.02
_REPLICA = re.compile(r"ip=(?P<host>[^,]+),port=(?P<port>\d+),state=online")
_UNDER_WAY = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
_OUTCOME = {"BGREWRITEAOF": "aof_last_bgrewrite_status", "BGSAVE": "rdb_last_bgsave_status"}
_LEFT_ON_DISK = (
    "The records are deleted, but the server {problem}, so their text may be on its disk until "
    "its next {command}."
)


def rewrite_files(line: Line, timeout: float) -> None:
    """Have the server write its log and its dump afresh, from what it holds now."""
    info = line.info()
    logs = info.get("aof_enabled") == "1"
    if logs:
        _rewrite(line, "BGREWRITEAOF", timeout)
    has_saved = info.get("rdb_saves", "0") != "0"
    began_from_dump = not logs and info.get("rdb_last_load_keys_loaded", "0") != "0"
    if has_saved or began_from_dump or line.setting("save"):
        _rewrite(line, "BGSAVE", timeout)


def replication(line: Line) -> tuple[int, list[Address]]:
    """How far a primary's history has got, and where its replicas are."""
    info = line.info("replication")
    listed = (_REPLICA.match(value) for value in info.values())
    addresses = [Address(found["host"], int(found["port"])) for found in listed if found]
    return int(info.get("master_repl_offset", 0)), addresses


def await_offset(line: Line, offset: int, timeout: float) -> None:
    """Give a replica time to catch up, or its new files would still hold what was deleted."""
    deadline = time.monotonic() + timeout
    while replication(line)[0] < offset and time.monotonic() < deadline:
        time.sleep(_POLL)


def _rewrite(line: Line, command: str, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while True:
        # A rewrite that is under way began before the deletion, and still holds the text.
        if not _await_quiet(line, deadline):
            raise StoreError(_LEFT_ON_DISK.format(problem="is busy saving", command=command))
        try:
            line.call(command)
            break
        except ResponseError as error:
            if isinstance(error, NoPermissionError) or "unknown command" in str(error):
                return  # a hosted service keeps its files to itself; `risks` says so
            if "progress" not in str(error) and "child process" not in str(error):
                raise
    # A large server takes longer than the caller has, and finishes on its own.
    if _await_quiet(line, deadline) and line.info().get(_OUTCOME[command]) != "ok":
        raise StoreError(_LEFT_ON_DISK.format(problem="can't write to its disk", command=command))


def _await_quiet(line: Line, deadline: float) -> bool:
    while time.monotonic() < deadline:
        info = line.info()
        if all(info.get(flag, "0") == "0" for flag in _UNDER_WAY):
            return True
        time.sleep(_POLL)
    return False


def risks(line: Line, url: Url) -> list[str]:
    """What could lose a memory on this server, or keep an erased one, a sentence each."""
    info = line.info()
    sync = line.setting("appendfsync")
    found = []
    if info.get("aof_enabled") == "0":
        found.append("has no append-only file, so a crash loses memories: set appendonly yes")
    elif sync not in (None, "always"):
        found.append("can lose its last writes in a power cut: set appendfsync always")
    asked = url.replicas if url.durable else url.replicas or 0
    if asked is not None and asked < int(info.get("connected_slaves", 0)):
        found.append("can lose writes in a failover: take replicas and durable off the URL")
    if sync is None or not info:
        found.append("hides its settings: ask its operator how long its files keep erased text")
    return [f"The server at {line.address} {risk}." for risk in found]
