"""The forms in which a problem is searched, from the cheapest to the exact one.

A *rung* has all the runs of the problem and maybe more. So finding nothing in one is a proof, and
what is found counts only once it has been replayed. A *hunt* may lack runs, and proves nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count

from checker.analysis.switching import Place
from checker.engine.problem import Problem
from checker.model.expressions import ClockRef, Variable
from checker.model.reductions import Reduction
from checker.model.results import Stats
from checker.options import Options
from checker.reduce.allowed import allowed
from checker.reduce.passes import would_switch_off

_PATIENCES = (0, 32, 1024)
_SHORT_CYCLES, _CALM, _STROLL, _DIVE = 50_000, 6_000, 1_500, 500  # states
_LARGE, _GLANCE = 2_000, 10  # edges, and states for each
Flags = tuple[Variable, ...]


@dataclass(frozen=True)
class Rung:
    """`flags` are the switches that are set, and with `few` wide selects take likely values only.
    Edges that it goes `without` are never taken.

    One that `covers` has cycles that are no runs. A `probe` answers small problems exactly, and
    gives way to a large one after so many states.
    """

    patience: int | None = None
    merges: bool = False
    accelerates: bool = False
    flags: Flags = ()
    few: bool = False
    without: frozenset[Place] = frozenset()
    sleeps: bool = False  # observer slicing switches processes off
    bare: bool = False  # no pass is run
    covers: bool = False
    probe: int = 0
    order: str | None = None
    seed: int = 0

    @property
    def is_coarse(self) -> bool:
        """Folding alone does not count: it is off by a round at most."""
        return self.merges or bool(self.flags) or self.sleeps

    @property
    def lacks_runs(self) -> bool:
        return self.few or bool(self.without)

    def gives_way(self, stats: Stats) -> bool:
        is_hopeless = self.patience is not None or self.order or stats.stored > 4 * stats.discrete
        return bool(0 < self.probe < stats.visited and (is_hopeless or self.bare))


def size_of(problem: Problem) -> int:
    return sum(len(process.edges) for process in problem.network.processes)


class Ladder:
    def __init__(self, problem: Problem, options: Options) -> None:
        permitted = allowed(problem, options)
        switches = problem.network.switches
        self._folds = Reduction.FOLDING in permitted and problem.network.pace is not None
        self._patience = _PATIENCES[0] if self._folds else None
        self._problem, self._options = problem, options
        self._merges = Reduction.MERGING in permitted
        self._accelerates = Reduction.ACCELERATION in permitted and self._merges and self._folds
        # A further rung costs as much to compile as a few states for each edge to search.
        self._probe = max(3_000, 20 * size_of(problem)) if self._folds else 30_000
        self._order = options.order
        self._is_plain = not options.reduce or options.trace == "shortest"

        def flags(wanted: Reduction) -> Flags:
            kinds = switches.coarsening.items() if wanted in permitted else ()
            return tuple(flag for flag, kind in kinds if kind is wanted)

        self._loose, self._sliced = flags(Reduction.LOOSENING), flags(Reduction.BYSTANDERS)
        # Guesses close cycles, and round those a clock would be measured lap by lap.
        is_timed = any(isinstance(goal.measure, ClockRef) for goal in problem.goals)
        self.unknown = flags(Reduction.UNKNOWN_VALUES) if self._accelerates or not is_timed else ()
        self._counted = flags(Reduction.COUNTED_LOOPS)
        self._has_coarse_rungs = bool(self._merges or self._loose or self._sliced or self.unknown)
        self._few = bool(switches.likely) and Reduction.UNKNOWN_VALUES in permitted

    @cached_property
    def _sleeps(self) -> bool:
        return would_switch_off(self._problem, self._options)

    def glances(self) -> list[Rung]:
        """For a network so large that the passes cost more than a short search without them."""
        size = size_of(self._problem)
        is_worth_it = size > _LARGE and self._options.reduce and not self._folds
        return [Rung(bare=True, probe=_GLANCE * size)] * is_worth_it

    def probes(self) -> list[Rung]:
        probe = Rung(self._patience, few=self._few, sleeps=self._sleeps, probe=self._probe)
        return [probe] * self._has_coarse_rungs

    def rungs(self, unknown: Flags) -> list[Rung]:
        """Those in which just these values are unknown. With none, the last rung is exact."""
        guesses = unknown and unknown + self._counted
        merged = Rung(self._patience, self._merges, flags=guesses, sleeps=self._sleeps)
        sliced = replace(merged, flags=guesses + self._sliced)
        counts = range(len(self._loose), -1, -1)
        steps = [replace(merged, flags=sliced.flags + self._loose[:some]) for some in counts]
        steps[0] = replace(steps[0], accelerates=self._accelerates)
        steps += [replace(sliced, merges=False), merged]
        return list(dict.fromkeys(steps + self.unmerged() * (not unknown)))

    def is_loose(self, rung: Rung) -> bool:
        return any(flag in rung.flags for flag in self._loose)

    def unmerged(self) -> list[Rung]:
        return [*(Rung(patience) for patience in _PATIENCES if self._folds), Rung()]

    def for_cycles(self) -> list[Rung]:
        """Breadth first finds the shortest cycles, but long ones very late."""
        proof = [Rung(covers=True)] * (not self._folds)
        if self._is_plain or self._order:
            return [*proof, *self.unmerged()]
        short = Rung(self._patience, few=self._few, probe=_SHORT_CYCLES, order="calm")
        hunt = [Rung(self._patience, few=True, order="dfs")] * self._few
        return [*proof, short, *hunt, *(replace(rung, order="dfs") for rung in self.unmerged())]

    def near(self, rung: Rung, unused: frozenset[Place]) -> list[Rung]:
        """A hunt for a path like one of the rung whose moves came in an impossible order."""
        if not (rung.merges and self._folds and unused):
            return []
        return [Rung(self._patience, flags=self._sliced, few=self._few, without=unused)]

    def hunts(self) -> list[Iterable[Rung]]:
        """Searches with few inputs, whose traces read best, and then random dives, each a little
        deeper than the last. Beside them, a broad search of likely inputs."""
        if not (self._folds and self._has_coarse_rungs):
            return []
        dive = Rung(few=self._few, order="random")
        dives = (
            replace(dive, patience=_PATIENCES[seed % 2], probe=_DIVE * seed, seed=seed)
            for seed in count(1)
        )
        broad = Rung(self._patience, self._merges, flags=self._sliced + self._loose, few=True)
        calm = Rung(self._patience, few=self._few, order="calm", probe=_CALM)
        strolls = (replace(calm, order="stroll", probe=_STROLL, seed=seed) for seed in range(4))
        return [chain([calm], strolls, dives), *[[broad]] * self._few]
