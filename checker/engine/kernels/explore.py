"""The search loop, and the step from a node to its successors."""

from checker.engine.kernels import dbm
from checker.engine.kernels.edges import is_silent, may_delay, move_observers, take_move
from checker.engine.kernels.folding import is_idle
from checker.engine.kernels.frames import (
    apply_resets,
    before_resets,
    constrain_all,
    set_frame,
)
from checker.engine.kernels.goals import push_zone, score_goals
from checker.engine.kernels.guards import begin_copy, begin_move, require
from checker.engine.kernels.jit import entry, kernel
from checker.engine.kernels.layout import DROPPED, EDGES, NONE, Frame, Overflow, Tables, Work
from checker.engine.kernels.machine import pack, run, undo, unpack, write
from checker.engine.kernels.moves import list_moves
from checker.engine.kernels.script import follow_script, push_window
from checker.engine.kernels.store import (
    COVERED,
    COVERING_FIRST,
    DEPTH_FIRST,
    ENDLESS,
    EXPANDED,
    IN_REGION,
    STILL,
    WIDENED,
    Store,
    absorb_neighbours,
    add_node,
    check_room,
    dequeue,
    drop_covered,
    enqueue,
    find_cover,
    intern_state,
    order_front,
)
from checker.engine.kernels.struct import Array, square
from checker.engine.kernels.watches import add_crossings, push_invariants, watched


@entry
def explore(net: Tables, work: Work, store: Store, source: Frame, target: Frame, most: int) -> bool:
    """Expands nodes until it has done `most` or settles a goal. False once none is left."""
    settled = _count_settled(net, store)
    for _ in range(most):
        if store.started:
            if store.current == NONE or store.nodes[store.current].flags & COVERED:
                store.current = dequeue(store)
            if store.current == NONE:
                return False
            store.nodes[store.current].flags |= EXPANDED
            load(net, work, store, source, store.current)
            score_goals(net, work, store, source, False)
            if _count_settled(net, store) > settled:
                break
        else:
            load(net, work, store, source, NONE)
        _expand(net, work, store, source, target)
        if store.started and net.needs_deadlocks:
            score_goals(net, work, store, source, True)
        store.visited += store.started
        store.started, store.current = True, NONE
        if net.needs_deadlocks and _count_settled(net, store) > settled:
            break
    return True


@kernel
def _count_settled(net: Tables, store: Store) -> int:
    count = 0
    for goal in range(len(net.goals)):
        count += store.findings[goal].score >= net.goals[goal].decisive
    return count


@kernel
def load(net: Tables, work: Work, store: Store, source: Frame, node: int) -> None:
    """Makes a node the source, or with NONE the state before the initial one."""
    key = net.initial_key if node == NONE else store.keys[store.nodes[node].state]
    for word in range(len(key)):
        work.source_key[word] = key[word]
    unpack(net, work)
    set_frame(net, work, source)
    if node == NONE:
        dbm.set_to_origin(square(source.zone, source.size))
    else:
        stored = square(store.pool, source.size, store.nodes[node].zone)
        dbm.copy(stored, square(source.zone, source.size))


@kernel
def list_successors(net: Tables, work: Work, source: Frame, started: bool) -> None:
    """The initial state is the end of a move without edges from the state in memory."""
    if not started:
        work.bound_count = work.offer_count = work.part_count = work.move_count = 0
        begin_move(work, EDGES)
        return
    list_moves(net, work, source)
    if len(net.watches):
        add_crossings(net, work)


@kernel
def _expand(net: Tables, work: Work, store: Store, source: Frame, target: Frame) -> None:
    list_successors(net, work, source, store.started != 0)
    work.stack_count = 0
    waiting = store.queue_count
    lingers = net.needs_deadlocks and may_delay(net, work)
    zone = square(work.guarded, source.size)
    move = 0
    while move < work.move_count:  # watches add moves on the way
        if _enable(work, source, move, zone):
            work.fault_move = move
            if _fire(net, work, store, source, target, move) and net.needs_deadlocks:
                if lingers:
                    dbm.rewind(zone)
                push_zone(work, source, zone)
            undo(work)
            work.fault_move = NONE
        move += 1
    if store.order >= DEPTH_FIRST:
        order_front(store, store.queue_count - waiting)


@kernel
def _enable(work: Work, source: Frame, move: int, zone: Array) -> bool:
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
def _fire(net: Tables, work: Work, store: Store, source: Frame, target: Frame, move: int) -> bool:
    """Stores the successor, if there is one. The guarded zone shrinks to what leads to it."""
    guarded = square(work.guarded, source.size)
    if len(net.script) and not follow_script(net, work, source, move, guarded):
        return False
    if not take_move(net, work, move):
        return False
    if len(net.watches) and not _settle_watches(net, work, source, move, guarded):
        return False
    move_observers(net, work)
    invariants = work.bound_count
    if len(net.script):
        push_window(net, work)
    possible = push_invariants(net, work, True) and constrain_all(
        work, source, guarded, invariants, work.bound_count
    )
    if possible:
        _arrive(net, work, store, source, target, move, invariants)
    work.bound_count = invariants
    return possible


