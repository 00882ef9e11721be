"""Operators on values that are already elaborated: numbers, truth values, clocks and times."""

from collections.abc import Sequence
from fractions import Fraction

from checker.formats.elaborate.context import Context, Located
from checker.formats.elaborate.values import (
    ClockType,
    IntType,
    Number,
    Place,
    Time,
    Value,
    compatible,
    describe,
    is_data,
)
from checker.formats.language import syntax
from checker.formats.limits import INT32_MAX, INT32_MIN
from checker.model import build
from checker.model.expressions import (
    FALSE,
    Assign,
    Binary,
    Call,
    Clock,
    ClockBound,
    ClockRef,
    Const,
    Expr,
    Ref,
    Storage,
    Unary,
    Variable,
)
from checker.model.walk import has_clocks, walk

_MIRRORED = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}


def read(variable: Variable, indices: tuple[Expr, ...]) -> Expr:
    """An element of a table is a constant if its indices are."""
    if variable.storage is Storage.CONSTANT and len(indices) == len(variable.shape):
        offset = 0
        for index, size in zip(indices, variable.shape, strict=True):
            if not isinstance(index, Const) or not 0 <= index.value < size:
                return Ref(variable, indices)
            offset = offset * size + index.value
        return Const(variable.initial[offset] if variable.initial else 0)
    return Ref(variable, indices)


def variables(place: Place) -> list[Variable]:
    return [store for store in place.stores if isinstance(store, Variable)]


def fields(place: Place) -> list[Expr]:
    return [read(variable, place.indices) for variable in variables(place)]


def clock_of(place: Place) -> ClockRef:
    (clock,) = place.stores
    assert isinstance(clock, Clock)
    return ClockRef(clock, place.indices)


def has_effects(*exprs: Expr) -> bool:
    """A call counts if it stores to anything but its own locals."""
    return any(
        isinstance(node, Assign)
        or (isinstance(node, Call) and any(map(_escapes, walk(node, into_calls=True))))
        for node in walk(*exprs)
    )


def _escapes(node: object) -> bool:
    if isinstance(node, Assign):
        return node.target.variable.storage is not Storage.LOCAL
    return isinstance(node, ClockRef)


def loaded(value: Value) -> Value:
    """A variable becomes a `Number`, and a clock a `Time`."""
    if isinstance(value, Place):
        if isinstance(value.type, IntType):
            return Number(fields(value)[0], value.type.is_bool)
        if isinstance(value.type, ClockType):
            return Time(clock_of(value), None, FALSE)
    return value


def as_number(value: Value, node: Located, cx: Context, timed: bool = False) -> Number:
    """`timed` lets a clock constraint pass."""
    value = loaded(value)
    if isinstance(value, Number) and (timed or not value.timed):
        return value
    wanted = "a condition" if timed else "a whole number"
    raise cx.error(node, f"{cx.quote(node)} is {describe(value)}, but {wanted} is needed here")


def as_time(value: Value, node: Located, cx: Context) -> Time:
    value = loaded(value)
    if isinstance(value, Time):
        return value
    ticks_per_unit = Const(cx.assembly.host.ticks_per_unit)
    return Time(None, None, folded("*", as_number(value, node, cx).expr, ticks_per_unit, node, cx))


def fraction(units: Fraction, node: Located, cx: Context) -> Time:
    ticks = units * cx.assembly.host.ticks_per_unit
    if ticks.denominator != 1:
        step = 1 / cx.assembly.host.ticks_per_unit
        if step == 1:
            raise cx.error(node, f"{cx.quote(node)} is a fraction, but a whole number is needed")
        raise cx.error(node, f"{cx.quote(node)} is too fine: times are multiples of {step:g}")
    return Time(None, None, in_32_bits(Const(int(ticks)), node, cx))


def folded(op: str, left: Expr, right: Expr, node: Located, cx: Context) -> Expr:
    return in_32_bits(build.binary(op, left, right), node, cx)


def in_32_bits(expr: Expr, node: Located, cx: Context) -> Expr:
    if isinstance(expr, Const) and not INT32_MIN <= expr.value <= INT32_MAX:
        raise cx.error(node, f"{cx.quote(node)} is too large: it does not fit in 32 bits")
    return expr


def truth(number: Number) -> Expr:
    return number.expr if number.is_bool else build.binary("!=", number.expr, FALSE)


def converted(number: Number, kind: IntType) -> Expr:
    return truth(number) if kind.is_bool else number.expr


def negated(number: Number) -> Number:
    expr = _push_negation(number.expr) if number.timed else build.negation(number.expr)
    return Number(expr, is_bool=True, timed=number.timed)


def _push_negation(expr: Expr) -> Expr:
    """A guard may have no `!` above a clock constraint."""
    match expr:
        case Binary("&&" | "||" as op, left, right):
            return Binary("||" if op == "&&" else "&&", *map(_push_negation, (left, right)))
        case Unary("!", operand):
            return operand
    return build.negation(expr)


