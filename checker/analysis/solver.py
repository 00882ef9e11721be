"""Starts and advances the searches for some queries, and keeps count of their cost."""

import time
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from checker.analysis.ladder import Rung, size_of
from checker.analysis.race import Race
from checker.analysis.switching import in_terms_of, narrowed, switched, without
from checker.analysis.traces import Witness, tell
from checker.engine.budget import Budget, LimitReached
from checker.engine.problem import Problem
from checker.engine.runs import Run
from checker.engine.search import RunTimeFault, Search
from checker.engine.strategy import Strategy
from checker.engine.tables import Compiled
from checker.model.expressions import Variable
from checker.model.network import Network
from checker.model.results import ModelError, Stats, Trace
from checker.reduce.passes import reduce_problem

NO_REPLAY = "a run was found, but could not be replayed with concrete times"

# Effort is counted in states. Compiling is worth so many for each edge, and states that are
# unusually slow count by their processor time.
_EFFORT_PER_EDGE = 60
_EFFORT_PER_SECOND = 150_000


class Stuck(LimitReached):
    """One way to an answer leads no further, though another may."""


class Solver:
    """Serves the queries that share their searches, and adds up the statistics of those."""

    def __init__(self, network: Network, budget: Budget) -> None:
        self.network = network
        self.options = budget.options
        self.stats = Stats()
        self.effort = 0
        self._budget = budget
        self._switched = cache(switched)
        self._narrowed = cache(narrowed)
        self._compiled: dict[tuple[object, ...], Compiled] = {}

    def race(self) -> Race:
        return Race(lambda: self.effort)

    def switched(
        self, problem: Problem, on: Collection[Variable] = (), few: Collection[Variable] = ()
    ) -> Problem:
        network = self._switched(self._narrowed(problem.network, tuple(few)), tuple(on))
        return problem if network is problem.network else replace(problem, network=network)

    def start(self, problem: Problem, rung: Rung, confined: bool = False) -> Search:
        shortest = self.options.trace == "shortest"
        order = "bfs" if shortest else rung.order or self.options.order
        few = problem.network.switches.likely if rung.few else ()
        problem = self.switched(problem, rung.flags, few)
        problem = replace(problem, network=without(problem.network, rung.without))
        strategy = Strategy(
            order,
            rung.patience,
            shortest,
            confined,
            covers_in_region=rung.covers,
            seed=rung.seed,
            merges=rung.merges,
            accelerates=rung.accelerates,
        )
        key = (*vars(problem).values(), rung.sleeps, rung.bare)
        if key not in self._compiled:
            reduced = problem if rung.bare else reduce_problem(problem, self.options, rung.sleeps)
            self._compiled[key] = self.compile(reduced)
        return self.search(self._compiled[key], strategy)

    def compile(self, problem: Problem) -> Compiled:
        self.effort += self.cost_of_compiling(problem)
        return Compiled(problem)

    @staticmethod
    def cost_of_compiling(problem: Problem) -> int:
        return _EFFORT_PER_EDGE * size_of(problem)

    def search(self, compiled: Compiled, strategy: Strategy) -> Search:
        return Search(compiled, strategy, self._budget)

    def advance(self, search: Search) -> None:
        before, start = search.stats, time.process_time()
        try:
            search.advance()
        finally:
            added = search.stats - before
            self.stats += added
            by_time = int((time.process_time() - start) * _EFFORT_PER_SECOND)
            self.effort += max(added.visited, added.discrete, by_time)

    def trace(self, witness: Witness | None) -> Trace | None:
        if witness is None:
            return None
        names = {process.name for process in self.network.processes}
        own = tuple(each for each in witness.run.compiled.processes if each.name in names)
        return in_terms_of(self.network, tell(witness, replace(self.network, processes=own)), own)

    def error(self, fault: RunTimeFault, run: Run) -> ModelError:
        trace = self.trace(Witness(run))
        assert trace
        return ModelError(fault.diagnostic, trace)
