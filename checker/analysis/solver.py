"""Searches a problem in its cheapest form first, and in finer ones while witnesses fail to replay.

Every form has all the runs of the problem and maybe more. So finding nothing in one is a proof,
and what is found counts only once it is confirmed.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from checker.analysis.traces import Witness, tell
from checker.analysis.witnesses import Finder, confirm
from checker.engine.budget import Budget, LimitReached
from checker.engine.problem import Goal, Problem
from checker.engine.runs import Path, Run
from checker.engine.search import RunTimeFault, Search, Strategy
from checker.engine.tables import Compiled
from checker.model.build import binary, clock_comparison, conjunction
from checker.model.expressions import ClockRef, Const, Deadlock, Expr
from checker.model.network import Network
from checker.model.results import ModelError, Stats, Trace
from checker.model.walk import walk
from checker.reduce.passes import reduce_problem

_PATIENCES = (0, 32, 1024)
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

    def patiences(self, problem: Problem) -> Iterator[int | None]:
        """Folding lets a state outlast its invariant, which would hide or fake a deadlock."""
        nodes = walk(*(goal.condition for goal in problem.goals))
        if self.options.reduce and problem.network.pace:
            yield from () if any(isinstance(n, Deadlock) for n in nodes) else _PATIENCES
        yield None

    def start(self, problem: Problem, patience: int | None, confined: bool = False) -> Search:
        shortest = self.options.trace == "shortest"
        order = "bfs" if shortest else self.options.order
        searched = reduce_problem(problem) if self.options.reduce else problem
        return self.search(searched, Strategy(order, patience, shortest, confined))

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
        self, problem: Problem, rough: Collection[Goal] = (), unproved: Collection[Goal] = ()
    ) -> Iterator[tuple[Goal, Outcome]]:
        """Yields each goal as it is decided. For the extreme of a `rough` goal a bound will do,
        and for an `unproved` one, passing the ceiling needs no witness."""
        undecided = list(problem.goals)
        for patience in self.patiences(problem):
            problem = replace(problem, goals=tuple(undecided))
            search = self.start(problem, patience)
            watched, failed = list(undecided), False
            while watched and not failed and self.advance(search, problem):
                for goal in [each for each in watched if search.finished or search.settled(each)]:
                    watched.remove(goal)
                    outcome = self._outcome(search, problem, goal, goal in rough, goal in unproved)
                    failed |= outcome is None and goal in rough
                    if outcome and not failed:
                        undecided.remove(goal)
                        yield goal, outcome
            if not undecided:
                return
        raise LimitReached(NO_REPLAY)

    def _outcome(
        self, search: Search, problem: Problem, goal: Goal, rough: bool, unproved: bool
    ) -> Outcome | None:
        if not search.found(goal):
            return Outcome(False)
        value, target = None, goal.condition
        if goal.measure is not None:
            value = None if search.settled(goal) else search.extreme(goal)[0]
            if (value is None and unproved) or (rough and goal.minimise):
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
