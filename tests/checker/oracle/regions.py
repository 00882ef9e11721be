"""The region graph (Alur and Dill, 1994), with one exact state standing for each region.

In that state a clock past every constant that it meets is infinite, and fractional parts are
0, 2, 4, ... out of `scale`, in their true order. A last, extra clock is a stopwatch that counts
modulo one tick; its laps along a path measure time, which tells Zeno runs from others.
"""

import dataclasses
import math
from functools import cache
from typing import NamedTuple

from checker.model import expressions as e
from tests.checker.oracle.evaluate import Evaluator, RunError
from tests.checker.oracle.semantics import Semantics, State

OFF = math.inf


class Delay(NamedTuple):
    """`brief`: the region left lasts only an instant. `laps`: the stopwatch passed a tick."""

    target: State
    brief: bool
    laps: int


class Regions:
    def __init__(self, network, queries):
        clocks = [clock for clock in network.clocks for _ in range(clock.size)]
        self.scale = 2 * (len(clocks) + 2)
        self.semantics = Semantics(network, self.scale)
        self.error_seen = False
        nodes = list(_nodes((network.processes, network.functions, tuple(queries)), set()))
        bounds = [node for node in nodes if isinstance(node, e.ClockBound)]
        paired = {c for b in bounds if b.left and b.right for c in (b.left.clock, b.right.clock)}
        self._paired = [n for n, clock in enumerate(clocks) if clock in paired]
        self._ceilings = [_ceiling(clock, bounds) * self.scale for clock in clocks]
        resets = [_magnitude(node.value) for node in nodes if isinstance(node, e.Reset)]
        widest = max((self._ceilings[n] for n in self._paired), default=0)
        self._far = widest + max(resets, default=0) * self.scale
        self.actions, self.delay = cache(self._actions), cache(self._delay)

    def region(self, state, watch=OFF):
        """The region of a state whose clocks are in ticks."""
        scaled = tuple(clock * self.scale for clock in state.clocks)
        return self._canonical(state._replace(clocks=(*scaled, watch)))

    def with_watch(self, state, watch):
        return self._canonical(state._replace(clocks=(*state.clocks[:-1], watch)))

    def value(self, expression, state):
        return Evaluator(self.semantics, state, lambda: self.deadlocked(state)).value(expression)

    def deadlocked(self, state):
        seen = set()
        while state not in seen and not self.actions(state):
            seen.add(state)
            delay = self.delay(state)
            state = delay.target if delay else state
        return state in seen

    def _actions(self, state):
        """Each successor, with the clocks that were set on the way."""
        outcomes = []
        for move in self.semantics.moves(state):
            try:
                outcomes.append(self.semantics.fire(state, move))
            except RunError:
                self.error_seen = True
        return [(self._canonical(after), resets) for after, resets in filter(None, outcomes)]

    def _delay(self, state):
        """The step to the next region in time, or None if time cannot take it."""
        fractions = [clock % self.scale for clock in state.clocks if clock != OFF]
        brief = 0 in fractions
        later = state.later(1 if brief else self.scale - max(fractions, default=0))
        if not (self.semantics.may_wait(state) and self.semantics.invariants_hold(later)):
            return None
        return Delay(self._canonical(later), brief, int(later.clocks[-1] == self.scale))

    def _canonical(self, state):
        *clocks, watch = state.clocks
        for n, ceiling in enumerate(self._ceilings):
            if clocks[n] > ceiling and n not in self._paired:
                clocks[n] = OFF
        self._close_gaps(clocks)
        clocks.append(watch if watch == OFF else watch % self.scale)
        fractions = sorted({0} | {clock % self.scale for clock in clocks if clock != OFF})
        return state._replace(
            clocks=tuple(
                clock
                if clock == OFF
                else clock // self.scale * self.scale + 2 * fractions.index(clock % self.scale)
                for clock in clocks
            )
        )

    def _close_gaps(self, clocks):
        """Clocks that are compared with each other must keep their differences, so they stay
        finite. No constraint can tell how wide a gap beyond `_far` is: whole ticks come out."""
        ascending = sorted(self._paired, key=clocks.__getitem__)
        below = 0
        for place, n in enumerate(ascending):
            while clocks[n] - below > self._far + self.scale:
                for above in ascending[place:]:
                    clocks[above] -= self.scale
            below = clocks[n]


def _nodes(node, seen):
    if isinstance(node, tuple):
        for child in node:
            yield from _nodes(child, seen)
    elif dataclasses.is_dataclass(node) and id(node) not in seen:
        seen.add(id(node))
        yield node
        yield from _nodes(tuple(getattr(node, f.name) for f in dataclasses.fields(node)), seen)


def _ceiling(clock, bounds):
    own = [b for b in bounds if any(side and side.clock is clock for side in (b.left, b.right))]
    return max((_magnitude(bound.bound) for bound in own), default=0)


def _magnitude(expression):
    match expression:
        case e.Const(value):
            return abs(value)
        case e.Ref(variable):
            return max(-variable.low, variable.high)
        case e.Unary("-", operand):
            return _magnitude(operand)
        case e.Binary("+" | "-", left, right):
            return _magnitude(left) + _magnitude(right)
    raise NotImplementedError(expression)
