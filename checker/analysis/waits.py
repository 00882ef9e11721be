"""Queries about waiting: `within`, `response:`, and the liveness forms `-->`, `A<>` and `E[]`."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from checker.analysis.calm import wait_in_calm
from checker.analysis.endless import wait_for_ever
from checker.analysis.observers import ANSWERED, WAITING, Waits, observe_waits
from checker.analysis.pursuit import Outcome, Passing, Pursuit, outcome_of
from checker.analysis.race import Work, finish
from checker.analysis.solver import Solver, Stuck
from checker.analysis.states import HIGHEST_CEILING, TOO_LONG, first_ceiling
from checker.analysis.traces import Witness
from checker.engine.budget import LimitReached
from checker.engine.kernels.dbm import MAX_CONSTANT
from checker.engine.problem import Goal, Problem
from checker.model.build import negation
from checker.model.queries import Form, Query
from checker.model.results import Result
from checker.source import Span, error

_POLISH_DEADLINE, _POLISH_RESPONSE = 80_000, 200_000  # for `response:` the figures are the answer
_LONG_CYCLES = 3  # the handicap of a search for cycles, where a calm can stand in for it
_FIRST_CALM = 500  # units of time
_HEAD_START = 150_000  # in effort, for timing the waits until one proves long
_CYCLE_LEAD = 30_000  # a run that repeats itself makes the clearest trace


class _Times(NamedTuple):
    """`shortest` is None if the longest wait passes the ceiling."""

    longest: Outcome
    shortest: Outcome | None


def answer_liveness(solver: Solver, query: Query) -> Result:
    request, reply = None, query.condition
    if query.form is Form.LEADS_TO:
        request, reply = query.condition, query.reply
    elif query.form is Form.POTENTIALLY_ALWAYS:
        reply = negation(query.condition)
    waits = observe_waits(solver.network, request, reply, query.span)
    diverging = solver.network.must_diverge
    cycles = wait_for_ever(solver, waits.problem, query.span, diverging, once=request is None)
    found: _Times | Witness | None
    if diverging and solver.network.switches.flags:
        found = _end_or_no_end(solver, waits, cycles, query.span, None)
    else:
        found = finish(cycles)
    witness = found if isinstance(found, Witness) else None
    satisfied = (witness is not None) == (query.form is Form.POTENTIALLY_ALWAYS)
    return Result(query, satisfied, solver.stats, solver.trace(witness))


def answer_deadline(solver: Solver, query: Query) -> Result:
    unit, span = solver.network.ticks_per_unit, query.span
    if query.deadline >= MAX_CONSTANT:
        raise error(span, f"the deadline is above the largest, {MAX_CONSTANT // unit}")
    waits = observe_waits(solver.network, query.condition, query.reply, span)
    has_deadline = query.form is Form.WITHIN
    times: _Times | Witness | None
    if has_deadline:
        timing = _time(solver, waits, span, query.deadline, _POLISH_DEADLINE, Passing.WITNESS)
        times = finish(timing)
        times = times if times.shortest else times.longest.witness
    else:
        cycles = wait_for_ever(solver, waits.problem, span, True)
        times = _end_or_no_end(solver, waits, cycles, span, _POLISH_RESPONSE)
    if not isinstance(times, _Times):
        return Result(query, False, solver.stats, solver.trace(times), triggered=True)
    longest, shortest = times
    trigger = Problem(solver.network, (Goal(query.condition, span),))
    if not longest.witness and not outcome_of(solver, trigger).found:
        reason = "the left side can never hold, so there is nothing to wait for"
        return Result(query, None, solver.stats, reason=reason, triggered=False)
    return Result(
        query,
        True,
        solver.stats,
        None if has_deadline else solver.trace(longest.witness),
        best=Fraction((shortest and shortest.value) or 0, unit),
        worst=Fraction(longest.value or 0, unit),
        attained=longest.witness is not None or not longest.found,
        triggered=True,
    )


def _time(
    solver: Solver, waits: Waits, span: Span, ceiling: int, polish: int, passing: Passing
) -> Work[_Times]:
    worst = Goal(WAITING, span, waits.clock, ceiling=ceiling)
    best = replace(worst, condition=ANSWERED, minimise=True)
    pursuit = Pursuit(solver, replace(waits.problem, goals=(worst, best)), polish, passing)

    def has_passed(decided: Mapping[Goal, Outcome]) -> bool:
        return worst in decided and decided[worst].found and decided[worst].value is None

    yield from pursuit.work(until=has_passed)
    decided = pursuit.decided
    return _Times(decided[worst], None if has_passed(decided) else decided[best])


def _end_or_no_end(
    solver: Solver, waits: Waits, cycles: Work[Witness | None], span: Span, polish: int | None
) -> _Times | Witness:
    """A wait that never ends, or else the times of all waits. Without `polish` those are not
    needed, and may be left empty."""
    obstacles: list[LimitReached] = [Stuck(TOO_LONG)]

    def unless_stuck(work: Work[_Times | Witness | None]) -> Work[_Times | Witness | None]:
        try:
            return (yield from work)
        except Stuck as obstacle:
            obstacles.append(obstacle)
            return None

    def by_cycles() -> Work[_Times | Witness | None]:
        witness = yield from cycles
        for calm in calms:
            race.leave(calm)
        return witness or (None if polish else _Times(Outcome(True), Outcome(True)))

    def by_timing() -> Work[_Times | Witness | None]:
        times = yield from _time(solver, waits, span, usual, polish or 1, Passing.ANY_RUNG)
        if times.shortest:
            return times
        race.hold_back(0)
        yield
        return (
            yield from _time(solver, waits, span, HIGHEST_CEILING, polish or 1, Passing.FINE_RUNG)
        )

    race, usual = solver.race(), first_ceiling(solver.network)
    calms = [
        unless_stuck(
            wait_in_calm(
                solver,
                waits,
                min(usual, _FIRST_CALM * solver.network.ticks_per_unit),
                span,
                from_the_start,
            )
        )
        for from_the_start in (True, False)
    ]
    race.enter(unless_stuck(by_timing()), _HEAD_START + 4 * solver.cost_of_compiling(waits.problem))
    race.enter(
        unless_stuck(by_cycles()), handicap=_LONG_CYCLES if solver.network.switches.calm else 1
    )
    for rank, calm in enumerate(calms, 1):
        race.enter(calm, -rank * _CYCLE_LEAD)
    for found in race:
        if isinstance(found, Witness) or (found and found.shortest):
            return found
    raise obstacles[-1]
