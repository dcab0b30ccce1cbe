"""The vector index: sign bits to scan, and int8 values to score the best of the scan exactly."""

import numpy as np

from ecphora.core.indexes.arrays import Array, Column, Part
from ecphora.core.models.base import Vector, sign_bits, unit
from ecphora.core.models.cores import on_all_cores

_BLOCK = 512  # bits lie word by word within a block, so that a scan runs along memory
_BLOCKS_IN_CACHE = 32
_BLOCKS_A_CORE = 8 * _BLOCKS_IN_CACHE  # at a time; fewer are not worth a thread
_SAMPLED = 31  # a prime, so as not to keep step with turns or other repeats
_FAR = np.uint16(0xFFFF)


class Vectors(Part):
    """Vectors by slot. A slot may be empty."""

    def __init__(self, size: int = 0) -> None:
        self.values = Column(np.int8, (size,))
        self.bits = Column(np.uint64, (-(-size // 64), _BLOCK))
        self.lengths = Column(np.float32)
        self.filled = Column(np.bool_)
        self.total = Column(
            np.float64, length=size + 1
        )  # the sum of unit vectors, then their count

    @property
    def size(self) -> int:
        return int(self.values.values.shape[1])

    @property
    def count(self) -> int:
        return int(self.total.values[-1])

    def grow_to(self, slots: int) -> None:
        self.values.grow_to(slots)
        self.lengths.grow_to(slots)
        self.filled.grow_to(slots)
        self.bits.grow_to(-(-slots // _BLOCK))

    def put(self, slots: Array, vectors: Vector) -> None:
        self.clear(slots)
        self.values.values[slots] = vectors
        self.bits.values[slots // _BLOCK, :, slots % _BLOCK] = sign_bits(vectors)
        self.lengths.values[slots] = np.linalg.norm(vectors.astype(np.float32), axis=1)
        self.filled.values[slots] = True
        self.total.values += np.append(unit(vectors).sum(axis=0), len(slots))

    def clear(self, slots: Array) -> None:
        slots = slots[self.filled.values[slots]]
        if len(slots):
            self.total.values -= np.append(unit(self.values.values[slots]).sum(axis=0), len(slots))
            self.values.values[slots] = self.lengths.values[slots] = 0
            self.bits.values[slots // _BLOCK, :, slots % _BLOCK] = 0
            self.filled.values[slots] = False

    def mean(self) -> Array:
        """The mean unit vector, shrunk toward zero while there are few to take it from."""
        return (self.total.values[:-1] / (self.count + 50)).astype(np.float32)

    def units(self, slots: Array) -> Array:
        return unit(self.values.values[slots])

    def nearest(self, vector: Array, count: int, barred: Array | None = None) -> Array:
        """The slots of the `count` vectors whose signs differ least."""
        return smallest(self.distances(vector, barred), count)

    def distances(self, vector: Array, barred: Array | None = None) -> Array:
        """For each slot, how many signs differ. An empty or barred one is out of reach."""
        wanted = sign_bits(vector)[:, None].repeat(_BLOCK, axis=1)  # quicker than broadcasting
        bits = self.bits.values
        by_block = np.empty((len(bits), _BLOCK), dtype=np.uint16)

        def scan(start: int) -> None:
            for first in range(start, min(start + _BLOCKS_A_CORE, len(bits)), _BLOCKS_IN_CACHE):
                blocks = slice(first, first + _BLOCKS_IN_CACHE)
                differing = np.bitwise_count(bits[blocks] ^ wanted)
                np.add.reduce(differing, axis=1, dtype=np.uint16, out=by_block[blocks])

        on_all_cores(scan, range(0, len(bits), _BLOCKS_A_CORE))
        distances = by_block.reshape(-1)[: len(self.filled)]
        if self.count < len(distances):
            distances |= ~self.filled.values * _FAR
        if barred is not None:
            distances |= barred * _FAR
        return distances


def smallest(distances: Array, count: int) -> Array:
    """The places of the least distances. A sample says about where the cut will fall."""
    sample = np.sort(distances[::_SAMPLED], kind="stable")  # a radix sort, which ties don't slow
    place = 2 * count // _SAMPLED + 8
    while True:
        cut = sample[place] if place < len(sample) else _FAR
        slots = np.flatnonzero(distances <= min(cut, _FAR - 1))
        if len(slots) >= count or cut == _FAR:
            return slots[distances[slots].argsort(kind="stable")[:count]]
        place *= 2
