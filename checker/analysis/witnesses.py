"""Turns a path of a reduced or folded search into a run of the network as it stands.

The moves of the path that are not silent become a script, timed after the path. The unreduced
search is then held to that script. It finds for itself how many idle steps fit in between, and
the moves of whatever the path's network had switched off.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from checker.analysis.ladder import Rung
from checker.analysis.race import Work
from checker.analysis.sleepers import wake_sleepers
from checker.analysis.solver import Solver
from checker.analysis.switching import Place, edges_at, is_live, places
from checker.engine.kernels.dbm import MAX_CONSTANT
from checker.engine.kernels.layout import CUE, NONE
from checker.engine.kernels.struct import Array
from checker.engine.problem import Problem
from checker.engine.runs import Path, Run
from checker.engine.search import RunTimeFault, Search
from checker.engine.strategy import Strategy
from checker.model.expressions import Variable
from checker.model.network import Edge
from checker.model.pacing import is_optional
from checker.model.reductions import Reduction

Finder = Callable[[Search], Path | None]
Replayed = tuple[Path, Run]

_TOLERANCES = (0, 4, 32)  # how many units of time a move may be off
_SLACK = 256  # units by which the script may outlast the earliest run, to give idle cycles room
_DETOURS = 100_000  # states that an attempt may visit without getting further in time
_STATES_PER_STEP, _STATES_AT_LEAST = 3, 5_000
_FRESH_STARTS, _FRESH_START = 16, 400  # how many, and the states by which each outlasts the last
_GUIDED = Strategy("dfs", recall=16)


class Lead:
    """A path that was found on a rung of the problem, and that may or may not be real."""

    def __init__(self, solver: Solver, problem: Problem, rung: Rung, path: Path) -> None:
        self._solver, self._problem, self._rung, self._path = solver, problem, rung, path
        self._switches = problem.network.switches
        self._edges = edges_at(problem.network)
        self._places = places(path.compiled.processes)

    @cached_property
    def _outline(self) -> Run:
        return Run(self._path, folded=True)

    def _original(self, edge: Edge) -> Edge | None:
        """None for an edge that observer slicing has added."""
        return self._edges.get(self._places[edge])

    @cached_property
    def rests_on(self) -> list[Variable]:
        """The flags without which some move of the path could not be made."""
        flags = self._rung.flags
        taken = self._outline.edges(0, len(self._path.steps)) if flags else ()
        edges = [original for _, edge in taken if (original := self._original(edge))]
        return [
            flag
            for flag in flags
            if not all(is_live(edge, self._switches, set(flags) - {flag}) for edge in edges)
        ]

    @property
    def unused(self) -> frozenset[Place]:
        """The edges that the path does without, and that no invariant can force. There are
        none if its moves can come in their order, or if the search has lost them."""
        if self._path.is_accelerated or self._outline.feasible or len(self._path.steps) == 1:
            return frozenset()
        taken = {self._places[edge] for _, edge in self._outline.edges(0, len(self._path.steps))}
        network = self._problem.network
        return frozenset(
            (process.name, index)
            for process in network.processes
            for index, edge in enumerate(process.edges)
            if is_optional(process, edge, network.pace)
            and (process.name, index) not in taken
            and is_live(edge, self._switches, self._rung.flags)
        )

    @cached_property
    def expected_effort(self) -> int:
        """Of a replay that goes well: a few states for each step, and each unit of idle time."""
        steps, unit = len(self._path.steps), self._problem.network.ticks_per_unit
        is_idling = self._path.is_folded and self._outline.feasible
        units = self._outline.time(steps) // unit if is_idling else 0
        searching = _STATES_PER_STEP * (steps + units) + _STATES_AT_LEAST
        return self._solver.cost_of_compiling(self._problem) + searching

    def replay(self, problem: Problem, find: Finder) -> Work[Replayed | None]:
        """`find` looks in a search of the problem for what the path was found for.

        Raises `ModelError` if the replay goes wrong.
        """
        solver, path, likely = self._solver, self._path, self._switches.likely
        if path.is_accelerated:
            return None
        unscripted = self._unscripted
        wide = {each for place in unscripted for each in self._edges[place].selects}
        problem = solver.switched(problem, few=[s for s in likely if self._rung.few or s in wide])
        if path.compiled.problem.network is problem.network:
            run = Run(path, folded=False)
            if run.feasible and not (path.is_folded and path.loop_start is not None):
                return path, run
        outline, unit = self._outline, problem.network.ticks_per_unit
        events = self._events()
        times = outline.middle_times(_SLACK * unit)
        free = frozenset(map(edges_at(problem.network).__getitem__, unscripted))
        compiled = solver.compile(replace(problem, script_length=len(events) + 1, unscripted=free))
        for tolerance, strategy, most in self._attempts():
            margin = None if tolerance is None else tolerance * unit + 1
            compiled.tables.script = _script(outline, events, times, margin, path.loop_start)
            wake_sleepers(path.compiled, compiled)
            search = solver.search(compiled, strategy)
            while not search.finished and search.stats.visited < most:
                yield
                try:
                    solver.advance(search)
                except RunTimeFault as fault:
                    raise solver.error(fault, Run(fault.path, folded=False)) from None
                if found := find(search):
                    run = Run(found, folded=False)
                    return (found, run) if run.feasible else None
            if search.finished and tolerance is None:
                break
        return None

    def _attempts(self) -> Iterator[tuple[int | None, Strategy, int]]:
        """Each with its tolerance, and the states that it may visit."""
        most = _DETOURS + 2 * self.expected_effort
        if any(self._kind(flag) is Reduction.UNKNOWN_VALUES for flag in self.rests_on):
            # The path's times are guesses too. With no window to end it, one early wrong turn
            # would hold a single search for ever.
            yield None, _GUIDED, _STATES_AT_LEAST
            for seed in range(1, _FRESH_STARTS):
                yield None, replace(_GUIDED, order="random", seed=seed), _FRESH_START * seed
        elif self._path.is_folded and self._outline.feasible:
            yield from ((tolerance, _GUIDED, most) for tolerance in _TOLERANCES)
        yield None, _GUIDED, most

    def _kind(self, flag: Variable) -> Reduction:
        return self._switches.coarsening[flag]

    @cached_property
    def _unscripted(self) -> set[Place]:
        """What was switched off, and the devices that it gives orders to. Loosening takes away
        only moves that a run can do without."""
        on = [flag for flag in self._rung.flags if self._kind(flag) is not Reduction.LOOSENING]
        edges = self._edges.items() if on else ()
        off = {place: edge for place, edge in edges if not is_live(edge, self._switches, on)}
        orders = {edge.sync.channel for edge in off.values() if edge.sync and edge.sync.sends}
        obeying = {
            name
            for (name, _), edge in edges
            if edge.sync and not edge.sync.sends and edge.sync.channel in orders
        }
        return {place for place, _ in edges if place in off or place[0] in obeying}

    def _events(self) -> Array:
        """The steps that a script can name."""
        events = np.flatnonzero(self._outline.steps["signature"])
        if not self._rung.flags and not self._rung.sleeps:
            return events

        def is_scripted(edge: Edge) -> bool:
            original = self._original(edge)
            exists = original is not None and is_live(original, self._switches, ())
            return exists and self._places[edge] not in self._unscripted

        leads = (self._outline.edges(step, step + 1)[0][1] for step in events.tolist())
        return np.compress(list(map(is_scripted, leads)), events)


def replay_fault(solver: Solver, problem: Problem, rung: Rung, fault: RunTimeFault) -> Work[None]:
    """Raises `ModelError` if the fault is real."""
    run = Run(fault.path, folded=False)
    if fault.path.compiled.problem.network is solver.switched(problem).network and run.feasible:
        raise solver.error(fault, run)
    lead = Lead(solver, problem, rung, fault.path)
    yield from lead.replay(problem, lambda _: None)  # the fault may be in a goal


def _script(
    outline: Run, events: Array, times: Array, margin: int | None, loop_start: int | None
) -> Array:
    """The last cue matches no move: it only says how long silent moves may go on."""
    script = np.zeros(len(events) + 1, CUE)
    script["signature"][:-1] = outline.steps["signature"][events]
    script["next"] = np.minimum(np.arange(len(script)) + 1, len(events))
    script["latest"] = NONE
    timed = len(script) if loop_start is None else int(np.searchsorted(events, loop_start))
    if timed < len(events):
        script["next"][-2] = timed
    origin = 0
    for cue, time in zip(script[:timed], times[[*events, -1]].tolist(), strict=False):
        if margin is None or time - origin + margin > MAX_CONSTANT:
            break
        cue["earliest"], cue["latest"] = max(time - origin - margin, 0), time - origin + margin
        if time - origin > MAX_CONSTANT // 8:
            cue["restarts_clock"], origin = True, time
    return script
