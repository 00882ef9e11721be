"""One search of the zone graph, run in slices so that Python stays in charge."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from checker.engine.budget import Budget, LimitReached
from checker.engine.crew import Crew, Worker
from checker.engine.faults import describe_fault
from checker.engine.kernels import dbm, layout
from checker.engine.kernels import store as stored
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.paths import STEP, ancestry
from checker.engine.kernels.struct import Array
from checker.engine.problem import Goal
from checker.engine.runs import Path, Run
from checker.engine.storage import Storage
from checker.engine.strategy import Strategy, store_settings, threads_for, tuning_for
from checker.engine.tables import Compiled
from checker.model.expressions import ClockRef
from checker.model.results import Stats
from checker.options import Tuning
from checker.source import Diagnostic, error

_SLICE_SECONDS = 0.05
_ROUND_MOVES = 2**15  # so that the letters of a round stay in the cache


class RunTimeFault(Exception):
    """The model goes wrong at the end of a path."""

    def __init__(self, diagnostic: Diagnostic, path: Path) -> None:
        super().__init__(diagnostic.message)
        self.diagnostic, self.path = diagnostic, path


class Search:
    def __init__(self, compiled: Compiled, strategy: Strategy, budget: Budget) -> None:
        self.compiled, self.strategy, self._budget = compiled, strategy, budget
        self.finished = False
        self._tuning = tuning_for(compiled, strategy, budget.options)
        compiled.tune(self._tuning)
        self._goals = {goal: index for index, goal in enumerate(compiled.problem.goals)}
        self._spent = Stats()
        self._begin(not (compiled.problem.script_length or compiled.has_diagonals))

    def _begin(self, guesses_deadlocks: bool) -> None:
        """See `kernels.deadlocks` for the guess."""
        compiled, strategy = self.compiled, self.strategy
        self._guessed = compiled.goals_about_deadlock if guesses_deadlocks else []
        settings = store_settings(compiled, strategy, self._tuning)
        self._storage = Storage(compiled.tables, settings, Tuning.NO_SHARING not in self._tuning)
        self.store = self._storage.stores[0]
        threads = threads_for(compiled, strategy, self._budget.options)
        even = compiled.tables.needs_deadlocks and not guesses_deadlocks
        self._crew = Crew(
            compiled, self._storage, threads, seed=strategy.seed << 32, evens_limits=even
        )
        self._moves = 256

    @property
    def stats(self) -> Stats:
        counts = (Stats(each.discrete, each.stored, each.visited) for each in self._storage.stores)
        return sum(counts, self._spent)

    @property
    def nodes(self) -> Array:
        """Threads leave some unused, and those have no flags."""
        return self.store.nodes[: max(each.node_count for each in self._storage.stores)]

    @property
    def arcs(self) -> Array:
        rows = [each.arcs[: each.arc_count].view(np.uint8) for each in self._storage.stores]
        return np.concatenate(rows).view(stored.ARC)

    def advance(self) -> None:
        """Searches for a moment, or until a goal is settled or nothing is left."""
        held = self._budget.held_by_all(self._storage, self._storage.bytes_held)
        self._budget.spend(self._budget.spent, held)
        start, before = time.perf_counter(), self.stats
        try:
            self._work_until(start + _SLICE_SECONDS)
        except layout.Overflow:
            raise LimitReached("a run's times grow too large for the engine") from None
        finally:
            self._spent += Stats(search_seconds=time.perf_counter() - start)
            self._budget.spent += self.stats - before
        faulty = [worker for worker in self._crew.workers if worker.has_fault]
        if any(faulty or self.found(goal) for goal in self._guessed):
            self._spent = replace(self.stats, discrete=0, stored=0)
            self._begin(guesses_deadlocks=False)
        elif faulty:
            raise self._fault(faulty[0])
        self.finished = not self._crew.waiting
        if self.finished and self.store.node_count == 0:
            first = self.compiled.processes[0]
            message = "the initial state breaks an invariant, so the model has no runs"
            raise error(first.locations[first.initial].span, message)
        if self.finished and Tuning.BITSTATE in self._tuning:
            raise LimitReached("bitstate hashing found nothing, but it may have missed states")

    def _work_until(self, deadline: float) -> None:
        """One round for a single thread, and else several. They double while they are quick."""
        while True:
            start = time.perf_counter()
            self._crew.work(min(self._moves, _ROUND_MOVES) if self._crew.is_split else self._moves)
            now = time.perf_counter()
            if now - start > _SLICE_SECONDS:
                self._moves = max(min(self._moves, _ROUND_MOVES) // 2, 1)
            elif not self._crew.workers[0].is_cramped:
                self._moves = min(2 * self._moves, 2 * _ROUND_MOVES)
            faulty = any(worker.has_fault for worker in self._crew.workers)
            if now > deadline or faulty or not self._crew.is_split:
                return

    def _best(self, goal: Goal) -> tuple[np.void, Array]:
        """The finding, and its bounds."""
        index, works = self._goals[goal], (worker.work for worker in self._crew.workers)
        work = max(works, key=lambda work: int(work.findings[index]["score"]))
        finding = work.findings[index]
        return finding, work.finding_bounds[index, : finding["bounds_end"]]

    def _score(self, goal: Goal) -> int:
        """It gets no higher than what settles the goal."""
        return int(min(self._best(goal)[0]["score"], self._decisive(goal)))

    def _decisive(self, goal: Goal) -> int:
        return int(self.compiled.tables.goals[self._goals[goal]]["decisive"])

    def found(self, goal: Goal) -> bool:
        return bool(self._best(goal)[0]["node"] != NONE)

    def settled(self, goal: Goal) -> bool:
        return self._score(goal) == self._decisive(goal)

    def extreme(self, goal: Goal) -> tuple[int, bool]:
        """The best value of a found goal's measure, and whether a state has it exactly."""
        score, reached = int(self._best(goal)[0]["score"]), True
        if isinstance(goal.measure, ClockRef):
            score, reached = dbm.constant_of(score), not dbm.is_strict(score)
        return -score if goal.minimise else score, reached

    def target(self, goal: Goal) -> tuple[int, str]:
        """A comparison that the measure meets where it is past its ceiling, or else within a tick
        of its extreme."""
        if self.settled(goal):
            return goal.ceiling, ">"
        value, reached = self.extreme(goal)
        if goal.minimise:
            return (value, "<=") if reached else (value + 1, "<")
        return (value, ">=") if reached else (value - 1, ">")

    def path_to(self, goal: Goal) -> Path:
        finding, last = self._best(goal)
        if script_clock := self.compiled.tables.script_clock:  # a replay knows no script
            last = last[(last["i"] != script_clock) & (last["j"] != script_clock)]
        if isinstance(goal.measure, ClockRef):
            last = np.concatenate([last, self._at_extreme(goal, finding["clock"])])
        path = self.path(int(finding["node"]), last=last.copy())
        with suppress(RunTimeFault):  # this search meets it too if it goes on
            for plain in self._retrace(path, lambda plain: plain._score(goal) >= self._score(goal)):
                if plain._score(goal) >= self._score(goal):
                    return plain.path_to(goal)
        return self._replayable(path)

    def _retrace(self, path: Path, suffices: Callable[["Search"], bool]) -> Iterator["Search"]:
        """Searches again if the path is no run, since it leads through sorted states, or through a
        union and needs its steps in another order: first among the mirror images of its states,
        and then everywhere."""
        exact = replace(self.strategy, unites=False, mirrors=False)
        strategies = []
        if self.store.mirrors:
            trail = self.store.keys[np.unique(self.nodes["state"][path.steps["node"]])]
            strategies.append(replace(exact, order="dfs", trail=trail))
        if not self.strategy.merges and (self.store.mirrors or self._misleads(path)):
            strategies.append(exact)
        for strategy in strategies:
            if strategy is exact and Tuning.CONVEX_HULL in self._tuning:
                raise LimitReached("what was found in the convex hull may not be reachable")
            plain = Search(self.compiled, strategy, self._budget)
            try:
                while not plain.finished and not suffices(plain):
                    plain.advance()
            finally:
                self._spent += replace(plain.stats, discrete=0, stored=0)
            yield plain

    def _misleads(self, path: Path) -> bool:
        through_hull = (self.nodes["flags"][path.steps["node"]] & stored.MERGED).any()
        return bool(through_hull) and not Run(path, folded=True).feasible

    def _replayable(self, path: Path) -> Path:
        """A path through sorted states gives way to one that no times fit."""
        if not self.store.mirrors:
            return path
        start = Search(self.compiled, replace(self.strategy, mirrors=False), self._budget)
        start._crew.work(1)
        return start.path(0, last=np.array([(dbm.negate(dbm.ZERO), 0, 0)], layout.BOUND))

    def _at_extreme(self, goal: Goal, clock: int) -> Array:
        value, op = self.target(goal)
        bound = dbm.encode(value if goal.minimise else -value, "=" not in op)
        return np.array([(bound, clock, 0) if goal.minimise else (bound, 0, clock)], layout.BOUND)

    def path(self, node: int, arcs: Array | None = None, last: Array | None = None) -> Path:
        """From the start to a node, and on along some recorded arcs."""
        chain = np.empty(len(self.store.nodes), np.int32)
        nodes = chain[: ancestry(self.store, node, chain)][::-1]
        moves = self.store.nodes["move"][nodes]
        if arcs is not None:
            nodes, moves = np.append(nodes, arcs["target"]), np.append(moves, arcs["move"])
        steps = np.zeros(len(nodes), STEP)
        steps["node"], steps["move"] = nodes, moves
        steps["widened"] = self.store.nodes["flags"][nodes] & stored.WIDENED != 0
        return Path(
            self.compiled, self.store, steps, np.zeros(0, layout.BOUND) if last is None else last
        )

    def _fault(self, worker: Worker) -> Exception:
        work, node = worker.work, worker.store.current
        diagnostic = describe_fault(self.compiled, work)
        if node == NONE:
            return error(diagnostic.where, diagnostic.message)
        guard = None
        if work.fault_move != NONE:
            move = work.moves[work.fault_move]
            guard = work.bounds[move["bounds"] : move["bounds_end"]].copy()
        path = self.path(node, last=guard)
        for _ in self._retrace(path, lambda _: False):
            pass  # such a search ends by raising the fault, with a better path
        return RunTimeFault(diagnostic, self._replayable(path))
