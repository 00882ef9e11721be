"""Sets a network's switches. Every process and edge keeps its place.

    a -> b { guard !loose && x >= (loose ? 1 : 5); }     becomes     a -> b { guard x >= 5; }

with `loose` off, and with it on an edge that is never taken.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from checker.model.build import binary, conjunction, disjunction, negation
from checker.model.expressions import (
    FALSE,
    Binary,
    Call,
    ClockBound,
    Conditional,
    Const,
    Expr,
    Function,
    Ref,
    Storage,
    Unary,
    Variable,
)
from checker.model.network import Edge, Network, Process
from checker.model.ranges import interval
from checker.model.results import Trace
from checker.model.switches import Switches
from checker.model.walk import Node, rewrite, with_edges

Place = tuple[str, int]  # an edge, by its process's name and its position there


def switched(network: Network, on: Collection[Variable]) -> Network:
    """The flags in `on` are set, and all others not."""
    switches = network.switches
    if not switches.flags:
        return network
    values = {flag: Const(int(flag in on)) for flag in switches.flags}
    functions: dict[Function, Function] = {}

    def change(node: Node) -> Node:
        if isinstance(node, Ref):
            return values.get(node.variable, node)
        if isinstance(node, Call) and functions[node.function] is not node.function:
            return Call(functions[node.function], node.arguments)
        return _folded(node)

    for function in network.functions:
        body = rewrite(function.body, change)
        functions[function] = function if body == function.body else replace(function, body=body)
    edges = {
        edge: _rewritten(edge, change) if is_live(edge, switches, on) else _never(edge)
        for process in network.processes
        for edge in process.edges
    }
    return replace(
        with_edges(network, edges),
        variables=tuple(each for each in network.variables if each not in values),
        functions=tuple(functions.values()),
        switches=Switches(),
    )


def narrowed(network: Network, selects: Collection[Variable]) -> Network:
    """These selects take their likely values only."""
    likely = dict(network.switches.likely)
    positions, tables = {}, {}
    for select in selects:
        values = likely.pop(select)
        positions[select] = replace(select, low=0, high=len(values) - 1)
        name, shape = f"likely {select.name}", (len(values),)
        tables[select] = Variable(name, select.low, select.high, shape, values, Storage.CONSTANT)

    def change(node: Node) -> Node:
        if isinstance(node, Ref) and node.variable in tables:
            return Ref(tables[node.variable], (Ref(positions[node.variable]),))
        return node

    edges = {
        edge: replace(
            _rewritten(edge, change), selects=tuple(positions.get(s, s) for s in edge.selects)
        )
        for process in network.processes
        for edge in process.edges
        if not positions.keys().isdisjoint(edge.selects)
    }
    if not edges:
        return network
    return replace(
        with_edges(network, edges),
        variables=(*network.variables, *tables.values()),
        switches=replace(network.switches, likely=likely),
    )


def without(network: Network, unused: Collection[Place]) -> Network:
    edges = edges_at(network) if unused else {}
    return with_edges(network, {edges[place]: _never(edges[place]) for place in unused})


def _rewritten(edge: Edge, change: Callable[[Node], Node]) -> Edge:
    return replace(edge, guard=rewrite(edge.guard, change), updates=rewrite(edge.updates, change))


def _never(edge: Edge) -> Edge:
    return replace(edge, guard=FALSE, updates=(), selects=())


def is_live(edge: Edge, switches: Switches, on: Collection[Variable]) -> bool:
    """False if the flags alone keep the edge from being taken."""

    def truth(condition: Expr) -> bool | None:
        match condition:
            case Ref(flag) if flag in switches.coarsening:
                return flag in on
            case Unary("!", operand):
                holds = truth(operand)
                return None if holds is None else not holds
            case Binary("&&", left, right):
                first, second = truth(left), truth(right)
                return False if False in (first, second) else first and second
            case Binary("||", left, right):
                first, second = truth(left), truth(right)
                return True if True in (first, second) else first if first is second else None
        return None

    return truth(edge.guard) is not False


def _folded(node: Node) -> Node:
    match node:
        case Conditional(Const(holds), then, otherwise):
            return then if holds else otherwise
        case Unary("!", Const() as operand):
            return negation(operand)
        case Binary("&&" | "||" as op, Const() as left, right) if _is_truth(right):
            return (conjunction if op == "&&" else disjunction)((left, right))
        case Binary(op, left, Const() as right) if op in ("+", "-") or isinstance(left, Const):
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
