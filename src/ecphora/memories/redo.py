"""Bring back what `undo.py` forgot, when it is imported again.

Such a memory is marked `undone`. One that a user forgot by itself is not, and stays forgotten.
"""

from ecphora.core import Draft, Engine
from ecphora.core.indexes.memories import FORGOTTEN
from ecphora.core.results import Memory
from ecphora.memories.versions import later_versions


def redo(draft: Draft, id: str) -> None:
    """If an import has met a memory that was undone, bring that back with its corrections."""
    if not draft.state(id).undone:
        return
    corrections = [later for later in later_versions(draft, id) if draft.entry(later).corrects]
    for one in (id, *corrections):
        if draft.state(one).undone:
            draft.change(one, forgotten=False, undone=False)


def redo_conversation(engine: Engine, episode: str) -> list[Memory]:
    """The turns, and the notes that were taken from them. Returns those that came back."""

    def plan(draft: Draft) -> list[Memory]:
        memories = draft.index.memories
        rows = {
            row
            for label in ("episode", "source")
            for row in memories.labelled(f"{label}:{episode}").tolist()
        }
        ids = memories.ids_of([row for row in rows if memories.status.values[row] == FORGOTTEN])
        undone = [id for id in ids if draft.state(id).undone]
        for id in undone:
            redo(draft, id)
        return draft.memories(undone)

    return engine.commit(plan)
