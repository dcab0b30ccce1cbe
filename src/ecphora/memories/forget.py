"""Forget, restore and pin.

A memory is forgotten together with its merged copies and its earlier wordings. Otherwise one of
them would become current in its place, and the same words would still be recalled.
"""

from collections.abc import Callable

from ecphora import checks
from ecphora.core import Draft, Engine
from ecphora.core.records.links import CORRECTION, MERGE, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.core.results import Memory

_KINDS_EDITED_IN_PLACE = ("concept", "pattern")


def forget(engine: Engine, id: str) -> Memory:
    return change_memory(engine, id, lambda draft: hide(draft, id))


def restore(engine: Engine, id: str) -> Memory:
    return change_memory(engine, id, lambda draft: _unhide(draft, id))


def hide(draft: Draft, id: str) -> list[str]:
    """Forget a memory with its copies and earlier wordings. Returns all their ids."""
    ids = _set_forgotten(draft, id, forgotten=True)
    forget_patterns(draft, ids)
    return ids


def forget_patterns(draft: Draft, ids: list[str]) -> None:
    """Hide the patterns that count these memories, since they repeat their words."""
    for pattern in _patterns_from(draft, ids):
        _set_forgotten(draft, pattern.id, forgotten=True)


def _unhide(draft: Draft, id: str) -> None:
    for pattern in _patterns_from(draft, _set_forgotten(draft, id, forgotten=False)):
        if all(draft.status(source) != "forgotten" for source in pattern.sources):
            _set_forgotten(draft, pattern.id, forgotten=False)


def with_copies_and_wordings(draft: Draft, id: str) -> list[str]:
    """A memory's id, then those of its merged copies and earlier wordings; not of later ones."""
    ids, seen = [draft.entry(id).id], {id}
    for member in ids:
        earlier = [link.end for link in draft.supersedes(member) if _is_rewording(draft, link)]
        merged_into = [link.start for link in draft.superseded_by(member) if link.origin == MERGE]
        ids += [other for other in dict.fromkeys(earlier + merged_into) if other not in seen]
        seen.update(earlier, merged_into)
    return ids


def _set_forgotten(draft: Draft, id: str, *, forgotten: bool) -> list[str]:
    ids = with_copies_and_wordings(draft, id)
    for member in ids:
        draft.change(member, forgotten=forgotten)
    return ids


def _patterns_from(draft: Draft, ids: list[str]) -> list[Entry]:
    memories = draft.index.memories
    derived = draft.entries([row for id in ids for row in memories.labelled(f"from:{id}").tolist()])
    return [entry for entry in derived if entry.state.kind == "pattern"]


def _is_rewording(draft: Draft, link: StoredLink) -> bool:
    """Whether the newer end is the same memory as the older, rather than a different fact."""
    if link.origin in (MERGE, CORRECTION):
        return True
    newer, older = draft.get(Entry, link.start), draft.get(Entry, link.end)
    if newer is None or older is None or not (newer.key and older.key):
        return False
    if voice_of(newer) == voice_of(older) == "document":  # a new version of an imported section
        return newer.source == older.source
    # An adapter tags its items with its own name, as in "langgraph:...", and also gives that name
    # as their source.
    is_adapters_item = f"{newer.source}:" in newer.state.tags
    return newer.key == older.key and (
        is_adapters_item or newer.state.kind in _KINDS_EDITED_IN_PLACE
    )


def pin(engine: Engine, id: str, pinned: bool) -> Memory:
    pinned = checks.flag(pinned, "pinned")
    return change_memory(engine, id, lambda draft: draft.change(id, pinned=pinned))


def change_memory(engine: Engine, id: str, plan: Callable[[Draft], object]) -> Memory:
    """Commit a change. The memory is read afterwards, when the index has worked out its status."""
    engine.commit(plan)
    with engine.view() as view:
        return view.memory(id)
