"""Which clocks a zone holds, and bounds carried over to them."""

from checker.engine.kernels import dbm
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import put
from checker.engine.kernels.layout import NONE, Frame, Tables, Work
from checker.engine.kernels.struct import Array


@kernel
def set_frame(net: Tables, work: Work, frame: Frame) -> None:
    """For the state in memory. A clock that nothing reads before its next reset is left out."""
    size = 0
    for number in range(net.clock_count):
        clock = net.clocks[number]
        lower, upper = clock.lower, clock.upper
        for k in range(clock.users, clock.users_end):
            limit = net.limits[net.users[k].limits + work.memory[net.users[k].process]]
            lower, upper = max(lower, limit.lower), max(upper, limit.upper)
        if work.evens_limits:
            lower = upper = max(lower, upper)
        active = (max(lower, upper) >= 0) | (net.keeps_inactive_clocks != 0)
        frame.places[number] = size if active else NONE
        frame.clocks[size], frame.lower[size], frame.upper[size] = number, lower, upper
        size += active
    frame.size = size
    put(frame.upper, size, dbm.NO_LIMIT)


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
def apply_resets(work: Work, zone: Array, result: Array) -> None:
    """From a zone of the source's frame to one of the target's."""
    highest = 0
    for k in range(work.target.size):
        clock = work.alias[work.target.clocks[k]]
        work.origin[k] = work.source.places[clock] if work.reset_to[clock] == NONE else 0
        highest = max(highest, work.reset_to[clock])
    dbm.rearrange(zone, work.origin, result)
    for k in range(work.target.size if highest > 0 else 0):
        dbm.shift(result, k, max(work.reset_to[work.alias[work.target.clocks[k]]], 0))
