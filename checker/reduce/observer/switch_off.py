"""ObsSlice: switches a process off once it can no longer influence the query.

    Stage2: busy -> idle { sync out!; }      and, when the observer is past stage 2,      off

A process that is off has no invariant and no clocks, and only takes the inputs that it was always
ready for. It can no longer stop time, so the result may have more runs than the original.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from checker.model.build import conjunction, disjunction, negation
from checker.model.expressions import (
    FALSE,
    TRUE,
    Assign,
    At,
    Binary,
    ClockBound,
    Const,
    Expr,
    Ref,
    Storage,
    Unary,
)
from checker.model.network import Edge, Location, Network, Process, Sync
from checker.model.ranges import initial_range, interval
from checker.model.reductions import Reduction, Removal
from checker.model.walk import process_parts
from checker.reduce.criterion import Criterion
from checker.reduce.effects import Names, effects
from checker.reduce.observer.influence import Need, inputs, relevant
from checker.reduce.observer.meetings import meetings
from checker.reduce.observer.sojourns import Phase, phases, single_phase
from checker.reduce.values.analysis import analyse_values
from checker.reduce.values.interpreter import can_skip

OFF = "switched off"  # no name in a model has a space


def slice_by_observer(
    network: Network, criterion: Criterion, observer: Process | None
) -> tuple[Network, list[Removal]]:
    ways = meetings(network) if sum(not each.observer for each in network.processes) > 1 else None
    if ways is None:
        return network, []
    by_place = phases(network, ways, observer) if observer else None
    if by_place is None:
        observer, by_place = None, single_phase(network, ways)
    always = {p.name for p in network.processes if p.observer or not _surely_starts(p)}
    awake = _awake(network, criterion, observer, by_place, always)
    tired = [p for p in network.processes if any(p.name not in each for each in awake.values())]
    if failing := _failing(network, tired):
        awake = _awake(network, criterion, observer, by_place, always | failing)
    return _Switchboard(network, observer, by_place, awake).switched(criterion)


def _awake(
    network: Network,
    criterion: Criterion,
    observer: Process | None,
    by_place: Mapping[int, Phase],
    always: set[str],
) -> dict[int, set[Need]]:
    """Where every goal is surely met the search is over, and switching off would be wasted."""
    own = {observer.name} if observer else set()
    roots: dict[int, set[Need]] = {}
    final = []
    for place in by_place:
        at = At(observer.name, place) if observer else None
        asked = [(test, *more) for test, more in criterion.goals if _may_be(test, True, at)]
        names: set[Need] = {*always, *effects(itertools.chain(criterion.watched, *asked)).all_reads}
        roots[place] = names | own if names else names
        if not any(more or _may_be(test, False, at) for test, more in criterion.goals):
            final.append(place)
    awake = relevant(network, by_place, roots)
    searched = [names for place, names in awake.items() if place not in final]
    throughout = {p.name for p in network.processes if all(p.name in each for each in searched)}
    return {place: names | throughout | own for place, names in awake.items()}


def _failing(network: Network, processes: list[Process]) -> set[str]:
    """Those that may raise an error stay on, so that it is found."""
    if not processes:
        return set()
    tracked = effects(part for process in processes for part in process_parts(process)).mentions
    values = analyse_values(network, tracked, {edge for each in processes for edge in each.edges})
    return {
        process.name
        for process in processes
        if process.name in values.failing
        or not all(can_skip(each.invariant, values.ranges) for each in process.locations)
    }


def _may_be(formula: Expr, truth: bool, at: At | None) -> bool:
    match formula:
        case Unary("!", operand):
            return _may_be(operand, not truth, at)
        case Binary("&&" | "||" as op, left, right):
            sides = _may_be(left, truth, at), _may_be(right, truth, at)
            return all(sides) if (op == "&&") == truth else any(sides)
        case At(process) if at and process == at.process:
            return (formula == at) == truth
    return True


def _surely_starts(process: Process) -> bool:
    """A first invariant that fails is an error in the model, which must not go unseen."""

    def holds_at_zero(formula: Expr) -> bool:
        match formula:
            case Binary("&&", left, right):
                return holds_at_zero(left) and holds_at_zero(right)
            case ClockBound(_, _, bound, strict):
                return interval(bound, {})[0] >= strict
        return formula == TRUE

    return holds_at_zero(process.locations[process.initial].invariant)


class _Switchboard:
    def __init__(
        self,
        network: Network,
        observer: Process | None,
        by_place: Mapping[int, Phase],
        awake: Mapping[int, set[Need]],
    ) -> None:
        self._network, self._observer, self._awake = network, observer, awake
        self._first = observer.initial if observer else 0
        self._loops: dict[str, dict[tuple[Sync | None, str | None], set[int]]] = {
            process.name: defaultdict(set) for process in network.processes
        }
        for place, phase in by_place.items():
            for seat, edge in inputs(phase, awake[place]):
                sync = seat.port and Sync(seat.port[0], False, tuple(map(Const, seat.port[1])))
                self._loops[seat.process][sync, edge.event].add(place)

    def switched(self, criterion: Criterion) -> tuple[Network, list[Removal]]:
        network = self._network
        sleepers = {p: places for p in network.processes if (places := self._off_in(p))}
        if not sleepers:
            return network, []
        processes = [self._sleeper(p) if p in sleepers else p for p in network.processes]
        if edges := tuple(self._switch_edges(sleepers, effects(criterion.parts).all_reads)):
            switching = Location("switching", edges[0].span)
            processes.append(Process("the switch", (switching,), edges, observer=True))
        removals = [self._removal(process, places) for process, places in sleepers.items()]
        return replace(network, processes=tuple(processes)), removals

    def _off_in(self, process: Process) -> list[int]:
        return sorted(place for place, names in self._awake.items() if process.name not in names)

    def _in_phases(self, places: Collection[int]) -> Expr:
        if self._observer is None or len(places) == len(self._awake):
            return TRUE
        return disjunction(At(self._observer.name, place) for place in sorted(places))

    def _sleeper(self, process: Process) -> Process:
        """Its edges keep their places, even if it is off from the start."""
        off, span = len(process.locations), process.locations[process.initial].span
        if process.name not in self._awake[self._first]:
            process = replace(
                process,
                locations=tuple(replace(each, invariant=TRUE) for each in process.locations),
                edges=tuple(Edge(edge.source, edge.target, span, FALSE) for edge in process.edges),
                initial=off,
            )
        loops = (
            Edge(off, off, span, self._in_phases(places), sync=sync, event=event)
            for (sync, event), places in self._loops[process.name].items()
        )
        locations = (*process.locations, Location(OFF, span))
        return replace(process, locations=locations, edges=(*process.edges, *loops))

    def _switch_edges(self, sleepers: Mapping[Process, list[int]], asked: Names) -> Iterator[Edge]:
        """One for each set of processes that some phases have off."""
        alike: dict[tuple[Process, ...], list[int]] = defaultdict(list)
        for place in self._awake:
            off = (p for p, places in sleepers.items() if place in places)
            alike[tuple(p for p in off if self._first not in sleepers[p])].append(place)
        used = {p: effects(process_parts(p)).mentions for p in self._network.processes}
        for group, places in alike.items():
            if not group:
                continue
            on = (used[p] for p in used if places[0] not in sleepers.get(p, ()))
            unused = set().union(*(used[p] for p in group)).difference(asked, *on)
            resets = tuple(
                Assign(Ref(variable), Const(initial_range(variable)[0]))
                for variable in self._network.variables
                if variable in unused and variable.storage is Storage.STATE and not variable.shape
            )
            puts = tuple(At(process.name, len(process.locations)) for process in group)
            guard = conjunction((self._in_phases(places), negation(conjunction(puts))))
            yield Edge(0, 0, group[0].locations[0].span, guard, resets, puts=puts)

    def _removal(self, process: Process, places: list[int]) -> Removal:
        what, why = f"the process {process.name} and its clocks", "it cannot influence the query"
        if self._observer and self._first not in places:
            names = [f"'{self._observer.locations[place].name}'" for place in places]
            more = f" or {len(names) - 3} more" if len(names) > 3 else ""
            why += f" once {self._observer.name} is in {', '.join(names[:3])}{more}"
        span = process.locations[process.initial].span
        return Removal(Reduction.OBSERVER_SLICING, span, what, why)


def is_off(process: Process) -> bool:
    """From the start."""
    return process.locations[process.initial].name == OFF


def is_sleeper(process: Process) -> bool:
    """Whether it is ever switched off."""
    return process.locations[-1].name == OFF


def has_sleepers(network: Network) -> bool:
    return any(map(is_sleeper, network.processes))
