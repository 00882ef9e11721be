"""The states found so far, and which of them wait to be expanded.

A hash table leads from a packed discrete state, its *key*, to a list of *nodes*, each with a zone
that no other in the list simulates.
"""

import numpy as np

from checker.engine.kernels import dbm
from checker.engine.kernels.jit import entry, kernel
from checker.engine.kernels.layout import NONE, Frame, OutOfRoom, Work
from checker.engine.kernels.struct import Array, Struct, array, integer, record, square

NODE = record("state parent move next quiet flags", zone=np.int64)
# An arc says which clocks it resets, bounds from above, and needs to be at least one tick.
ARC = record("source target move", resets=np.int64, bounded=np.int64, lifted=np.int64)
FINDING = record("node size clock", score=np.int64)

# NODE.flags. Time can pass for ever in an ENDLESS node, and not at all in a STILL one. A SCORED
# node meets some goal's condition.
EXPANDED, COVERED, WIDENED, IN_REGION, ENDLESS, STILL, SCORED = (1 << k for k in range(7))
COVERING_FIRST, BREADTH_FIRST, DEPTH_FIRST, RANDOM = range(4)  # Store.order
NO_SCORE = -(2**62)


class Store(Struct):
    table: Array = array(np.int32)  # its length is a power of two
    keys: Array = array(np.int64, 2)
    heads: Array = array(np.int32)
    state_count: int = integer()
    nodes: Array = array(NODE)
    node_count: int = integer()
    covered_count: int = integer()
    pool: Array = array(np.int32)
    pool_count: int = integer()
    spare: Array = array(np.int32)  # by zone size: covered nodes whose zone may be overwritten
    queue: Array = array(np.int32)  # a ring whose length is a power of two
    queue_start: int = integer()
    queue_count: int = integer()
    arcs: Array = array(ARC)
    arc_count: int = integer()
    findings: Array = array(FINDING)  # the best node for each goal
    finding_zones: Array = array(np.int64, 2)
    finding_clocks: Array = array(np.int32, 2)
    current: int = integer()  # the node being expanded, or NONE
    started: int = integer()
    visited: int = integer()
    order: int = integer()
    seed: int = integer()
    expand_covered: int = integer()  # keeps breadth-first traces shortest
    confined: int = integer()  # nodes outside the region are not expanded
    covers_in_region: int = integer()  # then arcs may lead to larger zones, and prove no cycle
    merges: int = integer()  # an over-approximation: zones that touch are joined
    keeps_parents: int = integer()  # their zones, which a replay may need to list their moves
    recall: int = integer()  # how many of a state's newest zones a new one is compared with
    patience: int = integer()  # silent steps before an idle cycle is folded, or NONE for never


@kernel
def mix(digest: int, word: int) -> int:
    digest = (digest ^ word) * 0x2545F4914F6CDD1D
    digest = (digest ^ ((digest >> 32) & 0xFFFFFFFF)) * 0x2545F4914F6CDD1D
    return digest ^ ((digest >> 29) & 0x7FFFFFFFF)


@kernel
def _slot_of(store: Store, key: Array) -> int:
    """Where the key is in the table, or else the free slot where it belongs."""
    digest = 0
    for word in range(len(key)):
        digest = mix(digest, key[word])
    while True:
        slot = digest & (len(store.table) - 1)
        state = store.table[slot]
        if state == NONE:
            return slot
        difference = 0
        for word in range(len(key)):
            difference |= store.keys[state, word] ^ key[word]
        if difference == 0:
            return slot
        digest += 1


@entry
def rehash(store: Store) -> None:
    """Fills an empty table."""
    for state in range(store.state_count):
        store.table[_slot_of(store, store.keys[state])] = state


@kernel
def intern_state(store: Store, key: Array) -> int:
    slot = _slot_of(store, key)
    if store.table[slot] == NONE:
        state = store.state_count
        if state == len(store.heads):
            raise OutOfRoom
        for word in range(len(key)):
            store.keys[state, word] = key[word]
        store.heads[state] = NONE
        store.table[slot] = state
        store.state_count += 1
    return int(store.table[slot])


