"""One Valkey or Redis server: its pool of connections, and sending commands and Lua scripts."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import Any

import redis
from redis.exceptions import NoScriptError, ResponseError

from ecphora.core.stores.base import FORMAT
from ecphora.core.stores.redis.url import Address, Url
from ecphora.forks import no_fork

Argument = str | bytes | int

_MAX_CONNECTIONS = 10_000  # in effect no limit: each thread uses one for the length of a call


class Script:
    """A Lua script: the file lua/NAME.lua, with lua/shared.lua put in front of it."""

    def __init__(self, name: str, flags: str = "") -> None:
        shebang = f"#!lua flags={flags}" if flags else "#!lua"
        self.source = "\n".join(
            [shebang, f"local FORMAT = {FORMAT}", _read_lua("shared"), _read_lua(name)]
        )
        self.sha1 = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


@cache
def _read_lua(name: str) -> str:
    return (files(__package__) / "lua" / f"{name}.lua").read_text(encoding="utf-8")


class Connection:
    """One connection, borrowed from the pool for several commands.

    A write and its WAIT (for replicas to confirm) must use the same connection, because WAIT
    covers only the writes that were sent on its own connection.
    """

    def __init__(self, raw: Any, address: Address) -> None:
        self.address = address
        self._raw = raw  # a connection of redis-py

    def call(self, *command: Argument) -> Any:
        try:
            self._raw.send_command(*command)
            return self._raw.read_response()
        except ResponseError:
            raise
        except BaseException:
            # Disconnect even on Ctrl-C: the reply may still arrive, and the next command on this
            # connection would mistake it for its own reply.
            self._raw.disconnect()
            raise

    def run_script(self, script: Script, keys: Sequence[Argument], *arguments: Argument) -> Any:
        """Run a script by its hash, and send its source only if the server has not cached it."""
        try:
            return self.call("EVALSHA", script.sha1, len(keys), *keys, *arguments)
        except NoScriptError:
            return self.call("EVAL", script.source, len(keys), *keys, *arguments)

    def info(self, *sections: str) -> dict[str, str]:
        """The fields of the INFO command; empty if this user may not run it."""
        with suppress(ResponseError):
            lines = self.call("INFO", *sections).decode(errors="replace").splitlines()
            return dict(line.split(":", 1) for line in lines if ":" in line)
        return {}

    def setting(self, name: str) -> str | None:
        """A setting of the server; None if CONFIG is not allowed, as on many hosted services."""
        with suppress(ResponseError, IndexError):
            return str(self.call("CONFIG", "GET", name)[1].decode())
        return None


class Node:
    """One server, with a pool of connections to it."""

    def __init__(self, url: Url, address: Address) -> None:
        self.address = address
        self._pool = redis.ConnectionPool(
            connection_class=redis.SSLConnection if url.tls else redis.Connection,
            max_connections=_MAX_CONNECTIONS,
            host=address.host,
            port=address.port,
            db=url.database,
            username=url.username or None,
            password=url.password or None,
            socket_timeout=url.timeout,
            socket_connect_timeout=url.timeout,
            protocol=2,
            **url.tls_files,  # type: ignore[arg-type]
        )

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        # redis-py resets its pool in a forked child, but would hang if the pool was locked.
        with no_fork:
            raw = self._pool.get_connection()
        try:
            yield Connection(raw, self.address)
        finally:
            with no_fork:
                self._pool.release(raw)

    def close(self) -> None:
        """Close the idle connections. The node can still be used, and then reconnects."""
        with no_fork:
            self._pool.disconnect(inuse_connections=False)
