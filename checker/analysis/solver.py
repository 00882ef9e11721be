"""Climbs the ladder of searches until each goal is disproved or has a witness."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from checker.analysis.ladder import Rung, rungs
from checker.analysis.traces import Witness, tell
from checker.analysis.witnesses import Finder, confirm
from checker.engine.budget import Budget, LimitReached
from checker.engine.problem import Goal, Problem
from checker.engine.runs import Path, Run
from checker.engine.search import RunTimeFault, Search, Strategy
from checker.engine.tables import Compiled
from checker.model.build import binary, clock_comparison, conjunction
from checker.model.expressions import ClockRef, Const, Expr
from checker.model.network import Network
from checker.model.results import ModelError, Stats, Trace
from checker.reduce.passes import reduce_problem

_GROWTH = 4  # a finer search is expected to be at least this much larger
NO_REPLAY = "a run was found, but could not be replayed with concrete times"


@dataclass(frozen=True)
class Outcome:
    """A measure's `value` is None if it passes its ceiling. Without a witness it is a bound."""

    found: bool
    witness: Witness | None = None
    value: int | None = None


class Solver:
    """Serves the queries that share their searches, and adds up the statistics of those."""

    def __init__(self, network: Network, budget: Budget) -> None:
        self.network = network
        self.options = budget.options
        self._budget = budget
        self._earlier = Stats()
        self._search: Search | None = None

    @property
    def stats(self) -> Stats:
        return self._earlier + self._search.stats if self._search else self._earlier

    def trace(self, witness: Witness | None) -> Trace | None:
        return tell(witness, self.network) if witness else None

    def start(self, problem: Problem, rung: Rung, confined: bool = False) -> Search:
        shortest = self.options.trace == "shortest"
        order = "bfs" if shortest else self.options.order
        searched = reduce_problem(problem) if self.options.reduce else problem
        strategy = Strategy(order, rung.patience, shortest, confined, merges=rung.merges)
        return self.search(replace(searched, loose=True) if rung.loose else searched, strategy)

    def search(self, problem: Problem, strategy: Strategy) -> Search:
        self._earlier = self.stats
        self._search = Search(Compiled(problem), strategy, self._budget)
        return self._search

    def advance(self, search: Search, problem: Problem) -> bool:
        """False if the search must be given up for a finer one."""
        try:
            search.advance()
        except RunTimeFault as fault:
            run = Run(fault.path, folded=False)
            if search.compiled.problem is problem and run.feasible:
                raise self._error(fault, run) from None
            self.confirm(fault.path, replace(problem, goals=()), lambda _: None)
            return False
        return True

    def _error(self, fault: RunTimeFault, run: Run) -> ModelError:
        return ModelError(fault.diagnostic, tell(Witness(run), self.network))

    def confirm(self, path: Path, problem: Problem, find: Finder) -> tuple[Path, Run] | None:
        try:
            return confirm(path, problem, find, self._budget)
        except RunTimeFault as fault:
            raise self._error(fault, Run(fault.path, folded=False)) from None

    def outcomes(
        self, problem: Problem, polish: int | None = None, unproved: Collection[Goal] = ()
    ) -> Iterator[tuple[Goal, Outcome]]:
        """Yields each goal as it is decided. If an `unproved` one passes its ceiling, that needs
        no witness. With `polish`, bounds will do for the extremes, and about so many states are
        visited to make those of a merged search tighter."""
        undecided = list(problem.goals)
        bounds: dict[Goal, Outcome] = {}
        visited = 0
        for rung in rungs(problem, self.options):
            most = polish if polish and len(bounds) == len(undecided) else math.inf
            if _GROWTH * visited > most:
                break
            problem = replace(problem, goals=tuple(undecided))
            search, watched = self.start(problem, rung), list(undecided)
            while watched and not rung.gives_way(search.stats) and search.stats.visited < most:
                if not self.advance(search, problem):
                    break
                for goal in [each for each in watched if search.finished or search.settled(each)]:
                    watched.remove(goal)
                    outcome = self._outcome(search, problem, goal, bool(polish), goal in unproved)
                    if outcome is None and polish:
                        watched.clear()
                        break
                    if outcome and rung.merges and outcome.found and not outcome.witness:
                        bounds[goal] = outcome
                    elif outcome:
                        undecided.remove(goal)
                        bounds.pop(goal, None)
                        yield goal, outcome
            if not undecided:
                return
            visited = search.stats.visited
        if len(bounds) < len(undecided):
            raise LimitReached(NO_REPLAY)
        yield from bounds.items()

    def _outcome(
        self, search: Search, problem: Problem, goal: Goal, rough: bool, unproved: bool
    ) -> Outcome | None:
        if not search.found(goal):
            return Outcome(False)
        value, target = None, goal.condition
        if goal.measure is not None:
            value = None if search.settled(goal) else search.extreme(goal)[0]
            merged = bool(search.strategy.merges)
            if unproved and not merged if value is None else rough and (goal.minimise or merged):
                return Outcome(True, None, value)
            target = _compared(goal, *search.target(goal))
        witness = self._witness(search.path_to(goal), problem, Goal(target, goal.span))
        if witness or (rough and value is not None):
            return Outcome(True, witness, value)
        return None

    def _witness(self, path: Path, problem: Problem, goal: Goal) -> Witness | None:
        confirmed = self.confirm(
            path,
            replace(problem, goals=(goal,)),
            lambda search: search.path_to(goal) if search.found(goal) else None,
        )
        return Witness(confirmed[1]) if confirmed else None


def _compared(goal: Goal, value: int, op: str) -> Expr:
    assert goal.measure is not None
    if isinstance(goal.measure, ClockRef):
        return conjunction((goal.condition, clock_comparison(goal.measure, None, op, Const(value))))
    return conjunction((goal.condition, binary(op, goal.measure, Const(value))))