@kernel
def _settle_watches(net: Tables, work: Work, source: Frame, move: int, zone: Array) -> bool:
    """Sets the truth of each watch or, if the zone straddles one, appends a move for each side."""
    for watch in range(len(net.watches)):
        i, j, bound = watched(net, work, watch, work.moves[move].kind)
        i, j, bound = before_resets(work, i, j, bound)
        holds = dbm.admits(zone, source.places[i], source.places[j], bound)
        if holds and bound < zone[source.places[i], source.places[j]]:
            for _ in range(2):
                work.moves[begin_copy(work, move)].origin = work.moves[move].origin
                require(work, i, j, bound)
                i, j, bound = j, i, dbm.negate(bound)
            return False
        write(net, work, net.watches[watch].cell, int(holds))
    return True


@kernel
def _arrive(
    net: Tables, work: Work, store: Store, source: Frame, target: Frame, move: int, invariants: int
) -> None:
    set_frame(net, work, target)
    check_room(store, target.size)
    zone = square(target.zone, target.size)
    apply_resets(work, source, square(work.guarded, source.size), target, zone)
    pack(net, work)
    state = intern_state(store, work.key)
    flags = IN_REGION if net.region != NONE and run(net, work, net.region) else 0
    has_arc = store.started and flags & store.nodes[store.current].flags
    if has_arc:
        _label_arc(net, work, store, move, invariants)
    quiet = store.nodes[store.current].quiet + 1 if is_silent(net, work, move) else 0
    if may_delay(net, work):
        folds = 0 <= store.patience <= quiet and is_idle(net, work)
        flags |= _let_time_pass(work, target, zone, invariants, net.pace if folds else NONE)
    else:
        flags |= STILL
    if not dbm.fits(zone):
        dbm.extrapolate(zone, target.lower, target.upper)
        if not dbm.fits(zone):
            raise Overflow
    exact = (flags & IN_REGION) != 0 and not store.covers_in_region
    node = find_cover(store, work, target, state, zone, exact)
    if node == NONE:
        if store.merges:
            absorb_neighbours(store, state, zone)
        overtakes = not exact and drop_covered(store, target, state, zone)
        node = add_node(store, state, zone)
        new = store.nodes[node]
        new.parent, new.move = store.current, work.moves[move].origin
        new.quiet, new.flags = quiet, flags
        first = store.order >= DEPTH_FIRST or (overtakes and store.order == COVERING_FIRST)
        if flags & IN_REGION or not store.confined:
            enqueue(store, node, first)
    if has_arc:
        store.arcs[store.arc_count].target = node
        store.arc_count += 1


@kernel
def _label_arc(net: Tables, work: Work, store: Store, move: int, invariants: int) -> None:
    arc = store.arcs[store.arc_count]
    arc.source, arc.move = store.current, work.moves[move].origin
    arc.resets = arc.bounded = arc.lifted = 0
    for clock in range(len(net.clock_bits)):
        arc.resets |= net.clock_bits[clock] if work.reset_to[clock] != NONE else 0
    guard = work.moves[move].bounds + 0, work.moves[move].bounds_end + 0
    for begin, end in (guard, (invariants, work.bound_count)):
        for k in range(begin, end):
            test = work.bounds[k]
            if test.j == 0:
                arc.bounded |= net.clock_bits[test.i]
            elif test.i == 0 and dbm.constant_of(test.bound) < 0:
                arc.lifted |= net.clock_bits[test.j]


@kernel
def _let_time_pass(work: Work, frame: Frame, zone: Array, invariants: int, freed: int) -> int:
    """Returns flags for the node. In an idle cycle the pace clock is `freed`, since any number
    of steps may have reset it."""
    dbm.delay(zone)
    flags = ENDLESS
    for k in range(invariants, work.bound_count):
        held = work.bounds[k]
        if held.i != 0 and held.j == 0:
            flags = 0
            if held.i != freed:
                dbm.limit_delay(zone, frame.places[held.i], held.bound)
    if freed == NONE or frame.places[freed] == NONE:
        return flags
    dbm.free(zone, frame.places[freed])
    for k in range(invariants, work.bound_count):
        held = work.bounds[k]
        if held.i == freed and held.j == 0:
            dbm.constrain(zone, frame.places[freed], 0, held.bound)
    return flags | WIDENED
