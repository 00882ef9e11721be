"""Turns channels into synchronisation vectors, and guards into conjunctions."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from checker.formats.write.common import blaming, map_edges
from checker.formats.write.naming import Namer
from checker.formats.write.printer import UnwritableError
from checker.model import build
from checker.model.expressions import FALSE, TRUE, At, Binary, Const, Expr
from checker.model.network import Channel, Edge, Network, Participant, Process, Rendezvous, Urgency
from checker.model.walk import has_clocks

_MAX_CASES = 10_000


class Traffic(NamedTuple):
    """The edges on one element of a channel."""

    channel: Channel
    name: str
    senders: dict[Process, list[Edge]]
    receivers: dict[Process, list[Edge]]


def traffic(network: Network) -> list[Traffic]:
    found: dict[tuple[Channel, tuple[Expr, ...]], Traffic] = {}
    for process in network.processes:
        for edge in process.edges:
            if sync := edge.sync:
                key = (sync.channel, sync.indices)
                if key not in found:
                    suffix = "".join(f"_{i.value}" for i in sync.indices if isinstance(i, Const))
                    found[key] = Traffic(sync.channel, f"{sync.channel.name}{suffix}", {}, {})
                side = found[key].senders if sync.sends else found[key].receivers
                side.setdefault(process, []).append(edge)
    return list(found.values())


def urgency(network: Network) -> Expr:
    """When a synchronisation on an urgent channel is enabled."""

    def ready(process: Process, edges: list[Edge]) -> Expr:
        for edge in edges:
            with blaming(edge.span, ".tck"):
                if has_clocks(edge.guard):
                    raise UnwritableError("a clock guard on an urgent channel")
        cases = (build.conjunction([At(process.name, e.source), e.guard]) for e in edges)
        return build.disjunction(cases)

    enabled = []
    for channel, _, senders, receivers in traffic(network):
        for sender, edges in senders.items() if channel.urgent else ():
            others = (ready(*each) for each in receivers.items() if each[0] is not sender)
            heard = TRUE if channel.broadcast else build.disjunction(others)
            enabled.append(build.conjunction([ready(sender, edges), heard]))
    return build.disjunction(enabled)


def cases(condition: Expr, holds: bool = True) -> list[Expr]:
    """Conjunctions that exclude each other, and together say that `condition` is `holds`."""
    if not (isinstance(condition, Binary) and has_clocks(condition)):
        case = condition if holds else build.negation(condition)
        return [] if case == FALSE else [case]
    left, right = condition.left, condition.right
    if (condition.op == "&&") == holds:
        return _products(cases(left, holds), cases(right, holds))
    if has_clocks(left) and not has_clocks(right) and condition.op == "||":
        left, right = right, left
    return cases(left, holds) + _products(cases(left, not holds), cases(right, holds))


def _products(first: list[Expr], second: list[Expr]) -> list[Expr]:
    if len(first) * len(second) > _MAX_CASES:
        raise UnwritableError(f"a guard that splits into more than {_MAX_CASES:,} cases")
    return list(map(build.conjunction, itertools.product(first, second)))


def without_channels(network: Network) -> Network:
    vectors = _Vectors(network)
    for each in traffic(network):
        vectors.add(each)

    def convex(_: Process, edge: Edge) -> list[Edge]:
        with blaming(edge.span, ".tck"):
            return [replace(edge, guard=case) for case in cases(edge.guard)]

    processes = tuple(
        replace(p, edges=(*(e for e in p.edges if not e.sync), *vectors.edges.get(p.name, ())))
        for p in network.processes
    )
    rendezvous = (*network.rendezvous, *vectors.rendezvous)
    return map_edges(
        replace(network, processes=processes, rendezvous=rendezvous, channels=()), convex
    )


def _is_committed(process: Process, location: int) -> bool:
    return process.locations[location].urgency is Urgency.COMMITTED


class _Vectors:
    def __init__(self, network: Network) -> None:
        self.edges: dict[str, list[Edge]] = {}
        self.rendezvous: list[Rendezvous] = []
        taken = {edge.event for process in network.processes for edge in process.edges}
        self._namer = Namer({event for event in taken if event})
        self._events: dict[str, str] = {}
        self._joined: set[Participant] = set()

    def add(self, traffic: Traffic) -> None:
        self._events = {}
        for sender, edges in traffic.senders.items():
            receivers = {p: some for p, some in traffic.receivers.items() if p is not sender}
            if traffic.channel.broadcast:
                self._broadcast(traffic.name, sender, edges, receivers)
            else:
                self.rendezvous += [
                    (
                        self._join(sender, f"{traffic.name}_send", edges),
                        self._join(receiver, f"{traffic.name}_receive", some),
                    )
                    for receiver, some in receivers.items()
                ]

    def _join(
        self, process: Process, role: str, edges: Iterable[Edge], weak: bool = False
    ) -> Participant:
        """The first time that a process has a role, it gets the edges for it."""
        if role not in self._events:
            self._events[role] = self._namer.fresh(role)
        participant = Participant(process.name, self._events[role], weak)
        if participant not in self._joined:
            self._joined.add(participant)
            copies = (replace(edge, sync=None, event=participant.event) for edge in edges)
            self.edges.setdefault(process.name, []).extend(copies)
        return participant

    def _broadcast(
        self, name: str, sender: Process, edges: list[Edge], receivers: dict[Process, list[Edge]]
    ) -> None:
        """A weak participant may have no guard, so a receiver with guards always takes part, with
        a loop that passes where it cannot receive. But a committed process that merely passes
        must not be what allows the transition. So it may pass only when the sender, or a leading
        receiver, is committed too."""

        def audience(anywhere: bool, leader: Process | None = None) -> Iterator[Participant]:
            for process, some in receivers.items():
                if process is leader:
                    leading = [edge for edge in some if _is_committed(process, edge.source)]
                    yield self._join(process, f"{name}_lead", leading)
                elif all(edge.guard == TRUE for edge in some):
                    yield self._join(process, f"{name}_receive", some, weak=True)
                else:
                    role = f"{name}_receive_or_pass" + "_anywhere" * anywhere
                    yield self._join(
                        process, role, itertools.chain(some, _passes(process, some, anywhere))
                    )

        may_block = any(
            any(edge.guard != TRUE for edge in some)
            and any(each.urgency is Urgency.COMMITTED for each in process.locations)
            for process, some in receivers.items()
        )
        send = self._join(sender, f"{name}_send", edges)
        self.rendezvous.append((send, *audience(anywhere=False)))
        if not may_block:
            return
        if committed := [edge for edge in edges if _is_committed(sender, edge.source)]:
            first = self._join(sender, f"{name}_send_committed", committed)
            self.rendezvous.append((first, *audience(anywhere=True)))
        for process, some in receivers.items():
            if any(_is_committed(process, edge.source) for edge in some):
                self.rendezvous.append((send, *audience(anywhere=True, leader=process)))


def _passes(process: Process, receiving: list[Edge], anywhere: bool) -> Iterator[Edge]:
    guards: dict[int, list[Expr]] = {}
    for edge in receiving:
        guards.setdefault(edge.source, []).append(edge.guard)
    for number, location in enumerate(process.locations):
        if anywhere or not _is_committed(process, number):
            with blaming(location.span, ".tck"):
                deaf = cases(build.disjunction(guards.get(number, [])), holds=False)
            for case in deaf:
                yield Edge(number, number, location.span, case, comment="cannot receive")
