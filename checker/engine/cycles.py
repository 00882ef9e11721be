"""Endless runs in the part of the zone graph whose arcs a search has recorded."""

import dataclasses

import numpy as np

from checker.engine.kernels import store as stored
from checker.engine.kernels.graphs import find_components, group_by_source, spread
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.struct import Array
from checker.engine.runs import Path
from checker.engine.search import Search


class Graph:
    """With `diverging`, a cycle counts only if time passes without bound on it. Arcs that reset a
    clock in the bit mask `unreset` are left out. If the search let zones cover each other, there
    is a cycle for every endless run, but not a run for every cycle."""

    def __init__(self, search: Search, diverging: bool, unreset: int = 0) -> None:
        self._search = search
        self._flags = search.nodes["flags"]
        arcs = search.arcs
        self._arcs = np.compress(arcs["resets"] & unreset == 0, arcs) if unreset else arcs
        if search.strategy.covers_in_region:
            self._arcs["target"] = _heirs(search.nodes)[self._arcs["target"]]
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

    def _index(self, arcs: Array) -> tuple[Array, Array, Array]:
        """Where each node's arcs start, and their targets and numbers, grouped by source."""
        sources, order = np.ascontiguousarray(arcs["source"]), np.empty(len(arcs), np.int64)
        starts = np.cumsum(np.bincount(sources, minlength=len(self._flags) + 1))
        group_by_source(sources, starts, order)
        return starts, arcs["target"][order], order

    def _on_cycles(self, arcs: Array) -> Array:
        component = self._component = np.full(len(self._flags), NONE, np.int32)
        scratch = np.full((5, len(component)), NONE, np.int32)
        find_components(*self._index(arcs)[:2], component, scratch)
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
        starts, targets, order = self._index(arcs)
        spread(starts, targets, queue, len(sources), via)
        via[via != NONE] = order[via[via != NONE]]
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


def _heirs(nodes: Array) -> Array:
    """For each node, itself or the one that covers it in the end."""
    heirs = np.where(nodes["flags"] & stored.COVERED, nodes["next"], np.arange(len(nodes)))
    while (heirs[heirs] != heirs).any():
        heirs = heirs[heirs]
    return heirs
