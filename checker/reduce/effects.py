"""What expressions and statements read and write, through the functions that they call."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from checker.model.expressions import (
    Assign,
    At,
    Call,
    Clock,
    ClockRef,
    Function,
    Ref,
    Reset,
    Storage,
    Variable,
)
from checker.model.network import Edge
from checker.model.walk import Node, edge_parts, walk

Name = Variable | Clock | str  # a string stands for the location of the process of that name


Names = frozenset[Name]
T = TypeVar("T")
MOST_REMEMBERED = 200_000  # nodes, or edges


class Effects(NamedTuple):
    """`reads` are those of the nodes themselves, and `all_reads` also those of their callees."""

    reads: Names = frozenset()
    all_reads: Names = frozenset()
    writes: Names = frozenset()
    calls: frozenset[Function] = frozenset()

    @property
    def mentions(self) -> Names:
        return self.all_reads | self.writes


_NONE = Effects()
# By identity, since hashing a node costs as much as walking it. Holding the node keeps its id.
_remembered: dict[int, tuple[Node, Effects]] = {}


def effects(nodes: Iterable[Node]) -> Effects:
    distinct = {id(found): found for found in map(effects_of, nodes) if found is not _NONE}
    if len(distinct) < 2:
        return next(iter(distinct.values()), _NONE)
    return Effects(*(frozenset().union(*sets) for sets in zip(*distinct.values(), strict=True)))


def effects_of(root: Node) -> Effects:
    if id(root) not in _remembered:
        if len(_remembered) > MOST_REMEMBERED:
            _remembered.clear()
        found = _walked(root)
        found = _NONE if found == _NONE else found
        _remembered[id(root)] = root, found
    return _remembered[id(root)][1]


def _walked(root: Node) -> Effects:
    reads: set[Name] = set()
    writes: set[Name] = set()
    calls = []
    overwritten = False  # the walk comes to the target of a store right after the store
    for node in walk(root):
        if type(node) is Ref or type(node) is ClockRef:
            if not overwritten:
                reads.add(node.variable if isinstance(node, Ref) else node.clock)
            overwritten = False
        elif type(node) is Assign:
            writes.add(node.target.variable)
            overwritten = not node.op
        elif type(node) is Reset:
            writes.add(node.clock.clock)
            overwritten = True
        elif type(node) is At:
            reads.add(node.process)
        elif type(node) is Call:
            calls.append(node)
    all_reads = set(reads)
    for call in calls:
        inside = function_effects(call.function)
        all_reads.update(filter(_is_global, inside.all_reads))
        writes.update(filter(_is_global, inside.writes))
        writes.update(given for parameter, given in references(call) if parameter in inside.writes)
    functions = frozenset(call.function for call in calls)
    return Effects(frozenset(reads), frozenset(all_reads), frozenset(writes), functions)


def called_from(functions: Iterable[Function]) -> set[Function]:
    """These, and all that they call in turn."""
    return closure(functions, lambda function: function_effects(function).calls)


def closure(starts: Iterable[T], successors: Callable[[T], Iterable[T]]) -> set[T]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(successors(pending.pop())) - found
        found |= new
        pending += new
    return found


def references(call: Call) -> list[tuple[Variable, Variable]]:
    """Each reference parameter, with the variable that it stands for in this call."""
    return [
        (parameter, argument.variable)
        for parameter, argument in zip(call.function.parameters, call.arguments, strict=True)
        if parameter.storage is Storage.REFERENCE and isinstance(argument, Ref)
    ]


def _is_global(name: Name) -> bool:
    return not isinstance(name, Variable) or name.storage not in (Storage.LOCAL, Storage.REFERENCE)


@lru_cache(maxsize=4096)
def function_effects(function: Function) -> Effects:
    return effects(function.body)


@lru_cache(maxsize=MOST_REMEMBERED)
def edge_effects(edge: Edge) -> Effects:
    return effects(edge_parts(edge))
