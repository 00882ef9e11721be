"""Turns TChecker's synchronisation vectors into UPPAAL's channels."""

import itertools
import math
from dataclasses import replace

from checker.formats.write.common import map_edges
from checker.model import build
from checker.model.expressions import TRUE, At, Const
from checker.model.network import Channel, Edge, Network, Rendezvous, Sync
from checker.source import error

_MAX_COMBINATIONS = 10_000
Candidates = list[list[Edge]]
Copies = list[tuple[Edge, Edge]]


def without_rendezvous(network: Network, suffix: str) -> Network:
    order = {process.name: number for number, process in enumerate(network.processes)}
    by_event: dict[tuple[str, str | None], list[Edge]] = {}
    for process in network.processes:
        for edge in process.edges:
            by_event.setdefault((process.name, edge.event), []).append(edge)
    channels = list(network.channels)
    copies: dict[Edge, list[Edge]] = {}
    for vector in network.rendezvous:
        edges = [by_event.get((each.process, each.event), []) for each in vector]
        if not any(edges) or any(not e and not p.weak for p, e in zip(vector, edges, strict=True)):
            continue
        if len(vector) == 2 and not any(each.weak for each in vector):
            channel = Channel(vector[0].event)
            made = [
                (edge, replace(edge, event=None, sync=Sync(channel, sends=side == 0)))
                for side in (0, 1)
                for edge in edges[side]
            ]
        elif problem := _obstacle(vector, edges, order):
            where = next(edge.span for some in edges for edge in some)
            raise error(where, f"a {suffix} file cannot hold a synchronisation {problem}")
        else:
            channel, made = _as_broadcast(vector, edges)
        channels.append(channel)
        for old, new in made:
            copies.setdefault(old, []).append(new)
    network = map_edges(network, lambda _, edge: copies.get(edge, []) if edge.event else [edge])
    return replace(network, channels=tuple(channels), rendezvous=())


def _obstacle(vector: Rendezvous, edges: Candidates, order: dict[str, int]) -> str | None:
    pairs = list(zip(vector, edges, strict=True))
    strong = [some for each, some in pairs if not each.weak]
    if not strong:
        return "in which every participant is weak"
    if math.prod(map(len, strong)) > _MAX_COMBINATIONS:
        return f"of more than {_MAX_COMBINATIONS:,} combinations of edges"
    if any(edge.selects for some in strong[1:] for edge in some):
        return "of three or more processes with selects"
    if any(edge.guard != TRUE for each, some in pairs if each.weak for edge in some):
        return "with a guard on a weak participant"
    turns = [
        order[each.process] if each.weak else -1
        for each, some in pairs
        if any(edge.updates for edge in some)
    ]
    return None if turns == sorted(turns) else "whose weak participants update out of turn"


def _as_broadcast(vector: Rendezvous, edges: Candidates) -> tuple[Channel, Copies]:
    """Each combination of the strong participants' edges has a channel element of its own. The
    first of them sends, and takes over the guards and updates of the others."""
    pairs = list(zip(vector, edges, strict=True))
    strong = [[(each.process, edge) for edge in some] for each, some in pairs if not each.weak]
    weak = [edge for each, some in pairs if each.weak for edge in some]
    combinations = list(itertools.product(*strong))
    channel = Channel(vector[0].event, (len(combinations),), broadcast=True)
    copies: Copies = []
    for number, ((_, first), *others) in enumerate(combinations):
        send, receive = (Sync(channel, sends, (Const(number),)) for sends in (True, False))
        ready = [part for name, edge in others for part in (At(name, edge.source), edge.guard)]
        guard = build.conjunction([first.guard, *ready])
        updates = first.updates + tuple(step for _, edge in others for step in edge.updates)
        copies.append((first, replace(first, event=None, sync=send, guard=guard, updates=updates)))
        copies += [
            (edge, replace(edge, event=None, sync=receive, guard=TRUE, updates=()))
            for _, edge in others
        ]
        copies += [(edge, replace(edge, event=None, sync=receive)) for edge in weak]
    return channel, copies
