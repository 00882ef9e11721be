"""Zones as they wait to be expanded, in a run of blocks.

Two 32-bit words give the number of blocks and the form. Either all entries follow, in as few bytes
as the largest needs, or the minimal form of Larsen, Larsson, Pettersson and Yi: just the entries
from which the rest can be derived, each after its row and column.
"""

import numpy as np

from checker.engine.kernels import dbm
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import BLOCK_BYTES, LANES, load, put, where
from checker.engine.kernels.struct import Array
from checker.engine.kernels.views import entries

_HEADER_BYTES = 8
_MINIMAL = 0  # any other form is the bytes of an entry
_END = -1


@kernel
def most_blocks(size: int) -> int:
    """Enough for a zone in any form, or for its outline, and for the lanes that spill."""
    return (2 * size * size + 3) // LANES + 2


@kernel
def write_zone(zone: Array, blocks: Array, first: int, minimal: int) -> int:
    """Returns the number of blocks."""
    largest = dbm.magnitude(zone)
    if minimal:
        form, length = _MINIMAL, _write_minimal(zone, entries(blocks, first, np.int32))
    elif largest < 2**7 - 1:
        form, length = 1, _write(zone, entries(blocks, first, np.int8))
    elif largest < 2**15 - 1:
        form, length = 2, _write(zone, entries(blocks, first, np.int16))
    else:
        form, length = 4, _write(zone, entries(blocks, first, np.int32))
    blocks[first, 0], blocks[first, 1] = (length + BLOCK_BYTES - 1) // BLOCK_BYTES, form
    return int(blocks[first, 0])


@kernel
def read_zone(blocks: Array, first: int, zone: Array) -> None:
    form = blocks[first, 1]
    if form == _MINIMAL:
        _read_minimal(entries(blocks, first, np.int32), zone)
    elif form == 1:
        _read(entries(blocks, first, np.int8), zone)
    elif form == 2:
        _read(entries(blocks, first, np.int16), zone)
    else:
        _read(entries(blocks, first, np.int32), zone)


@kernel
def _write(zone: Array, packed: Array) -> int:
    """Returns the number of bytes. The type's largest value stands for infinity."""
    start, largest = _HEADER_BYTES // packed.itemsize, (1 << (8 * packed.itemsize - 1)) - 1
    for i in range(len(zone)):
        for j in range(0, len(zone), LANES):
            put(packed, start + i * len(zone) + j, min(load(zone, (i, j)), largest))
    return int(_HEADER_BYTES + len(zone) * len(zone) * packed.itemsize)


@kernel
def _read(packed: Array, zone: Array) -> None:
    start, largest = _HEADER_BYTES // packed.itemsize, (1 << (8 * packed.itemsize - 1)) - 1
    for i in range(len(zone)):
        for j in range(0, len(zone), LANES):
            bounds = load(packed, start + i * len(zone) + j)
            put(zone, (i, j), where(bounds == largest, dbm.INFINITY, bounds))


@kernel
def _write_minimal(zone: Array, packed: Array) -> int:
    k = _HEADER_BYTES // packed.itemsize
    for i in range(len(zone)):
        for j in range(len(zone)):
            if i != j and not dbm.is_implied(zone, i, j):
                packed[k], packed[k + 1] = i << 16 | j, zone[i, j]
                k += 2
    packed[k] = _END
    return int((k + 1) * packed.itemsize)


@kernel
def _read_minimal(packed: Array, zone: Array) -> None:
    for i in range(len(zone)):
        for j in range(len(zone)):
            zone[i, j] = dbm.ZERO if i == j else dbm.INFINITY
    k = _HEADER_BYTES // packed.itemsize
    while packed[k] != _END:
        zone[packed[k] >> 16, packed[k] & 0xFFFF] = packed[k + 1]
        k += 2
    dbm.close(zone)
