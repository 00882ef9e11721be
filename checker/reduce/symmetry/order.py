"""Whether the order matters in which parts of a network are evaluated."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from checker.model import expressions as ex
from checker.model.expressions import Block, Clock, Const, Expr, Ref, Storage, Variable
from checker.model.walk import Node, walk
from checker.reduce.effects import effects
from checker.reduce.values.interpreter import can_skip

_ACCUMULATIONS = {"||", "&&", "|", "&", "min", "max"}
_READ = "read"


@dataclass(frozen=True)
class _Access:
    """Two accesses commute if they are of one `manner`, and that is not None."""

    name: Variable | Clock
    indices: tuple[Expr, ...]
    manner: Hashable


def blocks_commute(owned: Iterable[tuple[str, Block]]) -> bool:
    """Whether any two blocks of different owners do the same in either order."""
    by_name: dict[Variable | Clock, dict[_Access, set[str]]] = defaultdict(lambda: defaultdict(set))
    for owner, block in owned:
        for access in _accesses(block):
            by_name[access.name][access].add(owner)
    return not any(
        _clash(first, second) and len(owners[first] | owners[second]) > 1
        for owners in by_name.values()
        for first, second in itertools.combinations_with_replacement(owners, 2)
    )


def turns_commute(loop: ex.ForEach) -> bool:
    """Whether the turns of a loop do the same in any order."""
    turn = Ref(loop.variable)
    accesses = set(_accesses(loop.body))
    stored = {access.name for access in accesses if access.manner != _READ}
    if stored and any(_is_reference(access.name) for access in accesses):
        return False  # it may stand for any of the others
    returns = {node.value for node in walk(*loop.body) if isinstance(node, ex.Return)}
    if returns:
        tests = (node.condition for node in walk(*loop.body) if isinstance(node, ex.If))
        plain = all(isinstance(n, ex.If | ex.Return) for n in _statements(loop.body))
        alike = len(returns) == 1 and isinstance(returns.pop() or ex.FALSE, Const)
        return plain and alike and all(map(can_skip, tests))
    return not any(
        first.name is second.name
        and _clash(first, second)
        and (turn, turn) not in zip(first.indices, second.indices, strict=False)
        for first, second in itertools.combinations_with_replacement(accesses, 2)
    )


def _is_reference(name: Variable | Clock) -> bool:
    return isinstance(name, Variable) and name.storage is Storage.REFERENCE


def _clash(first: _Access, second: _Access) -> bool:
    apart = any(
        isinstance(one, Const) and isinstance(other, Const) and one != other
        for one, other in zip(first.indices, second.indices, strict=False)
    )
    return not apart and (first.manner is None or first.manner != second.manner)


def _statements(block: Block) -> Iterator[ex.Statement]:
    for statement in block:
        yield statement
        if isinstance(statement, ex.If):
            yield from _statements(statement.then + statement.otherwise)


def _accesses(block: Block) -> Iterator[_Access]:
    """A call may do anything to all that it writes."""
    for statement in _statements(block):
        operands: tuple[Node, ...] = (statement,)
        match statement:
            case ex.If(condition):
                operands = (condition,)
            case ex.Reset(clock, value):
                yield _Access(
                    clock.clock, clock.indices, value if isinstance(value, Const) else None
                )
                operands = (*clock.indices, value)
            case ex.Assign(target):
                manner, operand = _manner(statement)
                yield _Access(target.variable, target.indices, manner)
                operands = (*target.indices, operand)
        nodes = [node for node in walk(*operands) if isinstance(node, Ref | ex.Call)]
        yield from (_Access(n.variable, n.indices, _READ) for n in nodes if isinstance(n, Ref))
        called = effects(node for node in nodes if isinstance(node, ex.Call))
        for names, manner in ((called.all_reads, _READ), (effects(operands).writes, None)):
            yield from (_Access(name, (), manner) for name in names if not isinstance(name, str))


def _manner(assign: ex.Assign) -> tuple[Hashable, Expr]:
    """How it changes its target, and what else it evaluates."""
    op, value = assign.op, assign.value
    if not op and isinstance(value, ex.Binary) and value.left == assign.target:
        op, value = value.op, value.right
    if isinstance(value, Const) and op in ("", "+", "-"):
        return (op, value), value
    return op if op in _ACCUMULATIONS and can_skip(value) else None, value
