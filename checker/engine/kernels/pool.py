"""Memory for zones and outlines, in runs of 32-byte blocks that are handed out and taken back."""

import numpy as np

from checker.engine.kernels.hashing import digest_of_blocks
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import load, put
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.outlines import SAME, compare
from checker.engine.kernels.struct import Array, Struct, array, integer, record

RECENT = record("first count")
FOR_EVER = 255  # uses that are no longer counted


class Pool(Struct):
    """Threads have the blocks in common, and each hands out its own range of them."""

    blocks: Array = array(np.int32, 2)
    uses: Array = array(np.uint8)  # of the shared run that starts at a block
    count: int = integer()
    end: int = integer()
    spare: Array = array(np.int32)  # by length: a free run, which starts with the next one's place
    recent: Array = array(RECENT)  # by digest: runs that may be shared


@kernel
def keep(pool: Pool, blocks: Array, first: int, count: int) -> int:
    """Copies a run into the pool, which must have room, and returns its place."""
    place = int(pool.spare[count])
    if place == NONE:
        place = pool.count
        pool.count += count
    else:
        pool.spare[count] = pool.blocks[place, 0]
    for k in range(count):
        put(pool.blocks, place + k, load(blocks, first + k))
    return place


@kernel
def release(pool: Pool, place: int, count: int) -> None:
    pool.blocks[place, 0], pool.spare[count] = pool.spare[count], place


@kernel
def share(pool: Pool, blocks: Array, first: int, count: int) -> int:
    """As `keep`, unless the same run has been kept lately."""
    recent = pool.recent[digest_of_blocks(blocks, first, count) & (len(pool.recent) - 1)]
    known = len(pool.recent) > 1 and recent.count == count and pool.uses[recent.first] != 0
    if not (known and compare(pool.blocks, recent.first, blocks, first, count, 1) == SAME):
        recent.first, recent.count = keep(pool, blocks, first, count), count
    if pool.uses[recent.first] != FOR_EVER:
        pool.uses[recent.first] += 1
    return int(recent.first)


@kernel
def unshare(pool: Pool, place: int, count: int) -> None:
    if pool.uses[place] != FOR_EVER:
        pool.uses[place] -= 1
        if pool.uses[place] == 0:
            release(pool, place, count)
