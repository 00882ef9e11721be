"""The forms in which a problem is searched, from the cheapest to the exact one.

Every form has all the runs of the problem and maybe more. So finding nothing in one is a proof,
and what is found counts only once it has been replayed.
"""

from dataclasses import dataclass

from checker.engine.problem import Problem
from checker.model.expressions import Deadlock
from checker.model.results import Stats
from checker.model.walk import walk
from checker.options import Options

_PATIENCES = (0, 32, 1024)


@dataclass(frozen=True)
class Rung:
    """A `probe` answers small problems exactly, and gives way as soon as one proves large."""

    patience: int | None = None
    merges: bool = False
    loose: bool = False
    probe: bool = False

    def gives_way(self, stats: Stats) -> bool:
        if self.patience is not None:
            return self.probe and stats.visited > 3_000
        return self.probe and stats.visited > 30_000 and stats.stored > 4 * stats.discrete


def unmerged_rungs(problem: Problem, options: Options) -> list[Rung]:
    """Folding lets a state outlast its invariant, which would hide or fake a deadlock."""
    folds = options.reduce and problem.network.pace and not _asks_for_deadlock(problem)
    return [*(Rung(patience) for patience in _PATIENCES if folds), Rung()]


def rungs(problem: Problem, options: Options) -> list[Rung]:
    finer = unmerged_rungs(problem, options)
    if not options.reduce or options.trace == "shortest":
        return finer
    patience = finer[0].patience
    loosens = problem.network.loosening is not None and patience is not None
    loose = [Rung(patience, merges=True, loose=True)] * loosens
    return [Rung(patience, probe=True), *loose, Rung(patience, merges=True), *finer]


def _asks_for_deadlock(problem: Problem) -> bool:
    nodes = walk(*(goal.condition for goal in problem.goals))
    return any(isinstance(node, Deadlock) for node in nodes)
