"""Short forms for the expressions and statements that the brick's automata are written in."""

from collections.abc import Sequence

from checker.model.build import binary, clock_comparison, conjunction, disjunction, negation
from checker.model.expressions import (
    Assign,
    Block,
    Clock,
    ClockRef,
    Conditional,
    Const,
    Expr,
    If,
    Ref,
    Reset,
    Statement,
    Variable,
)

Term = int | Variable | Expr


def expr(term: Term) -> Expr:
    if isinstance(term, int):
        return Const(int(term))
    return Ref(term) if isinstance(term, Variable) else term


def op(left: Term, symbol: str, right: Term) -> Expr:
    return binary(symbol, expr(left), expr(right))


def all_of(*conditions: Term) -> Expr:
    return conjunction(map(expr, conditions))


def any_of(*conditions: Term) -> Expr:
    return disjunction(map(expr, conditions))


def no(condition: Term) -> Expr:
    return negation(expr(condition))


def choose(condition: Term, then: Term, otherwise: Term) -> Expr:
    match expr(condition):
        case Const(holds):
            return expr(then if holds else otherwise)
        case test:
            return Conditional(test, expr(then), expr(otherwise))


def by_band(value: Term, starts: Sequence[int], results: Sequence[Term]) -> Expr:
    """The result that goes with the last of the ascending `starts` that the value has reached."""
    if len(results) == 1:
        return expr(results[0])
    half = len(starts) // 2
    lower = by_band(value, starts[:half], results[:half])
    return choose(
        op(value, "<", starts[half]), lower, by_band(value, starts[half:], results[half:])
    )


def clamp(value: Term, low: Term, high: Term) -> Expr:
    return op(op(value, "max", low), "min", high)


def element(array: Variable, index: Term) -> Ref:
    return Ref(array, (expr(index),))


def assign(target: Variable | Ref, value: Term) -> Assign:
    return Assign(Ref(target) if isinstance(target, Variable) else target, expr(value))


def when(condition: Term, *then: Statement, otherwise: Block = ()) -> If:
    return If(expr(condition), then, otherwise)


def reset(clock: Clock | ClockRef, value: Term = 0) -> Reset:
    return Reset(_reference(clock), expr(value))


def elapsed(clock: Clock | ClockRef, symbol: str, bound: Term) -> Expr:
    return clock_comparison(_reference(clock), None, symbol, expr(bound))


def _reference(clock: Clock | ClockRef) -> ClockRef:
    return ClockRef(clock) if isinstance(clock, Clock) else clock
