"""The ways in which processes can move, alone or together, whatever their data and clocks."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from checker.model.build import negation
from checker.model.expressions import TRUE, Const, Ref
from checker.model.network import Channel, Edge, Network, Sync
from checker.model.ranges import interval, may_hold
from checker.reduce.effects import effects_of

_MOST_SEATS = 100_000
Port = tuple[Channel, tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class Seat:
    """A process's part in a meeting: one of the `edges` or, if `weak`, none if none is enabled.

    In the `ready` locations it surely can take part. `port` is where it receives, if it does.
    """

    process: str
    edges: tuple[Edge, ...]
    ready: frozenset[int] = frozenset()
    weak: bool = False
    port: Port | None = None


Meeting = tuple[Seat, ...]


def meetings(network: Network) -> list[Meeting] | None:
    """None if there are too many to list."""
    found: list[Meeting] = []
    room = _MOST_SEATS
    sending: dict[Port, dict[str, list[Edge]]] = defaultdict(lambda: defaultdict(list))
    receiving: dict[Port, dict[str, list[Edge]]] = defaultdict(lambda: defaultdict(list))
    events: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for process in network.processes:
        alone = []
        for edge in (edge for edge in process.edges if may_hold(edge.guard, {})):
            if edge.sync:
                for port in _ports(edge.sync):
                    if (room := room - 1) < 0:
                        return None
                    (sending if edge.sync.sends else receiving)[port][process.name].append(edge)
            elif edge.event is not None:
                events[process.name, edge.event].append(edge)
            else:
                alone.append(edge)
        found.append((Seat(process.name, tuple(alone)),))
    for port, senders in sending.items():
        if (room := room - len(senders) * len(receiving[port])) < 0:
            return None
        weak = port[0].broadcast
        hearers = [_seat(name, edges, weak, port) for name, edges in receiving[port].items()]
        for name, edges in senders.items():
            sender, others = Seat(name, tuple(edges)), [h for h in hearers if h.process != name]
            found += [(sender, *others)] if weak else [(sender, other) for other in others]
    for rendezvous in network.rendezvous:
        seats = (_seat(p.process, events[p.process, p.event], p.weak, None) for p in rendezvous)
        found.append(tuple(seats))
    return found


def _ports(sync: Sync) -> Iterator[Port]:
    spans = (interval(index, {}) for index in sync.indices)
    axes = (
        range(max(low, 0), min(high + 1, length))
        for (low, high), length in zip(spans, sync.channel.shape, strict=True)
    )
    return ((sync.channel, position) for position in itertools.product(*axes))


def _seat(process: str, edges: list[Edge], weak: bool, port: Port | None) -> Seat:
    """It is ready where it has an edge without a guard, or two whose guards are opposites."""
    guards = {(edge.source, edge.guard) for edge in edges if _serves_all_its_ports(edge)}
    ready = (at for at, guard in guards if guard == TRUE or (at, negation(guard)) in guards)
    return Seat(process, tuple(edges), frozenset(ready), weak, port)


def _serves_all_its_ports(edge: Edge) -> bool:
    """Whether only its guard decides, and alike for each choice."""
    indices = edge.sync.indices if edge.sync else ()
    chosen = [index for index in indices if not isinstance(index, Const)]
    free = {Ref(select) for select in edge.selects}
    is_blind = effects_of(edge.guard).reads.isdisjoint(edge.selects)
    return is_blind and len(free.intersection(chosen)) == len(chosen)
