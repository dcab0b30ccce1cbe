"""The index of stored links, so that the graph can be walked without reading the store.

A node is one end of a link, as a number (`node_code`). A slot is a link's position in the table.
"""

import math

import numpy as np

from ecphora.core.indexes.arrays import Array, Column, Part, Postings
from ecphora.core.records.links import MERGE, NAME_PREFIX, StoredLink
from ecphora.language.codes import code, phrase_code

SUPERSEDES = code("supersedes")  # the "kind" of a link from a newer memory to an older one

_LINK = np.dtype(
    [
        ("id", "S16"),  # the id of the `StoredLink` record
        ("start", "i8"),  # the node that the link starts at
        ("end", "i8"),  # the node that the link ends at
        ("kind", "i8"),  # the code (hash) of the link's kind; 0 once the link is deleted
        ("weight", "f4"),  # 0 to 1
        ("at", "f8"),  # the Unix time at which the link became valid
        ("until", "f8"),  # the Unix time at which it stopped being valid; infinity if it still is
    ]
)


def node_code(end: str) -> int:
    """The int64 for an end of a link: a memory's id read as hex, or the hash of a "name:..."."""
    if end.startswith(NAME_PREFIX):
        return phrase_code(end.removeprefix(NAME_PREFIX))
    return int.from_bytes(bytes.fromhex(end), signed=True)


class Links(Part):
    def __init__(self) -> None:
        self.table = Column(_LINK)  # by slot
        # By slot: true if the link is still valid and has the origin `MERGE`.
        self.merges = Column(np.bool_)
        self.by_id = Postings()  # the code of a link's id -> its slots; the last one is in use
        self.by_node = Postings()  # a node -> the slots of the links that start or end at it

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
        """Delete a link. Returns the node that it ended at, or None if the id is unknown."""
        slot = self.by_id.last(code(id))
        if slot is None:
            return None
        end = int(self.table.values["end"][slot])
        self.table.values[slot] = np.zeros((), _LINK)
        return end

    def touching(self, node: int, limit: int | None = None) -> Array:
        """The table rows of the links that start or end at a node. `limit` keeps the newest."""
        slots = self.by_node.get(node) if limit is None else self.by_node.latest(node, limit)
        links = self.table.values[slots]
        return np.asarray(links[links["kind"] != 0])

    def is_merged(self, node: int) -> bool:
        """Whether sleep has merged this memory into another copy of the same text."""
        slots = self.by_node.get(node)
        return bool((self.merges.values[slots] & (self.table.values["end"][slots] == node)).any())

    def superseded_by(self, node: int) -> list[int]:
        """The nodes of the newer memories that directly supersede this one."""
        links = self._supersedes_links(node)
        newer: list[int] = links["start"][links["end"] == node].tolist()
        return newer

    def supersedes(self, node: int) -> list[int]:
        """The nodes of the older memories that this one directly supersedes."""
        links = self._supersedes_links(node)
        older: list[int] = links["end"][links["start"] == node].tolist()
        return older

    def _supersedes_links(self, node: int) -> Array:
        """The "supersedes" links that start or end at a node, and are still valid."""
        links = self.touching(node)
        return np.asarray(links[(links["kind"] == SUPERSEDES) & (links["until"] == math.inf)])
