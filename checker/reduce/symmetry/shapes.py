"""Numbers the parts of a network so that equal numbers mean equal behaviour.

Labels, the names of locals and the order of edges do not count. Nor does that of operands and
statements, where it cannot show.
"""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache

from checker.model import expressions as ex
from checker.model.expressions import Block, Const, Expr, Ref, Storage, Variable
from checker.model.network import Edge, Process, Rendezvous
from checker.model.ranges import interval
from checker.model.walk import Node
from checker.reduce.symmetry.id_types import Array, IdType, IdTypes, type_of
from checker.reduce.symmetry.order import blocks_commute
from checker.reduce.values.interpreter import can_skip

Event = tuple[str, str]  # a process, and its event
Symbol = Array | str | Event
_COMMUTATIVE = ("&&", "||", "+")
_SMALL = 2**15  # terms of a sum that overflows in no order


class Catalogue:
    """What all shapers of one network share."""

    def __init__(self, processes: Iterable[Process], types: IdTypes) -> None:
        self.types = types
        self.processes = {process.name: process for process in processes}
        self.can_skip = cache(can_skip)
        self.in_any_order = cache(self._in_any_order)
        self._numbers: dict[Hashable, int] = {}

    def number(self, *parts: Hashable) -> int:
        return self._numbers.setdefault(parts, len(self._numbers))

    def _in_any_order(self, rendezvous: Rendezvous) -> bool:
        return blocks_commute(
            (each.process, edge.updates)
            for each in rendezvous
            for edge in self.processes[each.process].edges
            if edge.event == each.event
        )


