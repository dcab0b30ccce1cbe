"""The order of the memories in an episode (a conversation or a task), as a doubly linked list.

`table` is the index's table of memories, with a row for each. Its fields "before" and "after" hold
the rows of a memory's neighbours in its episode.
"""

from typing import NamedTuple

from ecphora.core.indexes.arrays import Array

NO_ROW = -1  # in "before" or "after": there is no neighbour on that side

_MAX_STEPS = 1000  # `place_by_time` gives up after this many, and uses the position it has reached


class Neighbours(NamedTuple):
    """The two rows between which a new memory is inserted. Either may be `NO_ROW`."""

    before: int
    after: int


def place_at_end(table: Array, start_row: int) -> Neighbours:
    """The neighbours for a new memory at the end of the episode that `start_row` is in."""
    after = table["after"]
    row = start_row
    while after[row] != NO_ROW:
        row = int(after[row])
    return Neighbours(row, NO_ROW)


def place_before(table: Array, row: int) -> Neighbours:
    return Neighbours(int(table["before"][row]), row)


def place_by_time(table: Array, times: Array, start_row: int, at: float) -> Neighbours:
    """The neighbours for a new memory said at the Unix time `at`. It goes after any equal times.

    `times` has the time of each row. The search walks either way from `start_row`, the row written
    last, so it is short whether turns are imported oldest first or newest first.
    """
    row_before, row_after = table["before"], table["after"]
    before, after = start_row, int(row_after[start_row])
    for _ in range(_MAX_STEPS):
        if before != NO_ROW and times[before] > at:
            before, after = int(row_before[before]), before
        elif after != NO_ROW and times[after] <= at:
            before, after = after, int(row_after[after])
        else:
            break
    return Neighbours(before, after)


def in_order(table: Array, rows: Array) -> list[int]:
    """Sort `rows`, which must be all the rows of one episode, from its first memory to its last."""
    next_row = dict(zip(rows.tolist(), table["after"][rows].tolist(), strict=True))
    ordered: list[int] = rows[table["before"][rows] == NO_ROW][:1].tolist()
    while ordered and next_row[ordered[-1]] != NO_ROW:
        ordered.append(next_row[ordered[-1]])
    return ordered
