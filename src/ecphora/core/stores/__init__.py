"""Open a store: a SQLite file, a Valkey or Redis server, or ":memory:".

A store keeps records by key and lists their changes in order (see base.py). It never searches.
Each kind of store is imported only when it is opened, to keep start-up fast.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ecphora.core.stores.base import Store
from ecphora.errors import InputError, StoreError
from ecphora.settings import default_store

Location = str | os.PathLike[str] | None

_SERVER_SCHEMES = ("redis", "rediss", "valkey", "valkeys")


def open_store(location: Location, lock_timeout: float = 60.0) -> Store:
    """The store at a path, at a server's URL, or in ":memory:". None opens the default store.

    `lock_timeout` is how many seconds to wait while another process locks a SQLite file.
    """
    location = _check_location(location)
    if location == ":memory:":
        from ecphora.core.stores.memory import MemoryStore

        return MemoryStore()
    if "://" not in location:
        from ecphora.core.stores.sqlite import SqliteStore

        return SqliteStore(location, lock_timeout)
    with _explain_missing_redis():
        from ecphora.core.stores.redis import RedisStore
    return RedisStore(location)


def location_of(location: Location) -> str:
    """What `Store.location` would be for this location, without opening the store."""
    location = _check_location(location)
    if location == ":memory:":
        return location
    if "://" not in location:
        from ecphora.core.stores.sqlite_file import resolve_path

        return str(resolve_path(location))
    with _explain_missing_redis():
        from ecphora.core.stores.redis.url import parse_url
    return parse_url(location).location


def _check_location(location: Location) -> str:
    if location is None:
        location = default_store()
    if isinstance(location, os.PathLike):
        location = os.fspath(location)
    if not isinstance(location, str) or not location.strip() or "\0" in location:
        raise InputError("The store must be a file's path, a server's URL or \":memory:\".")
    scheme, is_url, _ = location.partition("://")
    if is_url and scheme.lower() not in _SERVER_SCHEMES:
        raise InputError("A store's URL must start with redis://, rediss:// or valkey://.")
    return location


@contextmanager
def _explain_missing_redis() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise StoreError("This store needs the redis package: install ecphora[redis].") from error
