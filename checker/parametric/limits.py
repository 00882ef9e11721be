"""What each clock may yet be compared with before it is reset. Zones need differ in no more."""

from collections.abc import Iterable, Iterator
from functools import cache

from checker.model.expressions import ClockBound, ClockRef, Const, Expr, Ref, Reset, Storage
from checker.model.network import Edge, Network, Process
from checker.model.ranges import interval
from checker.model.walk import clock_bounds, state_variables, walk
from checker.parametric.constraints import Constraint, Undecided, cases
from checker.parametric.evaluation import Evaluation, Layout
from checker.parametric.terms import Term, constant
from checker.parametric.zones import Limit, Limits

_Use = tuple[bool, int, Term | None]  # whether from above, the clock, and the value


def refusable_edges(network: Network) -> set[Edge]:
    """Those whose guard can make a move possible by not holding."""
    ranked = any(p.priority for p in network.processes) or any(
        rank != network.default_priority for c in network.channels for rank in c.priorities
    )
    weak = {(m.process, m.event) for meeting in network.rendezvous for m in meeting if m.weak}
    return {
        edge
        for process in network.processes
        for edge in process.edges
        if ranked
        or process.observer
        or (process.name, edge.event) in weak
        or (edge.sync and edge.sync.channel.broadcast and not edge.sync.sends)
    }


class ClockLimits:
    def __init__(
        self, layout: Layout, given: Constraint, observed: Iterable[Expr], two_sided: bool
    ) -> None:
        """`two_sided` keeps apart even a zone and one that can do more."""
        self._layout, self._given, self._two_sided = layout, given, two_sided
        self._refusable = refusable_edges(layout.network)
        self._always = {use for formula in observed for use in self._uses(formula)}
        self._local = list(map(self._ahead, layout.network.processes))
        self.at = cache(self._at)

    def _at(self, locations: tuple[int, ...]) -> Limits:
        size = self._layout.zone_size
        sides: list[list[list[Term | None]]] = [[[] for _ in range(size)] for _ in range(2)]
        local = (uses[n] for uses, n in zip(self._local, locations, strict=True))
        for from_above, clock, value in self._always.union(*local):
            sides[from_above][clock].append(value)
        lower, upper = ([frozenset({0}), *map(_largest, side[1:])] for side in sides)
        return Limits(lower, upper)

    def _ahead(self, process: Process) -> list[set[_Use]]:
        ahead = [set(self._uses(location.invariant)) for location in process.locations]
        for edge in process.edges:
            ahead[edge.source].update(self._uses(edge.guard, edge in self._refusable))
        resets = {edge: self._surely_reset(edge) for edge in process.edges}
        changed = True
        while changed:
            changed = False
            for edge in reversed(process.edges):
                later = {use for use in ahead[edge.target] if use[1] not in resets[edge]}
                changed |= not later <= ahead[edge.source]
                ahead[edge.source] |= later
        return ahead

    def _surely_reset(self, edge: Edge) -> set[int]:
        choices = (self._clocks(each.clock) for each in edge.updates if isinstance(each, Reset))
        return {clocks[0] for clocks in choices if len(clocks) == 1}

    def _clocks(self, ref: ClockRef) -> range:
        """Those that it may mean."""
        first, size = self._layout.cells[ref.clock], ref.clock.size
        for index, length in zip(ref.indices, ref.clock.shape, strict=True):
            if not isinstance(index, Const) or not 0 <= index.value < length:
                break
            size //= length
            first += index.value * size
        return range(first, first + size)

    def _uses(self, formula: Expr, two_sided: bool = False) -> Iterator[_Use]:
        for test in clock_bounds(formula):
            is_diagonal = test.left and test.right
            both = is_diagonal or two_sided or self._two_sided
            for value in [None] if is_diagonal else self._values(test):
                for ref in filter(None, (test.left, test.right)):
                    for from_above in (False, True) if both else (test.left is not None,):
                        yield from ((from_above, clock, value) for clock in self._clocks(ref))

    def _values(self, test: ClockBound) -> list[Term | None]:
        layout, sign = self._layout, 1 if test.left else -1
        read = state_variables([test.bound])
        if not read & (layout.unknowns.keys() | layout.counters):
            return [max(sign * end for end in interval(test.bound, {}))]
        variables = (node.variable for node in walk(test.bound) if isinstance(node, Ref))
        if read - layout.unknowns.keys() or any(v.storage is Storage.LOCAL for v in variables):
            return [None]
        locations = [0] * len(layout.processes)
        found = cases(self._given, lambda c: Evaluation(layout, locations, (), c).value(test.bound))
        return [None if isinstance(value, Undecided) else sign * value for _, value in found]


def _largest(values: list[Term | None]) -> Limit:
    """Of terms that differ in the constant alone, the largest speaks for all."""
    if None in values:
        return frozenset({None})
    ordered = sorted(value for value in values if value is not None)
    return frozenset({value - constant(value): value for value in ordered}.values())
