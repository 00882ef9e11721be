"""The step from a node to its successors, each of which is posted as a letter."""

from checker.engine.kernels import dbm
from checker.engine.kernels.differences import push_zone
from checker.engine.kernels.edges import (
    is_optional,
    is_silent,
    may_delay,
    move_observers,
    take_move,
)
from checker.engine.kernels.folding import idle_controllers
from checker.engine.kernels.frames import apply_resets, before_resets, constrain_all, set_frame
from checker.engine.kernels.guards import begin_copy, begin_move, enable, require
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import LANES, put, square
from checker.engine.kernels.layout import EDGES, NONE, Tables, Work
from checker.engine.kernels.letters import Mail, post
from checker.engine.kernels.machine import pack, run, undo, unpack, value_in, write
from checker.engine.kernels.moves import list_moves
from checker.engine.kernels.packing import read_zone
from checker.engine.kernels.race import run_race
from checker.engine.kernels.script import follow_script, is_over, push_window
from checker.engine.kernels.store import (
    CALM_FIRST,
    ENDLESS,
    IN_REGION,
    PASSING,
    STILL,
    UNSURPASSED,
    WHIM,
    WIDENED,
    Store,
)
from checker.engine.kernels.struct import Array
from checker.engine.kernels.symmetry import sort_members
from checker.engine.kernels.watches import add_crossings, push_invariants, watched

_QUIETEST = 2**15 - 1


@kernel
def load_node(net: Tables, work: Work, store: Store, node: int) -> None:
    """Makes a node the source, or with NONE the state before the initial one."""
    key = net.initial_key if node == NONE else store.keys[store.nodes[node].state]
    for word in range(len(work.source_key)):
        work.source_key[word] = key[word]
    unpack(net, work)
    set_frame(net, work, work.source)
    zone = square(work.source.zone, work.source.size)
    if node == NONE:
        dbm.set_to_origin(zone)
    elif store.nodes[node].zone != NONE:
        read_zone(store.pool.blocks, store.nodes[node].zone, zone)


@kernel
def list_successors(net: Tables, work: Work, started: bool) -> None:
    """The initial state is the end of a move without edges from the state in memory."""
    if not started:
        work.bound_count = work.offer_count = work.part_count = work.move_count = 0
        begin_move(work, EDGES)
        return
    list_moves(net, work, work.source)
    if len(net.watches):
        add_crossings(net, work)


@kernel
def expand(net: Tables, work: Work, store: Store, mail: Mail, posts: bool, judges: bool) -> None:
    """If it `judges`, it leaves on the stack the parts of the zone that are not deadlocked."""
    list_successors(net, work, store.started != 0)
    work.stack_count = 0
    lingers = judges and may_delay(net, work)
    zone = square(work.guarded, work.source.size)
    move = run_race(net, work) if net.stopwatch and store.started else 0
    while move < work.move_count:  # watches add moves on the way
        if enable(work, work.source, move, zone):
            work.fault_move = move
            fired = _fire(net, work, store, mail, move, posts)
            if fired and judges:
                if lingers:
                    dbm.rewind(zone)
                push_zone(work, work.source, zone)
            undo(work)
            work.fault_move = NONE
            if fired and net.stopwatch:
                break
        move += 1


@kernel
def _fire(net: Tables, work: Work, store: Store, mail: Mail, move: int, posts: bool) -> bool:
    """Posts the successor, if there is one. The guarded zone shrinks to what leads to it."""
    source = work.source
    guarded = square(work.guarded, source.size)
    # A move that the script forbids may still avert a deadlock, or be the fault that it leads to.
    matters = net.needs_deadlocks or is_over(net, work)
    wanted = len(net.script) == 0 or follow_script(net, work, source, move, guarded)
    if not wanted and not matters:
        return False
    if not take_move(net, work, move):
        return False
    if len(net.watches) and not _settle_watches(net, work, move, guarded):
        return False
    move_observers(net, work)
    invariants = work.bound_count
    if len(net.script):
        push_window(net, work)
    possible = push_invariants(net, work, True) and constrain_all(
        work, source, guarded, invariants, work.bound_count
    )
    if possible and wanted and posts:
        _arrive(net, work, store, mail, move, invariants)
    work.bound_count = invariants
    return possible


@kernel
def _settle_watches(net: Tables, work: Work, move: int, zone: Array) -> bool:
    """Sets the truth of each watch or, if the zone straddles one, appends a move for each side."""
    places = work.source.places
    for watch in range(len(net.watches)):
        i, j, bound = watched(net, work, watch, work.moves[move].kind)
        i, j, bound = before_resets(work, i, j, bound)
        holds = dbm.admits(zone, places[i], places[j], bound)
        if holds and bound < zone[places[i], places[j]]:
            for _ in range(2):
                work.moves[begin_copy(work, move)].origin = work.moves[move].origin
                require(work, i, j, bound)
                i, j, bound = j, i, dbm.negate(bound)
            return False
        write(net, work, net.watches[watch].cell, int(holds))
    return True


