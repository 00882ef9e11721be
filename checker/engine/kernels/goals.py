"""Scores a state against the goals of the search, and keeps the best part of a zone for each."""

from checker.engine.kernels import dbm
from checker.engine.kernels.differences import begin_subtraction, next_remainder
from checker.engine.kernels.frames import constrain_all
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import square
from checker.engine.kernels.layout import (
    DEADLOCKED,
    EITHER,
    MAX_CLOCK,
    MAX_VALUE,
    MIN_CLOCK,
    REACH,
    Tables,
    Work,
)
from checker.engine.kernels.machine import run
from checker.engine.kernels.store import SCORED, Store
from checker.engine.kernels.struct import Array

NO_SCORE = -(2**62)
_UNLIMITED = 2**62


@kernel
def count_settled(net: Tables, work: Work) -> int:
    count = 0
    for goal in range(len(net.goals)):
        count += work.findings[goal].score >= net.goals[goal].decisive
    return count


@kernel
def score_goals(net: Tables, work: Work, store: Store, of_deadlocks: bool) -> None:
    """Clauses about deadlock come after the expansion, which leaves the live zones on the stack."""
    frame = work.source
    zone, part = square(work.piece, frame.size), square(work.guarded, frame.size)
    for goal in range(len(net.goals)):
        if work.findings[goal].score >= net.goals[goal].decisive:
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
                _score(net, work, store, goal, zone)
            elif clause.deadlock == DEADLOCKED:
                begin_subtraction(work, frame, zone, _UNLIMITED)
                while next_remainder(work, frame, part):
                    _score(net, work, store, goal, part)
            else:
                for live in range(work.stack_count):
                    dbm.copy(zone, part)
                    if dbm.intersect(part, square(work.stack[live], frame.size)):
                        _score(net, work, store, goal, part)


@kernel
def _score(net: Tables, work: Work, store: Store, goal: int, zone: Array) -> None:
    frame, measure, score, value = work.source, net.goals[goal].measure, 0, 0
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
    finding = work.findings[goal]
    if score > finding.score:
        finding.score, finding.node, finding.clock = score, store.current, value
        finding.bounds_end = frame.size**2
        for i in range(frame.size):
            for j in range(frame.size):
                kept = work.finding_bounds[goal, i * frame.size + j]
                kept.i, kept.j, kept.bound = frame.clocks[i], frame.clocks[j], zone[i, j]
