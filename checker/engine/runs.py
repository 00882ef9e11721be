"""Paths through the zone graph, and the concrete runs that follow them."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from checker.engine import workspace
from checker.engine.kernels import layout
from checker.engine.kernels.paths import FINENESS, Walk, push_later, replay
from checker.engine.kernels.store import ACCELERATED, Store
from checker.engine.kernels.struct import Array
from checker.engine.tables import Compiled
from checker.model.network import Edge, Process

_MOST_RELAXATIONS = 400_000_000


@dataclass(frozen=True)
class Path:
    """Step 0 leads into the initial state. From `loop_start` on, the steps may repeat for ever."""

    compiled: Compiled
    store: Store
    steps: Array
    last_bounds: Array
    loop_start: int | None = None

    @property
    def is_accelerated(self) -> bool:
        """Then it lacks some laps of a cycle."""
        return bool((self.store.nodes["flags"][self.steps["node"]] & ACCELERATED).any())

    @property
    def is_folded(self) -> bool:
        return bool(self.steps["widened"].any())


class Run:
    """A path that has been replayed. Times are in ticks, one for each step and one for the end."""

    def __init__(self, path: Path, folded: bool) -> None:
        """Unless `folded`, every state is taken to last no longer than its invariant allows."""
        self.compiled = path.compiled
        walk = self._walk = Walk()
        walk.steps, walk.last_bounds = path.steps.copy(), path.last_bounds
        walk.steps["widened"] &= folded
        walk.stride = 1 + len(self.compiled.tables.paced_bits)
        walk.reset_point = np.zeros(self.compiled.memory.clock_count)
        walk.reset_value = np.zeros(self.compiled.memory.clock_count)
        self._replay(path.store)
        self.steps = walk.steps
        self._links = walk.links[: walk.link_count]
        self._earliest = np.zeros(walk.stride * len(self.steps) + 1, np.int64)
        self.feasible = self._solve(self._links, self._earliest)
        self._parts = 10 ** len(str((self._earliest % FINENESS).max()))

    def _replay(self, store: Store) -> None:
        walk, work = self._walk, workspace.new_work(self.compiled)
        room = 2 * len(walk.steps) + 64
        while True:
            for name, share in (("taken", 1), ("changes", 2), ("links", 4)):
                walk.enlarge(name, share * room)
            try:
                followed = replay(self.compiled.tables, work, store, walk)
                break
            except layout.OutOfRoom:
                workspace.grow_work(work, self.compiled.tables)
                used = max(walk.taken_count, walk.change_count // 2, walk.link_count // 4)
                room = max(room, 2 * (used + len(work.writes)))
        if not followed:
            raise AssertionError("a path of the search does not replay")

    @staticmethod
    def _solve(links: Array, times: Array) -> bool:
        sweeps = min(len(times) + 2, _MOST_RELAXATIONS // (len(links) + 1) + 2)
        return push_later(links, times, sweeps)

    def time(self, step: int) -> Fraction:
        """The earliest. The step after the last is the end."""
        whole, parts = divmod(int(self._earliest[self._walk.stride * step]), FINENESS)
        return whole + Fraction(parts, self._parts)

    def middle_times(self, slack: int) -> Array:
        """Whole ticks, half way between the earliest run and the latest that is `slack` longer."""
        backwards = self._links.copy()
        backwards["i"], backwards["j"] = self._links["j"], self._links["i"]
        latest = np.full_like(self._earliest, -self._earliest[-1] - slack * FINENESS)
        latest[0] = 0
        if not self._solve(backwards, latest):
            latest = -self._earliest
        middle: Array = (self._earliest - latest)[:: self._walk.stride] // (2 * FINENESS)
        return middle

    def edges(self, begin: int, end: int) -> tuple[tuple[Process, Edge], ...]:
        """Those of a range of steps, each once."""
        taken = self._walk.taken[self._range("taken_end", begin, end)]
        return tuple(self.compiled.edges[edge] for edge in dict.fromkeys(taken.tolist()))

    def changes(self, begin: int, end: int) -> Array:
        """Those of a range of steps, in order."""
        return self._walk.changes[self._range("changes_end", begin, end)]

    def steps_that_set(self, cell: int, value: int) -> Array:
        changes = self.changes(0, len(self.steps))
        positions = np.flatnonzero((changes["cell"] == cell) & (changes["new"] == value))
        return np.searchsorted(self.steps["changes_end"], positions, side="right")

    def _range(self, field: str, begin: int, end: int) -> slice:
        return slice(self.steps[field][begin - 1] if begin else 0, self.steps[field][end - 1])
