"""One server: its connections, and the commands and scripts sent over them."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import Any

from redis import Connection, ConnectionPool, SSLConnection
from redis.exceptions import NoScriptError, ResponseError

from ecphora.core.stores.base import FORMAT
from ecphora.core.stores.redis.url import Address, Url
from ecphora.forks import no_fork

Argument = str | bytes | int

_MOST_CONNECTIONS = 10_000  # one for each thread that is inside a call


class Script:
    """A file of lua/, behind the lines that all of them share."""

    def __init__(self, name: str, flags: str = "") -> None:
        shebang = f"#!lua flags={flags}" if flags else "#!lua"
        self.source = "\n".join([shebang, f"local FORMAT = {FORMAT}", _lua("shared"), _lua(name)])
        self.digest = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


@cache
def _lua(name: str) -> str:
    return (files(__package__) / "lua" / f"{name}.lua").read_text(encoding="utf-8")


class Line:
    """A connection held for several commands: WAIT speaks only of its own connection's writes."""

    def __init__(self, connection: Any, address: Address) -> None:
        self.address = address
        self._connection = connection

    def call(self, *command: Argument) -> Any:
        try:
            self._connection.send_command(*command)
            return self._connection.read_response()
        except ResponseError:
            raise
        except BaseException:  # even Ctrl-C: the next caller must not be given this answer
            self._connection.disconnect()
            raise

    def run(self, script: Script, keys: Sequence[Argument], *arguments: Argument) -> Any:
        try:
            return self.call("EVALSHA", script.digest, len(keys), *keys, *arguments)
        except NoScriptError:
            return self.call("EVAL", script.source, len(keys), *keys, *arguments)

    def info(self, *sections: str) -> dict[str, str]:
        """The fields of INFO; none where this user may not see them."""
        with suppress(ResponseError):
            lines = self.call("INFO", *sections).decode(errors="replace").splitlines()
            return dict(line.split(":", 1) for line in lines if ":" in line)
        return {}

    def setting(self, name: str) -> str | None:
        """A setting of the server; None where CONFIG is withheld, as hosted services do."""
        with suppress(ResponseError, IndexError):
            return str(self.call("CONFIG", "GET", name)[1].decode())
        return None


class Node:
    def __init__(self, url: Url, address: Address) -> None:
        self.address = address
        self._pool = ConnectionPool(
            connection_class=SSLConnection if url.tls else Connection,
            max_connections=_MOST_CONNECTIONS,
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
    def line(self) -> Iterator[Line]:
        with no_fork:  # the pool starts afresh in a child, but must not be locked at the time
            connection = self._pool.get_connection()
        try:
            yield Line(connection, self.address)
        finally:
            with no_fork:
                self._pool.release(connection)

    def hang_up(self) -> None:
        with no_fork:
            self._pool.disconnect(inuse_connections=False)
