"""Keep the rows of a Popoto model recallable in a brain.

A save or a delete notes the row in a set, in the caller's pipeline if there is one, and `sync`
works that set off. So a pipeline that is never executed leaves no memory, and a crash loses none.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import popoto

from ecphora import Brain
from ecphora.errors import InputError

_STEP = 200  # rows

Item = dict[str, Any]


class RecallableMixin:
    """List it before `popoto.Model`, set `_brain`, and define `to_memory`."""

    _brain: ClassVar[Brain]
    query: ClassVar[Any]
    db_key: Any
    _redis_key: str | None

    def to_memory(self) -> str | Item | None:
        """The row's text, or a mapping of the arguments of `remember`; None to leave it out."""
        raise InputError(f"Define {type(self).__name__}.to_memory, to give the text of a row.")

    def save(self, pipeline: Any = None, *arguments: Any, **options: Any) -> Any:
        save = super().save  # type: ignore[misc]
        return self._noted(pipeline, lambda: save(pipeline, *arguments, **options))

    def delete(self, pipeline: Any = None, *arguments: Any, **options: Any) -> Any:
        delete = super().delete  # type: ignore[misc]
        return self._noted(pipeline, lambda: delete(pipeline, *arguments, **options))

    @classmethod
    def recall(cls, cue: str, *, tags: tuple[str, ...] = (), **options: Any) -> list[Self]:
        """The rows that a cue brings back, best first. It takes the options of `Brain.recall`."""
        cls.sync()
        tags = (tags,) if isinstance(tags, str) else tags
        hits = cls._brain.recall(cue, tags=(cls._tag(), *tags), **options).hits
        keys = dict.fromkeys(hit.memory.key for hit in hits if hit.memory.key)
        return list(cls.query.get_many(list(keys), skip_none=True))

    @classmethod
    def sync(cls, *, everything: bool = False) -> None:
        """Bring the brain up to date with the rows that were saved or deleted.

        `everything` also finds rows from before the mixin, and those that expired or were changed
        behind its back.
        """
        if not hasattr(cls, "_brain"):
            raise InputError(f"Set {cls.__name__}._brain to the Brain that is to hold its rows.")
        client, pending = popoto.get_redis(), cls._pending()
        if everything:
            known = cls._brain.memories(tags=[cls._tag()], history=True, forgotten=True)
            if keys := {*cls.query.keys(), *(memory.key for memory in known if memory.key)}:
                client.sadd(pending, *keys)
        while step := [key.decode() for key in client.srandmember(pending, _STEP)]:
            items = cls._items(step)
            try:
                cls._mirror(items)
            except InputError:
                cls._mirror_singly(items)
            client.srem(pending, *step)
            # Look again: a row may have been saved, or synced by another process, meanwhile.
            if changed := [key for key, item in cls._items(step).items() if item != items[key]]:
                client.sadd(pending, *changed)

    def _noted(self, pipeline: Any, change: Callable[[], Any]) -> Any:
        keys = {self.db_key.redis_key, self._redis_key or self.db_key.redis_key}
        client = popoto.get_redis()
        if pipeline is None:
            client.sadd(self._pending(), *keys)  # in case of a crash just after the change
        result = change()
        (pipeline or client).sadd(self._pending(), *keys)
        if pipeline is None:
            self.sync()
        return result

    @classmethod
    def _items(cls, keys: list[str]) -> dict[str, Item | None]:
        rows = cls.query.get_many(keys)
        return {key: row and row._item(key) for key, row in zip(keys, rows, strict=True)}

    def _item(self, key: str) -> Item | None:
        given = self.to_memory()
        item = dict(given) if isinstance(given, dict) else {"text": given}
        if not str(item.get("text") or "").strip():
            return None
        tags = item.get("tags") or ()
        tags = [tags] if isinstance(tags, str) else tags
        return item | {"key": key, "tags": [self._tag(), *tags]}

    @classmethod
    def _mirror(cls, items: dict[str, Item | None]) -> None:
        cls._brain.remember_many([item for item in items.values() if item], rehearse=False)
        gone = [
            memory.id
            for key, item in items.items()
            if item is None
            for memory in cls._brain.memories(key=key, history=True, forgotten=True)
        ]
        if gone:
            cls._brain.erase(*gone)

    @classmethod
    def _mirror_singly(cls, items: dict[str, Item | None]) -> None:
        """Report a row that the brain refuses, once, so that it does not hold up the others."""
        for key, item in items.items():
            try:
                cls._mirror({key: item})
            except InputError as error:
                popoto.get_redis().srem(cls._pending(), key)
                raise InputError(f"The row {key} is saved, but not recallable. {error}") from None

    @classmethod
    def _tag(cls) -> str:
        return f"popoto:{cls.__name__}"

    @classmethod
    def _pending(cls) -> str:
        return f"$EcphoraPending:{cls.__name__}"
