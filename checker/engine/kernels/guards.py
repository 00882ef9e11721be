"""The clock bounds of moves, and moves that need another's guard to fail.

That is the case when a receiver stays out of a broadcast, and when a move yields to one of higher
priority. A failed guard is a disjunction, so the move is split. The source's zone keeps the pieces
few; networks that need this say so in `net.consults_zone`.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.frames import constrain_all
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import square
from checker.engine.kernels.layout import DROPPED, EDGES, NONE, Frame, OutOfRoom, Work
from checker.engine.kernels.machine import push_bound
from checker.engine.kernels.struct import Array


@kernel
def begin_move(work: Work, kind: int) -> int:
    """Appends a move. Until the next one begins, `require` adds to it."""
    if work.move_count == len(work.moves):
        raise OutOfRoom
    move = work.moves[work.move_count]
    move.kind, move.origin = kind, work.move_count
    move.parts = move.parts_end = work.part_count
    move.bounds = move.bounds_end = work.bound_count
    work.move_count += 1
    return work.move_count - 1


@kernel
def require(work: Work, i: int, j: int, bound: int) -> None:
    push_bound(work, i, j, bound)
    work.moves[work.move_count - 1].bounds_end = work.bound_count


@kernel
def require_all(work: Work, begin: int, end: int) -> None:
    for k in range(begin, end):
        require(work, work.bounds[k].i, work.bounds[k].j, work.bounds[k].bound)


@kernel
def begin_copy(work: Work, move: int) -> int:
    old = work.moves[move]
    new = work.moves[begin_move(work, old.kind)]
    new.priority, new.parts, new.parts_end = old.priority, old.parts, old.parts_end
    require_all(work, old.bounds, old.bounds_end)
    return work.move_count - 1


@kernel
def enable(work: Work, source: Frame, move: int, zone: Array) -> bool:
    """Sets the zone to the points of the source from which the move's guard holds."""
    begin, end = work.moves[move].bounds, work.moves[move].bounds_end
    whole = square(source.zone, source.size)
    for k in range(begin, end):
        guard = work.bounds[k]
        if not dbm.admits(whole, source.places[guard.i], source.places[guard.j], guard.bound):
            return False
    if work.moves[move].kind == DROPPED:
        return False
    dbm.copy(whole, zone)
    return constrain_all(work, source, zone, begin, end)


@kernel
def rules_out(work: Work, source: Frame, move: int, i: int, j: int, bound: int) -> bool:
    """A quick test of whether a bound conflicts with the zone and at most one of the move's."""
    zone, places = square(source.zone, source.size), source.places
    for k in range(work.moves[move].bounds, work.moves[move].bounds_end):
        own = work.bounds[k]
        there = dbm.add(bound, zone[places[j], places[own.i]])
        if dbm.add(there, dbm.add(own.bound, zone[places[own.j], places[i]])) < dbm.ZERO:
            return True
    return not dbm.admits(zone, places[i], places[j], bound)


@kernel
def may_hold(work: Work, source: Frame, move: int, begin: int, end: int) -> bool:
    for k in range(begin, end):
        if rules_out(work, source, move, work.bounds[k].i, work.bounds[k].j, work.bounds[k].bound):
            return False
    return True


@kernel
def may_fail(work: Work, source: Frame, move: int, begin: int, end: int) -> bool:
    for k in range(begin, end):
        test = work.bounds[k]
        if not rules_out(work, source, move, test.j, test.i, dbm.negate(test.bound)):
            return True
    return False


@kernel
def exclude(work: Work, source: Frame, first: int, priority: int, begin: int, end: int) -> None:
    """Replaces each move from `first` on that has less than this priority by moves that also
    break one of the bounds `begin` to `end`."""
    for move in range(first, work.move_count):
        if work.moves[move].kind == DROPPED or work.moves[move].priority >= priority:
            continue
        if not may_hold(work, source, move, begin, end):
            continue
        for k in range(begin, end):
            if may_fail(work, source, move, k, k + 1):
                begin_copy(work, move)
                require(work, work.bounds[k].j, work.bounds[k].i, dbm.negate(work.bounds[k].bound))
        work.moves[move].kind = DROPPED


@kernel
def yield_to_priorities(work: Work, source: Frame) -> None:
    for k in range(work.move_count):
        move = work.moves[k]
        if move.kind == EDGES:
            move.origin = NONE
    for k in range(work.move_count):
        move = work.moves[k]
        if move.origin == NONE:  # it blocks even if it has been split or dropped since
            move.origin = k
            exclude(work, source, 0, move.priority, move.bounds, move.bounds_end)