class Shaper:
    """`symbol` says what to see for a name, and `id_value` for a constant that is an id."""

    def __init__(
        self,
        catalogue: Catalogue,
        symbol: Callable[[Symbol], Hashable],
        id_value: Callable[[IdType, int], Hashable],
    ) -> None:
        self._catalogue, self._symbol, self._id_value = catalogue, symbol, id_value
        self._number = catalogue.number
        self._bound: dict[Array, int] = {}
        self._functions: dict[ex.Function, int] = {}
        self._depth = 0

    def process(self, process: Process) -> int:
        edges = [self._edge(process.name, edge) for edge in process.edges]
        locations = ((self.node(each.invariant), each.urgency) for each in process.locations)
        ordered = edges if process.observer else sorted(edges)
        name = self._symbol(process.name)
        return self._number(name, process.priority, process.observer, *locations, *ordered)

    def rendezvous(self, rendezvous: Rendezvous) -> int:
        seats = [
            self._number(self._symbol((p.process, p.event)), self._symbol(p.process), p.weak)
            for p in rendezvous
        ]
        return self._number(*(sorted(seats) if self._catalogue.in_any_order(rendezvous) else seats))

    def node(self, node: Node, kind: IdType | None = None) -> int:
        """`kind` is the type that its value is used as."""
        return self._number(type(node).__name__, *self._parts(node, kind))

    def _edge(self, process: str, edge: Edge) -> int:
        """The updates come first, since a process mostly writes what is its own."""
        selects = self._bind("select", edge.selects)
        updates, sync = self._block(edge.updates, None), edge.sync
        port = sync and (sync.sends, *self._element(sync.channel, sync.indices))
        event = edge.event is not None and self._symbol((process, edge.event))
        puts = tuple(sorted(map(self.node, edge.puts)))
        rest = self.node(edge.guard), port, event, puts
        return self._number(edge.source, edge.target, selects, updates, *rest)

    def _bind(self, scope: Hashable, variables: Iterable[Variable]) -> tuple[int, ...]:
        bound = {
            each: self._number(scope, k, each.low, each.high, each.shape, each.storage)
            for k, each in enumerate(variables)
        }
        self._bound.update(bound.items())
        return tuple(bound.values())

    def _element(self, array: Array, indices: tuple[Expr, ...]) -> list[Hashable]:
        name = ("local", self._bound[array]) if array in self._bound else self._symbol(array)
        return [name, *(self.node(each, IdType((array, k), 0)) for k, each in enumerate(indices))]

    def _parts(self, node: Node, kind: IdType | None) -> Iterable[Hashable]:
        match node:
            case Const(value):
                found = kind and self._catalogue.types.resolve(kind)
                return [self._id_value(found, value) if found else value]
            case Ref(array, indices) | ex.ClockRef(array, indices):
                return self._element(array, indices)
            case ex.At(process, location):
                return self._symbol(process), location
            case ex.Unary(op, operand):
                return op, self.node(operand)
            case ex.Binary():
                return node.op, *self._operands(node)
            case ex.Conditional(condition, then, otherwise):
                return self.node(condition), self.node(then, kind), self.node(otherwise, kind)
            case ex.Assign(target, value, op, yields_old):
                return self.node(target), self.node(value, type_of(target)), op, yields_old
            case ex.Call(function, arguments):
                passed = zip(arguments, function.parameters, strict=True)
                return self._function(function), *(self.node(a, IdType(p, 0)) for a, p in passed)
            case ex.Quantified(quantifier, variable, body):
                return quantifier, self._inside(variable, lambda: self.node(body))
            case ex.ClockBound(left, right, bound, strict):
                return (
                    left and self.node(left),
                    right and self.node(right),
                    self.node(bound),
                    strict,
                )
            case ex.Reset(clock, value):
                return self.node(clock), self.node(value)
        assert isinstance(node, ex.Deadlock)
        return ()

    def _operands(self, binary: ex.Binary) -> list[int]:
        operands, kind = [binary.left, binary.right], None
        free = binary.op in ("==", "!=")
        if free:
            kind = type_of(binary.left) or type_of(binary.right)
        elif binary.op in _COMMUTATIVE:
            terms = list(_chain(binary, binary.op))
            ends = (end for term in terms for end in interval(term, {}))
            free = binary.op != "+" or max(map(abs, ends)) <= _SMALL
            operands = terms if free else operands
        shapes = [self.node(operand, kind) for operand in operands]
        return sorted(shapes) if free and all(map(self._catalogue.can_skip, operands)) else shapes

    def _inside(self, variable: Variable, body: Callable[[], int]) -> tuple[Hashable, int]:
        self._depth += 1
        shape = self._bind(self._depth, [variable]), body()
        self._depth -= 1
        return shape

    def _function(self, function: ex.Function) -> int:
        if function not in self._functions:
            outer, self._depth = self._depth, 0
            names = self._bind("function", (*function.parameters, *function.locals))
            body = self._block(function.body, function)
            self._functions[function] = self._number(names, body, function.result)
            self._depth = outer
        return self._functions[function]

    def _block(self, block: Block, function: ex.Function | None) -> int:
        shapes: list[int] = []
        for is_setting, run in itertools.groupby(block, lambda each: bool(_fixed_target(each))):
            statements = list(run)
            own = [self._statement(statement, function) for statement in statements]
            targets = set(map(_fixed_target, statements))
            shapes += sorted(own) if is_setting and len(targets) == len(own) else own
        return self._number("block", *shapes)

    def _statement(self, statement: ex.Statement, function: ex.Function | None) -> int:
        parts: tuple[Hashable, ...]
        match statement:
            case ex.If(condition, then, otherwise):
                blocks = self._block(then, function), self._block(otherwise, function)
                parts = self.node(condition), *blocks
            case ex.While(condition, body, test_first):
                parts = self.node(condition), self._block(body, function), test_first
            case ex.ForEach(variable, body):
                parts = self._inside(variable, lambda: self._block(body, function))
            case ex.Return(value):
                parts = (value and self.node(value, IdType(function, 0)),)
            case _:
                return self.node(statement)
        return self._number(type(statement).__name__, *parts)


def _chain(expr: Expr, op: str) -> Iterator[Expr]:
    if isinstance(expr, ex.Binary) and expr.op == op:
        yield from _chain(expr.left, op)
        yield from _chain(expr.right, op)
    else:
        yield expr


def _fixed_target(statement: ex.Statement) -> Ref | ex.ClockRef | None:
    """The cell or clock, if the statement just sets one that is known to a constant."""
    match statement:
        case ex.Assign(Ref(variable) as target, Const(), "") if (
            variable.storage is not Storage.REFERENCE
        ):
            return target if all(isinstance(i, Const) for i in target.indices) else None
        case ex.Reset(clock, Const()):
            return clock if all(isinstance(i, Const) for i in clock.indices) else None
    return None
