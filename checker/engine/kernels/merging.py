"""Replaces several zones of one state by the smallest zone around them, their *hull*.

UNIONS does so only if the hull adds nothing, as when independent steps were taken in every order.
NEIGHBOURS joins the zones that touch, and EVERYTHING is the convex-hull approximation. In each case
the hull inherits one node's parent, so a path through it may turn out to have no concrete times.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.acceleration import accelerate
from checker.engine.kernels.differences import begin_subtraction, next_remainder, push_zone
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import square
from checker.engine.kernels.layout import NONE, Tables, Work
from checker.engine.kernels.letters import Mail, post
from checker.engine.kernels.packing import read_zone
from checker.engine.kernels.store import (
    ACCELERATED,
    EXPANDED,
    MERGED,
    NEIGHBOURS,
    UNIONS,
    UNMERGEABLE,
    Store,
    first_node,
)

# Failed attempts at a union may take a small share of the search. The unit is one cut.
_CUTS_PER_ZONE = 256
_REWARD = 64
_VISITS_PER_CUT = 8


@kernel
def merge(net: Tables, work: Work, store: Store, mail: Mail) -> bool:
    """Posts a hull around the source's zone, if there is one worth having."""
    node, source = store.nodes[store.current], work.source
    newest = store.nodes[first_node(store, node.state)]
    is_alone = newest.next == NONE and not store.accelerates
    if is_alone or node.flags & MERGED or newest.flags & UNMERGEABLE:
        return False
    if store.merging == UNIONS and store.credit + store.visited // _VISITS_PER_CUT < 0:
        return False
    hull = square(work.guarded, source.size)
    count = _join_all(work, store)
    leaps = store.accelerates != 0 and accelerate(net, work, store, hull)
    if leaps or (count > 1 and (store.merging != UNIONS or _adds_nothing(work, store, count))):
        letter = post(net, store, mail, work.source_key, source, hull)
        letter["parent"], letter["move"], letter["quiet"] = node.parent, node.move, node.quiet
        node.flags |= MERGED
        letter["flags"] = node.flags & ~EXPANDED | ACCELERATED * leaps
        return True
    if store.merging == UNIONS:
        newest.flags |= UNMERGEABLE
    return False


@kernel
def _join_all(work: Work, store: Store) -> int:
    """Leaves the hull in `work.guarded`, and returns of how many zones it is."""
    source = work.source
    hull, other = square(work.guarded, source.size), square(work.piece, source.size)
    dbm.copy(square(source.zone, source.size), hull)
    node, count, work.stack_count = first_node(store, store.nodes[store.current].state), 0, 0
    while node != NONE:
        if store.nodes[node].zone != NONE:
            read_zone(store.pool.blocks, store.nodes[node].zone, other)
            if store.merging != NEIGHBOURS or dbm.touches(hull, other):
                dbm.join(hull, other)
                count += 1
            if store.merging == UNIONS:
                push_zone(work, source, other)
        node = store.nodes[node].next
    return count


@kernel
def _adds_nothing(work: Work, store: Store, count: int) -> bool:
    source, allowance = work.source, _CUTS_PER_ZONE * count
    begin_subtraction(work, source, square(work.guarded, source.size), allowance)
    if next_remainder(work, source, square(work.piece, source.size)):
        store.credit -= count + allowance - work.allowance
        return False
    store.credit += _REWARD * count - (allowance - work.allowance)
    return True
