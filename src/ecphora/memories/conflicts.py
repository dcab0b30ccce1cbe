"""List the pairs of current memories that contradict each other, and let a user settle one."""

from ecphora import checks
from ecphora.core import Draft, Engine, View
from ecphora.core.indexes.memories import CURRENT
from ecphora.core.records.links import StoredLink
from ecphora.core.records.memories import Entry
from ecphora.errors import InputError
from ecphora.language.codes import code
from ecphora.memories.records import Settled
from ecphora.memories.results import Conflict
from ecphora.memories.versions import later_versions, supersede


def conflicts(engine: Engine, limit: int | None = None) -> list[Conflict]:
    """The pairs of current memories that contradict each other, the most recent first."""
    limit = None if limit is None else checks.count(limit, "limit")
    with engine.view() as view:
        row_pairs = _conflicting_rows(view)[:limit]
        pairs = [view.index.memories.ids_of(list(rows)) for rows in row_pairs]
        ids = [id for pair in pairs for id in pair]
        memories = {memory.id: memory for memory in view.memories(ids)}
    return [
        Conflict(newer=memories[newer], older=memories[older])
        for newer, older in pairs
        if newer in memories and older in memories
    ]


def count_conflicts(view: View) -> int:
    return len(_conflicting_rows(view))


def _conflicting_rows(view: View) -> list[tuple[int, int]]:
    """The index rows of each conflict, as (newer, older), with the latest conflict first.

    Time decides which memory is newer, because a link that a user stated may point either way.
    """
    memories, links = view.index.memories, view.index.links.table.values

    def time_order(row: int) -> tuple[float, int]:
        return memories.at.values[row], row

    pairs = set()
    for ends in links[["start", "end"]][links["kind"] == code("contradicts")].tolist():
        rows = [row for end in ends if (row := memories.ids.last(end)) is not None]
        if len(rows) == 2 and (memories.status.values[rows] == CURRENT).all():
            pairs.add((max(rows, key=time_order), min(rows, key=time_order)))
    return sorted(pairs, key=lambda pair: (time_order(pair[0]), time_order(pair[1])), reverse=True)


def settle(engine: Engine, first: str, second: str, *, keep: str) -> None:
    """Resolve a conflict between two memories as the user chooses, overruling any inferred link.

    `first` and `second` are their ids. `keep` is "both", or the id of the one that is to supersede
    the other.
    """

    def plan(draft: Draft) -> None:
        pair = (draft.entry(first), draft.entry(second))
        if first == second:
            raise InputError("Give the ids of two different memories.")
        if keep not in ("both", first, second):
            raise InputError(f'The keep argument must be "both" or one of the ids: {keep!r:.60}.')
        if keep == "both" and pair[0].key and pair[0].key == pair[1].key:
            raise InputError("These share a key, which holds one memory at a time: keep one.")
        if keep != "both" and draft.status(keep) == "forgotten":
            raise InputError(f"The memory {keep} is forgotten: restore it first.")
        for link in draft.links(first):
            if {link.start, link.end} == {first, second} and _is_overruled(link, keep):
                draft.delete(StoredLink, link.id)
        if keep == "both":
            _refuse_if_indirect(draft, first, second)
            draft.put(Settled(id=Settled.id_of(first, second), sources=(first, second)))
        else:
            _prefer(draft, *(pair if keep == first else pair[::-1]))

    engine.commit(plan)


def _is_overruled(link: StoredLink, keep: str) -> bool:
    """Whether the user's choice shows a link between the two memories to be wrong.

    A wrong link is deleted rather than given an end time, so that a read of the past (`as_of`)
    does not use it either.
    """
    if link.kind == "supersedes" and link.until is None:
        return keep == "both" or (link.origin == "rule" and link.end == keep)
    return link.kind == "contradicts"


def _prefer(draft: Draft, kept: Entry, other: Entry) -> None:
    """Make `kept` supersede `other`, unless it does already."""
    if kept.id in later_versions(draft, other.id):
        return
    # If `other` superseded `kept`, then `other` was the current memory until now. Date the new link
    # now, so that a read of the past (`as_of`) still finds `other`.
    was_current = other.id in later_versions(draft, kept.id)
    at = draft.now if was_current else max(kept.at, other.at)
    supersede(draft, kept.id, other.id, origin="stated", at=at)


def _refuse_if_indirect(draft: Draft, first: str, second: str) -> None:
    """Refuse to keep both if one supersedes the other only through a third memory."""
    for older, newer in ((first, second), (second, first)):
        later_ids = later_versions(draft, older)
        if newer in later_ids:
            raise InputError(
                f"It is {later_ids[0]} that superseded {older}: settle those two instead."
            )