@kernel
def _arrive(net: Tables, work: Work, store: Store, mail: Mail, move: int, invariants: int) -> None:
    source, target = work.source, work.target
    guarded = square(work.guarded, source.size)
    pack(net, work, work.key)
    if len(store.trail) and not _is_on_trail(net, work, store, guarded):
        return
    if store.mirrors:
        sort_members(net, work, guarded)
        pack(net, work, work.key)
        work.bound_count = invariants
        push_invariants(net, work, True)
    set_frame(net, work, target)
    zone = square(target.zone, target.size)
    apply_resets(work, guarded, zone)
    flags = IN_REGION if net.region != NONE and run(net, work, net.region) else 0
    if store.forgets and not _recurs(net, work, move):
        flags |= PASSING
    if store.order >= CALM_FIRST and is_optional(net, work, move):
        flags |= WHIM
    quiet = 0
    if is_silent(net, work, move):
        quiet = min(store.nodes[store.current].quiet + 1, _QUIETEST)
    resets = _clocks_reset(net, work) if flags & IN_REGION else 0
    if may_delay(net, work):
        idle = idle_controllers(net, work) if 0 <= store.patience <= quiet else 0
        flags |= _set_ceilings(work, len(zone), invariants)
        if idle:
            flags |= _let_idle_time_pass(net, work, zone, idle)
        else:
            dbm.delay(zone, work.ceilings)
    else:
        flags |= STILL
    if store.overtaken and dbm.simulates_all(zone, target.lower, target.upper):
        flags |= UNSURPASSED
    letter = post(net, store, mail, work.key, target, zone)
    letter["parent"], letter["move"] = store.current, work.moves[move].origin
    letter["quiet"], letter["flags"] = quiet, flags
    if flags & IN_REGION and store.started and store.nodes[store.current].flags & IN_REGION:
        letter["has_arc"], letter["resets"] = True, resets
        letter["bounded"], letter["lifted"] = _clocks_tested(net, work, move, invariants)


@kernel
def _is_on_trail(net: Tables, work: Work, store: Store, guarded: Array) -> bool:
    """Sorts the members for a moment only. `work.key` is the state in memory."""
    sort_members(net, work, guarded)
    pack(net, work, work.other_key)
    for cell in range(net.state_end):
        write(net, work, cell, value_in(net, work.key, cell))
    for clock in range(net.clock_count):
        work.alias[clock] = clock
    for step in range(len(store.trail)):
        difference = 0
        for word in range(len(work.key)):
            difference |= store.trail[step, word] ^ work.other_key[word]
        if difference == 0:
            return True
    return False


@kernel
def _recurs(net: Tables, work: Work, move: int) -> bool:
    """A move without edges crosses a watch, or leads into the initial state."""
    recurs = work.moves[move].parts == work.moves[move].parts_end
    for part in range(work.moves[move].parts, work.moves[move].parts_end):
        recurs |= net.edges[work.offers[work.parts[part]].edge].recurs != 0
    return bool(recurs)


@kernel
def _clocks_reset(net: Tables, work: Work) -> int:
    resets = 0
    for clock in range(net.clock_count):
        resets |= net.clock_bits[clock] if work.reset_to[clock] != NONE else 0
    return resets


@kernel
def _clocks_tested(net: Tables, work: Work, move: int, invariants: int) -> tuple[int, int]:
    bounded = lifted = 0
    guard = work.moves[move].bounds + 0, work.moves[move].bounds_end + 0
    for begin, end in (guard, (invariants, work.bound_count)):
        for k in range(begin, end):
            test = work.bounds[k]
            if test.j == 0:
                bounded |= net.clock_bits[test.i]
            elif test.i == 0 and dbm.constant_of(test.bound) < 0:
                lifted |= net.clock_bits[test.j]
    return bounded, lifted


@kernel
def _set_ceilings(work: Work, size: int, invariants: int) -> int:
    """Returns flags for the node."""
    places, ceilings, flags = work.target.places, work.ceilings, ENDLESS
    for j in range(0, size, LANES):
        put(ceilings, j, dbm.INFINITY)
    for k in range(invariants, work.bound_count):
        held = work.bounds[k]
        if held.i != 0 and held.j == 0:
            ceilings[places[held.i]], flags = min(ceilings[places[held.i]], held.bound), 0
    return flags


@kernel
def _let_idle_time_pass(net: Tables, work: Work, zone: Array, idle: int) -> int:
    """Returns flags for the node. The clock of an `idle` controller is freed, since any number of
    its steps may have reset it."""
    ceilings, lifted, flags = work.ceilings, work.pace_ceilings, 0
    for controller in range(len(lifted)):
        place = work.target.places[net.pace + controller]
        if idle >> controller & 1 and place != NONE:
            lifted[controller], ceilings[place] = ceilings[place], dbm.INFINITY
    dbm.delay(zone, ceilings)
    for controller in range(len(lifted)):
        place = work.target.places[net.pace + controller]
        if idle >> controller & 1 and place != NONE:
            dbm.free(zone, place)
            dbm.constrain(zone, place, 0, lifted[controller])
            flags = WIDENED
    return flags
