"""Prints lowered expressions and statements in TChecker's syntax.

It has no `||`, no truth values among its integers, and no operators on bits. Conditionals and
arithmetic stand in for them.
"""

from collections.abc import Callable, Iterator

from checker.formats.write.printer import UnwritableError, comparison, operands, with_equalities
from checker.formats.write.tck.formulas import combine
from checker.formats.write.tck.storage import choose, conditional
from checker.model import build
from checker.model.expressions import (
    FALSE,
    TRUE,
    Assign,
    Binary,
    Block,
    Clock,
    ClockBound,
    ClockRef,
    Conditional,
    Const,
    Expr,
    If,
    Ref,
    Reset,
    Statement,
    Unary,
    Variable,
    While,
)
from checker.model.ranges import interval

_LEVELS = {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}
_MAX_BITS = 29
_MAX_CHARACTERS = 200_000


class Terms:
    def __init__(self, name: Callable[[Variable | Clock], str]) -> None:
        self._name = name

    def conjunction(self, expr: Expr) -> str:
        return " && ".join(
            self._atom(*each) for each in with_equalities(list(operands("&&", expr)))
        )

    def _atom(self, expr: Expr, is_equality: bool = False) -> str:
        match expr:
            case ClockBound():
                clocks, op, ticks = comparison(expr, is_equality)
                return f"{' - '.join(map(self._term, clocks))} {op} {self._term(ticks)}"
            case Binary(op, left, right) if op in build.OPPOSITE:
                return f"{self._term(left)} {op} {self._term(right)}"
            case Unary("!", operand):
                return f"{self._term(operand)} == 0"
        return f"{self._term(expr)} != 0"

    def _term(self, expr: Expr | ClockRef, level: int = 0) -> str:
        text = self._bare(expr, level)
        if len(text) > _MAX_CHARACTERS:
            raise UnwritableError("an expression that is this long once its calls are inlined")
        return text

    def _bare(self, expr: Expr | ClockRef, level: int) -> str:
        match expr:
            case Const(value):
                if value == -(2**31):
                    return "(-2147483647 - 1)"
                return f"({value})" if value < 0 else str(value)
            case Ref(store, indices) | ClockRef(store, indices):
                return self._name(store) + "".join(f"[{self._term(each)}]" for each in indices)
            case Unary("-", operand):
                return f"(0 - {self._term(operand, 2)})"
            case Binary(op, left, right) if op in _LEVELS:
                text = f"{self._term(left, _LEVELS[op])} {op} {self._term(right, _LEVELS[op] + 1)}"
                return text if _LEVELS[op] >= level else f"({text})"
            case Conditional(test, then, otherwise):
                return (
                    f"(if {self._atom(test)} then {self._term(then)} else {self._term(otherwise)})"
                )
            case Binary() | Unary():
                return self._term(_in_other_terms(expr), level)
        raise UnwritableError("a clock or a location in the middle of an expression")

    def statements(self, block: Block) -> str:
        return "; ".join(map(self._statement, block)) or "nop"

    def _statement(self, statement: Statement) -> str:
        match statement:
            case Assign(target, value) | Reset(target, value):
                return f"{self._term(target)} = {self._term(value)}"
            case If(test, then, otherwise):
                rest = f" else {self.statements(otherwise)}" if otherwise else ""
                return f"if {self._atom(test)} then {self.statements(then)}{rest} end"
        assert isinstance(statement, While)
        return f"while {self._atom(statement.condition)} do {self.statements(statement.body)} end"


def _in_other_terms(expr: Binary | Unary) -> Expr:
    match expr:
        case Binary("&&", left, right):
            return Conditional(left, Conditional(right, TRUE, FALSE), FALSE)
        case Binary("||", left, right):
            return Conditional(left, TRUE, Conditional(right, TRUE, FALSE))
        case Binary("min" | "max" as op, left, right):
            return Conditional(Binary("<" if op == "min" else ">", left, right), left, right)
        case Binary("<<" | ">>" as op, left, right):
            low, high = interval(right, {})
            counts = range(max(low, 0), min(high, 30) + 1) or range(1)
            powers: list[Expr] = [Const(2**count) for count in counts]
            power = choose(right, powers, conditional, counts[0])
            return build.binary("*", left, power) if op == "<<" else _floor(left, power)
        case Binary("&" | "|" | "^" as op, left, right):
            both = _bitwise_and(left, right)
            if op == "&":
                return both
            shared = build.binary("*", both, Const(1 if op == "|" else 2))
            return build.binary("-", build.binary("+", left, right), shared)
    return Conditional(expr, TRUE, FALSE)


def _floor(value: Expr, divisor: Expr) -> Expr:
    """Division that rounds down, as a shift does."""
    plain = build.binary("/", value, divisor)
    if interval(value, {})[0] >= 0:
        return plain
    below = build.binary("-", build.binary("/", build.binary("+", value, TRUE), divisor), TRUE)
    return conditional(build.binary("<", value, FALSE), below, plain)


def _modulo(value: Expr, modulus: int) -> Expr:
    """The remainder that is never negative."""
    remainder = build.binary("%", value, Const(modulus))
    if interval(value, {})[0] >= 0:
        return remainder
    return build.binary("%", build.binary("+", remainder, Const(modulus)), Const(modulus))


def _width(expr: Expr) -> int:
    """How many bits it has below its sign."""
    if isinstance(expr, Binary) and expr.op in ("&", "|", "^"):
        return max(_width(expr.left), _width(expr.right))
    low, high = interval(expr, {})
    return max(high, -low - 1, 0).bit_length()


def _bitwise_and(left: Expr, right: Expr) -> Expr:
    if isinstance(left, Const):
        left, right = right, left
    if isinstance(right, Const) and right.value < 0:
        return build.binary("-", left, _bitwise_and(left, Const(~right.value)))
    sides = (left, right)
    width = min([max(map(_width, sides)), *(_width(s) for s in sides if interval(s, {})[0] >= 0)])
    if width > _MAX_BITS:
        raise UnwritableError(f"an operation on more than {_MAX_BITS} bits")
    if isinstance(right, Const) and right.value == 2**width - 1:
        return _modulo(left, 2**width)
    return combine("sum", [FALSE, *_common_bits(left, right, width)])


def _common_bits(left: Expr, right: Expr, width: int) -> Iterator[Expr]:
    for bit in range(width):
        both = build.conjunction(
            build.binary(">=", _modulo(side, 2 << bit), Const(1 << bit)) for side in (left, right)
        )
        if both != FALSE:
            yield conditional(both, Const(1 << bit), FALSE)
    if all(interval(side, {})[0] < 0 for side in (left, right)):
        negative = build.conjunction(build.binary("<", side, FALSE) for side in (left, right))
        yield conditional(negative, Const(-(1 << width)), FALSE)
