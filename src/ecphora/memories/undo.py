"""Undo an import: forget or erase all that came from one source. `redo.py` reverses it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from ecphora.core import Draft, Engine
from ecphora.core.indexes.memories import ERASED
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry
from ecphora.memories.erase import erase_exactly, purge
from ecphora.memories.forget import forget_patterns, ids_of_copies_and_wordings
from ecphora.memories.heard import unhear

T = TypeVar("T")

_PAGE_SIZE = 2000  # records read in one view, or changed in one commit

# Takes the file that a memory was imported from, its source and its episode; "" for each it lacks.
IsWanted = Callable[[str, str, str], bool]


def find_imported(engine: Engine, is_wanted: IsWanted, *, with_forgotten: bool) -> list[str]:
    """The ids of the memories from a source. It reads the whole brain: the index holds no paths."""
    with engine.view() as view:
        memories = view.index.memories
        ids = memories.ids_of((memories.status.values < ERASED).nonzero()[0])
    found = []
    for page in _pages(ids):
        with engine.view() as view:
            for entry in view.get_many(Entry, page).values():
                episode = None if entry.is_section else entry.episode  # a section's is an old path
                names = (entry.imported_from or "", entry.source or "", episode or "")
                is_in_reach = with_forgotten or view.status(entry.id) != "forgotten"
                if is_in_reach and is_wanted(*names):
                    found.append(entry.id)
    return found


def undo_import(engine: Engine, ids: list[str], is_wanted: IsWanted, *, erase: bool) -> None:
    """Remove memories, and the links between names that were imported with them.

    It takes several commits. If it is interrupted, run it again.
    """
    with engine.view() as view:
        link_ids = view.index.catalog.ids(StoredLink.prefix, "origin:stated")
    for page in _pages(link_ids):
        engine.commit(partial(_delete_links, page, is_wanted))
    for page in _pages(ids):
        engine.commit(partial(_erase, engine, page) if erase else partial(_forget, page))
    if erase:
        purge(engine)


def _delete_links(ids: list[str], is_wanted: IsWanted, draft: Draft) -> None:
    for link in draft.get_many(StoredLink, ids).values():
        if link.imported_from and is_wanted(link.imported_from, "", ""):
            draft.delete(StoredLink, link.id)


def _forget(ids: list[str], draft: Draft) -> None:
    ids = [id for id in _with_moved_copies(draft, ids) if not draft.state(id).forgotten]
    for id in ids:
        draft.change(id, forgotten=True, undone=True)
    forget_patterns(draft, ids)


def _erase(engine: Engine, ids: list[str], draft: Draft) -> None:
    # Otherwise a transcript that is imported again would be taken for a resent history.
    unhear(draft, [one for one in draft.get_many(Entry, ids).values() if one.imported_from])
    erase_exactly(engine, draft, _with_moved_copies(draft, ids))


def _with_moved_copies(draft: Draft, ids: list[str]) -> list[str]:
    """A section goes with the same words under its file's former path.

    Any other version came from another import, and becomes current again.
    """
    found: dict[str, None] = {}
    for entry in draft.get_many(Entry, ids).values():
        wordings = ids_of_copies_and_wordings(draft, entry.id) if entry.is_section else [entry.id]
        for other in map(draft.entry, wordings):
            if other.key == entry.key and _body(other) == _body(entry):
                found[other.id] = None
    return list(found)


def _body(entry: Entry) -> str:
    """A section's first line has its file's name."""
    return entry.text.partition("\n")[2] or entry.text


def _pages(items: list[T]) -> Iterator[list[T]]:
    return (items[start : start + _PAGE_SIZE] for start in range(0, len(items), _PAGE_SIZE))
