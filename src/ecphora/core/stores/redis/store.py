"""The `Store` interface (see ../base.py) on Valkey or Redis.

Each operation is a Lua script in lua/, so that it is atomic. lua/shared.lua describes the keys that
hold a brain. One more key, a set, lists the names of all the brains.
"""

import hashlib
import math
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

from redis import exceptions

from ecphora.core.stores.base import START, Batch, Changes, Cursor, Record, StaleError
from ecphora.core.stores.redis.durability import Durability
from ecphora.core.stores.redis.node import Argument, Connection, Script
from ecphora.core.stores.redis.persistence import (
    Replication,
    describe_risks,
    read_replication,
    rewrite_files,
    wait_for_offset,
)
from ecphora.core.stores.redis.router import Router
from ecphora.core.stores.redis.url import parse_url
from ecphora.errors import StoreError

Result = TypeVar("Result")

# A brain's records are spread over this many Redis hashes. A cluster blocks while it moves a key to
# another server, so no single hash may grow huge.
_RECORD_HASH_COUNT = 64
# A brain's other keys, in the order that lua/shared.lua expects them.
_KEY_SUFFIXES = ("head", "events", "feed", "commits", "scratch", "gate")
# Dropping a brain sends no event, so `wait` wakes at this interval to check for changes.
_MAX_BLOCK_SECONDS = 1.0

_GET = Script("get", flags="no-writes")
_CHANGES = Script("changes", flags="no-writes")
_COMMIT = Script("commit")
# "allow-oom" lets a script run on a server that is out of memory, so that users can free some.
_COMMIT_DELETING = Script("commit", flags="allow-oom")
_DROP = Script("drop", flags="allow-oom")


class RedisStore:
    def __init__(self, url: str) -> None:
        self._url = parse_url(url)
        self._router = Router(self._url)
        self._durability = Durability(self._url)
        self._brain_list_key = f"{self._url.prefix}:brains".encode()

    @property
    def location(self) -> str:
        return self._url.location

    def get(self, brain: str, keys: Sequence[str]) -> dict[str, Record]:
        if not keys:
            return {}
        reply = self._run_script(brain, _GET, *keys)
        revisions, bodies = reply[::2], reply[1::2]
        return {
            key: Record(key, revision, body)
            for key, revision, body in zip(keys, revisions, bodies, strict=True)
            if body is not None
        }

    def write(self, brain: str, batch: Batch) -> None:
        commit = _Commit(self._keys(brain), batch)
        outcome = self._send_commit(commit, listed=False)
        if outcome == b"unlisted":
            # This is the brain's first write. The list of brains may be on another server, so the
            # commit can't update it. The name is added before the commit, so that a crash can't
            # leave a brain unlisted, and again after, in case a `drop` removed it in between.
            self._add_to_brain_list(brain)
            outcome = self._send_commit(commit, listed=True)
            self._add_to_brain_list(brain)
        if outcome == b"stale":
            raise StaleError

    def changes(
        self, brain: str, after: Cursor, *, limit: int = 2000, skip: str | None = None
    ) -> Changes:
        if self._head(brain) == after:
            return Changes([], after)
        reply = self._run_script(brain, _CHANGES, after.number, after.token, limit, skip or "")
        number, token, more, reset, page = reply
        records = [
            Record(key.decode(), revision, body)
            for key, revision, body in zip(page[::3], page[1::3], page[2::3], strict=True)
        ]
        return Changes(records, Cursor(number, token.decode()), bool(more), bool(reset))

    def wait(self, brain: str, after: Cursor, timeout: float) -> None:
        events = self._key(brain, "events")
        deadline = time.monotonic() + timeout
        while self._head(brain) == after and (seconds_left := deadline - time.monotonic()) > 0:
            block_ms = _milliseconds(min(seconds_left, _MAX_BLOCK_SECONDS, self._url.timeout / 2))
            self._call(
                events, "XREAD", "COUNT", 1, "BLOCK", block_ms, "STREAMS", events, after.number
            )

    def brains(self) -> list[str]:
        def scan(connection: Connection) -> set[bytes]:
            names, scan_cursor = set(), b"0"
            while True:
                scan_cursor, page = connection.call(
                    "SSCAN", self._brain_list_key, scan_cursor, "COUNT", 5000
                )
                names.update(page)
                if scan_cursor == b"0":
                    return names

        return sorted(name.decode() for name in self._router.send(self._brain_list_key, scan))

    def drop(self, brain: str) -> None:
        keys = self._keys(brain)
        self._write_confirmed(keys[0], lambda connection: connection.run_script(_DROP, keys))
        self._update_brain_list("SREM", brain)
        if self._head(brain) != START:  # another writer has created the brain again meanwhile
            self._add_to_brain_list(brain)

    def purge(self, brain: str) -> None:
        head = self._key(brain, "head")

        def rewrite(connection: Connection) -> Replication:
            connection.call("EXISTS", head)  # raises if the brain has moved; `send` then retries
            replication = read_replication(connection)
            rewrite_files(connection, self._url.timeout)
            return replication

        primary = self._router.send(head, rewrite)
        for address in primary.replicas:
            # Errors are ignored because a hosted service allows no connections to its replicas.
            # They rewrite their files on the service's own schedule.
            with suppress(exceptions.RedisError), self._router.connection(address) as connection:
                wait_for_offset(connection, primary.offset, self._url.timeout)
                rewrite_files(connection, self._url.timeout)

    def advice(self) -> list[str]:
        warnings = []
        for address in self._router.primaries():
            try:
                with self._router.connection(address) as connection:
                    warnings += describe_risks(connection, self._url)
            except exceptions.RedisError:
                warnings.append(f"The server at {address} is not answering.")
        return warnings

    def close(self) -> None:
        self._router.close()

    def _keys(self, brain: str) -> tuple[bytes, ...]:
        """All the Redis keys of a brain. They are all on one server."""
        return _keys_of(self._url.prefix, brain)

    def _key(self, brain: str, suffix: str) -> bytes:
        return self._keys(brain)[_KEY_SUFFIXES.index(suffix)]

    def _call(self, key: bytes, *command: Argument) -> Any:
        return self._router.send(key, lambda connection: connection.call(*command))

    def _run_script(self, brain: str, script: Script, *arguments: Argument) -> Any:
        keys = self._keys(brain)
        return self._router.send(
            keys[0], lambda connection: connection.run_script(script, keys, *arguments)
        )

    def _head(self, brain: str) -> Cursor:
        """The cursor at the end of the brain's change feed."""
        head = self._key(brain, "head")
        number, token = self._call(head, "HMGET", head, "number", "token")
        return Cursor(int(number), token.decode()) if number else START

    def _add_to_brain_list(self, brain: str) -> None:
        self._update_brain_list("SADD", brain)

    def _update_brain_list(self, command: str, brain: str) -> None:
        key = self._brain_list_key
        self._write_confirmed(key, lambda connection: connection.call(command, key, brain))

    def _send_commit(self, commit: "_Commit", *, listed: bool) -> bytes:
        try:
            return self._write_confirmed(
                commit.keys[0], lambda connection: commit.send(connection, listed=listed)
            )
        except StoreError as error:
            if not commit.may_be_applied:
                raise
            raise StoreError(
                f"{error} The write was sent but not confirmed: it was made whole or not at all."
            ) from None

    def _write_confirmed(self, key: bytes, action: Callable[[Connection], Result]) -> Result:
        """Run an action that writes, and wait for the replicas to confirm it."""

        def write_and_wait(connection: Connection) -> Result:
            required = self._durability.replicas_to_await(connection)
            # Wait before the write too, so that it is not made if replicas are already missing.
            self._await_replicas(connection, required)
            result = action(connection)
            self._await_replicas(connection, required)
            return result

        return self._router.send(key, write_and_wait)

    def _await_replicas(self, connection: Connection, required: int) -> None:
        if not required:
            return
        confirmations = connection.call("WAIT", required, _milliseconds(self._url.timeout / 4))
        if confirmations < required:
            # Worded like the server's own NOREPLICAS error, which the router retries.
            raise exceptions.ResponseError(
                f"NOREPLICAS {confirmations} of {required} replicas answered"
            )


