"""The building blocks of every index: a growing array, a map from keys to lists, and top-k search.

`Column` and `Postings` can both be memory-mapped from a snapshot (the index saved to a file), and
can then be appended to without copying the mapped data.
"""

import mmap
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
# Arrays read from a snapshot, by name: (the array with its spare capacity, the length in use).
LoadedArrays = Mapping[str, tuple[Array, int]]
# Arrays to write to a snapshot: (the array's name, chunks that make up the array when joined).
ArraysToSave = Iterator[tuple[str, Iterable[Array]]]

# A sample takes every 31st value. A prime does not line up with patterns in the data, such as two
# speakers who alternate.
SAMPLE_STRIDE = 31

_VALUES_PER_RELEASE = 1 << 22
_NO_VALUES = np.zeros(0, dtype=np.uint32)


class Part:
    """A component of the index that is saved in snapshots.

    Every attribute that is itself a `Part` is saved under its path of attribute names, such as
    "/memories/status". So renaming such an attribute invalidates existing snapshots.
    """

    def arrays(self, path: str = "") -> ArraysToSave:
        for name, part in self._parts():
            yield from part.arrays(f"{path}/{name}")

    def restore(self, arrays: LoadedArrays, path: str = "") -> None:
        for name, part in self._parts():
            part.restore(arrays, f"{path}/{name}")

    def _parts(self) -> list[tuple[str, "Part"]]:
        return [(name, part) for name, part in vars(self).items() if isinstance(part, Part)]


