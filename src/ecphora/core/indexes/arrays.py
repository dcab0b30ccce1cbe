"""The two structures that every index is made of. Both take a write without being copied."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Arrays = Mapping[str, tuple[Array, int]]  # by name: the array with its spare room, and its length
Runs = Iterator[tuple[str, Iterable[Array]]]  # each array's name, and its pieces in order

_NO_VALUES = np.zeros(0, dtype=np.uint32)
_SAMPLED = 31


def spare_room(length: int) -> int:
    return length // 8 + 16


class Part:
    """A piece of the index. A snapshot holds the arrays of all its parts, found by attribute."""

    def arrays(self, path: str = "") -> Runs:
        for name, part in self._parts():
            yield from part.arrays(f"{path}/{name}")

    def restore(self, arrays: Arrays, path: str = "") -> None:
        for name, part in self._parts():
            part.restore(arrays, f"{path}/{name}")

    def _parts(self) -> list[tuple[str, "Part"]]:
        return [(name, part) for name, part in vars(self).items() if isinstance(part, Part)]


class Column(Part):
    """An array that grows. From a snapshot it is mapped copy-on-write, with room to spare."""

    def __init__(self, dtype: DTypeLike, shape: tuple[int, ...] = (), length: int = 0) -> None:
        self._room: Array = np.zeros((length, *shape), dtype=dtype)
        self.values: Array = self._room

    def __len__(self) -> int:
        return len(self.values)

    def append(self, value: Any) -> int:
        position = len(self.values)
        self.grow_to(position + 1)
        self.values[position] = value
        return position

    def grow_to(self, length: int) -> None:
        """Add zeros up to `length`."""
        if length > len(self._room):
            self._room = np.zeros((length * 3 // 2, *self._room.shape[1:]), self._room.dtype)
            self._room[: len(self.values)] = self.values
        if length > len(self.values):
            self.values = self._room[:length]

    def arrays(self, path: str = "") -> Runs:
        yield path, [self.values]

    def restore(self, arrays: Arrays, path: str = "") -> None:
        self._room, length = arrays[path]
        self.values = self._room[:length]


class Postings(Part):
    """Lists of uint32 values by int64 code, oldest first: a sorted base, and a small tail."""

    def __init__(self) -> None:
        self._codes: Array = np.zeros(0, dtype=np.int64)
        self._bounds: Array = np.zeros(1, dtype=np.int64)
        self._values: Array = _NO_VALUES
        self._tail: dict[int, array[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._tail) or len(self._codes) > 0

    def add(self, code: int, value: int) -> bool:
        """Append a value. Says whether the code is new since the last fold."""
        if (values := self._tail.get(code)) is not None:
            values.append(value)
            return False
        self._tail[code] = array("I", (value,))
        return True

    def get(self, code: int) -> Array:
        base, tail = self._base(code), self._tail.get(code)
        if tail is None:
            return base
        return np.concatenate((base, tail)) if len(base) else np.array(tail, dtype=np.uint32)

    def latest(self, code: int, limit: int) -> list[int]:
        """The last values added, newest first, at a cost that does not grow with the list."""
        values = self._tail[code][-limit:].tolist() if code in self._tail else []
        if len(values) < limit and len(self._codes):
            values = self._base(code)[len(values) - limit :].tolist() + values
        return values[::-1]

    def last(self, code: int) -> int | None:
        values = self.latest(code, 1)
        return values[0] if values else None

    def counts(self, codes: Array) -> Array:
        """How many values each code has."""
        counts = np.zeros(len(codes), dtype=np.int64)
        if len(self._codes):
            places = np.minimum(self._codes.searchsorted(codes), len(self._codes) - 1)
            counts = (self._bounds[places + 1] - self._bounds[places]) * (
                self._codes[places] == codes
            )
        if self._tail and len(codes):
            counts += [len(self._tail.get(code, ())) for code in codes.tolist()]
        return counts

    def fold(self) -> None:
        """Merge the tail into the base."""
        if self._tail:
            codes, counts, runs = self._merged()
            self._set(codes, counts, np.concatenate(list(runs)))

    def remove(self, lowest: int, highest: int) -> None:
        """Take out every value from `lowest` up to `highest`, and the codes left with none."""
        self.fold()
        removed = np.flatnonzero((self._values >= lowest) & (self._values < highest))
        if len(removed):
            counts = np.diff(self._bounds - removed.searchsorted(self._bounds))
            self._set(self._codes[counts > 0], counts[counts > 0], np.delete(self._values, removed))

    def arrays(self, path: str = "") -> Runs:
        codes, counts, runs = self._merged()
        yield f"{path}/codes", [codes]
        yield f"{path}/bounds", [_bounds(counts)]
        yield f"{path}/values", runs

    def restore(self, arrays: Arrays, path: str = "") -> None:
        found = (arrays[f"{path}/{name}"] for name in ("codes", "bounds", "values"))
        self._codes, self._bounds, self._values = (room[:length] for room, length in found)
        self._tail = {}

    def _base(self, code: int) -> Array:
        place = self._codes.searchsorted(code)
        if place == len(self._codes) or self._codes[place] != code:
            return _NO_VALUES
        return self._values[self._bounds[place] : self._bounds[place + 1]]

    def _merged(self) -> tuple[Array, Array, Iterator[Array]]:
        """The codes of base and tail together, their counts, and their values in runs."""
        added = np.array(sorted(self._tail), dtype=np.int64)
        codes = np.union1d(self._codes, added)
        counts = np.zeros(len(codes), dtype=np.int64)
        counts[codes.searchsorted(self._codes)] = np.diff(self._bounds)
        counts[codes.searchsorted(added)] = self.counts(added)
        return codes, counts, self._runs(added)

    def _runs(self, added: Array) -> Iterator[Array]:
        """The base, with the tail's lists put in their places. The base is never copied."""
        places = self._bounds[self._codes.searchsorted(added, side="right")].tolist()
        given = 0
        for code, place in zip(added.tolist(), places, strict=True):
            yield self._values[given:place]
            yield np.array(self._tail[code], dtype=np.uint32)
            given = place
        yield self._values[given:]

    def _set(self, codes: Array, counts: Array, values: Array) -> None:
        self._codes, self._bounds, self._values, self._tail = codes, _bounds(counts), values, {}


def _bounds(counts: Array) -> Array:
    return np.concatenate(([0], counts.cumsum())).astype(np.int64)


def among(ordered: Array, values: Array) -> Array:
    """Which of the values are in an array that is in rising order."""
    if not len(ordered):
        return np.zeros(len(values), dtype=np.bool_)
    values = values.astype(ordered.dtype, copy=False)
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)


def best(scores: Array, count: int) -> Array:
    """The positions of the `count` highest scores, highest first; the later one wins a tie."""
    if len(scores) <= 4 * count or not count:
        return scores.argsort(kind="stable")[: -count - 1 : -1]
    # The best of a sample are no better than the best of all, so they give a floor to skip below.
    # Not `np.partition`, which is ten times slower where most scores are equal.
    floor = np.sort(scores[:: _SAMPLED if len(scores) > _SAMPLED * count else 1])[-count]
    kept = np.flatnonzero(scores > floor)
    if len(kept) < count:
        kept = np.concatenate((np.flatnonzero(scores == floor)[len(kept) - count :], kept))
    return np.asarray(kept[best(scores[kept], count)])


def top(scores: Array, count: int) -> Array:
    """As `best`, among the scores above zero."""
    if np.count_nonzero(scores[::_SAMPLED] > 0) >= count:
        return best(scores, count)
    found = np.flatnonzero(scores > 0)
    return np.asarray(found[best(scores[found], count)])
