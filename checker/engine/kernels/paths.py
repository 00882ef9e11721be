"""Replays a path without zones, and finds concrete times for it.

Step k happens at time point k * stride, and the path ends at the point after its last step. Every
guard and invariant becomes a *link*, a bound on the difference of two points. The points between
two steps are the last resets of the pace clocks that were freed there, one for each controller.
"""

import numpy as np

from checker.engine.kernels import dbm
from checker.engine.kernels.edges import may_delay, move_observers, take_move
from checker.engine.kernels.folding import idle_controllers
from checker.engine.kernels.jit import entry, kernel
from checker.engine.kernels.lanes import square
from checker.engine.kernels.layout import BOUND, NONE, OutOfRoom, Tables, Work
from checker.engine.kernels.machine import pack, push_bound, value_in, write
from checker.engine.kernels.script import signature
from checker.engine.kernels.store import Store
from checker.engine.kernels.struct import Array, Struct, array, integer, record, setting
from checker.engine.kernels.successors import list_successors, load_node
from checker.engine.kernels.watches import push_invariants, push_sides, watched

# `silent` and `idle` have a bit for each controller.
STEP = record("node move widened silent idle taken_end changes_end", signature=np.int64)
CHANGE = record("cell old new")
FINENESS = 2**22  # parts of a tick; a strict bound keeps one part's distance


class Walk(Struct):
    steps: Array = array(STEP)  # `node`, `move` and `widened` are given, and the rest is filled in
    stride: int = setting()
    last_bounds: Array = array(BOUND)  # what must hold at the end
    taken: Array = array(np.int32)  # edges
    taken_count: int = integer()
    changes: Array = array(CHANGE)
    change_count: int = integer()
    links: Array = array(BOUND)
    link_count: int = integer()
    reset_point: Array = array(np.int64)  # by clock
    reset_value: Array = array(np.int64)


@entry
def ancestry(store: Store, node: int, chain: Array) -> int:
    """Fills the chain with the node and its ancestors, and returns how many they are."""
    count = 0
    while node != NONE:
        chain[count] = node
        node = store.nodes[node].parent
        count += 1
    return count


@entry
def replay(net: Tables, work: Work, store: Store, walk: Walk) -> bool:
    """False if a step does not lead where it should."""
    walk.taken_count = walk.change_count = walk.link_count = 0
    for k in range(len(walk.steps) + 1):
        load_node(net, work, store, walk.steps[k - 1].node if k > 0 else NONE)
        if k > 0:
            _link_delay(net, work, walk, k)
        if k < len(walk.steps):
            list_successors(net, work, k > 0)
            key = store.keys[store.nodes[walk.steps[k].node].state]
            if not _replay_step(net, work, walk, k, key):
                return False
    work.bound_count = 0
    push_sides(net, work, False)
    end = walk.stride * len(walk.steps)
    _link_bounds(work, walk, end, 0, work.bound_count)
    for k in range(len(walk.last_bounds)):
        last = walk.last_bounds[k]
        _link_bound(walk, end, last.i, last.j, last.bound)
    return True


@kernel
def _link_delay(net: Tables, work: Work, walk: Walk, k: int) -> None:
    before, point = walk.stride * (k - 1), walk.stride * k
    _link(walk, before, point, dbm.ZERO)
    if not may_delay(net, work):
        _link(walk, point, before, dbm.ZERO)
    for controller in range(len(net.paced_bits)):
        if walk.steps[k - 1].widened and walk.steps[k - 1].idle >> controller & 1:
            clock, reset = net.pace + controller, before + 1 + controller
            walk.reset_point[clock], walk.reset_value[clock] = reset, 0
            _link(walk, reset, point, dbm.ZERO)
    if net.stopwatch:  # the zone still tells when the simulation entered it
        zone = square(work.source.zone, work.source.size)
        _link(walk, 0, before, zone[0, work.source.places[net.stopwatch]])
    work.bound_count = 0
    push_invariants(net, work, True)
    _link_bounds(work, walk, point, 0, work.bound_count)


