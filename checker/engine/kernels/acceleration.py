"""Guesses where a cycle leads, in place of going round it for as long as some clock can grow.

A task that polls with a Wait, or blinks a lamp, comes back to the same state again and again while
a two-minute timer runs. After a few laps, each bound that grew during the last lap is dropped. The
invariants still hold the clocks, and with them all clocks that have kept their distance.

This only ever widens a zone, so a wrong guess can cost precision but never soundness.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.frames import constrain_all
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import square
from checker.engine.kernels.layout import NONE, Tables, Work
from checker.engine.kernels.packing import read_zone
from checker.engine.kernels.store import Store
from checker.engine.kernels.struct import Array
from checker.engine.kernels.watches import push_invariants

_LAPS = 3
_LOOK_BACK = 400  # steps


@kernel
def accelerate(net: Tables, work: Work, store: Store, zone: Array) -> bool:
    """Widens a canonical zone of the current node's state, and says whether it dropped a bound."""
    lap_before = _lap_before(store)
    if lap_before == NONE or store.nodes[lap_before].zone == NONE:
        return False
    before = square(work.piece, len(zone))
    read_zone(store.pool.blocks, store.nodes[lap_before].zone, before)
    grew = False
    for i in range(1, len(zone)):
        for j in range(len(zone)):
            if before[i, j] < zone[i, j] < dbm.INFINITY:
                zone[i, j], grew = dbm.INFINITY, True
    if grew:
        dbm.join(zone, before)
        dbm.close(zone)
        work.bound_count = 0
        push_invariants(net, work, True)
        constrain_all(work, work.source, zone, 0, work.bound_count)
    return grew


@kernel
def _lap_before(store: Store) -> int:
    """The current node's latest ancestor with the same state, if it has enough of those."""
    state, node = store.nodes[store.current].state, store.nodes[store.current].parent
    latest, laps = NONE, 0
    for _ in range(_LOOK_BACK):
        if node == NONE:
            break
        if store.nodes[node].state == state:
            latest, laps = node if latest == NONE else latest, laps + 1
            if laps == _LAPS:
                return latest
        node = store.nodes[node].parent
    return NONE
