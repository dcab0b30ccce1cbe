"""Keep the rows of a Popoto model recallable in a brain.

A row is one instance of the model. A save or a delete adds the row's key to a Redis set of pending
rows, inside the caller's pipeline if there is one. `sync` then copies the pending rows to the brain
and takes them out of the set. So a pipeline that is never executed leaves no memory, and a crash
before the sync loses no change.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import popoto

from ecphora import Brain
from ecphora.errors import InputError

_SYNC_BATCH_ROWS = 200

RememberArguments = dict[str, Any]
# Maps a row's key to its `remember` arguments, or to None if the row is deleted or has no text.
RowMemories = dict[str, RememberArguments | None]


class RecallableMixin:
    """Makes a model's rows recallable.

    List it before `popoto.Model` among the bases, set `_brain`, and define `to_memory`.
    """

    _brain: ClassVar[Brain]
    # `popoto.Model` provides these three.
    query: ClassVar[Any]
    db_key: Any
    _redis_key: str | None

    def to_memory(self) -> str | RememberArguments | None:
        """The row's text, or a mapping of the arguments of `remember`; None to leave it out."""
        raise InputError(f"Define {type(self).__name__}.to_memory, to give the text of a row.")

    def save(self, pipeline: Any = None, *arguments: Any, **options: Any) -> Any:
        """Save the row and update its memory. With a Redis `pipeline`, the next `sync` updates it.

        The other `arguments` and `options` go to Popoto's `save`.
        """
        save = super().save  # type: ignore[misc]
        return self._change_and_sync(pipeline, lambda: save(pipeline, *arguments, **options))

    def delete(self, pipeline: Any = None, *arguments: Any, **options: Any) -> Any:
        """Delete the row and erase its memories. With a Redis `pipeline`, the next `sync` erases.

        The other `arguments` and `options` go to Popoto's `delete`.
        """
        delete = super().delete  # type: ignore[misc]
        return self._change_and_sync(pipeline, lambda: delete(pipeline, *arguments, **options))

    @classmethod
    def recall(cls, cue: str, *, tags: tuple[str, ...] = (), **options: Any) -> list[Self]:
        """The rows that a `cue` brings back, best first.

        `tags` keeps only the rows whose memory has all of them. `options` go to `Brain.recall`.
        """
        cls.sync()
        tags = (tags,) if isinstance(tags, str) else tags
        hits = cls._brain.recall(cue, tags=(cls._model_tag(), *tags), **options).hits
        keys = dict.fromkeys(hit.memory.key for hit in hits if hit.memory.key)
        return list(cls.query.get_many(list(keys), skip_none=True))

    @classmethod
    def sync(cls, *, everything: bool = False) -> None:
        """Bring the brain up to date with the rows that were saved or deleted.

        `everything` checks every row, to find those that were saved before the model had this
        mixin, that expired, or that were changed without `save` or `delete`.
        """
        if not hasattr(cls, "_brain"):
            raise InputError(f"Set {cls.__name__}._brain to the Brain that is to hold its rows.")
        client, pending_key = popoto.get_redis(), cls._pending_key()
        if everything:
            memories = cls._brain.memories(tags=[cls._model_tag()], history=True, forgotten=True)
            remembered_keys = (memory.key for memory in memories if memory.key)
            if all_keys := {*cls.query.keys(), *remembered_keys}:
                client.sadd(pending_key, *all_keys)
        while batch := client.srandmember(pending_key, _SYNC_BATCH_ROWS):
            cls._sync_batch([key.decode() for key in batch])

    @classmethod
    def _sync_batch(cls, keys: list[str]) -> None:
        client, pending_key = popoto.get_redis(), cls._pending_key()
        written = cls._row_memories(keys)
        try:
            cls._write_to_brain(written)
        except InputError:
            cls._write_one_by_one(written)
        client.srem(pending_key, *keys)
        # A row that was saved while the brain was being written has just lost its pending mark,
        # and the brain may hold its older text. So read the rows again, and mark those that differ.
        latest = cls._row_memories(keys)
        if changed_keys := [key for key in latest if latest[key] != written[key]]:
            client.sadd(pending_key, *changed_keys)

    def _change_and_sync(self, pipeline: Any, change: Callable[[], Any]) -> Any:
        """Run a save or a delete, mark the row as pending, and sync unless there is a pipeline."""
        # If a key field was edited, the row has two keys: the new one and the last saved one.
        keys = {self.db_key.redis_key, self._redis_key or self.db_key.redis_key}
        client = popoto.get_redis()
        if pipeline is None:
            client.sadd(self._pending_key(), *keys)  # in case of a crash just after the change
        result = change()
        (pipeline or client).sadd(self._pending_key(), *keys)
        if pipeline is None:
            self.sync()
        return result

    @classmethod
    def _row_memories(cls, keys: list[str]) -> RowMemories:
        rows = cls.query.get_many(keys)  # None for a row that has been deleted
        pairs = zip(keys, rows, strict=True)
        return {key: row and row._remember_arguments(key) for key, row in pairs}

    def _remember_arguments(self, key: str) -> RememberArguments | None:
        text_or_arguments = self.to_memory()
        if isinstance(text_or_arguments, dict):
            arguments = dict(text_or_arguments)
        else:
            arguments = {"text": text_or_arguments}
        if not str(arguments.get("text") or "").strip():
            return None
        tags = arguments.get("tags") or ()
        tags = [tags] if isinstance(tags, str) else tags
        return arguments | {"key": key, "tags": [self._model_tag(), *tags]}

    @classmethod
    def _write_to_brain(cls, row_memories: RowMemories) -> None:
        """Remember the rows that have a text, and erase every memory of the other rows."""
        to_remember = [arguments for arguments in row_memories.values() if arguments]
        cls._brain.remember_many(to_remember, rehearse=False)
        ids_to_erase = [
            memory.id
            for key, arguments in row_memories.items()
            if arguments is None
            for memory in cls._brain.memories(key=key, history=True, forgotten=True)
        ]
        if ids_to_erase:
            cls._brain.erase(*ids_to_erase)

    @classmethod
    def _write_one_by_one(cls, row_memories: RowMemories) -> None:
        """Find the row that made the brain refuse a batch, and raise an error that names it.

        That row stops being pending, so that it doesn't fail every later sync.
        """
        for key, arguments in row_memories.items():
            try:
                cls._write_to_brain({key: arguments})
            except InputError as error:
                popoto.get_redis().srem(cls._pending_key(), key)
                raise InputError(f"The row {key} is saved, but not recallable. {error}") from None

    @classmethod
    def _model_tag(cls) -> str:
        return f"popoto:{cls.__name__}"

    @classmethod
    def _pending_key(cls) -> str:
        """The Redis key of the set of rows that are still to be synced."""
        return f"$EcphoraPending:{cls.__name__}"
