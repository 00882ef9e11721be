"""Finds the integers that are used only as names: copied, compared for equality, used as indices.

    int[0,3] owner;  ...  owner = 2;  ...  if (owner != 0) served[owner - 1] = true;

gives `owner` and the axis of `served` one type, one apart. Renaming the values of such a type, in
every variable, index and constant at once, does not change what a network does. Arithmetic, order
and clock bounds make a type rigid.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from checker.model import expressions as ex
from checker.model.expressions import Block, Clock, Const, Expr, Ref, Variable
from checker.model.network import Channel, Network
from checker.model.walk import Node
from checker.reduce.symmetry.order import turns_commute
from checker.reduce.values.interpreter import can_skip

Array = Variable | Clock | Channel
Slot = Hashable  # the values of a variable or function, or an axis: (array, its number)


@dataclass(frozen=True)
class IdType:
    """A value `v` here is the name `v - offset` of the type `root`."""

    root: Slot
    offset: int


class IdTypes:
    def __init__(self, network: Network, observed: Iterable[Node]) -> None:
        self._parents: dict[Slot, IdType] = {}
        self._rigid: list[Slot] = []
        self._entered: set[ex.Function] = set()
        for node in observed:
            self._test(node)
        for process in network.processes:
            for location in process.locations:
                self._test(location.invariant)
            for edge in process.edges:
                self._test(edge.guard)
                if edge.sync:
                    self._index(edge.sync.channel, edge.sync.indices)
                self._block(edge.updates, None)
        self._rigid_roots = {self._find(slot).root for slot in self._rigid}

    def resolve(self, kind: IdType) -> IdType | None:
        """The same for all that are of one type, but for the offset. None for numbers."""
        found = self._find(kind.root)
        rigid = found.root in self._rigid_roots
        return None if rigid else IdType(found.root, found.offset + kind.offset)

    def slots(self) -> dict[Slot, dict[Slot, int]]:
        """For each type that is not rigid, its slots and their offsets."""
        found: dict[Slot, dict[Slot, int]] = {}
        for slot in list(self._parents):
            if kind := self.resolve(IdType(slot, 0)):
                found.setdefault(kind.root, {})[slot] = kind.offset
        return found

    def _find(self, slot: Slot) -> IdType:
        found = self._parents.setdefault(slot, IdType(slot, 0))
        while (above := self._parents[found.root]).root != found.root:
            found = IdType(above.root, found.offset + above.offset)
        self._parents[slot] = found
        return found

    def _unify(self, first: IdType, second: IdType) -> None:
        roots = self._find(first.root), self._find(second.root)
        gap = second.offset + roots[1].offset - first.offset - roots[0].offset
        if roots[0].root != roots[1].root:
            self._parents[roots[0].root] = IdType(roots[1].root, gap)
        elif gap:
            self._rigid.append(first.root)

    def _expect(self, expr: Expr, kind: IdType | None) -> None:
        """With no type, the expression is used as a number."""
        if kind:
            self._find(kind.root)  # a slot that only ever meets constants is a type too
        match expr:
            case Const():
                return
            case ex.Conditional(condition, then, otherwise):
                self._test(condition)
                self._expect(then, kind)
                self._expect(otherwise, kind)
                return
        self._visit(expr)
        own = type_of(expr)
        if own and kind:
            self._unify(own, kind)
        elif own or kind:
            self._rigid += (each.root for each in (own, kind) if each)

    def _test(self, node: Node) -> None:
        """A truth value is a number, since 0 stands apart."""
        if isinstance(node, ex.ClockRef):
            self._index(node.clock, node.indices)
        else:
            assert not isinstance(node, ex.Reset | ex.If | ex.While | ex.ForEach | ex.Return)
            self._expect(node, None)

    def _index(self, array: Array, indices: tuple[Expr, ...]) -> None:
        for axis, index in enumerate(indices):
            self._expect(index, IdType((array, axis), 0))

    def _align(self, first: Ref, second: Expr) -> None:
        """Sub-arrays that are copied, compared or passed have the same types on their axes."""
        for step in range(len(first.variable.shape) - len(first.indices)):
            assert isinstance(second, Ref)
            axes = ((ref.variable, len(ref.indices) + step) for ref in (first, second))
            self._unify(*(IdType(axis, 0) for axis in axes))

    def _visit(self, expr: Expr) -> None:
        match expr:
            case Ref(variable, indices):
                self._index(variable, indices)
            case ex.Binary("==" | "!=", left, right):
                kind = type_of(left) or type_of(right)
                self._expect(left, kind)
                self._expect(right, kind)
                if isinstance(left, Ref):
                    self._align(left, right)
            case ex.Binary("+" | "-", inner, Const()) if type_of(inner):
                self._visit(inner)
            case ex.Binary(_, left, right):
                self._expect(left, None)
                self._expect(right, None)
            case ex.Unary(_, operand):
                self._expect(operand, None)
            case ex.Assign(target, value, op):
                self._expect(target, None if op else type_of(target))
                self._expect(value, None if op else type_of(target))
                self._align(target, value)
            case ex.Call(function, arguments):
                for parameter, argument in zip(function.parameters, arguments, strict=True):
                    self._expect(argument, IdType(parameter, 0))
                    self._align(Ref(parameter), argument)
                if function not in self._entered:
                    self._entered.add(function)
                    self._block(function.body, function)
            case ex.Quantified(_, variable, body):
                self._expect(body, None)
                self._rigid += () if can_skip(body) else (variable,)
            case ex.ClockBound(left, right, bound):
                for part in filter(None, (left, right, bound)):
                    self._test(part)

    def _block(self, block: Block, function: ex.Function | None) -> None:
        for statement in block:
            match statement:
                case ex.Reset(clock, value):
                    self._test(clock)
                    self._test(value)
                case ex.If(condition, then, otherwise):
                    self._test(condition)
                    self._block(then + otherwise, function)
                case ex.While(condition, body):
                    self._test(condition)
                    self._block(body, function)
                case ex.ForEach(variable, body):
                    self._block(body, function)
                    self._rigid += () if turns_commute(statement) else (variable,)
                case ex.Return(value):
                    self._expect(value or ex.FALSE, IdType(function, 0))
                case _:
                    self._visit(statement)


def slot_range(slot: Slot) -> range:
    match slot:
        case Variable(low=low, high=high) | ex.Function(result=(low, high)):
            return range(low, high + 1)
        case (Variable() | Clock() | Channel() as array, int(axis)):
            return range(array.shape[axis])
    return range(0)


def type_of(expr: Expr) -> IdType | None:
    """The slot that the value comes from, if it is one's value or a constant away from it."""
    match expr:
        case Ref(variable) | ex.Assign(Ref(variable)):
            return IdType(variable, 0)
        case ex.Call(function):
            return IdType(function, 0)
        case ex.Binary("+" | "-" as op, inner, Const(amount)) if kind := type_of(inner):
            return IdType(kind.root, kind.offset + (amount if op == "+" else -amount))
    return None
