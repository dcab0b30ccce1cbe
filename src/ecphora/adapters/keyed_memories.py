"""Exact values under keys, kept as memories: what the key-value adapters share."""

import json
import uuid
from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from typing import Any

from ecphora import Brain, Memory

_LONGEST_PLAIN_LABEL = 200


class Shelf:
    """One framework's part of a brain. Every memory on it has the tag `label("")`."""

    def __init__(self, brain: Brain, name: str) -> None:
        self._brain = brain
        self._name = name

    def label(self, name: str) -> str:
        """A key or tag of this shelf. A name of any length or letters makes a valid one."""
        if len(name) > _LONGEST_PLAIN_LABEL or not name.isprintable():
            name = sha256(json.dumps(name).encode()).hexdigest()
        return f"{self._name}:{name}"

    def get(self, key: str) -> Memory | None:
        return self._brain.get(key=self.label(key))

    def all(self) -> Iterator[Memory]:
        return self._brain.memories(tags=[self.label("")])

    def note(
        self, key: str, text: str, data: dict[str, Any], tags: Iterable[str] = ()
    ) -> dict[str, Any]:
        """What to remember for a value. Each write is a version of its own, with its own time."""
        return {
            "text": text,
            "key": self.label(key),
            "source": self._name,
            "tags": [self.label(""), *tags],
            "data": {**data, "write": uuid.uuid4().hex},
        }

    def delete(self, key: str) -> None:
        """Forget every version. The latest takes the earlier ones with it."""
        latest = partial(
            self._brain.memories, key=self.label(key), history=True, newest_first=True, limit=1
        )
        while version := next(latest(), None):
            self._brain.forget(version.id)