class Column(Part):
    """A numpy array that can be appended to. Read and write it through `values`.

    `values` is a view of the used part of a larger buffer. It is replaced when the column grows, so
    don't keep a reference to it across an append.
    """

    def __init__(self, dtype: DTypeLike, shape: tuple[int, ...] = (), length: int = 0) -> None:
        self._buffer: Array = np.zeros((length, *shape), dtype=dtype)
        self.values: Array = self._buffer

    def __len__(self) -> int:
        return len(self.values)

    def append(self, value: Any) -> int:
        """Add a value at the end, and return its position."""
        position = len(self.values)
        self.grow_to(position + 1)
        self.values[position] = value
        return position

    def grow_to(self, length: int) -> None:
        """Add zeros up to `length`."""
        if length > len(self._buffer):
            self._buffer = np.zeros((length * 3 // 2, *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[: len(self.values)] = self.values
        if length > len(self.values):
            self.values = self._buffer[:length]

    def replace(self, values: Array) -> None:
        """Hold these values, however many, in place of the present ones."""
        self._buffer = self.values = values.astype(self._buffer.dtype)

    def arrays(self, path: str = "") -> ArraysToSave:
        yield path, [self.values]

    def restore(self, arrays: LoadedArrays, path: str = "") -> None:
        self._buffer, length = arrays[path]
        self.values = self._buffer[:length]


class Postings(Part):
    """A map from an int64 key (a code, such as a word's hash) to a list of uint32, oldest first.

    Most of the data is in the base: three flat arrays, sorted by code, that a snapshot can hold.
    Values that are added later go in the tail, a dict, until it is merged into the base.
    """

    def __init__(self) -> None:
        # The base: the values of `_codes[i]` are `_values[_bounds[i]:_bounds[i + 1]]`.
        self._codes: Array = np.zeros(0, dtype=np.int64)
        self._bounds: Array = np.zeros(1, dtype=np.int64)
        self._values: Array = _NO_VALUES
        self._tail: dict[int, array[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._tail) or len(self._codes) > 0

    def add(self, code: int, value: int) -> bool:
        """Append a value to a code's list. Returns true if the code was not yet in the tail."""
        if (values := self._tail.get(code)) is not None:
            values.append(value)
            return False
        self._tail[code] = array("I", (value,))
        return True

    def get(self, code: int) -> Array:
        base, tail = self._get_from_base(code), self._tail.get(code)
        if tail is None:
            return base
        return np.concatenate((base, tail)) if len(base) else np.array(tail, dtype=np.uint32)

    def latest(self, code: int, limit: int) -> list[int]:
        """A code's last `limit` values, newest first. It is fast however long the list is."""
        values = self._tail[code][-limit:].tolist() if code in self._tail else []
        if len(values) < limit and len(self._codes):
            values = self._get_from_base(code)[len(values) - limit :].tolist() + values
        return values[::-1]

    def last(self, code: int) -> int | None:
        values = self.latest(code, 1)
        return values[0] if values else None

    def counts(self, codes: Array) -> Array:
        """How many values each code has."""
        counts = np.zeros(len(codes), dtype=np.int64)
        if len(self._codes):
            positions = np.minimum(self._codes.searchsorted(codes), len(self._codes) - 1)
            is_in_base = self._codes[positions] == codes
            counts = (self._bounds[positions + 1] - self._bounds[positions]) * is_in_base
        if self._tail and len(codes):
            counts += [len(self._tail.get(code, ())) for code in codes.tolist()]
        return counts

    def merge_tail(self) -> None:
        """Move the values of the tail into the base."""
        if self._tail:
            codes, counts, chunks = self._merged()
            self._set_base(codes, counts, np.concatenate(list(chunks)))

    def remove_where(self, is_removed: Callable[[Array], Array]) -> None:
        """Remove the values that a function picks, by giving a mask for an array of them."""
        self.merge_tail()
        self._delete(np.flatnonzero(is_removed(self._values)))

    def map_values(self, new_values: Callable[[Array], Array]) -> None:
        """Replace every value by what a function gives for an array of them."""
        self.merge_tail()
        self._values = new_values(self._values).astype(np.uint32)

    def insert(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Put each (code, value) that is missing in its place in a list that is in rising order."""
        self.merge_tail()
        places = {pair: self._place_of(*pair) for pair in sorted(pairs)}
        missing = {pair: position for pair, (position, found) in places.items() if not found}
        if not missing:
            return
        new_codes, new_values = np.array(list(missing), dtype=np.int64).T
        unknown = np.unique(new_codes[~isin_sorted(self._codes, new_codes)])
        code_places = self._codes.searchsorted(unknown)
        codes = np.insert(self._codes, code_places, unknown)
        counts = np.insert(np.diff(self._bounds), code_places, 0)
        np.add.at(counts, codes.searchsorted(new_codes), 1)
        self._set_base(codes, counts, np.insert(self._values, list(missing.values()), new_values))

    def discard(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Remove each (code, value) that is present from a list that is in rising order."""
        self.merge_tail()
        places = (self._place_of(*pair) for pair in pairs)
        self._delete(np.unique([position for position, found in places if found]))

    def first_values(self) -> Array:
        """The first value of every code."""
        self.merge_tail()
        return np.asarray(self._values[self._bounds[:-1]])

    def arrays(self, path: str = "") -> ArraysToSave:
        codes, counts, chunks = self._merged()
        yield f"{path}/codes", [codes]
        yield f"{path}/bounds", [_bounds(counts)]
        yield f"{path}/values", chunks

    def restore(self, arrays: LoadedArrays, path: str = "") -> None:
        def load(name: str) -> Array:
            buffer, length = arrays[f"{path}/{name}"]
            return buffer[:length]

        self._codes, self._bounds, self._values = load("codes"), load("bounds"), load("values")
        self._tail = {}

    def _get_from_base(self, code: int) -> Array:
        position = self._codes.searchsorted(code)
        if position == len(self._codes) or self._codes[position] != code:
            return _NO_VALUES
        return self._values[self._bounds[position] : self._bounds[position + 1]]

    def _place_of(self, code: int, value: int) -> tuple[int, bool]:
        """Where in the base a value of a code belongs, and whether it is there."""
        values = self._get_from_base(code)
        offset = int(values.searchsorted(np.uint32(value)))
        start = int(self._bounds[self._codes.searchsorted(code)])
        return start + offset, bool(offset < len(values) and values[offset] == value)

    def _delete(self, positions: Array) -> None:
        """Delete the values at these rising positions of the base, and any code left with none."""
        if len(positions):
            # Each bound moves down by the number of values that are removed before it.
            counts = np.diff(self._bounds - positions.searchsorted(self._bounds))
            self._set_base(
                self._codes[counts > 0], counts[counts > 0], np.delete(self._values, positions)
            )

    def _merged(self) -> tuple[Array, Array, Iterator[Array]]:
        """Base and tail together: the sorted codes, each code's count, and the values in chunks."""
        tail_codes = np.array(sorted(self._tail), dtype=np.int64)
        codes = np.union1d(self._codes, tail_codes)
        counts = np.zeros(len(codes), dtype=np.int64)
        counts[codes.searchsorted(self._codes)] = np.diff(self._bounds)
        counts[codes.searchsorted(tail_codes)] = self.counts(tail_codes)
        return codes, counts, self._merged_chunks(tail_codes)

    def _merged_chunks(self, tail_codes: Array) -> Iterator[Array]:
        """Yield all values in order of code. For each code, base values come before tail values.

        Yielding slices lets a snapshot be written without a copy of the base in memory.
        """
        positions = self._bounds[self._codes.searchsorted(tail_codes, side="right")].tolist()
        start = released = 0
        for code, position in zip(tail_codes.tolist(), positions, strict=True):
            if start - released > _VALUES_PER_RELEASE:
                _release_pages(self._values[released:start])
                released = start
            yield self._values[start:position]
            yield np.array(self._tail[code], dtype=np.uint32)
            start = position
        yield self._values[start:]
        _release_pages(self._values[released:])

    def _set_base(self, codes: Array, counts: Array, values: Array) -> None:
        self._codes, self._bounds, self._values = codes, _bounds(counts), values
        self._tail = {}


def _release_pages(unchanged: Array) -> None:
    """Let go of the memory under part of a snapshot. It is read from the file again if needed.

    Otherwise saving an index would bring all of the previous snapshot into memory.
    """
    owner: object = unchanged
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    if isinstance(owner, mmap.mmap) and sys.platform != "win32":
        start = unchanged.ctypes.data - np.frombuffer(owner, np.uint8).ctypes.data
        # Only whole pages, since a neighbouring array may have changes that the file lacks.
        first, end = start + -start % mmap.PAGESIZE, start + unchanged.nbytes
        if (length := end - end % mmap.PAGESIZE - first) > 0:
            owner.madvise(mmap.MADV_DONTNEED, first, length)


def _bounds(counts: Array) -> Array:
    """The offsets of lists with these lengths, laid end to end: [2, 3] gives [0, 2, 5]."""
    return np.concatenate(([0], counts.cumsum())).astype(np.int64)


def isin_sorted(sorted_values: Array, values: Array) -> Array:
    """For each of `values`, whether it is in `sorted_values`: `np.isin`, by binary search."""
    if not len(sorted_values):
        return np.zeros(len(values), dtype=np.bool_)
    values = values.astype(sorted_values.dtype, copy=False)
    positions = sorted_values.searchsorted(values)
    return np.asarray(sorted_values.take(positions, mode="clip") == values)


def top_k(scores: Array, count: int) -> Array:
    """The positions of the `count` highest scores, highest first; the later position wins a tie."""
    if len(scores) <= 4 * count or not count:
        return scores.argsort(kind="stable")[: -count - 1 : -1]
    # To avoid sorting everything, take the `count`th highest score of a sample as a floor. At least
    # `count` scores reach that floor, so every score below it can be dropped. `np.partition` would
    # be simpler, but it is ten times slower when most scores are equal.
    stride = SAMPLE_STRIDE if len(scores) > SAMPLE_STRIDE * count else 1
    floor = np.sort(scores[::stride])[-count]
    candidates = np.flatnonzero(scores > floor)
    if len(candidates) < count:
        missing = count - len(candidates)
        candidates = np.concatenate((np.flatnonzero(scores == floor)[-missing:], candidates))
    return np.asarray(candidates[top_k(scores[candidates], count)])


def top_k_positive(scores: Array, count: int) -> Array:
    """Like `top_k`, but only for scores above zero, so there may be fewer than `count`."""
    if np.count_nonzero(scores[::SAMPLE_STRIDE] > 0) >= count:
        return top_k(scores, count)  # the sample alone has enough positive scores
    positive = np.flatnonzero(scores > 0)
    return np.asarray(positive[top_k(scores[positive], count)])
