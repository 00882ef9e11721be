"""The states found so far, and which of them wait to be expanded.

A hash table leads from a packed discrete state, its *key*, to a list of *nodes*, each with a zone
that no other in the list simulates.

Threads need no locks. The table, keys, nodes and pool are common to their stores, but the digest of
a key names the one thread that may touch its part of the table, its nodes and their zones.
"""

import numpy as np

from checker.engine.kernels import queues
from checker.engine.kernels.hashing import digest_of_key
from checker.engine.kernels.jit import entry, kernel
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.pool import Pool, release, unshare
from checker.engine.kernels.queues import Queue
from checker.engine.kernels.struct import Array, Struct, array, integer, part, record, setting
from checker.engine.kernels.views import prefetch

# `quiet` counts the silent moves in a row that led to the node. The `next` of a COVERED node is
# the one that covered it.
NODE = record("state parent move next zone outline", quiet=np.int16, flags=np.int16)
# An arc says which clocks it resets, bounds from above, and needs to be at least one tick.
ARC = record("source target move", resets=np.int64, bounded=np.int64, lifted=np.int64)

# NODE.flags. Time can pass for ever in an ENDLESS node, and not at all in a STILL one. A SCORED
# node meets some goal's condition. A PASSING one is forgotten once it has been expanded.
# No zone can cover an UNSURPASSED one, and an optional edge led to a WHIM.
EXPANDED, COVERED, WIDENED, IN_REGION, ENDLESS, STILL, SCORED = (1 << k for k in range(7))
MERGED, UNMERGEABLE, PASSING, UNSURPASSED, ACCELERATED, WHIM = (1 << k for k in range(7, 13))
COVERING_FIRST, BREADTH_FIRST, CALM_FIRST, DEPTH_FIRST, RANDOM, STROLL = range(6)  # Store.order
NOTHING, UNIONS, NEIGHBOURS, EVERYTHING = range(4)  # Store.merging: see `merging`

PAGE = 1024  # slots of the table. A probe stays within one.
PAGE_KINDS = 256  # that are shared out among the threads
VACANT = 0
_CALM_VISITS = 32  # after which a WHIM gets a turn, even if there is no end to the others


class Store(Struct):
    """Each of `state_count`, `node_count` and their ends marks the range that this thread fills."""

    table: Array = array(np.uint32)  # 1 + a state, and above that some bits of its digest
    keys: Array = array(np.int64, 2)  # each followed by its first node
    nodes: Array = array(NODE)
    pool: Pool = part(Pool)
    seen: Array = array(np.uint8)  # in place of table and lists, for bitstate hashing
    state_count: int = integer()
    state_end: int = setting()
    node_count: int = integer()
    node_end: int = setting()
    spare_node: int = integer()
    ahead: Queue = part(Queue)  # served before the other
    behind: Queue = part(Queue)
    arcs: Array = array(ARC)
    arc_count: int = integer()
    current: int = integer()  # the node being expanded, or NONE
    retiring: int = integer()  # the node whose successors are being admitted, or NONE
    started: int = integer()
    discrete: int = integer()
    stored: int = integer()
    visited: int = integer()
    overtaken: int = integer()  # expanded nodes that were covered later
    credit: int = integer()  # for attempts to unite zones
    thread: int = setting()
    threads: int = setting()
    order: int = setting()
    expand_covered: int = setting()  # keeps breadth-first traces shortest
    confined: int = setting()  # nodes outside the region are not expanded
    covers_in_region: int = setting()  # then arcs may lead to larger zones, and prove no cycle
    batches: int = setting()  # whether the letters of several nodes may be admitted together
    merging: int = setting()
    accelerates: int = setting()  # see `acceleration`
    keeps_zones: int = setting()  # of expanded nodes, while they are on a list
    keeps_parents: int = setting()  # for ever, since a replay may need them to list their moves
    forgets: int = setting()  # nodes that no recurring edge led to
    mirrors: int = setting()  # whether interchangeable members are sorted
    trail: Array = array(np.int64, 2)  # if any, the only sorted keys that may be visited
    minimal: int = setting()  # the form of zones: see `packing`
    recall: int = setting()  # how many of a state's newest zones a new one is compared with
    patience: int = setting()  # silent steps before an idle cycle is folded, or NONE for never


@kernel
def owner(store: Store, digest: int) -> int:
    return (digest & (PAGE * PAGE_KINDS - 1)) * store.threads // (PAGE * PAGE_KINDS)


@kernel
def key_words(store: Store) -> int:
    return int(store.keys.shape[1] - 1)


@kernel
def first_node(store: Store, state: int) -> int:
    return int(store.keys[state, key_words(store)])


