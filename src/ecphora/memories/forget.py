"""`forget` hides a memory from recall, and `restore` brings it back.

A memory is forgotten together with its copies (duplicates that sleep merged) and its earlier
wordings (such as its text before a correction). Otherwise one of them would become current instead,
and the same words would still be recalled.
"""

from collections.abc import Callable

from ecphora.core import Draft, Engine
from ecphora.core.records.links import CORRECTION, MERGE, StoredLink
from ecphora.core.records.memories import Entry
from ecphora.core.records.voices import voice_of
from ecphora.core.results import Memory

# For these kinds of memory, a newer one with the same key is an edit, and not a different fact.
_KINDS_EDITED_IN_PLACE = ("concept", "pattern")


def forget(engine: Engine, id: str) -> Memory:
    return _commit_and_read(engine, id, lambda draft: hide(draft, id))


def restore(engine: Engine, id: str) -> Memory:
    return _commit_and_read(engine, id, lambda draft: _unhide(draft, id))


def hide(draft: Draft, id: str) -> list[str]:
    """Forget a memory with its copies and earlier wordings. Returns all their ids."""
    ids = _set_forgotten(draft, id, forgotten=True)
    forget_patterns(draft, ids)
    return ids


def forget_patterns(draft: Draft, ids: list[str]) -> None:
    """Forget the patterns that sleep derived from these memories, which repeat their words."""
    for pattern in _patterns_derived_from(draft, ids):
        _set_forgotten(draft, pattern.id, forgotten=True)


def _unhide(draft: Draft, id: str) -> None:
    """Restore a memory, and each pattern derived from it that has no other forgotten source."""
    for pattern in _patterns_derived_from(draft, _set_forgotten(draft, id, forgotten=False)):
        if all(draft.status(source) != "forgotten" for source in pattern.sources):
            _set_forgotten(draft, pattern.id, forgotten=False)


def ids_of_copies_and_wordings(draft: Draft, id: str) -> list[str]:
    """A memory's id, then the ids of its merged duplicates and of its earlier wordings.

    Later wordings are not included.
    """
    ids, seen = [draft.entry(id).id], {id}
    for member_id in ids:
        earlier = [link.end for link in draft.supersedes(member_id) if _is_rewording(draft, link)]
        merged_into = [
            link.start for link in draft.superseded_by(member_id) if link.origin == MERGE
        ]
        ids += [other for other in dict.fromkeys(earlier + merged_into) if other not in seen]
        seen.update(earlier, merged_into)
    return ids


def _set_forgotten(draft: Draft, id: str, *, forgotten: bool) -> list[str]:
    ids = ids_of_copies_and_wordings(draft, id)
    for member_id in ids:
        draft.change(member_id, forgotten=forgotten, undone=False)
    return ids


def _patterns_derived_from(draft: Draft, ids: list[str]) -> list[Entry]:
    memories = draft.index.memories
    derived = draft.entries([row for id in ids for row in memories.labelled(f"from:{id}").tolist()])
    return [entry for entry in derived if entry.state.kind == "pattern"]


def _is_rewording(draft: Draft, link: StoredLink) -> bool:
    """Whether a "supersedes" link joins two wordings of one memory, and not two different facts."""
    if link.origin in (MERGE, CORRECTION):
        return True
    newer, older = draft.get(Entry, link.start), draft.get(Entry, link.end)
    if newer is None or older is None or not (newer.key and older.key):
        return False
    if voice_of(newer) == voice_of(older) == "document":  # a new version of an imported section
        # A document keeps its episode when its file moves.
        is_same_episode = bool(newer.episode) and newer.episode == older.episode
        return is_same_episode or newer.source == older.source
    # A framework's adapter stores each edit of an item under the same key. Its memories are
    # recognised by a tag of its name and a colon ("langgraph:") that matches their source.
    is_from_adapter = f"{newer.source}:" in newer.state.tags
    return newer.key == older.key and (
        is_from_adapter or newer.state.kind in _KINDS_EDITED_IN_PLACE
    )


def _commit_and_read(engine: Engine, id: str, plan: Callable[[Draft], object]) -> Memory:
    """Commit `plan`, then read the memory. Its new status is known only after the commit."""
    engine.commit(plan)
    with engine.view() as view:
        return view.memory(id)
