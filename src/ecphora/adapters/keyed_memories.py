"""A key-value store for the adapters, in which each value is stored as a memory."""

import json
import uuid
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

from ecphora import Brain, Memory

_MAX_UNHASHED_CHARS = 200


class KeyedMemories:
    """The memories of one framework in a brain.

    Their keys and tags start with the framework's name, as in "langgraph:users", so they can't
    collide with those of another framework or of the user.
    """

    def __init__(self, brain: Brain, framework: str) -> None:
        self._brain = brain
        self._framework = framework
        # Every one of these memories has this tag. `Brain.forget` recognises an adapter's memory
        # by it, and then forgets the earlier versions of the key too.
        self.tag = self.label("")

    def label(self, name: str) -> str:
        """Make a key or tag, such as "langgraph:users". A long or unprintable name is hashed."""
        if len(name) > _MAX_UNHASHED_CHARS or not name.isprintable():
            name = sha256(json.dumps(name).encode()).hexdigest()
        return f"{self._framework}:{name}"

    def get(self, key: str) -> Memory | None:
        return self._brain.get(key=self.label(key))

    def all(self) -> Iterator[Memory]:
        return self._brain.memories(tags=[self.tag])

    def remember_arguments(
        self, key: str, text: str, data: dict[str, Any], tags: Iterable[str] = ()
    ) -> dict[str, Any]:
        """The `Brain.remember` arguments that store `data` under `key`, searchable by `text`."""
        return {
            "text": text,
            "key": self.label(key),
            "source": self._framework,
            "tags": [self.tag, *tags],
            # Without this random id, the brain would treat a second write of the same value as a
            # duplicate, and keep the first write's time.
            "data": {**data, "write": uuid.uuid4().hex},
        }

    def delete(self, key: str) -> None:
        """Forget every version of a key. Forgetting the latest usually forgets the rest too."""
        while version := self._latest_version(key):
            self._brain.forget(version.id)

    def _latest_version(self, key: str) -> Memory | None:
        versions = self._brain.memories(
            key=self.label(key), history=True, newest_first=True, limit=1
        )
        return next(versions, None)
