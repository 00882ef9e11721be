"""Queries about single states: `E<>`, `A[]`, `sup` and `inf`. They share one search."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from checker.analysis.endless import is_unbounded
from checker.analysis.pursuit import Outcome, Passing, Pursuit, outcome_of
from checker.analysis.solver import Solver
from checker.analysis.traces import Witness
from checker.engine.budget import LimitReached
from checker.engine.kernels.dbm import MAX_CONSTANT
from checker.engine.problem import Goal, Problem
from checker.model.build import clock_comparison, conjunction, negation
from checker.model.expressions import Clock, ClockBound, ClockRef, Const
from checker.model.network import Network
from checker.model.queries import Form, Query
from checker.model.ranges import interval
from checker.model.results import Result
from checker.model.walk import process_parts, walk

FORMS = (Form.POSSIBLY, Form.INVARIANTLY, Form.SUP, Form.INF)
TOO_LONG = "the time is finite, but too long for the engine to measure"
_FIRST_CEILING = 4096  # units
HIGHEST_CEILING = MAX_CONSTANT - 1


def first_ceiling(network: Network) -> int:
    """Low enough to give up soon on a clock that grows for ever, and high enough for most."""
    formulas = (part for process in network.processes for part in process_parts(process))
    bounds = (node.bound for node in walk(*formulas) if isinstance(node, ClockBound))
    largest = max((abs(end) for bound in bounds for end in interval(bound, {})), default=0)
    return min(2 * largest + 1, _FIRST_CEILING * network.ticks_per_unit, HIGHEST_CEILING)


def _raised(goal: Goal) -> Goal:
    if goal.ceiling >= HIGHEST_CEILING:
        raise LimitReached(TOO_LONG)
    return replace(goal, ceiling=min(goal.ceiling * 16, HIGHEST_CEILING))


def answer_states(solver: Solver, queries: Sequence[Query]) -> Iterator[Result]:
    goals = {query: _goals(query, solver.network) for query in queries}
    asked_by = {goal: query for query in queries for goal in goals[query]}
    problem = Problem(solver.network, tuple(asked_by))
    outcomes: dict[Goal, Outcome] = {}
    for goal, outcome in Pursuit(solver, problem, passing=Passing.FINE_RUNG):
        outcomes[goal] = outcome
        query = asked_by[goal]
        if query.form in (Form.POSSIBLY, Form.INVARIANTLY):
            witness = outcome.witness
            if witness and solver.options.trace == "fastest":
                witness = _fastest(solver, goal, witness)
            satisfied = outcome.found == (query.form is Form.POSSIBLY)
            yield Result(query, satisfied, solver.stats, solver.trace(witness))
    for query in queries:
        if query.form in (Form.SUP, Form.INF):
            values = tuple(_value(solver, goal, outcomes[goal]) for goal in goals[query])
            triggered = any(outcomes[goal].found for goal in goals[query])
            yield Result(query, True, solver.stats, values=values, triggered=triggered)


def _goals(query: Query, network: Network) -> list[Goal]:
    match query.form:
        case Form.POSSIBLY:
            return [Goal(query.condition, query.span)]
        case Form.INVARIANTLY:
            return [Goal(negation(query.condition), query.span)]
    minimise = query.form is Form.INF
    ceiling = first_ceiling(network)
    return [Goal(query.condition, query.span, each, minimise, ceiling) for each in query.measures]


def _value(solver: Solver, goal: Goal, outcome: Outcome) -> Fraction | None:
    problem, is_time = Problem(solver.network), isinstance(goal.measure, ClockRef)
    if goal.minimise and is_time and (outcome.value or 0) >= goal.ceiling:
        goal = replace(goal, ceiling=min((outcome.value or 0) + 1, MAX_CONSTANT))
        outcome = outcome_of(solver, replace(problem, goals=(goal,)))
        if (outcome.value or 0) >= goal.ceiling:  # past it, an earlier state may have been dropped
            raise LimitReached(TOO_LONG)
    if outcome.found and outcome.value is None and not is_unbounded(solver, problem, goal):
        while outcome.found and outcome.value is None:
            goal = _raised(goal)
            outcome = outcome_of(solver, replace(problem, goals=(goal,)), Passing.FINE_RUNG)
    if outcome.value is None:
        return None
    return Fraction(outcome.value, solver.network.ticks_per_unit if is_time else 1)


def _fastest(solver: Solver, goal: Goal, some: Witness) -> Witness:
    """Runs that take longer than one already found need not be told apart."""
    elapsed = ClockRef(Clock("the time"))
    known = min(int(some.run.time(len(some.run.steps))) + 1, MAX_CONSTANT)
    in_time = conjunction((goal.condition, clock_comparison(elapsed, None, "<=", Const(known))))
    soonest = Goal(in_time, goal.span, elapsed, minimise=True, ceiling=known)
    network = replace(solver.network, clocks=(*solver.network.clocks, elapsed.clock))
    outcome = outcome_of(solver, Problem(network, (soonest,)))
    return outcome.witness or some
