"""One search of the zone graph, run in slices so that Python stays in charge."""

import time
from dataclasses import dataclass

import numpy as np

from checker.engine import workspace
from checker.engine.budget import Budget, LimitReached
from checker.engine.faults import describe_fault
from checker.engine.kernels import dbm, layout
from checker.engine.kernels import store as stored
from checker.engine.kernels.explore import explore
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.paths import STEP, ancestry
from checker.engine.kernels.struct import Array
from checker.engine.problem import Goal
from checker.engine.runs import Path
from checker.engine.tables import Compiled
from checker.model.expressions import ClockRef
from checker.model.results import Stats
from checker.source import Diagnostic, error

_SLICE_SECONDS = 0.1
_ORDERS = {
    None: stored.COVERING_FIRST,
    "bfs": stored.BREADTH_FIRST,
    "dfs": stored.DEPTH_FIRST,
    "random": stored.RANDOM,
}


@dataclass(frozen=True)
class Strategy:
    """`patience` is how many silent steps come before an idle cycle is folded; None never folds.

    The other fields are described in `kernels.store.Store`.
    """

    order: str | None = None
    patience: int | None = None
    expand_covered: bool = False
    confined: bool = False
    covers_in_region: bool = False
    merges: bool = False
    recall: int = 2**31


class RunTimeFault(Exception):
    """The model goes wrong at the end of a path."""

    def __init__(self, diagnostic: Diagnostic, path: Path) -> None:
        super().__init__(diagnostic.message)
        self.diagnostic, self.path = diagnostic, path


class Search:
    def __init__(self, compiled: Compiled, strategy: Strategy, budget: Budget) -> None:
        self.compiled, problem = compiled, compiled.problem
        self.finished = False
        self.store = workspace.new_store(self.compiled)
        self.store.order, self.store.recall = _ORDERS[strategy.order], strategy.recall
        self.store.expand_covered, self.store.confined = strategy.expand_covered, strategy.confined
        self.store.covers_in_region = strategy.covers_in_region
        self.store.merges = strategy.merges
        folds = strategy.patience is not None and problem.network.pace is not None
        self.store.patience = strategy.patience or 0 if folds else NONE
        self._budget = budget
        self._work = workspace.new_work(self.compiled)
        self._frames = workspace.new_frame(self.compiled), workspace.new_frame(self.compiled)
        self._goals = {goal: index for index, goal in enumerate(problem.goals)}
        self._slice = 64
        self._seconds = 0.0

    @property
    def stats(self) -> Stats:
        store = self.store
        kept = store.node_count - store.covered_count
        return Stats(store.state_count, kept, store.visited, self._seconds)

    def advance(self) -> None:
        """Searches for a moment, or until a goal is settled or nothing is left."""
        self._budget.spend(self.stats, self.store.bytes_held + self._work.bytes_held)
        tables, start = self.compiled.tables, time.perf_counter()
        try:
            self.finished = not explore(tables, self._work, self.store, *self._frames, self._slice)
            quick = time.perf_counter() - start < _SLICE_SECONDS / 2
            self._slice = self._slice * 2 if quick else max(self._slice * 2 // 3, 1)
        except layout.OutOfRoom:
            workspace.grow_work(self._work, tables)
            workspace.grow_store(self.store)
        except layout.Overflow:
            raise LimitReached("a run's times grow too large for the engine") from None
        except layout.Fault:
            raise self._fault() from None
        finally:
            self._seconds += time.perf_counter() - start
        if self.finished and self.store.node_count == 0:
            first = self.compiled.processes[0]
            message = "the initial state breaks an invariant, so the model has no runs"
            raise error(first.locations[first.initial].span, message)

    def found(self, goal: Goal) -> bool:
        return bool(self.store.findings[self._goals[goal]]["node"] != NONE)

    def settled(self, goal: Goal) -> bool:
        index = self._goals[goal]
        decisive = self.compiled.tables.goals[index]["decisive"]
        return bool(self.store.findings[index]["score"] >= decisive)

    def extreme(self, goal: Goal) -> tuple[int, bool]:
        """The best value of a found goal's measure, and whether a state has it exactly."""
        score, reached = int(self.store.findings[self._goals[goal]]["score"]), True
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
        index = self._goals[goal]
        finding = self.store.findings[index]
        node, size = int(finding["node"]), int(finding["size"])
        clocks = self.store.finding_clocks[index, :size]
        last = np.zeros(size * size, layout.BOUND)
        last["i"], last["j"] = np.repeat(clocks, size), np.tile(clocks, size)
        last["bound"] = self.store.finding_zones[index, : size * size]
        if script_clock := self.compiled.tables.script_clock:  # a replay knows no script
            last = last[(last["i"] != script_clock) & (last["j"] != script_clock)]
        if isinstance(goal.measure, ClockRef):
            last = np.concatenate([last, self._at_extreme(goal, finding["clock"])])
        return self.path(node, last=last)

    def _at_extreme(self, goal: Goal, clock: int) -> Array:
        value, op = self.target(goal)
        bound = dbm.encode(value if goal.minimise else -value, "=" not in op)
        return np.array([(bound, clock, 0) if goal.minimise else (bound, 0, clock)], layout.BOUND)

    def path(self, node: int, arcs: Array | None = None, last: Array | None = None) -> Path:
        """From the start to a node, and on along some recorded arcs."""
        chain = np.empty(self.store.node_count, np.int32)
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

    def _fault(self) -> Exception:
        work = self._work
        diagnostic = describe_fault(self.compiled, work)
        if self.store.current == NONE:
            return error(diagnostic.where, diagnostic.message)
        guard = None
        if work.fault_move != NONE:
            move = work.moves[work.fault_move]
            guard = work.bounds[move["bounds"] : move["bounds_end"]].copy()
        return RunTimeFault(diagnostic, self.path(self.store.current, last=guard))
