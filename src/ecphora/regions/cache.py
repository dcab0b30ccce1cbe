"""`PrefrontalCache`: exact values by key, for as long as they are wanted."""

from typing import Any

from ecphora import Brain
from ecphora.python_values import from_data, to_data
from ecphora.regions.common import brain_among, key_for

_KIND = "cache"
_MISSING = "No cache found"


class PrefrontalCache:
    """On its own it holds any object, in this process.

    With a brain it holds plain data, bytes and arrays as pinned items of `brain.working`, which
    never fade and which every process that opens the brain can see.
    """

    def __init__(self, brain: Brain | None = None) -> None:
        self.brain = brain_among(None, brain)
        self.cache: dict[Any, Any] = {}  # stays empty if there is a brain

    def store(self, key: Any, value: Any) -> str:
        if self.brain:
            self.brain.working.put(key_for(key), to_data(value), kind=_KIND, pinned=True)
        else:
            self.cache[key] = value
        return f"Cached: {key} -> {value}"

    def retrieve(self, key: Any) -> Any:
        if self.brain:
            return from_data(self.brain.working.get(key_for(key), _MISSING))
        return self.cache.get(key, _MISSING)

    def clear(self) -> str:
        """Empty the cache. The brain's goals and notes stay."""
        if self.brain:
            self.brain.working.clear(_KIND)
        self.cache.clear()
        return "Cache cleared"