def junction(op: str, operands: Sequence[Number]) -> Number:
    join = build.conjunction if op == "&&" else build.disjunction
    open_ones = [each for each in operands if not isinstance(each.expr, Const)]
    whole = join(each.expr for each in operands)
    if isinstance(whole, Const):
        if has_effects(*(each.expr for each in open_ones)):
            whole = Binary(op, join(each.expr for each in open_ones), whole)
        return Number(whole, is_bool=True)
    if len(open_ones) == 1:
        whole = truth(open_ones[0])
    return Number(whole, is_bool=True, timed=any(each.timed for each in open_ones))


def infix(node: syntax.Infix, left: Value, right: Value, cx: Context) -> Value:
    op, left, right = node.op, loaded(left), loaded(right)
    if isinstance(left, Time) or isinstance(right, Time):
        return _on_times(node, left, right, cx)
    if op in ("==", "!=") and isinstance(left, Place) and isinstance(right, Place):
        same = _equal_places(node, left, right, cx)
        return same if op == "==" else negated(same)
    first, second = as_number(left, node.left, cx), as_number(right, node.right, cx)
    if op == "xor":
        return Number(build.binary("!=", truth(first), truth(second)), is_bool=True)
    if op == "**":
        return Number(_power(first.expr, second.expr, node, cx))
    return Number(folded(op, first.expr, second.expr, node, cx), is_bool=op in _MIRRORED)


def _power(base: Expr, exponent: Expr, node: Located, cx: Context) -> Expr:
    if isinstance(base, Const) and isinstance(exponent, Const) and 0 <= exponent.value <= 64:
        return in_32_bits(Const(base.value**exponent.value), node, cx)
    if base != Const(2):
        raise cx.error(node, "'**' takes the base 2, or two constants with an exponent of 0..64")
    return build.binary("<<", Const(1), exponent)


def _equal_places(node: syntax.Infix, left: Place, right: Place, cx: Context) -> Number:
    if not is_data(left.type) or not compatible(left.type, right.type):
        raise cx.error(node, f"{cx.quote(node.left)} and {cx.quote(node.right)} cannot be compared")
    forbid_repeated_effects(left, node.left, cx)
    forbid_repeated_effects(right, node.right, cx)
    pairs = zip(fields(left), fields(right), strict=True)
    return Number(build.conjunction(build.binary("==", *pair) for pair in pairs), is_bool=True)


def forbid_repeated_effects(place: Place, node: Located, cx: Context) -> None:
    """The indices of a struct are evaluated once for each field."""
    if len(place.stores) > 1 and has_effects(*place.indices):
        raise cx.error(node, "an index with a side effect is not supported on a whole struct here")


def _on_times(node: syntax.Infix, left: Value, right: Value, cx: Context) -> Value:
    op = node.op
    if op in ("*", "/"):
        return _scaled(node, left, right, cx)
    if op not in ("+", "-") and op not in _MIRRORED:
        raise cx.error(node, f"'{op}' cannot be applied to a clock or a fraction")
    first, second = as_time(left, node.left, cx), as_time(right, node.right, cx)
    added, taken = (second.plus, second.minus) if op == "+" else (second.minus, second.plus)
    if (first.plus and added) or (first.minus and taken):
        raise cx.error(node, "only a clock, or the difference of two, can be compared with a bound")
    plus, minus = first.plus or added, first.minus or taken
    if op in ("+", "-"):
        return Time(plus, minus, folded(op, first.ticks, second.ticks, node, cx))
    if not plus and not minus:
        return Number(build.binary(op, first.ticks, second.ticks), is_bool=True)
    if not plus:
        plus, minus, op, first, second = minus, None, _MIRRORED[op], second, first
    bound = folded("-", second.ticks, first.ticks, node, cx)
    return Number(build.clock_comparison(plus, minus, op, bound), is_bool=True, timed=True)


def _scaled(node: syntax.Infix, left: Value, right: Value, cx: Context) -> Time:
    time, factor, factor_node = left, right, node.right
    if node.op == "*" and not isinstance(left, Time):
        time, factor, factor_node = right, left, node.left
    if not isinstance(time, Time) or time.plus or time.minus:
        raise cx.error(node, "a clock cannot be multiplied or divided, and nor can a time divide")
    by = as_number(factor, factor_node, cx).expr
    if node.op == "/" and build.binary("%", time.ticks, by) != FALSE:
        raise cx.error(node, f"{cx.quote(node)} is not a whole number of clock ticks")
    return Time(None, None, folded(node.op, time.ticks, by, node, cx))


def is_convex(expr: Expr) -> bool:
    """Whether, for any values of the variables, the clock constraints are a conjunction."""
    match expr:
        case Binary("&&", left, right):
            return is_convex(left) and is_convex(right)
        case Binary("||", left, right):
            timed = [side for side in (left, right) if has_clocks(side)]
            return len(timed) < 2 and all(map(is_convex, timed))
    return isinstance(expr, ClockBound) or not has_clocks(expr)
