"""The store contract, on Valkey or Redis. lua/shared.lua describes the keys of a brain."""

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
from ecphora.core.stores.redis.node import Argument, Line, Script
from ecphora.core.stores.redis.persistence import await_offset, replication, rewrite_files, risks
from ecphora.core.stores.redis.router import Router
from ecphora.core.stores.redis.url import Address, parse_url
from ecphora.errors import StoreError

Result = TypeVar("Result")

# A cluster moves one key at a time and serves nobody meanwhile, so no hash may grow huge.
_RECORD_HASHES = 64
_PARTS = ("head", "events", "feed", "commits", "scratch", "gate")
_LONGEST_BLOCK = 1.0  # seconds; a dropped brain wakes nobody, so `wait` looks again this often

_GET = Script("get", flags="no-writes")
_CHANGES = Script("changes", flags="no-writes")
_COMMIT = Script("commit")
_COMMIT_DELETING = Script("commit", flags="allow-oom")  # a full server must let people make room
_DROP = Script("drop", flags="allow-oom")


class RedisStore:
    def __init__(self, url: str) -> None:
        self._url = parse_url(url)
        self._router = Router(self._url)
        self._durability = Durability(self._url)
        self._names = f"{self._url.prefix}:brains".encode()

    @property
    def location(self) -> str:
        return self._url.location

    def get(self, brain: str, keys: Sequence[str]) -> dict[str, Record]:
        if not keys:
            return {}
        found = self._run(brain, _GET, *keys)
        return {
            key: Record(key, revision, body)
            for key, revision, body in zip(keys, found[::2], found[1::2], strict=True)
            if body is not None
        }

    def write(self, brain: str, batch: Batch) -> None:
        commit = _Commit(self._keys(brain), batch)
        outcome = self._apply(commit, listed=False)
        if outcome == b"unlisted":
            # The list of brains is on another shard, outside the commit. It is written first, so
            # that a crash can't hide a brain, and again after, in case a drop came between.
            self._list(brain)
            outcome = self._apply(commit, listed=True)
            self._list(brain)
        if outcome == b"stale":
            raise StaleError

    def changes(
        self, brain: str, after: Cursor, *, limit: int = 2000, skip: str | None = None
    ) -> Changes:
        if self._head(brain) == after:
            return Changes([], after)
        number, token, more, reset, page = self._run(brain, _CHANGES, *after, limit, skip or "")
        records = [
            Record(key.decode(), revision, body)
            for key, revision, body in zip(page[::3], page[1::3], page[2::3], strict=True)
        ]
        return Changes(records, Cursor(number, token.decode()), bool(more), bool(reset))

    def wait(self, brain: str, after: Cursor, timeout: float) -> None:
        events = self._keys(brain)[1]
        deadline = time.monotonic() + timeout
        while self._head(brain) == after and (left := deadline - time.monotonic()) > 0:
            block = _milliseconds(min(left, _LONGEST_BLOCK, self._url.timeout / 2))
            self._call(events, "XREAD", "COUNT", 1, "BLOCK", block, "STREAMS", events, after.number)

    def brains(self) -> list[str]:
        def scan(line: Line) -> set[bytes]:
            names, place = set(), b"0"
            while True:
                place, page = line.call("SSCAN", self._names, place, "COUNT", 5000)
                names.update(page)
                if place == b"0":
                    return names

        return sorted(name.decode() for name in self._router.send(self._names, scan))

    def drop(self, brain: str) -> None:
        keys = self._keys(brain)
        self._change(keys[0], lambda line: line.run(_DROP, keys))
        self._change(self._names, lambda line: line.call("SREM", self._names, brain))
        if self._head(brain) != START:  # somebody has begun it afresh
            self._list(brain)

    def purge(self, brain: str) -> None:
        head = self._keys(brain)[0]

        def rewrite(line: Line) -> tuple[int, list[Address]]:
            line.call("EXISTS", head)  # redirects us if the brain has moved
            progress = replication(line)
            rewrite_files(line, self._url.timeout)
            return progress

        offset, replicas = self._router.send(head, rewrite)
        for address in replicas:
            # A hosted service lets nobody reach its replicas, and they rewrite on its schedule.
            with suppress(exceptions.RedisError), self._router.line(address) as line:
                await_offset(line, offset, self._url.timeout)
                rewrite_files(line, self._url.timeout)

    def advice(self) -> list[str]:
        found = []
        for address in self._router.primaries():
            try:
                with self._router.line(address) as line:
                    found += risks(line, self._url)
            except exceptions.RedisError:
                found.append(f"The server at {address} is not answering.")
        return found

    def close(self) -> None:
        self._router.close()

    def _keys(self, brain: str) -> tuple[bytes, ...]:
        return _keys_of(self._url.prefix, brain)

    def _call(self, key: bytes, *command: Argument) -> Any:
        return self._router.send(key, lambda line: line.call(*command))

    def _run(self, brain: str, script: Script, *arguments: Argument) -> Any:
        keys = self._keys(brain)
        return self._router.send(keys[0], lambda line: line.run(script, keys, *arguments))

    def _head(self, brain: str) -> Cursor:
        head = self._keys(brain)[0]
        number, token = self._call(head, "HMGET", head, "number", "token")
        return Cursor(int(number), token.decode()) if number else START

    def _list(self, brain: str) -> None:
        self._change(self._names, lambda line: line.call("SADD", self._names, brain))

    def _apply(self, commit: "_Commit", *, listed: bool) -> bytes:
        try:
            return self._change(commit.keys[0], lambda line: commit.send(line, listed=listed))
        except StoreError as error:
            if not commit.in_doubt:
                raise
            raise StoreError(
                f"{error} The write was sent but not confirmed: it was made whole or not at all."
            ) from None

    def _change(self, key: bytes, action: Callable[[Line], Result]) -> Result:
        """Run an action that writes, and wait for the replicas to confirm it."""

        def confirmed(line: Line) -> Result:
            wanted = self._durability.replicas_to_await(line)
            self._await_replicas(line, wanted)  # if they are plainly missing, refuse before writing
            result = action(line)
            self._await_replicas(line, wanted)
            return result

        return self._router.send(key, confirmed)

    def _await_replicas(self, line: Line, wanted: int) -> None:
        if not wanted:
            return
        confirming = line.call("WAIT", wanted, _milliseconds(self._url.timeout / 4))
        if confirming < wanted:
            raise exceptions.ResponseError(f"NOREPLICAS {confirming} of {wanted} replicas answered")


