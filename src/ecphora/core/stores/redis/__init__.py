"""Brains on Valkey or Redis: one server or a cluster. Needs the `redis` extra."""

from ecphora.core.stores.redis.store import RedisStore

__all__ = ["RedisStore"]
