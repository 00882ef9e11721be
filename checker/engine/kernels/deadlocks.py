"""Judges deadlock in a search that tells L from U.

A point that simulates another may be less stuck, so such a search may drop the very point that is
deadlocked. Making L and U equal is exact, but can cost exponentially more zones. So it is first
tried to judge each zone together with all that it simulates. If that finds anything, the search
starts again with even limits. Where differences of clocks are compared, limits are even from the
start, since a clock that is past its limit still affects those.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.edges import may_delay
from checker.engine.kernels.frames import constrain_all
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import square
from checker.engine.kernels.layout import EITHER, Tables, Work
from checker.engine.kernels.machine import run
from checker.engine.kernels.watches import push_invariants


@kernel
def is_asked_here(net: Tables, work: Work) -> bool:
    for k in range(len(net.clauses) if net.needs_deadlocks else 0):
        work.bound_count = 0
        if net.clauses[k].deadlock != EITHER and run(net, work, net.clauses[k].program):
            return True
    return False


@kernel
def has_uneven_limits(work: Work) -> bool:
    uneven = False
    for k in range(work.source.size):
        uneven |= work.source.lower[k] != work.source.upper[k]
    return uneven


@kernel
def widen_source(net: Tables, work: Work) -> None:
    """Forgets all but the invariants about each clock with uneven limits, and evens those."""
    frame = work.source
    zone = square(frame.zone, frame.size)
    for k in range(1, frame.size):
        if frame.lower[k] != frame.upper[k]:
            dbm.free(zone, k)
            frame.lower[k] = frame.upper[k] = max(frame.lower[k], frame.upper[k])
    for k in range(1, frame.size if may_delay(net, work) else 0):
        zone[k, 0] = dbm.INFINITY
    work.bound_count = 0
    push_invariants(net, work, True)
    constrain_all(work, frame, zone, 0, work.bound_count)
