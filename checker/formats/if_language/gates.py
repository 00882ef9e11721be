"""Who meets at each gate."""

import itertools
from collections.abc import Iterator, Sequence

from checker.formats.elaborate.context import Context
from checker.formats.if_language.buffers import known
from checker.formats.if_language.parser import Node
from checker.formats.language import syntax
from checker.formats.limits import MAX_UNROLLED
from checker.model.network import (
    Edge,
    Network,
    Participant,
    Process,
    Rendezvous,
)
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
