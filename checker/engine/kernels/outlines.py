"""What is remembered of a zone once it has been expanded.

An *outline* lists a zone's `dbm.demand`s. They tell in both directions whether zones of one state
simulate each other, and are bounded by the model's constants: one or two bytes an entry mostly do,
and 32 bytes are compared at once. The rows of clocks without an L bound say nothing, and are left
out.
"""

import numpy as np

from checker.engine.kernels import dbm
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import BLOCK_BYTES, LANES, exceeds, load, put
from checker.engine.kernels.layout import Frame
from checker.engine.kernels.struct import Array
from checker.engine.kernels.views import entries

SAME, LARGER, SMALLER, APART = range(4)  # APART is LARGER | SMALLER


def entry_bytes(largest_limit: int) -> int:
    return next(size for size in (1, 2, 4) if 2 * largest_limit + 2 < 2 ** (8 * size - 1))


@kernel
def outline_blocks(frame: Frame, entry_bytes: int) -> int:
    rows = 0
    for i in range(frame.size):
        rows += frame.lower[i] >= 0
    return (rows * frame.size * entry_bytes + BLOCK_BYTES - 1) // BLOCK_BYTES


@kernel
def write_outline(frame: Frame, zone: Array, blocks: Array, first: int, entry_bytes: int) -> int:
    """Returns its number of blocks, and spoils the one after them."""
    if entry_bytes == 1:
        return _write(frame, zone, entries(blocks, first, np.int8))
    if entry_bytes == 2:
        return _write(frame, zone, entries(blocks, first, np.int16))
    return _write(frame, zone, entries(blocks, first, np.int32))


@kernel
def _write(frame: Frame, zone: Array, outline: Array) -> int:
    lowest, length = -(1 << (8 * outline.itemsize - 1)), 0
    for i in range(len(zone)):
        if frame.lower[i] >= 0:
            for j in range(0, len(zone), LANES):
                bounds, least, upper = load(zone, (i, j)), load(zone, (0, j)), load(frame.upper, j)
                demands = dbm.demand(bounds, least, frame.lower[i], upper)
                put(outline, length + j, max(demands, lowest))
            length += len(zone)
    for k in range(length, length + BLOCK_BYTES // outline.itemsize, LANES):
        put(outline, k, lowest)
    return (length * outline.itemsize + BLOCK_BYTES - 1) // BLOCK_BYTES


@kernel
def compare(blocks: Array, first: int, others: Array, other: int, count: int, size: int) -> int:
    """How the first outline relates to the other. Their entries take `size` bytes."""
    if size == 1:
        return _compare(entries(blocks, first, np.int8), entries(others, other, np.int8), count)
    if size == 2:
        return _compare(entries(blocks, first, np.int16), entries(others, other, np.int16), count)
    return _compare(entries(blocks, first, np.int32), entries(others, other, np.int32), count)


@kernel
def _compare(outline: Array, other: Array, count: int) -> int:
    relation = SAME
    for block in range(count):
        k = block * (BLOCK_BYTES // outline.itemsize)
        relation |= exceeds(outline, other, k) * LARGER | exceeds(other, outline, k) * SMALLER
        if relation == APART:
            break
    return relation