@kernel
def find_cover(store: Store, work: Work, frame: Frame, state: int, zone: Array, exact: bool) -> int:
    """A node of this state that simulates the zone and, if `exact`, is simulated by it."""
    node = int(store.heads[state])
    if node == NONE:
        return NONE
    demands = square(work.demands, frame.size)
    dbm.demands(zone, frame.lower, frame.upper, demands)
    for _ in range(store.recall):
        stored = square(store.pool, frame.size, store.nodes[node].zone)
        if dbm.includes(stored, demands) and (
            not exact or dbm.simulates(zone, stored, frame.lower, frame.upper)
        ):
            return node
        node = store.nodes[node].next
        if node == NONE:
            break
    return NONE


@kernel
def absorb_neighbours(store: Store, state: int, zone: Array) -> bool:
    """Widens the zone over those of the state that touch it. True if there was one."""
    node, widened = int(store.heads[state]), False
    while node != NONE:
        stored = square(store.pool, len(zone), store.nodes[node].zone)
        if dbm.touches(zone, stored):
            dbm.join(zone, stored)
            widened = True
        node = store.nodes[node].next
    return widened


@kernel
def drop_covered(store: Store, frame: Frame, state: int, zone: Array) -> bool:
    """Takes the nodes that the zone simulates off the list. True if one had been expanded."""
    previous, node = NONE, int(store.heads[state])
    overtakes = False
    for _ in range(store.recall):
        if node == NONE:
            break
        old = store.nodes[node]
        following = old.next
        if dbm.simulates(zone, square(store.pool, frame.size, old.zone), frame.lower, frame.upper):
            if previous == NONE:
                store.heads[state] = following
            else:
                store.nodes[previous].next = following
            overtakes |= (old.flags & EXPANDED) != 0
            store.covered_count += 1
            if not store.expand_covered:
                old.flags |= COVERED
            if old.flags & COVERED and not (store.keeps_parents and old.flags & EXPANDED):
                old.next, store.spare[frame.size] = store.spare[frame.size], node
        else:
            previous = node
        node = following
    return overtakes


@kernel
def check_room(store: Store, size: int) -> None:
    """Called before a step that must not be left half done."""
    if (
        store.node_count == len(store.nodes)
        or store.pool_count + size * size > len(store.pool)
        or store.queue_count == len(store.queue)
        or store.arc_count == len(store.arcs)
    ):
        raise OutOfRoom


@kernel
def add_node(store: Store, state: int, zone: Array) -> int:
    node = store.nodes[store.node_count]
    spare = store.spare[len(zone)]
    if spare == NONE:
        node.zone = store.pool_count
        store.pool_count += zone.size
    else:
        node.zone, store.spare[len(zone)] = store.nodes[spare].zone, store.nodes[spare].next
    dbm.copy(zone, square(store.pool, len(zone), node.zone))
    node.state, node.next = state, store.heads[state]
    store.heads[state] = store.node_count
    store.node_count += 1
    return store.node_count - 1


@kernel
def enqueue(store: Store, node: int, first: bool) -> None:
    mask = len(store.queue) - 1
    if first:
        store.queue_start = (store.queue_start - 1) & mask
    store.queue[(store.queue_start + (0 if first else store.queue_count)) & mask] = node
    store.queue_count += 1


@kernel
def dequeue(store: Store) -> int:
    while store.queue_count > 0:
        node = int(store.queue[store.queue_start])
        store.queue_start = (store.queue_start + 1) & (len(store.queue) - 1)
        store.queue_count -= 1
        if not store.nodes[node].flags & COVERED:
            return node
    return NONE


@kernel
def order_front(store: Store, count: int) -> None:
    """Shuffles the newest nodes or, depth first, puts one that ends a silence before the rest."""
    mask = len(store.queue) - 1
    for k in range(1, count):
        one, other = (store.queue_start + k) & mask, store.queue_start
        if store.order == RANDOM:
            store.seed = mix(store.seed, k)
            other = (other + store.seed % (k + 1)) & mask
        elif store.nodes[store.queue[other]].quiet <= store.nodes[store.queue[one]].quiet:
            continue
        store.queue[one], store.queue[other] = store.queue[other], store.queue[one]