class _Commit:
    """A batch on its way to commit.lua. Its id lets the server know it if it comes twice."""

    def __init__(self, keys: Sequence[bytes], batch: Batch) -> None:
        self.keys = keys
        self.in_doubt = False  # whether the server may have applied it
        self._script = _COMMIT_DELETING if None in batch.puts.values() else _COMMIT
        self._arguments: list[Argument] = [secrets.token_hex(12), len(batch.expects)]
        for key, revision in batch.expects.items():
            self._arguments += key, revision
        for key, body in batch.puts.items():
            if body is None:
                self._arguments += key, "delete", b""
            elif key in batch.expires:
                self._arguments += key, _milliseconds(batch.expires[key]), body
            else:
                self._arguments += key, "keep", body

    def send(self, line: Line, *, listed: bool) -> bytes:
        was_in_doubt, self.in_doubt = self.in_doubt, True
        try:
            outcome: bytes = line.run(self._script, self.keys, int(listed), *self._arguments)
        except exceptions.ResponseError:
            self.in_doubt = was_in_doubt  # a refusal is an answer
            raise
        self.in_doubt = outcome == b"done"
        return outcome


@lru_cache(maxsize=256)
def _keys_of(prefix: str, brain: str) -> tuple[bytes, ...]:
    # The braces keep a brain in one slot. A digest goes between them, as a name may hold braces.
    tag = hashlib.sha256(brain.encode()).hexdigest()[:32]
    parts = [*_PARTS, *(f"records:{number}" for number in range(_RECORD_HASHES))]
    return tuple(f"{prefix}:{{{tag}}}:{part}".encode() for part in parts)


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(min(seconds, 1e9) * 1000))
