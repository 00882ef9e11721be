"""Finds whether a world can stop time, which would make any deadline hold.

The world is searched alone, with whatever it reads from the rest changing freely, and with every
clock bound that it tests watched. Whether time stands still is then a property of the discrete
state, and so is whether the world's own edges can always get it going again. Only if some state
fails is the whole network searched, to see whether that state can come about.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from checker.analysis.observers import Watcher
from checker.analysis.pursuit import Pursuit, outcome_of
from checker.analysis.solver import Solver
from checker.engine.budget import LimitReached
from checker.engine.kernels.store import SCORED, STILL
from checker.engine.kernels.struct import Array
from checker.engine.problem import Goal, Problem
from checker.engine.search import RunTimeFault, Search
from checker.engine.strategy import Strategy
from checker.model.build import binary, conjunction, disjunction, negation
from checker.model.expressions import (
    FALSE,
    TRUE,
    Assign,
    At,
    Binary,
    Clock,
    ClockBound,
    ClockRef,
    Const,
    Expr,
    Ref,
    Reset,
    Storage,
    Variable,
)
from checker.model.network import Edge, Location, Network, Process, Urgency
from checker.model.ranges import interval, stores, value_ranges
from checker.model.results import Ending, ModelError
from checker.model.switches import Switches
from checker.model.walk import (
    Node,
    clock_bounds,
    process_parts,
    rewrite,
    state_variables,
    substitute,
    walk,
)
from checker.reduce.passes import reduce_problem
from checker.source import Diagnostic, Span

_WORLD_MOVES = Clock("the world's last move")
_MOST_WATCHES = 64  # for one bound
_HINT = "where an invariant runs out or a location is urgent, some edge must lead on"


def refuse_time_locks(solver: Solver, world: Sequence[Process]) -> None:
    if not world:
        return
    alone = _world_alone(solver.network, world)
    try:
        if not len(_locked_states(solver, reduce_problem(alone))[1]):
            return
        search, locked = _locked_states(solver, alone)
    except RunTimeFault as fault:
        _meet_faults(solver, world)
        raise LimitReached(f"with other motor commands the world would fail: {fault}") from None
    cases: dict[tuple[Span, str], list[Expr]] = defaultdict(list)
    for values in search.compiled.values_of(search.store.keys[locked]).tolist():
        cases[_culprit(search, values)].append(_description(search, values))
    messages = {Goal(disjunction(states), span): text for (span, text), states in cases.items()}
    for goal, outcome in Pursuit(solver, Problem(solver.network, tuple(messages))):
        if trace := solver.trace(outcome.witness):
            if _leaves_a_range(solver, alone):  # which may be all that holds its edge back
                with suppress(LimitReached):
                    _meet_faults(solver, world)
            diagnostic = Diagnostic(goal.span, f"the world can stop time: {messages[goal]}", _HINT)
            raise ModelError(diagnostic, replace(trace, ending=Ending.STUCK))


def _meet_faults(solver: Solver, world: Sequence[Process]) -> None:
    """Raises `ModelError` if a run of the whole network goes wrong."""
    never = Goal(Const(0), world[0].locations[0].span)
    outcome_of(solver, Problem(solver.network, (never,)))


def _leaves_a_range(solver: Solver, alone: Problem) -> bool:
    strict = replace(alone.network, range_errors_disable=solver.network.range_errors_disable)
    try:
        _locked_states(solver, replace(alone, network=strict))
    except RunTimeFault:
        return True
    return False


def _world_alone(network: Network, world: Sequence[Process]) -> Problem:
    """Its goal scores the states in which an invariant has run out."""
    watcher, run_out = Watcher(), []
    for process in world:
        for edge in process.edges:
            for bound in (*_tested_bounds(edge), *_bounds_after(network, world, process, edge)):
                watcher.discrete(bound, At(process.name, edge.source))
        for index, location in enumerate(process.locations):
            at = At(process.name, index)
            has_time = watcher.discrete(rewrite(location.invariant, _with_time_to_spare), at)
            run_out.append(conjunction((at, negation(has_time))))
    marked = (Reset(ClockRef(_WORLD_MOVES)),)
    processes = [
        replace(p, edges=tuple(replace(e, updates=(*e.updates, *marked)) for e in p.edges))
        for p in world
    ]
    used = state_variables(part for process in world for part in process_parts(process))
    span = world[0].locations[0].span
    alone = replace(
        network,
        processes=(*processes, _changer(_inputs(network, world, used), span)),
        variables=tuple(
            v for v in network.variables if v in used or v.storage is not Storage.STATE
        ),
        clocks=(*network.clocks, _WORLD_MOVES),
        range_errors_disable=True,
        pace=None,
        switches=Switches(),
    )
    goals = (Goal(disjunction(run_out), span, TRUE),)
    return Problem(alone, goals, watcher.watches, TRUE, (_WORLD_MOVES,))


def _tested_bounds(edge: Edge) -> Iterator[Expr]:
    for bound in clock_bounds(edge.guard):
        chosen = [Ref(variable) for variable in edge.selects if Ref(variable) in walk(bound)]
        choices = (range(ref.variable.low, ref.variable.high + 1) for ref in chosen)
        for values in itertools.product(*choices):
            yield substitute(bound, dict(zip(chosen, map(Const, values), strict=True)))


def _bounds_after(
    network: Network, world: Sequence[Process], process: Process, edge: Edge
) -> Iterator[Expr]:
    """An edge also tests the invariants that hold after it: that of its target, and those of
    other processes that depend on what it assigns."""
    written = {variable for variable, _ in stores([replace(process, edges=(edge,))])}
    others = (each for each in world if each is not process)
    invariants = (location.invariant for each in others for location in each.locations)
    bounds = [
        b for each in invariants for b in clock_bounds(each) if state_variables([b]) & written
    ]
    bounds += clock_bounds(process.locations[edge.target].invariant)
    zeroed = {
        each.clock for each in edge.updates if isinstance(each, Reset) and each.value == FALSE
    }
    for bound in bounds:
        if {bound.left, bound.right} - {None} <= zeroed:
            continue
        if not (varying := state_variables([bound.bound])) or not (edge.sync or varying & written):
            yield bound
            continue
        low, high = interval(bound.bound, value_ranges(network))
        values = range(low, high + 1, _common_factor(bound.bound))
        if len(values) > _MOST_WATCHES:
            place = f"'{process.locations[edge.source].name}' in {process.name}"
            raise LimitReached(
                f"an invariant after {place} varies too much to rule out a time-lock"
            )
        yield from (replace(bound, bound=Const(value)) for value in values)


def _common_factor(value: Expr) -> int:
    match value:
        case Binary("*", _, Const(factor)) | Binary("*", Const(factor), _) if factor > 0:
            return factor
    return 1


def _with_time_to_spare(node: Node) -> Node:
    """A strict invariant has no last instant, so it counts as run out during its last tick."""
    if not isinstance(node, ClockBound) or node.left is None or node.right is not None:
        return node
    bound = binary("-", node.bound, Const(1)) if node.strict else node.bound
    return ClockBound(node.left, None, bound, not node.strict)


def _inputs(network: Network, world: Sequence[Process], used: set[Variable]) -> list[Variable]:
    others = [process for process in network.processes if process not in world]
    assigned = {variable for variable, _ in stores(others)}
    return [variable for variable in network.variables if variable in used & assigned]


def _changer(inputs: list[Variable], span: Span) -> Process:
    edges = []
    for variable in inputs:
        value = Variable("value", variable.low, variable.high, storage=Storage.LOCAL)
        for position in np.ndindex(variable.shape):
            change = Assign(Ref(variable, tuple(map(Const, position))), Ref(value))
            edges.append(Edge(0, 0, span, updates=(change,), selects=(value,)))
    return Process("the inputs", (Location("free", span),), tuple(edges))


def _locked_states(solver: Solver, problem: Problem) -> tuple[Search, Array]:
    """A state gets going if time can pass in it, or if some move leads only to states that do."""
    search = solver.search(solver.compile(problem), Strategy(covers_in_region=True, merges=True))
    while not search.finished:
        solver.advance(search)
    store = search.store
    nodes, arcs = store.nodes[: store.node_count], store.arcs[: store.arc_count]
    locked = np.zeros(store.state_count, bool)
    locked[nodes["state"][nodes["flags"] & (SCORED | STILL) != 0]] = True
    arcs = arcs[(arcs["resets"] & 1 != 0) & locked[nodes["state"][arcs["source"]]]]
    sources, targets = nodes["state"][arcs["source"]], nodes["state"][arcs["target"]]
    _, moves = np.unique(sources.astype(np.int64) << 32 | arcs["move"], return_inverse=True)
    while True:
        may_fail = np.bincount(moves, locked[targets]) > 0
        freed = sources[~may_fail[moves]]
        if not locked[freed].any():
            return search, np.flatnonzero(locked)
        locked[freed] = False


def _locations(search: Search, values: list[int]) -> list[tuple[Process, int]]:
    world = search.compiled.processes[:-1]
    firsts = [search.compiled.memory.location(process.name, 0) for process in world]
    return [(p, values[cell] - first) for p, (cell, first) in zip(world, firsts, strict=True)]


def _description(search: Search, values: list[int]) -> Expr:
    """A formula that holds in just this state of the world."""
    problem, memory = search.compiled.problem, search.compiled.memory
    places = [At(process.name, index) for process, index in _locations(search, values)]
    facts: list[Expr] = [*places]
    for variable in problem.network.variables:
        for k, position in enumerate(np.ndindex(variable.shape)):
            if variable.storage is Storage.STATE:
                value = Const(values[memory.cell(variable) + k])
                facts.append(binary("==", Ref(variable, tuple(map(Const, position))), value))
    for watch in problem.watches:
        if watch.only_at in places:
            facts.append(watch.bound if values[memory.cell(watch.truth)] else negation(watch.bound))
    return conjunction(facts)


def _culprit(search: Search, values: list[int]) -> tuple[Span, str]:
    memory, watches = search.compiled.memory, search.compiled.problem.watches
    broken = {(w.only_at, w.bound) for w in watches if not values[memory.cell(w.truth)]}
    suspects = []
    for process, index in _locations(search, values):
        location = process.locations[index]
        limits = clock_bounds(rewrite(location.invariant, _with_time_to_spare))
        hurried = (e.source == index and e.sync and e.sync.channel.urgent for e in process.edges)
        evidence = (
            location.urgency is Urgency.COMMITTED,
            location.urgency is Urgency.URGENT,
            any((At(process.name, index), bound) in broken for bound in limits),
            any(hurried),
        )
        text = f"{process.name} is in '{location.name}', and can neither wait nor get any further"
        suspects.append((evidence, location.span, text))
    return max(suspects, key=lambda suspect: suspect[0])[1:]
