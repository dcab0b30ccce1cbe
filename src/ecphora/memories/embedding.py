"""Give memories their vectors: as they are written, later, or all over again."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from ecphora.core import Draft, Engine
from ecphora.core.embedder import matches_model, new_model_record
from ecphora.core.models.base import Embedding
from ecphora.core.records.base import Embedded, record_types
from ecphora.core.records.memories import Analysis, Entry, Vectors, tokens_key
from ecphora.errors import ModelError, StoreError

Progress = Callable[[int, int], None]  # called with the number done and the total

_BATCH_SIZE = 256  # records to a commit


def passage_texts(text: str, who: str | None, analysis: Analysis) -> list[str]:
    """What the model reads for each passage: the speaker's name, then the passage."""
    speaker = f"{who}: " if who else ""
    return [speaker + text[passage.first : passage.last] for passage in analysis.passages]


def put_vectors(draft: Draft, id: str, model: str, embeddings: Sequence[Embedding]) -> None:
    if draft.model_tag() != model:
        return  # another process has changed the model; `embed_backlog` will catch up
    values = b"".join(embedding.vector.tobytes() for embedding in embeddings)
    draft.put(Vectors(id=id, model=model, values=values))
    for passage, embedding in enumerate(embeddings):
        if embedding.tokens:
            draft.put_bytes(tokens_key(id, passage), embedding.tokens)


def reindex(engine: Engine, progress: Progress | None = None) -> int:
    """Move the brain to the engine's embedder. If it is stopped, the next run goes on."""
    with engine.view() as view:
        model = view.index.model
    embedder = engine.embedder.load(model)
    if model is None or not matches_model(embedder, model):
        new = new_model_record(embedder)
        engine.commit(lambda draft: draft.put(new))
    engine.embedder.clear_failure()
    done = embed_backlog(engine, progress=progress)
    if engine.embedder.error_message:
        raise ModelError(engine.embedder.error_message)
    engine.save_snapshot()
    return done


def embed_backlog(
    engine: Engine,
    *,
    limit: int | None = None,
    progress: Progress | None = None,
    must_finish: bool = True,
) -> int:
    """Embed the memories that have no vectors, newest first. Returns how many were embedded.

    With a `limit`, only that many memories are embedded, and no other records. Unless it
    `must_finish`, a store that refuses the write is no error.
    """
    done = 0
    if engine.embedder.choice is None:
        return done
    with contextlib.suppress(*(() if must_finish else (StoreError,))):
        with engine.view() as view:
            ids = view.index.memories.ids_of(view.index.unembedded()[::-1][:limit])
        for batch in _batches(ids):
            if not _embed_memories(engine, batch):
                return done
            done += len(batch)
            if progress:
                progress(done, len(ids))
        if limit is None:
            for kind in record_types().values():
                if issubclass(kind, Embedded):
                    _embed_gists(engine, kind)
    return done


def _embed_memories(engine: Engine, ids: list[str]) -> bool:
    """False if no model is available."""
    with engine.view() as view:
        entries = view.get_many(Entry, ids).values()
    texts = {entry.id: passage_texts(entry.text, entry.who, entry.analysis) for entry in entries}
    embedded = engine.embed_to_store([text for group in texts.values() for text in group])
    if embedded is None:
        return False

    def plan(draft: Draft) -> None:
        remaining, embeddings = draft.get_many(Entry, texts), iter(embedded.embeddings)
        for id, group in texts.items():
            memory_embeddings = [next(embeddings) for _ in group]
            if id in remaining:
                put_vectors(draft, id, embedded.model, memory_embeddings)

    engine.commit(plan)
    return True


def _embed_gists(engine: Engine, kind: type[Embedded]) -> None:
    """Embed the records of a kind other than memories, such as situations."""
    with engine.view() as view:
        ids = view.index.catalog.unembedded(kind.prefix)
    for batch in _batches(ids):
        with engine.view() as view:
            gists = {
                id: record.gist for id, record in view.get_many(kind, batch).items() if record.gist
            }
        if gists and not _store_gists(engine, kind, gists):
            return


def _store_gists(engine: Engine, kind: type[Embedded], gists: dict[str, str]) -> bool:
    if (embedded := engine.embed_to_store(list(gists.values()))) is None:
        return False
    vectors = dict(zip(gists, embedded.embeddings, strict=True))

    def plan(draft: Draft) -> None:
        for id, record in draft.get_many(kind, gists).items():
            draft.put(replace(record, vector=vectors[id].vector.tobytes(), model=embedded.model))

    engine.commit(plan)
    return True


def _batches(ids: list[str]) -> Iterator[list[str]]:
    return (ids[first : first + _BATCH_SIZE] for first in range(0, len(ids), _BATCH_SIZE))