class _Commit:
    """A batch, encoded as the arguments of commit.lua.

    It has a random token, by which the server recognises a retry and applies the batch only once.
    """

    def __init__(self, keys: Sequence[bytes], batch: Batch) -> None:
        self.keys = keys
        self.may_be_applied = False  # true once it is sent, unless the server refuses it
        self._script = _COMMIT_DELETING if None in batch.puts.values() else _COMMIT
        self._arguments: list[Argument] = [secrets.token_hex(12), len(batch.expected_revisions)]
        for key, revision in batch.expected_revisions.items():
            self._arguments += key, revision
        for key, body in batch.puts.items():
            if body is None:
                self._arguments += key, "delete", b""
            elif key in batch.expires:
                self._arguments += key, _milliseconds(batch.expires[key]), body
            else:
                self._arguments += key, "keep", body

    def send(self, connection: Connection, *, listed: bool) -> bytes:
        """Run commit.lua. `listed` says that the brain's name is in the list of brains."""
        before_this_attempt = self.may_be_applied
        self.may_be_applied = True
        try:
            outcome: bytes = connection.run_script(
                self._script, self.keys, int(listed), *self._arguments
            )
        except exceptions.ResponseError:
            self.may_be_applied = before_this_attempt  # an error reply: this attempt failed
            raise
        self.may_be_applied = outcome == b"done"
        return outcome


@lru_cache(maxsize=256)
def _keys_of(prefix: str, brain: str) -> tuple[bytes, ...]:
    # All keys of a script must be in one cluster slot. Keys with the same {tag} get the same slot.
    # The tag is a hash of the brain's name, because the name itself may contain braces.
    tag = hashlib.sha256(brain.encode()).hexdigest()[:32]
    suffixes = [*_KEY_SUFFIXES, *(f"records:{number}" for number in range(_RECORD_HASH_COUNT))]
    return tuple(f"{prefix}:{{{tag}}}:{suffix}".encode() for suffix in suffixes)


def _milliseconds(seconds: float) -> int:
    """Convert to a timeout for Redis. It is never 0, which means "for ever" to WAIT and XREAD."""
    return max(1, math.ceil(min(seconds, 1e9) * 1000))
