"""Compute and store the embedding vectors of memories.

Most memories get vectors when they are written. `embed_backlog` handles those that did not, which
after a change of model is all of them.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ecphora.core import Draft, Engine, View
from ecphora.core.embedder import matches_model, new_model_record
from ecphora.core.models.base import Embedding
from ecphora.core.records.base import Embedded, record_types
from ecphora.core.records.header import READER_VERSION
from ecphora.core.records.memories import Analysis, Entry, Reading, Vectors, tokens_key
from ecphora.core.records.voices import voice_of
from ecphora.errors import StoreError
from ecphora.memories.appraisal import Appraisal, estimate_consequence, renew_estimates
from ecphora.memories.sentence_kinds import unpack_sentences, with_votes

Progress = Callable[[int, int], None]  # called with the number done and the total

_BATCH_SIZE = 256  # records per commit


def passage_texts(text: str, who: str | None, analysis: Analysis) -> list[str]:
    """The text to embed for each passage: the speaker's name, then the passage."""
    speaker = f"{who}: " if who else ""
    return [speaker + text[passage.first : passage.last] for passage in analysis.passages]


def votes_on_kinds(engine: Engine) -> bool:
    """Whether embedding a text also gives the model's votes on the kinds of its sentences."""
    embedder = engine.embedder.for_model(engine.model())
    return embedder is not None and embedder.has_kind_head


def put_vectors(draft: Draft, id: str, model: str, embeddings: Sequence[Embedding]) -> None:
    """Store one embedding per passage. `model` is the tag of the model that made them."""
    if draft.model_tag() != model:
        return  # another process changed the model, so `embed_backlog` will embed the memory again
    values = b"".join(embedding.vector.tobytes() for embedding in embeddings)
    draft.put(Vectors(id=id, model=model, values=values))
    for passage, embedding in enumerate(embeddings):
        if embedding.tokens:
            draft.put_bytes(tokens_key(id, passage), embedding.tokens)


def stored_embeddings(view: View, ids: Iterable[str]) -> dict[str, list[Embedding]]:
    """By id, the vectors of each memory that has them from the brain's model, without tokens."""
    model = view.index.model
    return {
        id: list(
            map(Embedding, np.frombuffer(stored.values, np.int8).reshape(-1, len(model.probe)))
        )
        for id, stored in view.get_many(Vectors, ids).items()
        if model and stored.model == model.tag
    }


def delete_vectors(draft: Draft, entry: Entry) -> None:
    draft.guard_readings([entry.id])
    draft.delete(Vectors, entry.id)
    for passage in range(len(entry.analysis.passages)):
        draft.put_bytes(tokens_key(entry.id, passage), None)


def switch_model(engine: Engine) -> None:
    """Make the engine's embedding model the brain's, if it is not. No vectors are computed."""
    with engine.view() as view:
        model = view.index.model
    embedder = engine.embedder.load(model)
    if model is None or not matches_model(embedder, model):
        new_model = new_model_record(embedder)
        engine.commit(lambda draft: draft.put(new_model))
    engine.embedder.clear_failure()


def embed_backlog(
    engine: Engine,
    *,
    limit: int | None = None,
    progress: Progress | None = None,
    ignore_store_errors: bool = False,
) -> int:
    """Embed the memories that have no vectors, newest first. Returns how many were embedded.

    With a `limit`, at most that many memories are embedded. Without one, the other records that
    have vectors (`Embedded`) are embedded too. With `ignore_store_errors`, a failure of the store
    ends the work without raising.
    """
    embedded_count = 0
    if engine.embedder.choice is None:
        return embedded_count
    ignored_errors = (StoreError,) if ignore_store_errors else ()
    with contextlib.suppress(*ignored_errors):
        with engine.view() as view:
            ids = view.index.memories.ids_of(view.index.unembedded()[::-1][:limit])
        for batch in _batches(ids):
            if not _embed_memories(engine, batch):
                return embedded_count
            embedded_count += len(batch)
            if progress:
                progress(embedded_count, len(ids))
        if limit is None:
            for record_type in record_types().values():
                if issubclass(record_type, Embedded):
                    _embed_gists(engine, record_type)
    return embedded_count


def _embed_memories(engine: Engine, ids: list[str]) -> bool:
    """Embed memories and store their vectors. Returns False if no model is available."""
    with engine.view() as view:
        entries = view.get_many(Entry, ids).values()
    texts = {entry.id: passage_texts(entry.text, entry.who, entry.analysis) for entry in entries}
    embedded = engine.embed_to_store([text for passages in texts.values() for text in passages])
    if embedded is None:
        return False

    def plan(draft: Draft) -> None:
        draft.guard_readings(texts)
        not_erased, embeddings = draft.get_many(Entry, texts), iter(embedded.embeddings)
        for id, passages in texts.items():
            memory_embeddings = [next(embeddings) for _ in passages]
            entry = not_erased.get(id)
            # A later reader may have cut the text into other passages meanwhile.
            if entry and passage_texts(entry.text, entry.who, entry.analysis) == passages:
                _renew_kinds(draft, entry, memory_embeddings)
                put_vectors(draft, id, embedded.model, memory_embeddings)

    engine.commit(plan)
    return True


def _renew_kinds(draft: Draft, entry: Entry, embeddings: Sequence[Embedding]) -> None:
    """Let the model vote on sentences that were judged without it, or with another model."""
    first_reading = Reading(id=entry.id, version=entry.analysis.version, keeps_passages=True)
    reading = draft.get(Reading, entry.id) or first_reading
    if reading.version != READER_VERSION:
        return  # reread.py will read all of it again
    voice = voice_of(entry)
    analysis = with_votes(entry.analysis, entry.text, voice, embeddings)
    # A new reading slows each later read of the memory a little, so a new chance is not worth one.
    if _kinds_of(analysis) != _kinds_of(entry.analysis):
        draft.put(replace(reading, analysis=analysis))
        estimates = Appraisal(estimate_consequence(voice, analysis), draft.state(entry.id).valence)
        renew_estimates(draft, entry.id, estimates)


def _kinds_of(analysis: Analysis) -> list[str]:
    return [sentence.kind for sentence in unpack_sentences(analysis.sentences)]


def _embed_gists(engine: Engine, record_type: type[Embedded]) -> None:
    """Embed the `gist` text of each record of this type that has no vector yet."""
    with engine.view() as view:
        ids = view.index.catalog.unembedded(record_type.prefix)
    for batch in _batches(ids):
        with engine.view() as view:
            gists = {
                id: record.gist
                for id, record in view.get_many(record_type, batch).items()
                if record.gist
            }
        if gists and not _store_gists(engine, record_type, gists):
            return


def _store_gists(engine: Engine, record_type: type[Embedded], gists: dict[str, str]) -> bool:
    """Embed and store `gists`, which are by record id. Returns False if no model is available."""
    if (embedded := engine.embed_to_store(list(gists.values()))) is None:
        return False
    vectors = dict(zip(gists, embedded.embeddings, strict=True))

    def plan(draft: Draft) -> None:
        for id, record in draft.get_many(record_type, gists).items():
            draft.put(replace(record, vector=vectors[id].vector.tobytes(), model=embedded.model))

    engine.commit(plan)
    return True


def _batches(ids: list[str]) -> Iterator[list[str]]:
    return (ids[start : start + _BATCH_SIZE] for start in range(0, len(ids), _BATCH_SIZE))
