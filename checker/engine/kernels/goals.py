"""Scores a state against the goals of the search, and keeps the best part of a zone for each."""

from checker.engine.kernels import dbm
from checker.engine.kernels.frames import constrain_all
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import (
    DEADLOCKED,
    EITHER,
    MAX_CLOCK,
    MAX_VALUE,
    MIN_CLOCK,
    REACH,
    Frame,
    OutOfRoom,
    Tables,
    Work,
)
from checker.engine.kernels.machine import run
from checker.engine.kernels.store import SCORED, Store
from checker.engine.kernels.struct import Array, square


@kernel
def score_goals(net: Tables, work: Work, store: Store, frame: Frame, of_deadlocks: bool) -> None:
    """Clauses about deadlock come after the expansion, which leaves the live zones on the stack."""
    zone = square(work.piece, frame.size)
    for goal in range(len(net.goals)):
        if store.findings[goal].score >= net.goals[goal].decisive:
            continue
        for k in range(net.goals[goal].clauses, net.goals[goal].clauses_end):
            clause = net.clauses[k]
            work.bound_count = 0
            if (clause.deadlock != EITHER) != of_deadlocks or not run(net, work, clause.program):
                continue
            dbm.copy(square(frame.zone, frame.size), zone)
            if not constrain_all(work, frame, zone, 0, work.bound_count):
                continue
            if clause.deadlock == EITHER:
                _score(net, work, store, frame, goal, zone)
            elif clause.deadlock == DEADLOCKED:
                _score_deadlocked(net, work, store, frame, goal, zone)
            else:
                part = square(work.guarded, frame.size)
                for live in range(work.stack_count):
                    dbm.copy(zone, part)
                    if dbm.intersect(part, square(work.stack[live], frame.size)):
                        _score(net, work, store, frame, goal, part)


@kernel
def push_zone(work: Work, frame: Frame, zone: Array) -> None:
    if work.stack_count == len(work.levels):
        raise OutOfRoom
    dbm.copy(zone, square(work.stack[work.stack_count], frame.size))
    work.stack_count += 1


@kernel
def _score(net: Tables, work: Work, store: Store, frame: Frame, goal: int, zone: Array) -> None:
    measure, score, value = net.goals[goal].measure, 0, 0
    if measure != REACH:
        run(net, work, net.goals[goal].program)
        value = work.memory[net.goals[goal].cell]
        if measure == MAX_VALUE:
            score = value
        elif measure == MAX_CLOCK:
            score = zone[frame.places[value], 0]
        elif measure == MIN_CLOCK:
            score = zone[0, frame.places[value]]
    store.nodes[store.current].flags |= SCORED
    if score > store.findings[goal].score:
        finding = store.findings[goal]
        finding.score, finding.node, finding.size = score, store.current, frame.size
        finding.clock = value
        dbm.copy(zone, square(store.finding_zones[goal], frame.size))
        for k in range(frame.size):
            store.finding_clocks[goal, k] = frame.clocks[k]


@kernel
def _score_deadlocked(
    net: Tables, work: Work, store: Store, frame: Frame, goal: int, zone: Array
) -> None:
    """Subtracts each live zone in turn. A piece's level is how many it has been through."""
    live_count = work.stack_count
    for live in range(live_count):
        if dbm.includes(square(work.stack[live], frame.size), zone):
            return
    push_zone(work, frame, zone)
    work.levels[live_count] = 0
    while work.stack_count > live_count:
        work.stack_count -= 1
        level = work.levels[work.stack_count]
        dbm.copy(square(work.stack[work.stack_count], frame.size), zone)
        if level == live_count:
            _score(net, work, store, frame, goal, zone)
            continue
        cut = square(work.stack[level], frame.size)
        for i in range(frame.size):
            for j in range(frame.size):
                if level != live_count and cut[i, j] < zone[i, j]:
                    push_zone(work, frame, zone)
                    outside = square(work.stack[work.stack_count - 1], frame.size)
                    dbm.constrain(outside, j, i, dbm.negate(cut[i, j]))
                    work.levels[work.stack_count - 1] = level + 1
                    if not dbm.constrain(zone, i, j, cut[i, j]):
                        level = live_count
