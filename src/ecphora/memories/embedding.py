"""Compute and store the embedding vectors of memories.

Most memories get vectors when they are written. `embed_backlog` handles those that did not, which
after a change of model is all of them.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ecphora.core import Draft, Engine, View
from ecphora.core.embedder import matches_model, new_model_record
from ecphora.core.models.base import Embedding
from ecphora.core.records.base import Embedded, record_types
from ecphora.core.records.header import READER_VERSION
from ecphora.core.records.memories import (
    STATEMENT,
    Analysis,
    Entry,
    Reading,
    Vectors,
    Voice,
    tokens_key,
)
from ecphora.core.records.voices import keeps_statements, voice_of
from ecphora.errors import StoreError
from ecphora.memories.appraisal import Appraisal, estimate_consequence, renew_estimates
from ecphora.memories.sentence_kinds import unpack_sentences, with_votes

Progress = Callable[[int, int], None]  # called with the number done and the total

_BATCH_SIZE = 256  # records per commit
_MAX_STATEMENT_CHARS = 800  # the rest of a longer sentence is not embedded


class ToEmbed(NamedTuple):
    """A memory, as far as its vectors depend on it."""

    text: str
    who: str | None
    voice: Voice
    episode: str | None
    analysis: Analysis


class MemoryVectors(NamedTuple):
    model: str  # the tag of the model that made them
    passages: Sequence[Embedding]
    statements: bytes = b""  # see `Vectors.statements`


def embed_memories(
    engine: Engine, memories: Sequence[ToEmbed]
) -> list[tuple[Analysis, MemoryVectors]] | None:
    """Each memory's vectors, and its analysis after the model's vote. None if there is no model.

    It takes two passes, since the vote on the passages decides which sentences are statements.
    """
    texts = [passage_texts(memory.text, memory.who, memory.analysis) for memory in memories]
    if (embedded := engine.embed_to_store([text for own in texts for text in own])) is None:
        return None
    remaining = iter(embedded.embeddings)
    passages = [[next(remaining) for _ in own] for own in texts]
    voted = [_after_vote(memory, own) for memory, own in zip(memories, passages, strict=True)]
    by_text = dict(zip(chain(*texts), embedded.embeddings, strict=True))
    statements = list(map(_statement_texts, voted))
    if missing := [text for text in dict.fromkeys(chain(*statements)) if text not in by_text]:
        second_pass = engine.embed_to_store(missing)
        if second_pass is None or second_pass.model != embedded.model:
            return None
        by_text.update(zip(missing, second_pass.embeddings, strict=True))
    values = [b"".join(by_text[text].vector.tobytes() for text in own) for own in statements]
    return [
        (memory.analysis, MemoryVectors(embedded.model, own, statement_values))
        for memory, own, statement_values in zip(voted, passages, values, strict=True)
    ]


def _after_vote(memory: ToEmbed, embeddings: Sequence[Embedding]) -> ToEmbed:
    if memory.analysis.version != READER_VERSION:
        return memory  # reread.py will read all of it again
    analysis = with_votes(memory.analysis, memory.text, memory.voice, embeddings)
    return memory._replace(analysis=analysis)


def _statement_texts(memory: ToEmbed) -> list[str]:
    """They have no speaker's name before them, which would make any two of them seem alike."""
    if not keeps_statements(memory.voice, memory.episode):
        return []
    ranges = np.frombuffer(memory.analysis.statements, STATEMENT)[["start", "end"]].tolist()
    return [memory.text[start:end][:_MAX_STATEMENT_CHARS] for start, end in ranges]


def passage_texts(text: str, who: str | None, analysis: Analysis) -> list[str]:
    """The text to embed for each passage: the speaker's name, then the passage."""
    speaker = f"{who}: " if who else ""
    return [speaker + text[passage.first : passage.last] for passage in analysis.passages]


def votes_on_kinds(engine: Engine) -> bool:
    """Whether embedding a text also gives the model's votes on the kinds of its sentences."""
    embedder = engine.embedder.for_model(engine.model())
    return embedder is not None and embedder.has_kind_head


def put_vectors(draft: Draft, id: str, vectors: MemoryVectors) -> None:
    if draft.model_tag() != vectors.model:
        return  # another process changed the model, so `embed_backlog` will embed the memory again
    values = b"".join(embedding.vector.tobytes() for embedding in vectors.passages)
    draft.put(Vectors(id=id, model=vectors.model, values=values, statements=vectors.statements))
    for passage, embedding in enumerate(vectors.passages):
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
            if not _embed_stored(engine, batch):
                return embedded_count
            embedded_count += len(batch)
            if progress:
                progress(embedded_count, len(ids))
        if limit is None:
            for record_type in record_types().values():
                if issubclass(record_type, Embedded):
                    _embed_gists(engine, record_type)
    return embedded_count


def _embed_stored(engine: Engine, ids: list[str]) -> bool:
    """Embed memories and store their vectors. Returns False if no model is available."""
    with engine.view() as view:
        entries = list(view.get_many(Entry, ids).values())
        view.get_many(Reading, ids)  # fills the view's cache with one read of the store
        versions = [_reading_of(view, entry).version for entry in entries]
    memories = [
        ToEmbed(
            one.text, one.who, voice_of(one), one.episode, replace(one.analysis, version=version)
        )
        for one, version in zip(entries, versions, strict=True)
    ]
    if (embedded := embed_memories(engine, memories) if memories else []) is None:
        return False

    def plan(draft: Draft) -> None:
        draft.guard_readings(ids)
        not_erased = draft.get_many(Entry, ids)
        for entry, (analysis, vectors) in zip(entries, embedded, strict=True):
            # A later reader may have read the text differently meanwhile.
            if entry.id in not_erased and not_erased[entry.id].analysis == entry.analysis:
                _renew_kinds(draft, entry, analysis)
                put_vectors(draft, entry.id, vectors)

    engine.commit(plan)
    return True


def _reading_of(view: View, entry: Entry) -> Reading:
    first_reading = Reading(id=entry.id, version=entry.analysis.version, keeps_passages=True)
    return view.get(Reading, entry.id) or first_reading


def _renew_kinds(draft: Draft, entry: Entry, analysis: Analysis) -> None:
    """Keep the model's vote on sentences that were judged without it, or with another model."""
    voice = voice_of(entry)
    has_new_statements = analysis.statements != entry.analysis.statements
    # A new reading slows each later read of the memory a little, so a new chance alone is worth one
    # only where it is indexed.
    is_worth_a_reading = has_new_statements and keeps_statements(voice, entry.episode)
    if is_worth_a_reading or _kinds_of(analysis) != _kinds_of(entry.analysis):
        draft.put(replace(_reading_of(draft, entry), analysis=analysis))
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