@kernel
def link(store: Store, state: int, previous: int, node: int) -> None:
    if previous == NONE:
        store.keys[state, key_words(store)] = node
    else:
        store.nodes[previous].next = node


@kernel
def _tag(store: Store, digest: int) -> int:
    return (digest >> 32) & (2**32 - len(store.table))


@kernel
def _tagged_slot(store: Store, digest: int, slot: int) -> int:
    """The first from this one on that is vacant or has the digest's tag."""
    tag = _tag(store, digest)
    while store.table[slot] != VACANT and store.table[slot] ^ tag >= len(store.table):
        slot = _after(slot)
    return slot


@kernel
def _after(slot: int) -> int:
    return (slot & -PAGE) | ((slot + 1) & (PAGE - 1))


@kernel
def _state_in(store: Store, slot: int) -> int:
    return int(store.table[slot] & (len(store.table) - 1)) - 1


@kernel
def likely_state(store: Store, digest: int) -> int:
    return _state_in(store, _tagged_slot(store, digest, digest & (len(store.table) - 1)))


@kernel
def _slot_of(store: Store, key: Array, digest: int) -> int:
    """Where the key is in the table, or else the free slot where it belongs."""
    slot = digest & (len(store.table) - 1)
    while True:
        slot = _tagged_slot(store, digest, slot)
        state, difference = _state_in(store, slot), 0
        for word in range(0 if state == NONE else key_words(store)):
            difference |= store.keys[state, word] ^ key[word]
        if difference == 0:
            return slot
        slot = _after(slot)


@kernel
def set_state(store: Store, state: int, key: Array) -> None:
    for word in range(key_words(store)):
        store.keys[state, word] = key[word]
    link(store, state, NONE, NONE)


@kernel
def new_state(store: Store, key: Array) -> int:
    set_state(store, store.state_count, key)
    store.state_count += 1
    return store.state_count - 1


@kernel
def intern_state(store: Store, key: Array, digest: int) -> int:
    slot = _slot_of(store, key, digest)
    if store.table[slot] == VACANT:
        store.table[slot] = _tag(store, digest) | (new_state(store, key) + 1)
        store.discrete += 1
    return _state_in(store, slot)


@entry
def rehash(store: Store, begin: int, end: int) -> None:
    """Enters those of a range of states that this thread owns into a new table."""
    ahead = 16
    for state in range(begin - ahead, end):
        if state + ahead < end:
            digest = digest_of_key(store.keys[state + ahead], key_words(store))
            if owner(store, digest) == store.thread:
                prefetch(store.table, digest & (len(store.table) - 1))
        if state >= begin:
            digest = digest_of_key(store.keys[state], key_words(store))
            if owner(store, digest) == store.thread:
                slot = _slot_of(store, store.keys[state], digest)
                store.table[slot] = _tag(store, digest) | (state + 1)


@entry
def find_owners(store: Store, states: Array) -> None:
    """Replaces each state by the thread that owns it."""
    for k in range(len(states)):
        states[k] = owner(store, digest_of_key(store.keys[states[k]], key_words(store)))


@kernel
def drop_zone(store: Store, node: int) -> None:
    zone = store.nodes[node].zone
    if zone != NONE:
        release(store.pool, zone, store.pool.blocks[zone, 0])
        store.nodes[node].zone = NONE


@kernel
def unlist(store: Store, previous: int, node: int, outline_blocks: int) -> None:
    old = store.nodes[node]
    link(store, old.state, previous, old.next)
    unshare(store.pool, old.outline, outline_blocks)
    store.stored -= 1


@kernel
def dequeue(store: Store) -> int:
    while store.ahead.count + store.behind.count > 0:
        is_due = store.order == CALM_FIRST and store.visited % _CALM_VISITS == 0
        is_behind = store.ahead.count == 0 or (is_due and store.behind.count > 0)
        queue = store.behind if is_behind else store.ahead
        node = queues.take(queue)
        if queue.count > 4:
            _fetch_ahead(store, queue)
        if not store.nodes[node].flags & COVERED:
            return node
    return NONE


@kernel
def _fetch_ahead(store: Store, queue: Queue) -> None:
    prefetch(store.nodes, queue.ring[queues.place(queue, 4)])
    soon = store.nodes[queue.ring[queues.place(queue, 1)]]
    prefetch(store.keys, soon.state)
    prefetch(store.pool.blocks, max(soon.zone, 0))
    following = store.nodes[queue.ring[queue.start]].zone
    for block in range(2, 0 if following == NONE else store.pool.blocks[following, 0], 2):
        prefetch(store.pool.blocks, following + block)
