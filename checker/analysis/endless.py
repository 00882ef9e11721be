"""Runs that go on for ever, and clocks that grow without bound."""

from collections.abc import Callable
from dataclasses import replace

from checker.analysis.ladder import Ladder, Rung
from checker.analysis.observers import WAITING, with_metronome
from checker.analysis.race import Work, finish
from checker.analysis.solver import NO_REPLAY, Solver, Stuck
from checker.analysis.traces import Witness
from checker.analysis.witnesses import Lead, replay_fault
from checker.engine.cycles import Graph
from checker.engine.problem import Goal, Problem
from checker.engine.runs import Path
from checker.engine.search import RunTimeFault, Search
from checker.model.build import conjunction
from checker.model.expressions import TRUE, ClockRef, Deadlock
from checker.model.results import Ending
from checker.source import Span, error


def _whenever_doubled() -> Callable[[Search], bool]:
    """Looking for cycles this seldom costs a constant share of the search."""
    looked: dict[Search, int] = {}

    def is_due(search: Search) -> bool:
        if not search.finished and search.stats.visited < 2 * looked.get(search, 0):
            return False
        looked.clear()
        looked[search] = search.stats.visited
        return True

    return is_due


def wait_for_ever(
    solver: Solver, problem: Problem, span: Span, diverging: bool, once: bool = False
) -> Work[Witness | None]:
    """A maximal run, or with `diverging` one of unbounded time, whose observer stays WAITING.

    With `once`, the observer starts to wait at the beginning or never.
    """
    stuck = Goal(conjunction((WAITING, Deadlock())), span)
    problem = replace(problem, region=WAITING, goals=() if diverging else (stuck,))
    is_due = _whenever_doubled()

    def find(search: Search) -> Path | None:
        if not diverging and search.found(stuck):
            return Graph(search, diverging).endless_wait() or search.path_to(stuck)
        if not is_due(search):
            return None
        graph = Graph(search, diverging)
        return graph.endless_wait() or graph.lasso()

    for rung in Ladder(problem, solver.options).for_cycles():
        search, path = solver.start(problem, rung, confined=once), None
        try:
            while not (search.finished or path or rung.gives_way(search.stats)):
                yield
                solver.advance(search)
                path = find(search)
        except RunTimeFault as fault:
            yield from replay_fault(solver, problem, rung, fault)
            continue
        if rung.covers and (path or Graph(search, diverging).may_have_cycle):
            continue
        if path and (found := (yield from Lead(solver, problem, rung, path).replay(problem, find))):
            return Witness(found[1], _ending(found[0]), found[0].loop_start)
        if not path and search.finished and not rung.few:
            if not Graph(search, diverging).may_have_cycle or problem.marked:
                return None
            beating = with_metronome(problem, span)
            return (yield from wait_for_ever(solver, beating, span, diverging, once))
    raise Stuck(NO_REPLAY)


def _ending(path: Path) -> Ending:
    if path.loop_start is not None:
        return Ending.LOOPS
    return Ending.STUCK if len(path.last_bounds) else Ending.WAITS


def is_unbounded(solver: Solver, problem: Problem, goal: Goal) -> bool:
    """Whether the clock that the goal measures has arbitrarily large values where its condition
    holds: time can diverge without a reset of the clock, and the condition can hold after that."""
    assert isinstance(goal.measure, ClockRef)
    clock = goal.measure.clock
    if clock.size > 62:
        raise error(goal.span, "sup cannot measure a clock in an array of more than 62")
    scored = Goal(goal.condition, goal.span, TRUE)
    problem = replace(problem, goals=(scored,), region=TRUE, marked=(clock,))
    for searched in (problem, with_metronome(problem, goal.span)):
        search, is_due = solver.start(searched, Rung()), _whenever_doubled()
        unreset = search.compiled.bit_of(goal.measure, goal.span)
        while not search.finished:
            try:
                solver.advance(search)
            except RunTimeFault as fault:
                finish(replay_fault(solver, searched, Rung(), fault))
                raise Stuck(NO_REPLAY) from None
            if is_due(search) and Graph(search, True, unreset).scores_arbitrarily_late():
                return True
        if not Graph(search, True, unreset).may_have_cycle:
            break
    return False
