"""Who meets at each gate, and what keeps time from passing while an eager transition is enabled."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from checker.formats.elaborate.context import Context
from checker.formats.if_language.buffers import known
from checker.formats.if_language.parser import Node
from checker.formats.language import syntax
from checker.formats.limits import MAX_UNROLLED
from checker.model.build import conjunction
from checker.model.expressions import FALSE, At
from checker.model.network import (
    Channel,
    Edge,
    Location,
    Network,
    Participant,
    Process,
    Rendezvous,
    Sync,
)
from checker.model.walk import has_clocks
from checker.source import error

Move = tuple[tuple[str, Edge], ...]  # the edges that are taken together, each with its process


def meetings(
    composition: Node | syntax.Name | None,
    gates: dict[str, None],
    processes: Sequence[Process],
    cx: Context,
) -> list[Rendezvous]:
    """As in LOTOS. With no `composition`, all the processes that use a gate meet at it."""
    used = {p.name: dict.fromkeys(e.event for e in p.edges if e.event) for p in processes}
    if composition is None:
        groups = (tuple(Participant(p, gate) for p in used if gate in used[p]) for gate in gates)
        return [group for group in groups if group]
    left_out = dict(used)

    def alone(name: str) -> list[Rendezvous]:
        return [(Participant(name, gate),) for gate in left_out.pop(name)]

    def composed(node: Node | syntax.Name, blamed: syntax.Name) -> list[Rendezvous]:
        if isinstance(node, syntax.Name):
            known(node, used, "process", cx)
            if node.name not in left_out:
                raise cx.error(node, f"'{node.name}' stands twice in 'sync'")
            return alone(node.name)
        first, *listed, second = node.children
        shared = {
            name.name for names in listed for name in names if not known(name, gates, "gate", cx)
        }
        cx.descend(blamed)
        left, right = composed(first, blamed), composed(second, blamed)
        cx.assembly.depth -= 1
        cx.unroll(blamed, len(left) * len(right))
        joint = [a + b for a in left for b in right if a[0].event == b[0].event in shared]
        return joint + [each for each in left + right if each[0].event not in shared]

    blamed = composition
    while not isinstance(blamed, syntax.Name):
        blamed = blamed.children[0]
    return composed(composition, blamed) + [each for name in list(left_out) for each in alone(name)]


def moves(network: Network) -> Iterator[Move]:
    edges = {process.name: process.edges for process in network.processes}
    yield from (((name, edge),) for name in edges for edge in edges[name] if not edge.event)
    for meeting in network.rendezvous:
        choices = (
            [(m.process, e) for e in edges[m.process] if e.event == m.event] for m in meeting
        )
        for count, move in enumerate(itertools.product(*choices)):
            if count > MAX_UNROLLED:
                raise error(move[0][1].span, f"this gate has more than {MAX_UNROLLED:,} cases")
            queues = [queue for _, edge in move for queue in {t.queue for t in edge.transfers}]
            if len(set(queues)) < len(queues):
                raise error(move[0][1].span, "two parties to this rendez-vous use the same buffer")
            yield move


def with_haste(network: Network, eager: Iterable[Move]) -> Network:
    """Adds a process that never moves, but has an urgent edge enabled with each of these moves."""
    channel = Channel("at_once", broadcast=True, urgent=True)
    edges = [_shadow(move, Sync(channel, True)) for move in eager]
    if not edges:
        return network
    locations = Location("watching", edges[0].span), Location("never", edges[0].span, FALSE)
    taken = {process.name for process in network.processes}
    name = next(each for n in itertools.count() if (each := "Eagerness" + "_" * n) not in taken)
    processes = *network.processes, Process(name, locations, tuple(edges))
    return replace(network, processes=processes, channels=(channel,))


def _shadow(move: Move, sync: Sync) -> Edge:
    tests = []
    for process, edge in move:
        if has_clocks(edge.guard):
            hint = "make it a normal transition, and give its state a 'tpc' for the latest time"
            raise error(edge.span, "an eager transition cannot depend on a clock", hint)
        tests += [At(process, edge.source), edge.guard]
    # A lossy buffer always takes a message, and a reliable one any if it has room.
    transfers = [
        replace(each, message=FALSE) if each.sends else each
        for _, edge in move
        for each in edge.transfers
        if not (each.sends and each.queue.lossy)
    ]
    selects = tuple(variable for _, edge in move for variable in edge.selects)
    return Edge(
        0, 1, move[0][1].span, conjunction(tests), (), sync, selects, transfers=tuple(transfers)
    )
