"""Constructors that fold constants, so that expressions stay as small as what they say."""

import operator
from collections.abc import Callable, Iterable, Sequence

from checker.model.expressions import (
    FALSE,
    TRUE,
    Binary,
    ClockBound,
    ClockRef,
    Const,
    Expr,
    Unary,
)


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda left, right: left - right * _quotient(left, right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
    "min": min,
    "max": max,
}
OPPOSITE = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}


def binary(op: str, left: Expr, right: Expr) -> Expr:
    """An operation that would fail is left in place, to fail if it is ever run."""
    if isinstance(left, Const) and isinstance(right, Const):
        by_zero = op in ("/", "%") and right.value == 0
        bad_shift = op in ("<<", ">>") and not 0 <= right.value < 32
        if not by_zero and not bad_shift:
            return Const(int(OPERATIONS[op](left.value, right.value)))
    if (op in ("+", "-") and right == FALSE) or (op in ("*", "/") and right == TRUE):
        return left
    return Binary(op, left, right)


def minus(operand: Expr) -> Expr:
    match operand:
        case Const(value):
            return Const(-value)
        case Unary("-", inner):
            return inner
    return Unary("-", operand)


def negation(condition: Expr) -> Expr:
    match condition:
        case Const(value):
            return FALSE if value else TRUE
        case Binary(op, left, right) if op in OPPOSITE:
            return Binary(OPPOSITE[op], left, right)
        case ClockBound(first, second, bound, strict):
            return ClockBound(second, first, minus(bound), not strict)
    return Unary("!", condition)


def conjunction(conditions: Iterable[Expr]) -> Expr:
    return _junction("&&", conditions, TRUE, FALSE)


def disjunction(conditions: Iterable[Expr]) -> Expr:
    return _junction("||", conditions, FALSE, TRUE)


def _junction(op: str, conditions: Iterable[Expr], neutral: Const, decisive: Const) -> Expr:
    """For use as a truth value: a lone operand is returned as it is, not as 0 or 1."""
    kept = []
    for condition in conditions:
        if not isinstance(condition, Const):
            kept.append(condition)
        elif bool(condition.value) == bool(decisive.value):
            return decisive
    return _balanced(op, kept) if kept else neutral


def _balanced(op: str, operands: Sequence[Expr]) -> Expr:
    """A shallow tree keeps the recursion of every later pass shallow."""
    if len(operands) == 1:
        return operands[0]
    middle = (len(operands) + 1) // 2
    return Binary(op, _balanced(op, operands[:middle]), _balanced(op, operands[middle:]))


def clock_comparison(left: ClockRef | None, right: ClockRef | None, op: str, bound: Expr) -> Expr:
    """`left - right op bound`, for any of the six comparisons."""
    match op:
        case "<" | "<=":
            return ClockBound(left, right, bound, op == "<")
        case ">" | ">=":
            return ClockBound(right, left, minus(bound), op == ">")
        case "==":
            return conjunction(clock_comparison(left, right, side, bound) for side in (">=", "<="))
    return disjunction(clock_comparison(left, right, side, bound) for side in ("<", ">"))
