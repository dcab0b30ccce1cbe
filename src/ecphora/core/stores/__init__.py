"""Persistence. A store keeps records and a feed of changes; it never searches."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ecphora.core.stores.base import Store
from ecphora.errors import InputError, StoreError
from ecphora.settings import default_store

Location = str | os.PathLike[str] | None

_SERVERS = ("redis", "rediss", "valkey", "valkeys")


def open_store(location: Location, patience: float = 60.0) -> Store:
    """The store at a path, at a server's URL, or in ":memory:"."""
    location = _checked(location)
    if location == ":memory:":
        from ecphora.core.stores.memory import MemoryStore

        return MemoryStore()
    if "://" not in location:
        from ecphora.core.stores.sqlite import SqliteStore

        return SqliteStore(location, patience)
    with _needing_redis():
        from ecphora.core.stores.redis import RedisStore
    return RedisStore(location)


def location_of(location: Location) -> str:
    """The `Store.location` that a store has, without opening it."""
    location = _checked(location)
    if location == ":memory:":
        return location
    if "://" not in location:
        from ecphora.core.stores.sqlite_file import locate

        return str(locate(location))
    with _needing_redis():
        from ecphora.core.stores.redis.url import parse_url
    return parse_url(location).location


def _checked(location: Location) -> str:
    if location is None:
        location = default_store()
    if isinstance(location, os.PathLike):
        location = os.fspath(location)
    if not isinstance(location, str) or not location.strip() or "\0" in location:
        raise InputError("The store must be a file's path, a server's URL or \":memory:\".")
    scheme, is_url, _ = location.partition("://")
    if is_url and scheme.lower() not in _SERVERS:
        raise InputError("A store's URL must start with redis://, rediss:// or valkey://.")
    return location


@contextmanager
def _needing_redis() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise StoreError("This store needs the redis package: install ecphora[redis].") from error
