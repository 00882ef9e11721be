"""The order of the passes.

Each keeps every process and edge in its place, so that a path of the result names the same moves
in the original. Only observer slicing adds runs; the others change no answer.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from checker.engine.problem import Problem
from checker.model.expressions import At
from checker.model.network import Network, Process
from checker.model.ranges import initial_range
from checker.model.reductions import Reduction, Removal
from checker.model.walk import Node, walk
from checker.options import Options
from checker.reduce.allowed import allowed
from checker.reduce.criterion import Criterion
from checker.reduce.dead_variables import reset_dead_variables
from checker.reduce.effects import Name, closure, effects
from checker.reduce.narrowing import narrow_ranges, with_symmetric_ranges
from checker.reduce.observer.switch_off import has_sleepers, slice_by_observer
from checker.reduce.slicing import slice_network
from checker.reduce.symmetry.groups import find_symmetries
from checker.source import error, suggest

Reduced = tuple[Network, list[Removal]]
_CUTTING = frozenset((Reduction.SLICING, Reduction.OBSERVER_SLICING))


def reduce_problem(
    problem: Problem, options: Options | None = None, approximate: bool = False
) -> Problem:
    """Only with `approximate` may the result have more runs than the problem."""
    options = options or Options()
    passes = allowed(problem, options) - (set() if approximate else {Reduction.OBSERVER_SLICING})
    network, _ = reduce_network(problem.network, Criterion.of(problem), passes, options.observer)
    return problem if network is problem.network else replace(problem, network=network)


def would_switch_off(problem: Problem, options: Options) -> bool:
    """Whether `approximate` makes any difference."""
    passes = allowed(problem, options) & _CUTTING
    return Reduction.OBSERVER_SLICING in passes and has_sleepers(
        _cut(problem.network, Criterion.of(problem), passes, options.observer)[0]
    )


@lru_cache(maxsize=16)
def reduce_network(
    network: Network, criterion: Criterion, passes: frozenset[Reduction], observer: str | None
) -> Reduced:
    network, cut = _cut(network, criterion, passes & _CUTTING, observer)
    removals, parts = [*cut], criterion.parts
    if Reduction.RANGES in passes:
        network, narrowed = narrow_ranges(network)
        removals += narrowed
    if Reduction.SYMMETRY in passes:
        network, mirrored = find_symmetries(network, parts, criterion.watched)
        network = with_symmetric_ranges(network)
        removals += mirrored
    if Reduction.DEAD_VARIABLES in passes:
        network, reset = reset_dead_variables(network, effects(parts).all_reads | _uneven(network))
        removals += reset
    return network, removals


@lru_cache(maxsize=16)
def _cut(
    network: Network, criterion: Criterion, passes: frozenset[Reduction], observer: str | None
) -> Reduced:
    if Reduction.OBSERVER_SLICING not in passes:
        return slice_network(network, criterion.parts) if passes else (network, [])
    rest = passes - {Reduction.OBSERVER_SLICING}
    network, first = _cut(network, criterion, rest, observer)
    followed = _observer(network, criterion.parts, observer)
    network, off = slice_by_observer(network, criterion, followed)
    network, then = _cut(network, criterion, rest, observer) if off else (network, [])
    return network, [*first, *off, *then]


def _observer(network: Network, parts: Collection[Node], name: str | None) -> Process | None:
    """Unless one is named, the largest process that the query tests and that can be followed."""
    movers = {process.name: process for process in network.processes if not process.observer}
    if name is not None:
        if name not in movers:
            raise error("--observer", f"there is no process '{name}'", suggest(name, movers))
        return movers[name]
    guards = [edge.guard for p in network.processes if p.observer for edge in p.edges]
    tested = {node.process for node in walk(*parts, *guards) if isinstance(node, At)}
    candidates = (
        process for process in movers.values() if process.name in tested and _goes_on(process)
    )
    return max(candidates, key=lambda process: len(process.locations), default=None)


def _goes_on(process: Process) -> bool:
    """Whether it has somewhere left to go after a step that it cannot take back."""
    sources: dict[int, set[int]] = defaultdict(set)
    for edge in process.edges:
        sources[edge.target].add(edge.source)
    returning = closure([process.initial], sources.__getitem__)
    return any(edge.source not in returning for edge in process.edges)


def _uneven(network: Network) -> set[Name]:
    """The variables that a reset to their initial value would make asymmetric."""
    found: set[Name] = set()
    for group in network.symmetries:
        for k, holder in enumerate(group.holders):
            ids = {member.ids[k] for member in group.members}
            found |= {holder} if initial_range(holder)[0] in ids else set()
        for column in zip(*(member.variables for member in group.members), strict=True):
            variables = {variable for variable, _ in column}
            found |= variables if len(set(map(initial_range, variables))) > 1 else set()
    return found
