"""Tells the engine which values variables really get, where that is less than they may hold.

    int delay;  ...  guard delay < 5; assign delay++;  ...  x <= delay

compares `x` with 5 at most, not 32767, so all zones beyond that are one.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from checker.model.expressions import ClockBound, Variable
from checker.model.network import Network
from checker.model.ranges import hull, value_ranges
from checker.model.reductions import Reduction, Removal
from checker.model.walk import clock_bounds
from checker.reduce.effects import effects_of
from checker.reduce.values.analysis import analyse_values
from checker.source import Span

_WIDE = 2**15 - 1  # the range of a plain `int`


def narrow_ranges(network: Network) -> tuple[Network, list[Removal]]:
    """Only a variable in a clock bound saves states, and only if it was given no range."""
    plain = {v for v in network.variables if v.low <= -_WIDE and v.high >= _WIDE}
    bounds = _bounds(network) if plain else ()
    spans = {v: span for bound, span in bounds for v in plain & effects_of(bound).all_reads}
    if not spans:
        return network, []
    narrowed, removals, known = {}, [], value_ranges(network)
    for variable, (low, high) in analyse_values(network, plain, set()).ranges.items():
        low, high = max(low, known[variable][0]), min(high, known[variable][1])
        if variable in spans and (low, high) != known[variable]:
            narrowed[variable] = low, high
            what = f"the values of '{variable.name}' outside {low} to {high}"
            why = "it never gets them, so clocks need not be told apart that far"
            removals.append(Removal(Reduction.RANGES, spans[variable], what, why))
    return replace(network, narrowed=narrowed) if narrowed else network, removals


def with_symmetric_ranges(network: Network) -> Network:
    """A permuted state can give a variable the values of its mirror images, or any member's id."""
    if not network.symmetries:
        return network
    ranges = dict(value_ranges(network))
    mirrors: list[set[Variable]] = []
    for group in network.symmetries:
        for k, holder in enumerate(group.holders):
            ids = [member.ids[k] for member in group.members]
            ranges[holder] = hull(ranges[holder], (min(ids), max(ids)))
        columns = zip(*(member.variables for member in group.members), strict=True)
        mirrors += ({variable for variable, _ in column} for column in columns)
    while uneven := [each for each in mirrors if len({ranges[v] for v in each}) > 1]:
        ranges |= dict.fromkeys(uneven[0], reduce(hull, map(ranges.__getitem__, uneven[0])))
    return replace(network, narrowed=ranges)


def _bounds(network: Network) -> Iterator[tuple[ClockBound, Span]]:
    for process in network.processes:
        tests = [(location.invariant, location.span) for location in process.locations]
        tests += ((edge.guard, edge.span) for edge in process.edges)
        yield from ((bound, span) for test, span in tests for bound in clock_bounds(test))
