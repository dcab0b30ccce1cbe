"""`PrefrontalCache`: exact values by key, kept until the cache is cleared."""

from typing import Any

from ecphora import Brain
from ecphora.python_values import from_data, to_data
from ecphora.regions.common import choose_brain, key_for

_KIND = "cache"  # marks the items of `brain.working` that belong to the cache
_NOT_FOUND = "No cache found"


class PrefrontalCache:
    """A cache that, with no `brain`, is a dictionary: it holds any object, in this process.

    With a `brain` it holds plain data, bytes and arrays as pinned items of `brain.working`, which
    never fade and which every process that opens the brain can see.
    """

    def __init__(self, brain: Brain | None = None) -> None:
        self.brain = choose_brain(None, brain)
        self.cache: dict[Any, Any] = {}  # stays empty if there is a brain

    def store(self, key: Any, value: Any) -> str:
        """Keep a `value` under a `key`, in place of any earlier one. Returns a confirmation."""
        if self.brain:
            self.brain.working.put(key_for(key), to_data(value), kind=_KIND, pinned=True)
        else:
            self.cache[key] = value
        return f"Cached: {key} -> {value}"

    def retrieve(self, key: Any) -> Any:
        """The value under a `key`, or the text "No cache found"."""
        if self.brain:
            return from_data(self.brain.working.get(key_for(key), _NOT_FOUND))
        return self.cache.get(key, _NOT_FOUND)

    def clear(self) -> str:
        """Empty the cache. The brain's goals and notes stay."""
        if self.brain:
            self.brain.working.clear(_KIND)
        self.cache.clear()
        return "Cache cleared"
