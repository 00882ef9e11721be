"""Clock bounds whose truth is part of the discrete state, so that no zone straddles one.

That makes subsumption sound for a bound on the difference of two clocks, and lets an observer
follow a formula with clocks. Time ends the truth of a *timed* watch, `x < c` or `x <= c`, by a
move of its own at `x == c`: REACHES for the first, and PASSES, to the instants just after, for the
second. A zone includes the boundary at which it is entered or left; moves exclude it again.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.edges import may_delay
from checker.engine.kernels.guards import begin_copy, begin_move, require, require_all
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import DROPPED, EDGES, PASSES, REACHES, Tables, Work
from checker.engine.kernels.machine import push_bound, run


@kernel
def watched(net: Tables, work: Work, watch: int, kind: int) -> tuple[int, int, int]:
    """What must hold for the watch to be true at the end of a move of this kind."""
    if not run(net, work, net.watches[watch].program):
        return 0, 0, dbm.negate(dbm.ZERO)
    work.bound_count -= 1
    found = work.bounds[work.bound_count]
    bound = found.bound
    if kind == PASSES and net.watches[watch].timed:
        bound = dbm.encode(dbm.constant_of(bound), True)
    return found.i + 0, found.j + 0, bound


@kernel
def push_invariants(net: Tables, work: Work, with_watches: bool) -> bool:
    """Appends the bounds that hold as long as the state in memory lasts, if it can exist."""
    for process in range(net.movers):
        if not run(net, work, net.locations[work.memory[process]].invariant):
            return False
    for k in range(len(net.watches) if with_watches else 0):
        if net.watches[k].timed and work.memory[net.watches[k].cell]:
            i, j, bound = watched(net, work, k, EDGES)
            push_bound(work, i, j, dbm.encode(dbm.constant_of(bound), False))
    return True


@kernel
def add_crossings(net: Tables, work: Work) -> None:
    lower_sides = work.bound_count
    push_sides(net, work, False)
    upper_sides = work.bound_count
    push_sides(net, work, True)
    sides_end = work.bound_count
    for move in range(work.move_count if lower_sides < sides_end else 0):
        if work.moves[move].kind != DROPPED:
            begin_copy(work, move)
            require_all(work, lower_sides, sides_end)
            work.moves[move].kind = DROPPED
    for k in range(len(net.watches) if may_delay(net, work) else 0):
        if net.watches[k].timed and work.memory[net.watches[k].cell]:
            clock, _, bound = watched(net, work, k, EDGES)
            passes = not dbm.is_strict(bound)
            begin_move(work, PASSES if passes else REACHES)
            if passes:
                _push_room_to_delay(net, work)
            require(work, 0, clock, dbm.encode(-dbm.constant_of(bound), False))
            require_all(work, lower_sides, sides_end if passes else upper_sides)


@kernel
def _push_room_to_delay(net: Tables, work: Work) -> None:
    begin = work.bound_count
    push_invariants(net, work, False)
    for k in range(begin, work.bound_count):
        held = work.bounds[k]
        if held.i != 0 and held.j == 0:
            held.bound = dbm.encode(dbm.constant_of(held.bound), True)


@kernel
def push_sides(net: Tables, work: Work, truth: bool) -> None:
    """The strict bounds that keep a move off the boundaries of the watches with this truth."""
    for k in range(len(net.watches)):
        if net.watches[k].timed and (work.memory[net.watches[k].cell] != 0) == truth:
            i, j, bound = watched(net, work, k, EDGES)
            if truth and dbm.is_strict(bound):
                push_bound(work, i, j, bound)
            elif not truth and not dbm.is_strict(bound):
                push_bound(work, j, i, dbm.negate(bound))
