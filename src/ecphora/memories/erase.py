"""Destroy a memory, all that was derived from it, and every trace of them in the files."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from ecphora.core import Draft, Engine
from ecphora.core.records.base import record_types
from ecphora.core.records.memories import Entry, Purge, State, Vectors, tokens_key
from ecphora.core.stores.base import Batch, StaleError, Store
from ecphora.errors import StoreError
from ecphora.memories.exchanges import answer_to
from ecphora.memories.forget import with_copies_and_wordings
from ecphora.memories.versions import bridging_origin, supersede
from ecphora.settings import fault_log, journal_folder


def erase(engine: Engine, ids: Sequence[str]) -> None:
    def plan(draft: Draft) -> None:
        for id in ids:
            if not _exists(draft, id):
                draft.entry(id)  # raises, saying what is missing
        survivors = engine.listeners.before_erase(draft, ids)
        erased = [each for id in ids for each in _ids_to_erase(draft, id)]
        _mark_answers(draft, erased)
        for id in dict.fromkeys(erased):
            remove(draft, id)
        for record in survivors:
            draft.put(record)

    try:
        engine.commit(plan)
    finally:
        purge(engine)  # even on an error, to finish an earlier erasure that was cut short


def _ids_to_erase(draft: Draft, id: str) -> list[str]:
    return with_copies_and_wordings(draft, id) if draft.get(Entry, id) else [id]


def _mark_answers(draft: Draft, erased: list[str]) -> None:
    """Note on each bare answer ("no") that its question is erased.

    Otherwise `context` would show it as the answer to whichever turn now comes before it.
    """
    for question in draft.get_many(Entry, erased).values():
        answer = answer_to(draft, question)
        if answer and answer.id not in erased:
            draft.change(answer.id, answered=question.id)


def remove(draft: Draft, id: str) -> None:
    """Delete a memory or another record, and what came from it. `purge` must follow the commit."""
    memories, catalog = draft.index.memories, draft.index.catalog
    draft.guard_derived_records()
    to_delete, seen = [id], {id}
    for source in to_delete:
        derived = [key.partition("/")[2] for key in catalog.derived_from(source)]
        derived += memories.ids_of(memories.labelled(f"from:{source}"))
        to_delete += [other for other in dict.fromkeys(derived) if other not in seen]
        seen.update(derived)
        if entry := draft.get(Entry, source):
            _remove_memory(draft, entry)
        else:
            for key in _keys_of(draft, source):
                draft.delete(record_types()[key.partition("/")[0]], source)
    draft.put(Purge())


def purge(engine: Engine) -> None:
    """Wipe erased text from the store's files, if an erasure has left its `Purge` marker."""
    marker = engine.store.get(engine.name, [Purge.key_of(Purge().id)])
    if not marker:
        return
    clear_journals(engine.store, engine.name)
    engine.listeners.before_purge(engine)
    try:
        engine.store.purge(engine.name)
    except StoreError as error:
        raise StoreError(
            f"The memory is erased, but the store's files may still hold traces of it. {error} "
            "The next erase or sleep will wipe them."
        ) from error
    with contextlib.suppress(StaleError):  # another erasure has come, and will purge for itself
        revisions = {key: record.revision for key, record in marker.items()}
        engine.store.write(engine.name, Batch(dict.fromkeys(marker), revisions))
    engine.save_snapshot()


def clear_journals(store: Store, name: str) -> None:
    """Delete the hooks' journals, and their log of faults.

    These files quote commands, errors and edits. Nothing ties a quote to a record, so any erasure
    deletes them all.
    """
    if store.location == ":memory:":  # no hook can have shared it
        return
    with contextlib.suppress(OSError):
        for path in [*journal_folder(name).glob("*"), *filter(Path.exists, [fault_log()])]:
            with contextlib.suppress(OSError):
                path.write_bytes(b"")  # Windows can't delete a file that a hook is reading
                path.unlink()


def _exists(draft: Draft, id: object) -> bool:
    return (
        isinstance(id, str) and id.isascii() and bool(draft.get(Entry, id) or _keys_of(draft, id))
    )


def _keys_of(draft: Draft, id: str) -> list[str]:
    keys = (kind.key_of(id) for kind in record_types().values())
    return [key for key in keys if key in draft.index.catalog]


def _remove_memory(draft: Draft, entry: Entry) -> None:
    # If C supersedes B and B supersedes A, erasing B must leave C superseding A. Otherwise A would
    # become current beside C.
    links = draft.links(entry.id)
    older = [link for link in links if link.kind == "supersedes" and link.start == entry.id]
    for newer in draft.superseded_by(entry.id):
        for link in older:
            if link.until is None and link.end != newer.start:
                supersede(
                    draft, newer.start, link.end, origin=bridging_origin(newer, link), at=newer.at
                )
    for link in links:
        draft.delete(type(link), link.id)
    for kind in (Entry, State, Vectors):
        draft.delete(kind, entry.id)
    for passage in range(len(entry.analysis.passages)):
        draft.put_bytes(tokens_key(entry.id, passage), None)
