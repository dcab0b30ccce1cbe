"""The vector index, for finding the embeddings that are closest to a given one.

Each vector is kept twice. Its sign bits (one bit per dimension: is the value positive?) are quick
to scan in full, and the number of bits that differ estimates the angle between two vectors. Its
int8 values then give an exact cosine for the best results of the scan.
"""

import math

import numpy as np

from ecphora.core.indexes.arrays import SAMPLE_STRIDE, Array, Column, Part
from ecphora.core.models.base import Vector, sign_bits, unit
from ecphora.core.models.parallel import on_all_cores

_BLOCK_SLOTS = 512  # vectors in one block of `Vectors.bits`
_BLOCKS_PER_STEP = 32  # scanned in one numpy call; few enough to stay in the CPU's cache
_BLOCKS_PER_TASK = 8 * _BLOCKS_PER_STEP  # per thread task; a smaller task isn't worth a thread
_EXCLUDED = np.uint16(0xFFFF)  # the distance of a slot that must not be returned
_PRIOR_VECTORS = 50  # hand-set: `mean` acts as if there were this many extra zero vectors


class Vectors(Part):
    """Vectors of `size` dimensions, in numbered slots. A slot may be empty."""

    def __init__(self, size: int = 0) -> None:
        self.values = Column(np.int8, (size,))  # by slot: the vector
        # The sign bits, as [block, 64-bit word, slot within the block]. The same word of all the
        # vectors in a block is contiguous, so numpy can compare them in one fast loop.
        self.bits = Column(np.uint64, (math.ceil(size / 64), _BLOCK_SLOTS))
        self.lengths = Column(np.float32)  # by slot: the vector's Euclidean length
        self.filled = Column(np.bool_)  # by slot: whether it holds a vector
        # The sum of all the vectors, each scaled to length 1, followed by the number of vectors.
        self.total = Column(np.float64, length=size + 1)

    @property
    def size(self) -> int:
        """The number of dimensions."""
        return int(self.values.values.shape[1])

    @property
    def count(self) -> int:
        """The number of slots that hold a vector."""
        return int(self.total.values[-1])

    def grow_to(self, slot_count: int) -> None:
        self.values.grow_to(slot_count)
        self.lengths.grow_to(slot_count)
        self.filled.grow_to(slot_count)
        self.bits.grow_to(math.ceil(slot_count / _BLOCK_SLOTS))

    def put(self, slots: Array, vectors: Vector) -> None:
        self.clear(slots)
        self.values.values[slots] = vectors
        self.bits.values[slots // _BLOCK_SLOTS, :, slots % _BLOCK_SLOTS] = sign_bits(vectors)
        self.lengths.values[slots] = np.linalg.norm(vectors.astype(np.float32), axis=1)
        self.filled.values[slots] = True
        self.total.values += np.append(unit(vectors).sum(axis=0), len(slots))

    def clear(self, slots: Array) -> None:
        slots = slots[self.filled.values[slots]]
        if len(slots):
            self.total.values -= np.append(unit(self.values.values[slots]).sum(axis=0), len(slots))
            self.values.values[slots] = self.lengths.values[slots] = 0
            self.bits.values[slots // _BLOCK_SLOTS, :, slots % _BLOCK_SLOTS] = 0
            self.filled.values[slots] = False

    def renumber(self, new_slots: Array, slot_count: int) -> None:
        """Move each vector to its slot in `new_slots`, or drop it if that is negative."""
        self.clear(np.flatnonzero(new_slots < 0))
        self.grow_to(slot_count)
        slots = np.flatnonzero(self.filled.values)
        moved = slots[new_slots[slots] != slots]
        if len(moved):
            vectors = self.values.values[moved]
            self.clear(moved)
            self.put(new_slots[moved], vectors)
        for column in (self.values, self.lengths, self.filled):
            if len(column) > slot_count:
                column.replace(column.values[:slot_count])

    def mean(self) -> Array:
        """The mean of the unit vectors, shrunk toward zero while there are too few to trust it."""
        return (self.total.values[:-1] / (self.count + _PRIOR_VECTORS)).astype(np.float32)

    def units(self, slots: Array) -> Array:
        """The vectors in these slots, as floats scaled to length 1."""
        return unit(self.values.values[slots])

    def bits_of(self, slots: Array) -> Array:
        """The sign bits of these slots, as [64-bit word, slot], for scanning them repeatedly."""
        word_count = self.bits.values.shape[1]
        first_words = slots // _BLOCK_SLOTS * word_count * _BLOCK_SLOTS + slots % _BLOCK_SLOTS
        positions = first_words + _BLOCK_SLOTS * np.arange(word_count)[:, None]
        return np.asarray(self.bits.values.take(positions))

    def nearest(self, vector: Array, count: int, excluded: Array | None = None) -> Array:
        """The slots of the `count` vectors with the smallest `distances`, nearest first."""
        return nearest_k(self.distances(vector, excluded), count)

    def distances(self, vector: Array, excluded: Array | None = None) -> Array:
        """For each slot, how many of its sign bits differ from `vector`'s: the Hamming distance.

        A slot that is empty, or is true in the mask `excluded`, gets the distance `_EXCLUDED`.
        """
        # Repeating the query's bits for each slot of a block is faster than numpy's broadcasting.
        query_bits = sign_bits(vector)[:, None].repeat(_BLOCK_SLOTS, axis=1)
        bits = self.bits.values
        by_block = np.empty((len(bits), _BLOCK_SLOTS), dtype=np.uint16)

        def scan(first_block: int) -> None:
            end_block = min(first_block + _BLOCKS_PER_TASK, len(bits))
            for start in range(first_block, end_block, _BLOCKS_PER_STEP):
                blocks = slice(start, start + _BLOCKS_PER_STEP)
                differing = np.bitwise_count(bits[blocks] ^ query_bits)
                np.add.reduce(differing, axis=1, dtype=np.uint16, out=by_block[blocks])

        on_all_cores(scan, range(0, len(bits), _BLOCKS_PER_TASK))
        distances = by_block.reshape(-1)[: len(self.filled)]
        # `_EXCLUDED` has every bit set, so OR-ing with it overwrites a distance.
        if self.count < len(distances):
            distances |= ~self.filled.values * _EXCLUDED
        if excluded is not None:
            distances |= excluded * _EXCLUDED
        return distances


def nearest_k(distances: Array, count: int) -> Array:
    """The slots of the `count` smallest distances, smallest first, never an excluded slot.

    Sorting all distances is slow. So a sample gives a cutoff, and only those within it are sorted.
    """
    # For uint16, "stable" is a radix sort, which stays fast when many values are equal.
    sample = np.sort(distances[::SAMPLE_STRIDE], kind="stable")
    # Aim for over twice as many slots as are needed, so that one pass is nearly always enough.
    cutoff_rank = 2 * count // SAMPLE_STRIDE + 8
    while True:
        cutoff = sample[cutoff_rank] if cutoff_rank < len(sample) else _EXCLUDED
        slots = np.flatnonzero(distances <= min(cutoff, _EXCLUDED - 1))
        if len(slots) >= count or cutoff == _EXCLUDED:
            return slots[distances[slots].argsort(kind="stable")[:count]]
        cutoff_rank *= 2
