"""Zones as they wait to be expanded: 32-bit entries in a run of blocks.

The run starts with its number of blocks. All entries follow or, in the minimal form of Larsen,
Larsson, Pettersson and Yi, a count and then just those from which the rest can be derived.
"""

import numpy as np

from checker.engine.kernels import dbm
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import LANES, load, put, spread
from checker.engine.kernels.struct import Array
from checker.engine.kernels.views import entries


@kernel
def most_blocks(size: int) -> int:
    """Enough for a zone in either form, or for its outline, and for the lanes that spill."""
    return (2 * size * size + 2) // LANES + 2


@kernel
def write_zone(zone: Array, blocks: Array, first: int, minimal: int) -> int:
    """Returns the number of blocks."""
    packed, length = entries(blocks, first, np.int32), len(zone) ** 2
    if minimal:
        length = _write_minimal(zone, packed)
    else:
        for i in range(len(zone)):
            for j in range(0, len(zone), LANES):
                put(packed, i * len(zone) + j, load(zone, (i, j)))
    packed[0] = (length + LANES - 1) // LANES
    return int(packed[0])


@kernel
def read_zone(blocks: Array, first: int, zone: Array, minimal: int) -> None:
    packed = entries(blocks, first, np.int32)
    for i in range(len(zone)):
        for j in range(0, len(zone), LANES):
            row = spread(dbm.INFINITY) if minimal else load(packed, i * len(zone) + j)
            put(zone, (i, j), row)
        zone[i, i] = dbm.ZERO
    if minimal:
        for k in range(2, packed[1], 2):
            zone[packed[k] >> 16, packed[k] & 0xFFFF] = packed[k + 1]
        dbm.close(zone)


@kernel
def _write_minimal(zone: Array, packed: Array) -> int:
    length = 2
    for i in range(len(zone)):
        for j in range(len(zone)):
            if i != j and not dbm.is_implied(zone, i, j):
                packed[length], packed[length + 1] = i << 16 | j, zone[i, j]
                length += 2
    packed[1] = length
    return length
