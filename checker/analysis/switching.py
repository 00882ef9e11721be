"""Sets a network's switches. Every process and edge keeps its place.

    a -> b { guard !loose && x >= (loose ? 1 : 5); }     becomes     a -> b { guard x >= 5; }

with `loose` off, and with it on an edge that is never taken.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from checker.model.build import binary, conjunction, disjunction, negation
from checker.model.expressions import (
    FALSE,
    Binary,
    Call,
    ClockBound,
    Conditional,
    Const,
    Function,
    Ref,
    Storage,
    Unary,
    Variable,
)
from checker.model.network import Edge, Network, Process
from checker.model.ranges import interval, may_hold
from checker.model.results import Trace
from checker.model.switches import Switches
from checker.model.walk import Node, rewrite

Place = tuple[str, int]  # an edge, by its process's name and its position there


def switched(network: Network, on: Collection[Variable], few: Collection[Variable]) -> Network:
    """The flags in `on` are set and all others not. The selects in `few` take likely values."""
    switches = network.switches
    if not switches.flags:
        return network
    values: dict[Variable, Node] = {flag: Const(int(flag in on)) for flag in switches.flags}
    positions: dict[Variable, Variable] = {}
    tables = []
    for select in few:
        likely = switches.likely[select]
        positions[select] = replace(select, low=0, high=len(likely) - 1)
        shape = {"shape": (len(likely),), "initial": likely, "storage": Storage.CONSTANT}
        tables.append(replace(select, name=f"likely {select.name}", **shape))  # type: ignore[arg-type]
        values[select] = Ref(tables[-1], (Ref(positions[select]),))
    functions: dict[Function, Function] = {}

    def change(node: Node) -> Node:
        if isinstance(node, Ref):
            return values.get(node.variable, node)
        if isinstance(node, Call):
            return Call(functions[node.function], node.arguments)
        return _folded(node)

    for function in network.functions:
        functions[function] = replace(function, body=rewrite(function.body, change))

    def switched_edge(edge: Edge) -> Edge:
        if not is_live(edge, switches, on):
            return replace(edge, guard=FALSE, updates=(), selects=())
        guard, updates = rewrite(edge.guard, change), rewrite(edge.updates, change)
        selects = tuple(positions.get(each, each) for each in edge.selects)
        return replace(edge, guard=guard, updates=updates, selects=selects)

    return replace(
        network,
        processes=tuple(
            replace(process, edges=tuple(map(switched_edge, process.edges)))
            for process in network.processes
        ),
        variables=(*(each for each in network.variables if each not in values), *tables),
        functions=tuple(functions.values()),
        switches=Switches(),
    )


def is_live(edge: Edge, switches: Switches, on: Collection[Variable]) -> bool:
    return may_hold(edge.guard, {flag: (flag in on, flag in on) for flag in switches.flags})


def _folded(node: Node) -> Node:
    match node:
        case Conditional(Const(holds), then, otherwise):
            return then if holds else otherwise
        case Unary("!", Const() as operand):
            return negation(operand)
        case Binary("&&" | "||" as op, Const() as left, right) if _is_truth(right):
            return (conjunction if op == "&&" else disjunction)((left, right))
        case Binary(op, left, right):
            return binary(op, left, right)
    return node


def _is_truth(node: Node) -> bool:
    return isinstance(node, Binary | ClockBound) and interval(node, {}) == (0, 1)


def places(processes: Iterable[Process]) -> dict[Edge, Place]:
    return {edge: (p.name, index) for p in processes for index, edge in enumerate(p.edges)}


def edges_at(network: Network) -> Mapping[Place, Edge]:
    return {place: edge for edge, place in places(network.processes).items()}


def in_terms_of(network: Network, trace: Trace, taken_in: Iterable[Process]) -> Trace:
    """A trace of a switched network, with the processes and edges of the one that it came from."""
    processes = {process.name: process for process in network.processes}
    originals = {
        edge: (processes[name], processes[name].edges[index])
        for edge, (name, index) in places(taken_in).items()
    }
    steps = (replace(s, edges=tuple(originals[e] for _, e in s.edges)) for s in trace.steps)
    return replace(trace, steps=tuple(steps))
