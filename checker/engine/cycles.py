"""Endless runs in the part of the zone graph whose arcs a search has recorded."""

import dataclasses

import numpy as np

from checker.engine.kernels import store as stored
from checker.engine.kernels.graphs import find_components, spread
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.struct import Array
from checker.engine.runs import Path
from checker.engine.search import Search


class Graph:
    """With `diverging`, a cycle counts only if time passes without bound on it. Arcs that reset a
    clock in the bit mask `unreset` are left out."""

    def __init__(self, search: Search, diverging: bool, unreset: int = 0) -> None:
        self._search = search
        self._flags = search.nodes["flags"]
        arcs = search.arcs
        arcs = arcs[arcs["resets"] & unreset == 0]
        self._arcs = arcs[np.argsort(arcs["source"], kind="stable")]
        self._cyclic = self._on_cycles(self._arcs)
        self._proving = self._cyclic
        if diverging:
            self._cyclic = self._unblocked(self._cyclic)
            self._proving = self._cyclic[self._progress(self._cyclic) != 0]
        self._diverging = diverging

    @property
    def may_have_cycle(self) -> bool:
        """Even without a `lasso`: on some cycles the arcs alone do not show if time diverges."""
        return len(self._cyclic) > 0

    def _index(self, arcs: Array) -> tuple[Array, Array]:
        starts = np.zeros(len(self._flags) + 1, np.int64)
        np.cumsum(np.bincount(arcs["source"], minlength=len(self._flags)), out=starts[1:])
        return starts, np.ascontiguousarray(arcs["target"])

    def _on_cycles(self, arcs: Array) -> Array:
        component = self._component = np.full(len(self._flags), NONE, np.int32)
        find_components(*self._index(arcs), component, np.full((5, len(component)), NONE, np.int32))
        return np.compress(component[arcs["source"]] == component[arcs["target"]], arcs)

    def _reset_nearby(self, arcs: Array) -> Array:
        """For each arc, the clocks that some arc of its component resets."""
        resets, owners = np.zeros(len(self._flags), np.int64), self._component[arcs["source"]]
        np.bitwise_or.at(resets, owners, arcs["resets"])
        nearby: Array = resets[owners]
        return nearby

    def _unblocked(self, arcs: Array) -> Array:
        """While time diverges, a clock that is no longer reset is not bounded for ever."""
        while (blocked := arcs["bounded"] & ~self._reset_nearby(arcs) != 0).any():
            arcs = self._on_cycles(arcs[~blocked])
        return arcs

    def _progress(self, arcs: Array) -> Array:
        """A cycle takes a tick if it sets a clock to 0 and also needs it to be 1."""
        clocks: Array = arcs["lifted"] & self._reset_nearby(arcs)
        return clocks & self._search.compiled.bits_of_zeroed_clocks()

    def _having(self, flags: int) -> Array:
        return np.flatnonzero(self._flags & flags == flags)

    def _spread(self, arcs: Array, sources: Array) -> Array:
        queue = np.concatenate([sources, np.zeros(len(self._flags))]).astype(np.int32)
        via = np.full(len(self._flags), NONE, np.int64)
        spread(*self._index(arcs), queue, len(sources), via)
        return via

    def _way(self, start: int, end: int) -> Array:
        via, way = self._spread(self._cyclic, np.array([start])), []
        while end != start:
            way.append(via[end])
            end = self._cyclic["source"][via[end]]
        return self._cyclic[np.array(way[::-1], np.int64)]

    def endless_wait(self) -> Path | None:
        """A path into a state of the region where time can pass for ever."""
        nodes = self._having(stored.IN_REGION | stored.ENDLESS)
        return self._search.path(int(nodes[0])) if len(nodes) else None

    def lasso(self) -> Path | None:
        if not len(self._proving):
            return None
        first = self._proving[:1]
        start, pieces = int(first["source"][0]), [first]
        if self._diverging:
            arcs = self._cyclic[self._component[self._cyclic["source"]] == self._component[start]]
            clocks = self._progress(arcs)[arcs == first[0]][0]
            if not first["resets"][0] & clocks:
                reset = arcs[arcs["resets"] & clocks != 0][:1]
                pieces += [self._way(first["target"][0], reset["source"][0]), reset]
        loop = np.concatenate([*pieces, self._way(pieces[-1]["target"][0], start)])
        path = self._search.path(start, loop)
        return dataclasses.replace(path, loop_start=len(path.steps) - len(loop))

    def scores_arbitrarily_late(self) -> bool:
        """Whether a node that meets a goal's condition can be reached after any length of time."""
        sources = np.union1d(self._proving["source"], self._having(stored.ENDLESS))
        reached = self._spread(self._arcs, sources) != NONE
        reached[sources] = True
        return bool(reached[self._having(stored.SCORED)].any())
