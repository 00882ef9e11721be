"""Computes constants, which may call functions."""

import math
from collections.abc import Container

from checker.formats.limits import INT32_MAX, INT32_MIN, MAX_CONSTANT_STEPS
from checker.model import build
from checker.model.expressions import (
    Assign,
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
    Return,
    Storage,
    Unary,
    Variable,
    While,
)


class NotConstantError(Exception):
    """The message completes "this has no constant value: ..."."""


def evaluate(expr: Expr, known: Container[object]) -> int:
    """The variables in `known`, and tables, are read at their initial values."""
    if isinstance(expr, Const):
        return expr.value
    try:
        return _Run(known).value(expr)
    except RecursionError:
        raise NotConstantError("its calls are nested too deeply") from None


class _Run:
    """No function is recursive, so a local needs only one set of cells."""

    def __init__(self, known: Container[object]) -> None:
        self._known = known
        self._cells: dict[Variable, tuple[list[int], int]] = {}
        self._steps = 0

    def value(self, expr: Expr) -> int:
        match expr:
            case Const(value):
                return value
            case Ref():
                return self._values(expr)[0]
            case Unary(op, operand):
                value = self.value(operand)
                return -value if op == "-" else ~value if op == "~" else int(not value)
            case Binary("&&" | "||" as op, left, right):
                decided = bool(self.value(left)) == (op == "||")
                return int(op == "||" if decided else bool(self.value(right)))
            case Binary("==" | "!=" as op, left, right):
                return int((self._values(left) == self._values(right)) == (op == "=="))
            case Binary(op, left, right):
                return _apply(op, self.value(left), self.value(right))
            case Conditional(condition, then, otherwise):
                return self.value(then if self.value(condition) else otherwise)
            case Assign():
                return self._assign(expr)
            case Call():
                return self._call(expr)
            case Quantified(kind, variable, body):
                values = (self._bind(variable, each, body) for each in _range(variable))
                return int({"forall": all, "exists": any, "sum": sum}[kind](values))  # type: ignore[operator]
        raise NotConstantError("it depends on a clock or a location")

    def _bind(self, variable: Variable, value: int, body: Expr) -> int:
        self._count_step()
        self._cells[variable] = ([value], 0)
        return self.value(body)

    def _locate(self, ref: Ref) -> tuple[list[int], int, int]:
        variable = ref.variable
        if variable not in self._cells:
            if variable.storage is not Storage.CONSTANT and variable not in self._known:
                raise NotConstantError(f"it depends on the variable '{variable.name}'")
            self._cells[variable] = (list(variable.initial or [0] * variable.size), 0)
        cells, offset = self._cells[variable]
        size = variable.size
        for index, length in zip(map(self.value, ref.indices), variable.shape, strict=False):
            if not 0 <= index < length:
                raise NotConstantError(f"an index of '{variable.name}' is out of range")
            size //= length
            offset += index * size
        return cells, offset, math.prod(variable.shape[len(ref.indices) :])

    def _values(self, expr: Expr) -> list[int]:
        if not isinstance(expr, Ref):
            return [self.value(expr)]
        cells, offset, size = self._locate(expr)
        return cells[offset : offset + size]

    def _assign(self, assign: Assign) -> int:
        cells, offset, size = self._locate(assign.target)
        values, old = self._values(assign.value), cells[offset]
        if assign.op:
            values = [_apply(assign.op, old, values[0])]
        cells[offset : offset + size] = _checked(values, assign.target.variable)
        return old if assign.yields_old else values[0]

    def _call(self, call: Call) -> int:
        self._count_step()
        function = call.function
        passed = {}
        for parameter, argument in zip(function.parameters, call.arguments, strict=True):
            if parameter.storage is Storage.REFERENCE and isinstance(argument, Ref):
                passed[parameter] = self._locate(argument)[:2]
            else:
                passed[parameter] = (_checked(self._values(argument), parameter), 0)
        self._cells |= passed | {local: ([0] * local.size, 0) for local in function.locals}
        result = self._run(function.body) or 0
        if function.result and not function.result[0] <= result <= function.result[1]:
            raise NotConstantError(f"'{function.name}' returns {result}, which is out of range")
        return result

    def _run(self, block: Block) -> int | None:
        """The value returned, or None if the block runs to its end."""
        for statement in block:
            result = None
            match statement:
                case Return(value):
                    return self.value(value) if value else 0
                case If(condition, then, otherwise):
                    result = self._run(then if self.value(condition) else otherwise)
                case While(condition, body, test_first):
                    result = None if test_first else self._run(body)
                    while result is None and self.value(condition):
                        self._count_step()
                        result = self._run(body)
                case ForEach(variable, body):
                    for each in _range(variable):
                        self._bind(variable, each, Const(0))
                        if (result := self._run(body)) is not None:
                            break
                case Assign() | Call():
                    self.value(statement)
                case _:
                    raise NotConstantError("it resets a clock")
            if result is not None:
                return result
        return None

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > MAX_CONSTANT_STEPS:
            raise NotConstantError(f"it takes more than {MAX_CONSTANT_STEPS:,} steps to compute")


def _range(variable: Variable) -> range:
    return range(variable.low, variable.high + 1)


def _apply(op: str, left: int, right: int) -> int:
    result = build.binary(op, Const(left), Const(right))
    if not isinstance(result, Const):
        raise NotConstantError("it divides by zero" if op in "/%" else f"it shifts by {right}")
    if not INT32_MIN <= result.value <= INT32_MAX:
        raise NotConstantError("it does not fit in 32 bits")
    return result.value


def _checked(values: list[int], variable: Variable) -> list[int]:
    for value in values:
        if not variable.low <= value <= variable.high:
            raise NotConstantError(f"{value} is out of range for '{variable.name}'")
    return values
