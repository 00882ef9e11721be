"""Chooses the next move of a simulation, and its moment on the stopwatch.

Each move draws a moment before its own deadline or, having none, after a pause of a tenth of the
simulation on average. The first wins. Drawing anew at every step changes neither distribution.
"""

import math

from checker.engine.kernels import dbm
from checker.engine.kernels.guards import begin_copy, enable, require
from checker.engine.kernels.hashing import chance
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import square
from checker.engine.kernels.layout import NONE, PLAIN, Tables, Work
from checker.engine.kernels.machine import run
from checker.engine.kernels.struct import Array

_PAUSES = 10


@kernel
def run_race(net: Tables, work: Work) -> int:
    """Appends the winner, and then every move in case it leads nowhere. Returns the first."""
    source, count = work.source, work.move_count
    zone, watch = square(work.guarded, source.size), source.places[net.stopwatch]
    winner, best, moment = NONE, math.inf, 0
    for move in range(count):
        if enable(work, source, move, zone):
            earliest, latest = -dbm.constant_of(zone[0, watch]), dbm.constant_of(zone[watch, 0])
            drawn = earliest + _draw_delay(net, work, move, zone, earliest)
            rank = drawn if drawn < latest + 1 else drawn + dbm.INFINITY
            if rank < best:
                winner, best = move, rank
                moment = int(min(drawn, latest - dbm.is_strict(zone[watch, 0])))
    if winner == NONE or moment >= net.duration:
        return count
    _copy(work, winner)
    require(work, 0, net.stopwatch, dbm.encode(-moment, False))
    require(work, net.stopwatch, 0, dbm.encode(moment + 1, True))
    start = int(chance(work) * count)
    for move in range(count):
        _copy(work, (start + move) % count)
    return count


@kernel
def _copy(work: Work, move: int) -> None:
    work.moves[begin_copy(work, move)].origin = work.moves[move].origin


@kernel
def _draw_delay(net: Tables, work: Work, move: int, zone: Array, earliest: int) -> float:
    """The values of one select share one draw's luck."""
    deadline, choices = _deadline(net, work, move, zone), 1
    for part in range(work.moves[move].parts, work.moves[move].parts_end):
        offer = work.offers[work.parts[part]]
        choices *= net.edges[offer.edge].choices
        hurried = net.locations[work.memory[offer.process]].urgency != PLAIN
        if hurried or net.ports[offer.port].urgent:
            return chance(work)
    pause = -math.log(1 - chance(work)) * choices
    if deadline == dbm.INFINITY:
        return pause * net.duration / _PAUSES
    return (1 - math.exp(-pause)) * (dbm.constant_of(deadline) - earliest + 1)


@kernel
def _deadline(net: Tables, work: Work, move: int, zone: Array) -> int:
    """From the invariants of the move's processes, and those on clocks that its guard tests."""
    own, places, deadline = work.moves[move], work.source.places, dbm.INFINITY
    begin = work.bound_count
    for process in range(net.movers):
        run(net, work, net.locations[work.memory[process]].invariant)
        for k in range(begin, work.bound_count):
            held, binds = work.bounds[k], False
            for part in range(own.parts, own.parts_end):
                binds |= work.offers[work.parts[part]].process == process
            for test in range(own.bounds, own.bounds_end):
                binds |= (work.bounds[test].i == held.i) | (work.bounds[test].j == held.i)
            if binds and held.i != 0 and held.j == 0:
                ends = dbm.add(zone[places[net.stopwatch], places[held.i]], held.bound)
                deadline = min(deadline, ends)
        work.bound_count = begin
    return deadline
