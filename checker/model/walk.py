"""Visiting and rewriting expressions and statements."""

import dataclasses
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
from checker.model.network import Edge, Process

Node = Expr | Statement | ClockRef
_FIELDS = {kind: [f.name for f in dataclasses.fields(kind)] for kind in get_args(Node)}
T = TypeVar("T", bound=Node | tuple[Node, ...])


def walk(*roots: Node, into_calls: bool = False) -> Iterator[Node]:
    """Every node under the roots, parents first. A called function is entered only once."""
    entered: set[Function] = set()
    stack: list[Any] = list(reversed(roots))
    while stack:
        node = stack.pop()
        if type(node) is tuple:
            stack.extend(reversed(node))
        elif type(node) in _FIELDS:
            yield node
            if into_calls and isinstance(node, Call) and node.function not in entered:
                entered.add(node.function)
                stack.append(node.function.body)
            stack.extend(getattr(node, name) for name in reversed(_FIELDS[type(node)]))


def rewrite(root: T, change: Callable[[Node], Node]) -> T:
    """A copy in which `change` has been applied to every node, children first."""

    def visit(node: Any) -> Any:
        if type(node) is tuple:
            return tuple(map(visit, node))
        if type(node) in _FIELDS:
            return change(type(node)(*(visit(getattr(node, n)) for n in _FIELDS[type(node)])))
        return node

    return cast(T, visit(root))


def substitute(root: T, replacements: Mapping[Node, Node]) -> T:
    return rewrite(root, lambda node: replacements.get(node, node))


def edge_parts(edge: Edge) -> tuple[Node, ...]:
    return (edge.guard, *(edge.sync.indices if edge.sync else ()), *edge.updates)


def process_parts(process: Process) -> list[Node]:
    invariants = [location.invariant for location in process.locations]
    return [*invariants, *(part for edge in process.edges for part in edge_parts(edge))]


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
