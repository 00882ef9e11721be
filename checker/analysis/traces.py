"""Tells a run as a trace of the network that the user gave."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from checker.analysis.observers import WAITING
from checker.engine.runs import Run
from checker.model.network import Network
from checker.model.results import Change, Ending, Step, Trace

_SHORTEST_IDLE_STRETCH = 2


@dataclass(frozen=True)
class Witness:
    """A run of the unreduced network and its observers. `loop_start` counts the run's steps."""

    run: Run
    ending: Ending = Ending.REACHED
    loop_start: int | None = None


def tell(witness: Witness, network: Network) -> Trace:
    run, ending, loop = witness.run, witness.ending, witness.loop_start
    idle = run.steps["idle"]
    idling = np.concatenate([[False], idle[:-1] & idle[1:] & run.steps["silent"][1:] != 0])
    bounds = {1, len(idling), loop or 1, *(np.flatnonzero(np.diff(idling)) + 1).tolist()}
    processes, variables = set(network.processes), set(network.variables)

    def time(step: int) -> Fraction:
        return run.time(step) / network.ticks_per_unit

    def step_for(begin: int, end: int) -> Step:
        values: dict[int, tuple[int, int]] = {}
        for cell, old, new in run.changes(begin, end).tolist():
            values[cell] = values.get(cell, (old, new))[0], new
        owners = run.compiled.memory.owners
        changes = tuple(
            Change(*owner, old, new)
            for cell, (old, new) in values.items()
            if isinstance(owner := owners[cell], tuple) and owner[0] in variables and old != new
        )
        edges = tuple(taken for taken in run.edges(begin, end) if taken[0] in processes)
        if end - begin == 1:
            return Step(time(begin), edges, changes)
        return Step(time(begin), edges, changes, end - begin, time(end - 1))

    steps: list[Step] = []
    loop_start = None
    cuts = sorted(bounds)
    for begin, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
        if begin == loop:
            loop_start = len(steps)
        stride = end - begin if idling[begin] and end - begin >= _SHORTEST_IDLE_STRETCH else 1
        told = (step_for(first, first + stride) for first in range(begin, end, stride))
        steps += [step for step in told if step.edges]
    if loop_start == len(steps):
        ending, loop_start = Ending.WAITS, None
    since = _start_of_wait(run)
    return Trace(
        tuple(steps), time(len(idling)), ending, loop_start, None if since is None else time(since)
    )


def _start_of_wait(run: Run) -> int | None:
    if all(process.name != WAITING.process for process in run.compiled.processes):
        return None
    starts = run.steps_that_set(*run.compiled.memory.location(WAITING.process, WAITING.location))
    return int(starts[-1]) if len(starts) else None
