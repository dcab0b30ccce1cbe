"""List the pairs of current memories that contradict each other."""

from ecphora.engine import Engine, View
from ecphora.indexes.memories import CURRENT
from ecphora.results.changes import Conflict
from ecphora.text.codes import code


def conflicts(engine: Engine, limit: int | None = None) -> list[Conflict]:
    """The most recent first."""
    with engine.view() as view:
        pairs = [view.index.memories.ids_of(list(rows)) for rows in _open_pairs(view)[:limit]]
        memories = {found.id: found for found in view.memories(id for ids in pairs for id in ids)}
    return [
        Conflict(newer=memories[newer], older=memories[older])
        for newer, older in pairs
        if newer in memories and older in memories
    ]


def count_conflicts(view: View) -> int:
    return len(_open_pairs(view))


def _open_pairs(view: View) -> list[tuple[int, int]]:
    """The rows of the newer and the older. A link that a user made may point either way."""
    memories, links = view.index.memories, view.index.links.table.values

    def age(row: int) -> tuple[float, int]:
        return memories.at.values[row], row

    pairs = set()
    for ends in links[["start", "end"]][links["kind"] == code("contradicts")].tolist():
        rows = [row for end in ends if (row := memories.ids.last(end)) is not None]
        if len(rows) == 2 and (memories.status.values[rows] == CURRENT).all():
            pairs.add((max(rows, key=age), min(rows, key=age)))
    return sorted(pairs, key=lambda pair: (age(pair[0]), age(pair[1])), reverse=True)
