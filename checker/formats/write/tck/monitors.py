"""Monitors give TChecker what depends on variables: urgency, invariants with `||`, and labels.

A monitor has two locations, whose invariants are a condition and its opposite. It joins every
transition and may go to either, so it always ends in the one that fits the new state.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from checker.formats.write.common import blaming, holds_initially, map_edges, mirror_locations
from checker.formats.write.naming import Namer
from checker.model import build
from checker.model.expressions import TRUE, At, Binary, Expr
from checker.model.network import Edge, Location, Network, Participant, Process, Rendezvous, Urgency
from checker.model.walk import has_clocks
from checker.source import Span


class Monitor(NamedTuple):
    """While `condition` holds, so must `invariant`, `urgency` applies and `label` is set."""

    name: str
    span: Span
    condition: Expr
    invariant: Expr = TRUE
    urgency: Urgency = Urgency.NONE
    label: str | None = None


def _implications(invariant: Expr, given: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The parts of an invariant, each with the condition on variables under which it applies."""
    if not (isinstance(invariant, Binary) and has_clocks(invariant)):
        yield given, invariant
    elif invariant.op == "&&":
        yield from _implications(invariant.left, given)
        yield from _implications(invariant.right, given)
    else:
        excuse, timed = sorted((invariant.left, invariant.right), key=has_clocks)
        yield from _implications(timed, build.conjunction([given, build.negation(excuse)]))


def split_invariants(network: Network) -> tuple[Network, list[Monitor]]:
    monitors, processes = [], []
    for process in network.processes:
        locations = []
        for number, location in enumerate(process.locations):
            parts = list(_implications(location.invariant, TRUE))
            always = build.conjunction(part for given, part in parts if given == TRUE)
            locations.append(replace(location, invariant=always))
            monitors += [
                Monitor(
                    "Bound",
                    location.span,
                    build.conjunction([At(process.name, number), given]),
                    part,
                )
                for given, part in parts
                if given != TRUE
            ]
        processes.append(replace(process, locations=tuple(locations)))
    return replace(network, processes=tuple(processes)), monitors


def add_monitors(
    network: Network, monitors: Sequence[Monitor]
) -> tuple[Network, dict[Location, str]]:
    """Also returns the labels."""
    network, conditions = mirror_locations(network, [each.condition for each in monitors])
    if not monitors:
        return network, {}
    events = Namer({each.event for vector in network.rendezvous for each in vector})
    step, follow = events.fresh("step"), events.fresh("follow")
    names = Namer({process.name for process in network.processes})
    added, labels = [], {}
    for monitor, condition in zip(monitors, conditions, strict=True):
        span = monitor.span
        off = Location("off", span, build.negation(condition))
        on = Location(
            "on", span, build.conjunction([condition, monitor.invariant]), monitor.urgency
        )
        edges = tuple(Edge(old, new, span, event=follow) for old in (0, 1) for new in (0, 1))
        with blaming(span, ".tck"):
            initial = int(holds_initially(condition, network))
        added.append(Process(names.fresh(monitor.name), (off, on), edges, initial))
        if monitor.label:
            labels[on] = monitor.label
    alone = [
        (Participant(process.name, step),)
        for process in network.processes
        if any(edge.event is None for edge in process.edges)
    ]
    followers = tuple(Participant(process.name, follow) for process in added)
    vectors = [each for vector in (*alone, *network.rendezvous) for each in _anchored(vector)]
    network = map_edges(network, lambda _, edge: [replace(edge, event=edge.event or step)])
    return replace(
        network,
        processes=(*network.processes, *added),
        rendezvous=tuple(vector + followers for vector in vectors),
    ), labels


def _anchored(vector: Rendezvous) -> list[Rendezvous]:
    """The monitors must not move alone, so one of the other participants has to be strong."""
    if not all(each.weak for each in vector):
        return [vector]
    return [tuple(replace(each, weak=each is not anchor) for each in vector) for anchor in vector]
