"""Lowers the updates of an edge to plain statements, with every call inlined."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from checker.formats.elaborate.values import WIDE_INT
from checker.formats.write.printer import UnwritableError
from checker.formats.write.tck import formulas
from checker.formats.write.tck.storage import FlatStorage, branch, conditional
from checker.model import build
from checker.model.expressions import (
    FALSE,
    TRUE,
    Assign,
    At,
    Binary,
    Block,
    Call,
    Conditional,
    Const,
    Expr,
    ForEach,
    If,
    Quantified,
    Ref,
    Reset,
    Return,
    Statement,
    Storage,
    Unary,
    Variable,
    While,
)
from checker.model.ranges import interval
from checker.model.walk import Node, rewrite, walk

# What a variable of the original stands for: a constant, or a variable with some first indices.
Bindings = Mapping[Variable, Const | Ref]
_MAX_STATEMENTS = 100_000


def _has(kinds: type | tuple[type, ...], *roots: Node) -> bool:
    return any(isinstance(node, kinds) for node in walk(*roots))


class _Exit:
    """Where a function leaves its result, and the flag that makes the rest of it be skipped."""

    def __init__(self, result: Ref | None, returned: Ref | None) -> None:
        self.result = result
        self.returned = returned


class Updates:
    def __init__(self, storage: FlatStorage) -> None:
        self._storage = storage
        self._out: list[Statement] = []
        self._count = 0

    def lower(self, block: Block, bindings: Bindings) -> Block:
        self._count = 0
        return self._block(block, bindings, _Exit(None, None))

    def _block(self, block: Block, bindings: Bindings, exit_: _Exit) -> Block:
        outer, self._out = self._out, []
        for number, statement in enumerate(block, 1):
            self._statement(statement, bindings, exit_)
            if isinstance(statement, Return):
                break
            if exit_.returned and block[number:] and _has(Return, statement):
                rest = self._block(block[number:], bindings, exit_)
                self._out += branch(build.negation(exit_.returned), rest)
                break
        lowered, self._out = tuple(self._out), outer
        return lowered

    def _local(self, like: Variable) -> Ref:
        local = replace(like, storage=Storage.LOCAL, initial=())
        self._storage.add(local)
        return Ref(local)

    def _temporary(self, bounds: tuple[int, int], first: Expr | None = None) -> Ref:
        local = self._local(Variable("t", *bounds))
        if first is not None:
            self._out.append(Assign(local, first))
        return local

    def _saved(self, value: Expr) -> Expr:
        """The value as it is now, whatever is stored later."""
        return value if isinstance(value, Const) else self._temporary(interval(value, {}), value)

    def _statement(self, statement: Statement, bindings: Bindings, exit_: _Exit) -> None:
        self._count += 1
        if self._count > _MAX_STATEMENTS:
            raise UnwritableError("updates that are this long once their calls are inlined")
        match statement:
            case Assign():
                self._assign(statement, bindings)
            case Call():
                self._call(statement, bindings)
            case Reset(clock, value):
                *indices, ticks = self._in_order((*clock.indices, value), bindings)
                self._out.append(Reset(self._storage.clock(clock.clock, indices), ticks))
            case If(test, then, otherwise):
                holds = self._value(test, bindings)
                if isinstance(holds, Const):
                    then, otherwise = (then, ()) if holds.value else ((), otherwise)
                arms = [self._block(each, bindings, exit_) for each in (then, otherwise)]
                self._out += branch(holds, *arms)
            case While():
                self._loop(statement, bindings, exit_)
            case ForEach(variable, body):
                counter = Variable(variable.name, variable.low, variable.high + 1)
                index = self._temporary((counter.low, counter.high), Const(variable.low))
                test = Binary("<=", index, Const(variable.high))
                loop = While(test, (*body, Assign(index, TRUE, "+")))
                self._loop(loop, {**bindings, variable: index}, exit_)
            case Return(value):
                if value and exit_.result:
                    result = self._value(value, bindings)
                    self._out.append(Assign(exit_.result, result))
                if exit_.returned:
                    self._out.append(Assign(exit_.returned, TRUE))

    def _loop(self, loop: While, bindings: Bindings, exit_: _Exit) -> None:
        if loop.test_first and not _has((Assign, Call), loop.condition) and not exit_.returned:
            holds = self._value(loop.condition, bindings)
            self._out.append(While(holds, self._block(loop.body, bindings, exit_)))
            return
        again = self._temporary((0, 1), TRUE)
        ask = Assign(again, formulas.as_truth(loop.condition))
        if loop.test_first:
            self._assign(ask, bindings)
        going_on = build.conjunction([again, build.negation(exit_.returned or FALSE)])
        self._out.append(While(going_on, self._block((*loop.body, ask), bindings, exit_)))

    def _in_order(self, exprs: Iterable[Expr], bindings: Bindings) -> list[Expr]:
        """Evaluates from left to right, saving the values that a later operand could change."""
        values: list[Expr] = []
        for expr in exprs:
            if _has((Assign, Call), expr):
                values = [self._saved(each) for each in values]
            values.append(self._value(expr, bindings))
        return values

    def _place(self, ref: Ref, bindings: Bindings, save: bool) -> Const | Ref:
        base = bindings.get(ref.variable, Ref(ref.variable))
        if isinstance(base, Const):
            return base
        indices = self._in_order(ref.indices, bindings)
        return Ref(
            base.variable, (*base.indices, *(map(self._saved, indices) if save else indices))
        )

    def _read(self, place: Expr) -> Expr:
        return (
            self._storage.read(place.variable, place.indices) if isinstance(place, Ref) else place
        )

    def _store(self, target: Expr, value: Expr) -> None:
        assert isinstance(target, Ref)
        self._out += self._storage.write(target.variable, target.indices, value)

    def _assign(self, assign: Assign, bindings: Bindings, for_value: bool = False) -> Expr:
        is_array = len(assign.target.indices) < len(assign.target.variable.shape)
        save = for_value or is_array or _has((Assign, Call), assign.value)
        target = self._place(assign.target, bindings, save)
        if is_array:
            assert isinstance(assign.value, Ref)
            source = self._place(assign.value, bindings, save=True)
            for cell, each in zip(*map(formulas.elements, (target, source)), strict=True):
                self._store(cell, self._read(each))
            return FALSE
        value, old = self._value(assign.value, bindings), self._read(target)
        if for_value and assign.yields_old:
            old = self._saved(old)
        self._store(target, build.binary(assign.op, old, value) if assign.op else value)
        return old if assign.yields_old else self._read(target)

    def _call(self, call: Call, bindings: Bindings) -> Expr:
        function = call.function
        changed = _changed(function.body)
        inner: dict[Variable, Const | Ref] = {each: self._local(each) for each in function.locals}
        for parameter, argument in zip(function.parameters, call.arguments, strict=True):
            if parameter.storage is Storage.REFERENCE and isinstance(argument, Ref):
                inner[parameter] = self._place(argument, bindings, save=True)
            elif parameter.shape:
                inner[parameter] = copy = self._local(parameter)
                self._assign(Assign(copy, argument), bindings)
            else:
                value = self._value(argument, bindings)
                is_fixed = isinstance(value, Const) and parameter not in changed
                inner[parameter] = (
                    value
                    if is_fixed and isinstance(value, Const)
                    else self._temporary((parameter.low, parameter.high), value)
                )
        result = self._temporary(function.result) if function.result else None
        returned = self._temporary((0, 1), FALSE) if _leaves_early(function.body) else None
        body = self._block(function.body, inner, _Exit(result, returned))
        self._out += body
        return result or FALSE

    def _value(self, expr: Expr, bindings: Bindings) -> Expr:
        match expr:
            case Ref():
                return self._read(self._place(expr, bindings, save=False))
            case Assign():
                return self._assign(expr, bindings, for_value=True)
            case Call():
                return self._call(expr, bindings)
            case Unary(op, operand):
                return formulas.unary(op, self._value(operand, bindings))
            case Binary("&&", left, right):
                return self._choice(left, formulas.as_truth(right), FALSE, bindings)
            case Binary("||", left, right):
                return self._choice(left, TRUE, formulas.as_truth(right), bindings)
            case Binary(op, left, right):
                if by_element := formulas.compare_arrays(expr):
                    return self._value(by_element, bindings)
                return build.binary(op, *self._in_order((left, right), bindings))
            case Conditional(test, then, otherwise):
                return self._choice(test, then, otherwise, bindings)
            case Quantified(kind, variable, body):
                bodies = [_with(variable, each, body) for each in formulas.values_of(variable)]
                return self._value(formulas.combine(kind, bodies), bindings)
            case At():
                raise UnwritableError("an update that asks where a process is")
        return expr

    def _choice(self, test: Expr, then: Expr, otherwise: Expr, bindings: Bindings) -> Expr:
        """Only the side that is chosen may have its effects."""
        holds = self._value(test, bindings)
        if isinstance(holds, Const):
            return self._value(then if holds.value else otherwise, bindings)
        if not _has((Assign, Call), then, otherwise):
            return conditional(holds, *(self._value(each, bindings) for each in (then, otherwise)))
        result = self._temporary(WIDE_INT[:2])
        arms = [
            self._block((Assign(result, each),), bindings, _Exit(None, None))
            for each in (then, otherwise)
        ]
        self._out += branch(holds, *arms)
        return result


def _with(variable: Variable, value: Const, body: Expr) -> Expr:
    return rewrite(body, lambda node: value if node == Ref(variable) else node)


def _changed(body: Block) -> set[Variable]:
    """The variables that may be stored to."""
    changed = set()
    for node in walk(*body):
        if isinstance(node, Assign):
            changed.add(node.target.variable)
        elif isinstance(node, Call):
            for formal, argument in zip(node.function.parameters, node.arguments, strict=True):
                if formal.storage is Storage.REFERENCE and isinstance(argument, Ref):
                    changed.add(argument.variable)
    return changed


def _leaves_early(body: Block) -> bool:
    """Whether some `return` is not the last thing that the function does."""
    if not body or _has(Return, *body[:-1]):
        return bool(body)
    last = body[-1]
    if isinstance(last, If):
        return _leaves_early(last.then) or _leaves_early(last.otherwise)
    return not isinstance(last, Return) and _has(Return, last)
