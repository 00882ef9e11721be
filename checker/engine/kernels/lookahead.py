"""Asks for the memory that a batch of letters will need.

Admitting a letter follows a chain from the table to a key, a node and an outline, and in a large
store each link is a cache miss. Taking one link for all the letters at a time overlaps the waits.
"""

from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.letters import Box
from checker.engine.kernels.store import Store, first_node, likely_state, owner
from checker.engine.kernels.struct import Array
from checker.engine.kernels.views import prefetch

BATCH = 64
CACHED_NODES = 20_000  # a smaller store gains nothing


@kernel
def fetch_for(store: Store, box: Box, begin: int, found: Array) -> None:
    """`found` is scratch, for each letter's state and then its node."""
    count = min(BATCH, box.count - begin)
    for k in range(count):
        digest = box.letters[begin + k].digest
        if owner(store, digest) == store.thread:
            prefetch(store.table, digest & (len(store.table) - 1))
            prefetch(box.keys, begin + k)
    for k in range(count):
        letter, found[k] = box.letters[begin + k], NONE
        if owner(store, letter.digest) == store.thread:
            found[k] = likely_state(store, letter.digest)
            prefetch(store.keys, max(found[k], 0))
            if store.threads > 1:  # another core may have written the letter
                _fetch_blocks(box.blocks, letter.outline, letter.end - letter.outline)
    for k in range(count):
        if found[k] != NONE:
            found[k] = first_node(store, found[k])
            prefetch(store.nodes, max(found[k], 0))
    for k in range(count):
        if found[k] != NONE:
            length = box.letters[begin + k].zone - box.letters[begin + k].outline
            _fetch_blocks(store.pool.blocks, store.nodes[found[k]].outline, length)


@kernel
def _fetch_blocks(blocks: Array, first: int, count: int) -> None:
    for block in range(first, first + count, 2):  # two to a cache line
        prefetch(blocks, block)
