"""The order of an episode: each row names the row before it and the row after it."""

from ecphora.core.indexes.arrays import Array

NO_ROW = -1

_LONGEST_WALK = 1000  # rows; a turn that belongs further from the last one written stops there

Neighbours = tuple[int, int]


def at_the_end(table: Array, member: int) -> Neighbours:
    after = table["after"]
    while after[member] != NO_ROW:
        member = int(after[member])
    return member, NO_ROW


def just_before(table: Array, row: int) -> Neighbours:
    return int(table["before"][row]), row


def by_time(table: Array, times: Array, member: int, at: float) -> Neighbours:
    """After all that was said by `at`. It walks from `member`, so newest first is quick too."""
    before, after = table["before"], table["after"]
    place = (member, int(after[member]))
    for _ in range(_LONGEST_WALK):
        if place[0] != NO_ROW and times[place[0]] > at:
            place = (int(before[place[0]]), place[0])
        elif place[1] != NO_ROW and times[place[1]] <= at:
            place = (place[1], int(after[place[1]]))
        else:
            break
    return place


def in_order(table: Array, rows: Array) -> list[int]:
    """All the rows of one episode, from its first to its last."""
    following = dict(zip(rows.tolist(), table["after"][rows].tolist(), strict=True))
    ordered: list[int] = rows[table["before"][rows] == NO_ROW][:1].tolist()
    while ordered and following[ordered[-1]] != NO_ROW:
        ordered.append(following[ordered[-1]])
    return ordered
