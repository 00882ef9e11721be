"""Which clocks a zone holds, and bounds carried over to them."""

from checker.engine.kernels import dbm
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import LANES, load, put
from checker.engine.kernels.layout import NONE, Frame, Tables, Work
from checker.engine.kernels.struct import Array


@kernel
def set_frame(net: Tables, work: Work, frame: Frame) -> None:
    """For the state in memory. A clock that nothing reads before its next reset is left out."""
    lower, upper = frame.lower, frame.upper
    for clock in range(0, len(net.lower), LANES):
        put(lower, clock, load(net.lower, clock))
        put(upper, clock, load(net.upper, clock))
    for process in range(net.processes):
        location = net.locations[work.memory[process]]
        for k in range(location.limits, location.limits_end):
            limit = net.limits[k]
            lower[limit.clock] = max(lower[limit.clock], limit.lower)
            upper[limit.clock] = max(upper[limit.clock], limit.upper)
    size = 0
    for clock in range(net.clock_count):
        active = (max(lower[clock], upper[clock]) >= 0) | (net.keeps_inactive_clocks != 0)
        frame.places[clock] = size if active else NONE
        frame.clocks[size], lower[size], upper[size] = clock, lower[clock], upper[clock]
        size += active
    frame.size = size
    put(upper, size, dbm.NO_LIMIT)


@kernel
def before_resets(work: Work, i: int, j: int, bound: int) -> tuple[int, int, int]:
    """What must hold before the resets made so far for a bound to hold after them."""
    if work.reset_to[i] != NONE:
        i, bound = 0, dbm.add(bound, dbm.encode(-work.reset_to[i], False))
    if work.reset_to[j] != NONE:
        j, bound = 0, dbm.add(bound, dbm.encode(work.reset_to[j], False))
    return i, j, bound


@kernel
def constrain_all(work: Work, frame: Frame, zone: Array, begin: int, end: int) -> bool:
    """Keeps the points that meet these of `work.bounds` after the resets made so far."""
    for k in range(begin, end):
        i, j, bound = before_resets(work, work.bounds[k].i, work.bounds[k].j, work.bounds[k].bound)
        if not dbm.constrain(zone, frame.places[i], frame.places[j], bound):
            return False
    return True


@kernel
def apply_resets(work: Work, source: Frame, zone: Array, target: Frame, result: Array) -> None:
    for k in range(target.size):
        value = work.reset_to[target.clocks[k]]
        work.origin[k] = source.places[target.clocks[k]] if value == NONE else 0
    dbm.rearrange(zone, work.origin, result, work.cuts)
    for k in range(target.size):
        if work.reset_to[target.clocks[k]] > 0:
            dbm.shift(result, k, work.reset_to[target.clocks[k]])