@kernel
def _replay_step(net: Tables, work: Work, walk: Walk, k: int, key: Array) -> bool:
    step, point = walk.steps[k], walk.stride * k
    move = work.moves[step.move]
    _link_bounds(work, walk, point, move.bounds, move.bounds_end)
    if not take_move(net, work, step.move):
        return False
    work.bound_count = 0
    for watch in range(len(net.watches)):
        holds = _copy_cell(net, work, key, net.watches[watch].cell)
        i, j, bound = watched(net, work, watch, move.kind)
        if not holds:
            i, j, bound = j, i, dbm.negate(bound)
        push_bound(work, i, j, bound)
    if len(net.script):
        _copy_cell(net, work, key, net.script_cell)
    move_observers(net, work)
    for clock in range(1, net.clock_count):
        if k == 0 or work.reset_to[clock] != NONE:
            walk.reset_point[clock], walk.reset_value[clock] = point, max(work.reset_to[clock], 0)
    possible = push_invariants(net, work, True)
    _link_bounds(work, walk, point, 0, work.bound_count)
    _log(net, work, walk, k)
    pack(net, work, work.key)
    for word in range(len(work.key)):
        possible &= work.key[word] == key[word]
    has_edge = move.parts < move.parts_end
    step.silent = net.edges[work.offers[work.parts[move.parts]].edge].silent if has_edge else 0
    step.signature, step.idle = signature(net, work, step.move), idle_controllers(net, work)
    return possible


@kernel
def _copy_cell(net: Tables, work: Work, key: Array, cell: int) -> int:
    """For the cells that the engine sets and no edge does."""
    value = value_in(net, key, cell)
    write(net, work, cell, value)
    return value


@kernel
def _log(net: Tables, work: Work, walk: Walk, k: int) -> None:
    step = walk.steps[k]
    move = work.moves[step.move]
    if walk.taken_count + move.parts_end - move.parts > len(walk.taken):
        raise OutOfRoom
    if walk.change_count + work.write_count > len(walk.changes):
        raise OutOfRoom
    for part in range(move.parts, move.parts_end):
        walk.taken[walk.taken_count] = work.offers[work.parts[part]].edge
        walk.taken_count += 1
    for position in range(work.write_count):
        done, change = work.writes[position], walk.changes[walk.change_count]
        change.cell, change.old, change.new = done.cell, done.old, work.memory[done.cell]
        walk.change_count += change.old != change.new and net.movers <= done.cell < net.state_end
    step.taken_end, step.changes_end = walk.taken_count, walk.change_count


@kernel
def _link_bounds(work: Work, walk: Walk, point: int, begin: int, end: int) -> None:
    for k in range(begin, end):
        _link_bound(walk, point, work.bounds[k].i, work.bounds[k].j, work.bounds[k].bound)


@kernel
def _link_bound(walk: Walk, point: int, i: int, j: int, bound: int) -> None:
    walk.reset_point[0] = point
    bound = dbm.add(bound, dbm.encode(walk.reset_value[j] - walk.reset_value[i], False))
    _link(walk, walk.reset_point[j], walk.reset_point[i], bound)


@kernel
def _link(walk: Walk, later: int, earlier: int, bound: int) -> None:
    if walk.link_count == len(walk.links):
        raise OutOfRoom
    new = walk.links[walk.link_count]
    new.i, new.j, new.bound = later, earlier, bound
    walk.link_count += bound < dbm.INFINITY


@entry
def push_later(links: Array, times: Array, sweeps: int) -> bool:
    """Raises the times, in parts of a tick, as little as will meet every link. False if that
    moves time 0, or takes more sweeps than allowed."""
    start = times[0]
    for sweep in range(sweeps):
        moved = False
        for k in range(len(links)):
            link = links[k if sweep % 2 == 0 else len(links) - 1 - k]
            least = times[link.i] - dbm.constant_of(link.bound) * FINENESS
            least += dbm.is_strict(link.bound)
            if times[link.j] < least:
                times[link.j] = least
                moved = True
        if times[0] != start:
            break
        if not moved:
            return True
    return False
