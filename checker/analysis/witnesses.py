"""Turns a path of a reduced or folded search into a run of the network as it stands.

The moves of the path that are not silent become a script, timed after the path. The unreduced
search is then held to that script, and finds for itself how many idle steps fit in between.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from checker.engine.budget import Budget
from checker.engine.kernels.dbm import MAX_CONSTANT
from checker.engine.kernels.layout import CUE, NONE
from checker.engine.kernels.struct import Array
from checker.engine.problem import Problem
from checker.engine.runs import Path, Run
from checker.engine.search import Search, Strategy
from checker.engine.tables import Compiled
from checker.model.ranges import may_hold

Finder = Callable[[Search], Path | None]

_TOLERANCES = (0, 4, 32, None)  # how many units of time a move may be off; None is any number
_SLACK = 256  # units by which the script may outlast the earliest run, to give idle cycles room
_DETOURS = 100_000  # states that an attempt may visit without getting further in time
_GUIDED = Strategy("dfs", recall=16)


def confirm(path: Path, problem: Problem, find: Finder, budget: Budget) -> tuple[Path, Run] | None:
    """`find` looks in a search of the problem for what the path was found for."""
    if path.compiled.problem.network is problem.network and not path.compiled.problem.loose:
        run = Run(path, folded=False)
        if run.feasible and not (path.is_folded and path.loop_start is not None):
            return path, run
    outline = Run(path, folded=True)
    unit = problem.network.ticks_per_unit
    events = np.flatnonzero(outline.steps["signature"])
    if problem.network.loosening:
        exact = {problem.network.loosening: (0, 0)}
        leads = [outline.edges(step, step + 1)[0][1] for step in events.tolist()]
        events = events[np.array([may_hold(edge.guard, exact) for edge in leads], bool)]
    times = outline.middle_times(_SLACK * unit)
    compiled = Compiled(replace(problem, script_length=len(events) + 1))
    most = _DETOURS + 4 * len(path.steps) + 8 * int(times[-1]) // unit
    for tolerance in _TOLERANCES if path.is_folded and outline.feasible else (None,):
        margin = None if tolerance is None else tolerance * unit + 1
        compiled.tables.script = _script(outline, events, times, margin, path.loop_start)
        search = Search(compiled, _GUIDED, budget)
        while not search.finished and search.stats.visited < most:
            search.advance()
            if found := find(search):
                run = Run(found, folded=False)
                return (found, run) if run.feasible else None
    return None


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
