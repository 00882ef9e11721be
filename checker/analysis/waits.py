"""Queries about waiting: `within`, `response:`, and the liveness forms `-->`, `A<>` and `E[]`."""

from dataclasses import replace
from fractions import Fraction

from checker.analysis.endless import wait_for_ever
from checker.analysis.observers import ANSWERED, WAITING, observe_waits
from checker.analysis.solver import Outcome, Solver
from checker.analysis.states import first_ceiling, raised
from checker.engine.kernels.dbm import MAX_CONSTANT
from checker.engine.problem import Goal, Problem
from checker.model.build import negation
from checker.model.queries import Form, Query
from checker.model.results import Result
from checker.source import error

_POLISH_DEADLINE, _POLISH_RESPONSE = 30_000, 300_000  # for `response:` the figures are the answer


def answer_liveness(solver: Solver, query: Query) -> Result:
    request, reply = None, query.condition
    if query.form is Form.LEADS_TO:
        request, reply = query.condition, query.reply
    elif query.form is Form.POTENTIALLY_ALWAYS:
        reply = negation(query.condition)
    problem = observe_waits(solver.network, request, reply, query.span).problem
    diverging = solver.network.must_diverge
    witness = wait_for_ever(solver, problem, query.span, diverging, once=request is None)
    satisfied = (witness is not None) == (query.form is Form.POTENTIALLY_ALWAYS)
    return Result(query, satisfied, solver.stats, solver.trace(witness))


def answer_deadline(solver: Solver, query: Query) -> Result:
    unit = solver.network.ticks_per_unit
    if query.deadline >= MAX_CONSTANT:
        raise error(query.span, f"the deadline is above the largest, {MAX_CONSTANT // unit}")
    waits = observe_waits(solver.network, query.condition, query.reply, query.span)
    has_deadline = query.form is Form.WITHIN
    ceiling = query.deadline if has_deadline else first_ceiling(solver.network)
    worst = Goal(WAITING, query.span, waits.clock, ceiling=ceiling)
    outcomes = _time_waits(solver, waits.problem, worst, has_deadline)
    if outcomes[0].found and outcomes[0].value is None:
        witness = outcomes[0].witness
        if not has_deadline:
            witness = wait_for_ever(solver, waits.problem, query.span, True)
        if witness:
            return Result(query, False, solver.stats, solver.trace(witness), triggered=True)
        while outcomes[0].found and outcomes[0].value is None:
            worst = raised(worst)
            outcomes = _time_waits(solver, waits.problem, worst, False)
    longest, shortest = outcomes
    if not longest.witness:
        trigger = Problem(solver.network, (Goal(query.condition, query.span),))
        if not next(solver.outcomes(trigger))[1].found:
            reason = "the left side can never hold, so there is nothing to wait for"
            return Result(query, None, solver.stats, reason=reason, triggered=False)
    return Result(
        query,
        True,
        solver.stats,
        None if has_deadline else solver.trace(longest.witness),
        best=Fraction(shortest.value or 0, unit),
        worst=Fraction(longest.value or 0, unit),
        attained=longest.witness is not None or not longest.found,
        triggered=True,
    )


def _time_waits(solver: Solver, problem: Problem, worst: Goal, proved: bool) -> list[Outcome]:
    """The longest wait and, unless that passes the ceiling, the shortest."""
    goals = worst, replace(worst, condition=ANSWERED, minimise=True)
    outcomes = {}
    polish = _POLISH_DEADLINE if proved else _POLISH_RESPONSE
    unproved = () if proved else (worst,)
    for goal, outcome in solver.outcomes(replace(problem, goals=goals), polish, unproved):
        outcomes[goal] = outcome
        if goal is worst and outcome.found and outcome.value is None:
            return [outcome]
    return [outcomes[goal] for goal in goals]
