"""Persistence. A store keeps records and a feed of changes; it never searches."""

import os

from ecphora.errors import InputError, StoreError
from ecphora.settings import default_store
from ecphora.stores.base import Store

_SERVERS = ("redis", "rediss", "valkey", "valkeys")


def open_store(location: str | os.PathLike[str] | None, patience: float = 60.0) -> Store:
    """The store at a path, at a server's URL, or in ":memory:"."""
    if location is None:
        location = default_store()
    if isinstance(location, os.PathLike):
        location = os.fspath(location)
    if not isinstance(location, str) or not location.strip() or "\0" in location:
        raise InputError("The store must be a file's path, a server's URL or \":memory:\".")
    if location == ":memory:":
        from ecphora.stores.memory import MemoryStore

        return MemoryStore()
    scheme, is_url, _ = location.partition("://")
    if not is_url:
        from ecphora.stores.sqlite import SqliteStore

        return SqliteStore(location, patience)
    if scheme.lower() not in _SERVERS:
        raise InputError("A store's URL must start with redis://, rediss:// or valkey://.")
    try:
        from ecphora.stores.redis import RedisStore
    except ModuleNotFoundError as error:
        raise StoreError("This store needs the redis package: install ecphora[redis].") from error
    return RedisStore(location)
