"""Visiting and rewriting expressions and statements."""

import dataclasses
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast, get_args

from checker.model.expressions import (
    Binary,
    Call,
    ClockBound,
    ClockRef,
    Deadlock,
    Expr,
    Function,
    Ref,
    Statement,
    Storage,
    Unary,
    Variable,
)
from checker.model.network import Edge, Network, Process

Node = Expr | Statement | ClockRef
T = TypeVar("T", bound=Node | tuple[Node, ...])
_PLAIN_FIELDS = {"int", "bool", "str", "Variable", "Clock", "Function"}
_FIELDS = {kind: [f.name for f in dataclasses.fields(kind)] for kind in get_args(Node)}
_LAST_CHILD_FIRST = {
    kind: [f.name for f in reversed(dataclasses.fields(kind)) if f.type not in _PLAIN_FIELDS]
    for kind in _FIELDS
}


def walk(*roots: Node, into_calls: bool = False) -> Iterator[Node]:
    """Every node under the roots, parents first. A called function is entered only once."""
    entered: set[Function] = set()
    stack: list[Any] = list(reversed(roots))
    while stack:
        node = stack.pop()
        kind = type(node)
        if kind is tuple:
            stack += node[::-1]
        elif kind in _FIELDS:
            yield node
            if into_calls and kind is Call and node.function not in entered:
                entered.add(node.function)
                stack.append(node.function.body)
            for name in _LAST_CHILD_FIRST[kind]:
                stack.append(getattr(node, name))


def rewrite(root: T, change: Callable[[Node], Node]) -> T:
    """A copy in which `change` has been applied to every node, children first. It shares the parts
    that stay the same."""

    def visit(node: Any) -> Any:
        kind = type(node)
        if kind is not tuple and kind not in _FIELDS:
            return node
        old = node if kind is tuple else [getattr(node, name) for name in _FIELDS[kind]]
        new = tuple(map(visit, old))
        is_same = all(map(operator.is_, old, new))
        if kind is tuple:
            return node if is_same else new
        return change(node if is_same else kind(*new))

    return cast(T, visit(root))


def substitute(root: T, replacements: Mapping[Node, Node]) -> T:
    return rewrite(root, lambda node: replacements.get(node, node))


def edge_parts(edge: Edge) -> tuple[Node, ...]:
    return (edge.guard, *(edge.sync.indices if edge.sync else ()), *edge.updates)


def process_parts(process: Process) -> list[Node]:
    invariants = [location.invariant for location in process.locations]
    return [*invariants, *(part for edge in process.edges for part in edge_parts(edge))]


def with_edges(network: Network, replacements: Mapping[Edge, Edge]) -> Network:
    """The processes that have none of these edges stay the same objects."""
    processes = (
        process
        if replacements.keys().isdisjoint(process.edges)
        else dataclasses.replace(
            process, edges=tuple(replacements.get(e, e) for e in process.edges)
        )
        for process in network.processes
    )
    return dataclasses.replace(network, processes=tuple(processes)) if replacements else network


def state_variables(roots: Iterable[Node]) -> set[Variable]:
    """Those that the roots, or the functions that they call, read or write."""
    found = {node.variable for node in walk(*roots, into_calls=True) if isinstance(node, Ref)}
    return {variable for variable in found if variable.storage is Storage.STATE}


def has_clocks(formula: Expr) -> bool:
    """Whether its truth depends on more than the discrete state."""
    match formula:
        case Binary("&&" | "||", left, right):
            return has_clocks(left) or has_clocks(right)
        case Unary("!", operand):
            return has_clocks(operand)
    return isinstance(formula, ClockBound | Deadlock)


def clock_bounds(formula: Expr) -> Iterator[ClockBound]:
    match formula:
        case Binary("&&" | "||", left, right):
            yield from clock_bounds(left)
            yield from clock_bounds(right)
        case Unary("!", operand):
            yield from clock_bounds(operand)
        case ClockBound():
            yield formula
