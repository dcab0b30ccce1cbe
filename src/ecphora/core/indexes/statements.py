"""The index of statements: the sentences that may hold something lasting, each with its own vector.

A fact that was said in passing is found here by itself, whatever the rest of its turn was about.
"""

import numpy as np

from ecphora.core.indexes.arrays import Array, Column, Part
from ecphora.core.indexes.episodes import NO_ROW
from ecphora.core.indexes.vectors import Vectors
from ecphora.core.records.memories import STATEMENT

_SLOTS = np.dtype([("first", "i4"), ("count", "i4"), ("is_kept", "?")])


class Statements(Part):
    """A statement's number is its slot in `table`, `owner` and `vectors`."""

    def __init__(self) -> None:
        self.table = Column(STATEMENT)
        self.owner = Column(np.int32)  # its memory's row; `NO_ROW` once it is erased or read anew
        self.vectors = Vectors()
        self.by_row = Column(_SLOTS)  # a memory's statements are consecutive
        self.total = Column(np.int64, length=1)  # how many have an owner

    def of(self, row: int) -> Array:
        """The slots of a memory's statements, in the order of its text."""
        first, count, _ = self.by_row.values[row].item()
        return np.arange(first, first + count)

    def add_row(self, packed: bytes, *, is_kept: bool) -> None:
        """Follow `Memories.add`. If not `is_kept`, the memory never has any statements here."""
        self.replace(self.by_row.append((0, 0, is_kept)), packed)

    def replace(self, row: int, packed: bytes) -> None:
        """Give a memory the statements of another analysis. They have no vectors yet."""
        first, count, is_kept = self.by_row.values[row].item()
        if count:
            self.vectors.grow_to(len(self.table))
            self.vectors.clear(self.of(row))
            self.owner.values[first : first + count] = NO_ROW
            self.table.values[first : first + count] = 0
        statements = np.frombuffer(packed if is_kept else b"", STATEMENT)
        first = len(self.table)
        for statement in statements:
            self.table.append(statement)
            self.owner.append(row)
        self.by_row.values[row] = (first, len(statements), is_kept)
        self.total.values[0] += len(statements) - count

    def put_vectors(self, values_by_row: dict[int, bytes]) -> None:
        self.vectors.grow_to(len(self.table))
        counts, size = self.by_row.values["count"], self.vectors.size
        fitting = {
            row: values
            for row, values in values_by_row.items()
            if values and len(values) == counts[row] * size
        }
        if fitting:
            slots = np.concatenate([self.of(row) for row in fitting])
            self.vectors.put(
                slots, np.frombuffer(b"".join(fitting.values()), np.int8).reshape(-1, size)
            )

    def unembedded(self) -> Array:
        """The rows of the memories whose statements have no vectors."""
        if self.vectors.count == self.total.values[0]:
            return np.zeros(0, dtype=np.intp)
        owners = self.owner.values
        return np.unique(owners[~self.vectors.filled.values & (owners != NO_ROW)])
