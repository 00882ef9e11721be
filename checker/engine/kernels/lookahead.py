"""Asks for the memory that a batch of letters will need.

Admitting a letter follows a chain from the table to a key, a node and an outline, and in a large
store each link is a cache miss. Taking one link for all the letters at a time overlaps the waits.
"""

from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.letters import Box
from checker.engine.kernels.store import Store, first_node, likely_state, owner
from checker.engine.kernels.views import prefetch

BATCH = 64
CACHED_NODES = 20_000  # a smaller store gains nothing


@kernel
def fetch_for(store: Store, box: Box, begin: int) -> None:
    for link in range(4):
        for k in range(begin, min(begin + BATCH, box.count)):
            if owner(store, box.letters[k].digest) == store.thread:
                _fetch_link(store, box, k, link)


@kernel
def _fetch_link(store: Store, box: Box, k: int, link: int) -> None:
    letter = box.letters[k]
    if link == 0:
        prefetch(store.table, letter.digest & (len(store.table) - 1))
        prefetch(box.keys, k)
        return
    state = likely_state(store, letter.digest)
    if link == 1:
        for block in range(letter.outline, letter.end if state == NONE else letter.zone, 2):
            prefetch(box.blocks, block)  # another core may have written it
    if state == NONE:
        return
    if link == 1:
        prefetch(store.keys, state)
    elif link == 2:
        prefetch(store.nodes, max(first_node(store, state), 0))
    else:
        outline = store.nodes[max(first_node(store, state), 0)].outline
        for block in range(0, letter.zone - letter.outline, 2):
            prefetch(store.pool.blocks, outline + block)
