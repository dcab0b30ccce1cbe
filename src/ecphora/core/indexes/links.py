"""The stored links, as columns that can be walked without reading the store."""

import math

import numpy as np

from ecphora.core.indexes.arrays import Array, Column, Part, Postings
from ecphora.core.records.links import MERGE, NAME, StoredLink
from ecphora.language.codes import code, phrase_code

SUPERSEDES = code("supersedes")

_LINK = np.dtype(
    [
        ("id", "S16"),
        ("start", "i8"),
        ("end", "i8"),
        ("kind", "i8"),  # the code of its name; 0 once the link is deleted
        ("weight", "f4"),
        ("at", "f8"),
        ("until", "f8"),
    ]
)


def node_code(end: str) -> int:
    """The number for an end of a link: a memory's id, or a name."""
    if end.startswith(NAME):
        return phrase_code(end.removeprefix(NAME))
    return int.from_bytes(bytes.fromhex(end), signed=True)


class Links(Part):
    def __init__(self) -> None:
        self.table = Column(_LINK)
        self.merges = Column(np.bool_)  # by slot: the link joins two copies of one text
        self.by_id = Postings()
        self.by_node = Postings()

    def put(self, link: StoredLink) -> None:
        start, end = node_code(link.start), node_code(link.end)
        slot = self.by_id.last(code(link.id))
        if slot is None or self.table.values[["start", "end"]][slot].item() != (start, end):
            self.remove(link.id)
            slot = self.table.append(np.zeros((), _LINK))
            self.merges.append(False)
            self.by_id.add(code(link.id), slot)
            for node in {start, end}:
                self.by_node.add(node, slot)
        until = link.until.timestamp() if link.until else math.inf
        row = (link.id, start, end, code(link.kind), link.weight, link.at.timestamp(), until)
        self.table.values[slot] = row
        self.merges.values[slot] = link.origin == MERGE and link.until is None

    def remove(self, id: str) -> int | None:
        """Delete a link. Returns the node that it led to."""
        slot = self.by_id.last(code(id))
        if slot is None:
            return None
        end = int(self.table.values["end"][slot])
        self.table.values[slot] = np.zeros((), _LINK)
        return end

    def touching(self, node: int, limit: int | None = None) -> Array:
        """The rows of the links that start or end at a node; with a limit, the newest."""
        slots = self.by_node.get(node) if limit is None else self.by_node.latest(node, limit)
        links = self.table.values[slots]
        return np.asarray(links[links["kind"] != 0])

    def is_merged(self, node: int) -> bool:
        """Whether a memory was merged into a copy. Forgetting that copy does not bring it back."""
        slots = self.by_node.get(node)
        return bool((self.merges.values[slots] & (self.table.values["end"][slots] == node)).any())

    def successions(self, node: int) -> list[tuple[int, int]]:
        """The (newer, older) pairs that a node is part of now."""
        links = self.touching(node)
        holding = links[(links["kind"] == SUPERSEDES) & (links["until"] == math.inf)]
        return list(zip(holding["start"].tolist(), holding["end"].tolist(), strict=True))
