"""For each location and clock, the largest constants that can still tell its values apart.

L is the largest lower bound that the clock may yet be tested against before its next reset, and U
the largest upper bound. Subsumption is as coarse as they allow, and a clock with neither is left
out of the zone.
"""

import heapq
import itertools
from collections.abc import Iterable, Iterator

from checker.engine.kernels.dbm import MAX_CONSTANT, NO_LIMIT
from checker.engine.problem import Watch
from checker.model.expressions import (
    Binary,
    Block,
    Call,
    Clock,
    ClockBound,
    ClockRef,
    Const,
    Expr,
    Reset,
    Return,
    Variable,
)
from checker.model.network import Edge, Network, Process
from checker.model.ranges import Ranges, interval, may_hold
from checker.model.walk import clock_bounds, walk
from checker.source import Span, error

MAX_DIAGONALS = 512
Element = tuple[Clock, tuple[int, ...]]
Limits = dict[Element, tuple[int, int]]


def elements(ref: ClockRef, ranges: Ranges) -> list[Element]:
    """The clocks that a reference may stand for."""
    spans = [interval(index, ranges) for index in ref.indices]
    axes = [
        range(max(low, 0), min(high + 1, length))
        for (low, high), length in zip(spans, ref.clock.shape, strict=True)
    ]
    return [(ref.clock, position) for position in itertools.product(*axes)]


def include(limits: Limits, element: Element, lower: int, upper: int) -> bool:
    """Whether that raised a limit."""
    old = limits.get(element, (NO_LIMIT, NO_LIMIT))
    limits[element] = max(old[0], lower), max(old[1], upper)
    return limits[element] != old


def include_tests(limits: Limits, formula: Expr, ranges: Ranges, negated_too: bool) -> None:
    for bound in clock_bounds(formula):
        ref = bound.left or bound.right
        if ref is None or (bound.left and bound.right):
            continue
        low, high = interval(bound.bound, ranges)
        constant = min(max(high if bound.left else -low, 0), MAX_CONSTANT)
        lower = constant if negated_too or bound.right else NO_LIMIT
        upper = constant if negated_too or bound.left else NO_LIMIT
        for element in elements(ref, ranges):
            include(limits, element, lower, upper)


def location_limits(
    process: Process, seeds: dict[int, Limits], ranges: Ranges, negated: set[Edge]
) -> list[Limits]:
    """`seeds` are what queries test in some locations. The guards of the `negated` edges decide
    something by failing, too."""
    limits = [dict(seeds.get(index, {})) for index in range(len(process.locations))]
    for location, own in zip(process.locations, limits, strict=True):
        include_tests(own, location.invariant, ranges, False)
    arrivals: list[list[tuple[int, dict[Element, int]]]] = [[] for _ in limits]
    for edge in process.edges:
        if may_hold(edge.guard, ranges):
            include_tests(limits[edge.source], edge.guard, ranges, edge in negated)
            caps = dict(_ceilings(edge.guard, ranges))
            caps |= dict.fromkeys(_sure_resets(edge.updates), NO_LIMIT)
            arrivals[edge.target].append((edge.source, caps))
    for element in {element for own in limits for element in own}:
        _carry_back(limits, arrivals, element, False)
        _carry_back(limits, arrivals, element, True)
    return limits


def _carry_back(
    limits: list[Limits],
    arrivals: list[list[tuple[int, dict[Element, int]]]],
    element: Element,
    is_upper: bool,
) -> None:
    """Across an edge that needs the clock to be at most c, no larger constant can matter, and
    across a reset none at all. The largest go first, so that each location is settled once."""
    heap = [(-own[element][is_upper], index) for index, own in enumerate(limits) if element in own]
    heapq.heapify(heap)
    while heap:
        negated, index = heapq.heappop(heap)
        for source, caps in arrivals[index]:
            constant = min(-negated, caps.get(element, MAX_CONSTANT))
            pair = (NO_LIMIT, constant) if is_upper else (constant, NO_LIMIT)
            if constant >= 0 and include(limits[source], element, *pair):
                heapq.heappush(heap, (-constant, source))


def _ceilings(guard: Expr, ranges: Ranges) -> Iterator[tuple[Element, int]]:
    match guard:
        case Binary("&&", left, right):
            yield from _ceilings(left, ranges)
            yield from _ceilings(right, ranges)
        case ClockBound(ClockRef() as ref, None, bound) if len(elements(ref, ranges)) == 1:
            yield elements(ref, ranges)[0], max(interval(bound, ranges)[1], 0)


def _sure_resets(block: Block) -> Iterator[Element]:
    for statement in block:
        match statement:
            case Reset(ClockRef(clock, indices)) if all(isinstance(i, Const) for i in indices):
                yield clock, tuple(interval(index, {})[0] for index in indices)
            case Call(function):
                yield from _sure_resets(function.body)
            case _ if any(isinstance(node, Return) for node in walk(statement)):
                return


def diagonal_watches(formulas: Iterable[tuple[Expr, Span]], ranges: Ranges) -> list[Watch]:
    """One for each difference of clocks and each value that it may be compared with."""
    found: dict[ClockBound, None] = {}
    for formula, span in formulas:
        for bound in clock_bounds(formula):
            if bound.left is None or bound.right is None:
                continue
            low, high = interval(bound.bound, ranges)
            pairs = itertools.product(elements(bound.left, ranges), elements(bound.right, ranges))
            for left, right in pairs:
                for value in range(low, high + 1):
                    if (
                        ClockBound(_ref(right), _ref(left), Const(-value), not bound.strict)
                        in found
                    ):
                        continue
                    found[ClockBound(_ref(left), _ref(right), Const(value), bound.strict)] = None
                    if len(found) > MAX_DIAGONALS:
                        raise error(
                            span,
                            f"differences of clocks are compared in over {MAX_DIAGONALS} ways",
                            "give the variables in this bound narrower ranges",
                        )
    return [Watch(bound, Variable(f"diagonal {k}", 0, 1)) for k, bound in enumerate(found)]


def _ref(element: Element) -> ClockRef:
    return ClockRef(element[0], tuple(map(Const, element[1])))


def include_diagonals(
    limits: Limits, network: Network, watches: list[Watch], ranges: Ranges
) -> None:
    """A reset of one clock of a watched difference turns it into a test of the other."""
    pairs = [(w.bound.left, w.bound.right, w.bound.bound) for w in watches if w.bound.right]
    updates = [step for p in network.processes for edge in p.edges for step in edge.updates]
    resets = [n for n in walk(*updates, into_calls=True) if isinstance(n, Reset)] if pairs else []
    highest_reset = max([0, *(interval(reset.value, ranges)[1] for reset in resets)])
    for left, right, bound in pairs:
        largest = min(max(map(abs, interval(bound, ranges))) + highest_reset, MAX_CONSTANT)
        for ref in filter(None, (left, right)):
            for element in elements(ref, ranges):
                include(limits, element, largest, largest)
