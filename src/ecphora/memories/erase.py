"""`erase`: permanently delete a memory, the records derived from it, and their traces on disk."""

import contextlib
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from ecphora.core import Draft, Engine
from ecphora.core.records.base import record_types
from ecphora.core.records.memories import Entry, Purge, Reading, State
from ecphora.core.stores.base import Batch, StaleError, Store
from ecphora.errors import StoreError
from ecphora.memories.embedding import delete_vectors
from ecphora.memories.exchanges import answer_to
from ecphora.memories.forget import ids_of_copies_and_wordings
from ecphora.memories.versions import bridging_origin, supersede
from ecphora.settings import fault_log, journal_folder


def erase(engine: Engine, ids: Sequence[str]) -> None:
    def plan(draft: Draft) -> None:
        for id in ids:
            if not _exists(draft, id):
                draft.entry(id)  # raises an error that names the bad id
        erase_exactly(engine, draft, ids, [one for id in ids for one in _ids_to_erase(draft, id)])

    try:
        engine.commit(plan)
    finally:
        purge(engine)  # also after an error, to finish any earlier erasure that was interrupted


def erase_exactly(
    engine: Engine, draft: Draft, ids: Sequence[str], with_wordings: Sequence[str] = ()
) -> None:
    """Erase records, and what was derived from them. The caller must call `purge` afterwards."""
    records_to_keep = engine.listeners.before_erase(draft, ids)
    erased_ids = dict.fromkeys(with_wordings or ids)
    _mark_orphaned_answers(draft, erased_ids)
    for id in erased_ids:
        delete_with_derived(draft, id)
    for record in records_to_keep:
        draft.put(record)


def _ids_to_erase(draft: Draft, id: str) -> list[str]:
    return ids_of_copies_and_wordings(draft, id) if draft.get(Entry, id) else [id]


def _mark_orphaned_answers(draft: Draft, erased_ids: Collection[str]) -> None:
    """Record on each short answer, such as "no", that its question is being erased.

    Otherwise `context` would show it as the answer to the unrelated turn that then comes before it.
    """
    for question in draft.get_many(Entry, erased_ids).values():
        answer = answer_to(draft, question)
        if answer and answer.id not in erased_ids:
            draft.change(answer.id, answered=question.id)


def delete_with_derived(draft: Draft, id: str) -> None:
    """Delete a memory or other record, and all records derived from it.

    The caller must call `purge` after the commit.
    """
    memories, catalog = draft.index.memories, draft.index.catalog
    draft.guard_derived_records()
    to_delete, seen = [id], {id}
    for record_id in to_delete:  # the list grows during the loop
        derived_ids = [key.partition("/")[2] for key in catalog.derived_from(record_id)]
        derived_ids += memories.ids_of(memories.labelled(f"from:{record_id}"))
        to_delete += [other for other in dict.fromkeys(derived_ids) if other not in seen]
        seen.update(derived_ids)
        if entry := draft.get(Entry, record_id):
            _remove_memory(draft, entry)
        else:
            for key in _record_keys(draft, record_id):
                draft.delete(record_types()[key.partition("/")[0]], record_id)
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
    with contextlib.suppress(StaleError):  # a newer erasure rewrote the marker, and will purge
        revisions = {key: record.revision for key, record in marker.items()}
        engine.store.write(engine.name, Batch(dict.fromkeys(marker), revisions))
    engine.save_snapshot()


def clear_journals(store: Store, name: str) -> None:
    """Delete the hooks' journal files for the brain called `name`, and the hooks' error log.

    These files quote commands, errors and edits. A quote can't be traced to a record, so any
    erasure deletes all the files.
    """
    if store.location == ":memory:":  # a hook is another process, so it can't have used this store
        return
    with contextlib.suppress(OSError):
        # This kind has only short hashes, by which a hook keeps private words out of the store.
        journals = [path for path in journal_folder(name).glob("*") if path.suffix != ".private"]
        for path in [*journals, *filter(Path.exists, [fault_log()])]:
            with contextlib.suppress(OSError):
                path.write_bytes(b"")  # empty it first: Windows can't delete a file that is open
                path.unlink()


def _exists(draft: Draft, id: object) -> bool:
    return (
        isinstance(id, str)
        and id.isascii()
        and bool(draft.get(Entry, id) or _record_keys(draft, id))
    )


def _record_keys(draft: Draft, id: str) -> list[str]:
    """The store keys of the records, other than memories, that have this id."""
    keys = (kind.key_of(id) for kind in record_types().values())
    return [key for key in keys if key in draft.index.catalog]


def _remove_memory(draft: Draft, entry: Entry) -> None:
    # If C supersedes B and B supersedes A, erasing B must leave C superseding A. Otherwise A would
    # become current beside C.
    links = draft.links(entry.id)
    links_to_older = [
        link for link in links if link.kind == "supersedes" and link.start == entry.id
    ]
    for newer in draft.superseded_by(entry.id):
        for link in links_to_older:
            if link.until is None and link.end != newer.start:
                origin = bridging_origin(newer, link)
                bridge = supersede(draft, newer.start, link.end, origin=origin, at=newer.at)
                draft.put(replace(bridge, is_bridge=True))
    for link in links:
        draft.delete(type(link), link.id)
    delete_vectors(draft, entry)
    for kind in (Entry, State, Reading):
        draft.delete(kind, entry.id)
