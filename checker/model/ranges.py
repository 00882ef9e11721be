"""Intervals that contain every value an expression can have."""

from collections.abc import Iterable, Iterator, Mapping

from checker.model.expressions import (
    Assign,
    Binary,
    Call,
    Conditional,
    Const,
    Expr,
    Quantified,
    Ref,
    Storage,
    Unary,
    Variable,
)
from checker.model.network import Network, Process
from checker.model.walk import walk

Interval = tuple[int, int]
Ranges = Mapping[Variable, Interval]
ANY: Interval = (-(2**31), 2**31 - 1)


def interval(expr: Expr, known: Ranges) -> Interval:
    """`known` narrows the declared ranges of some variables."""
    match expr:
        case Const(value):
            return value, value
        case Ref(variable) | Assign(Ref(variable)):
            if variable.storage is Storage.REFERENCE:
                return ANY
            return known.get(variable, (variable.low, variable.high))
        case Unary("-" | "~" as op, operand):
            low, high = interval(operand, known)
            return (-high, -low) if op == "-" else (~high, ~low)
        case Binary(op, left, right):
            return combined(op, interval(left, known), interval(right, known))
        case Conditional(_, then, otherwise):
            return hull(interval(then, known), interval(otherwise, known))
        case Call(function):
            return function.result or ANY
        case Quantified("sum"):
            return ANY
    return 0, 1


def may_hold(condition: Expr, known: Ranges) -> bool:
    """A quick test, which sees through flags that never change."""
    match condition:
        case Binary("&&", left, right):
            return may_hold(left, known) and may_hold(right, known)
        case Unary("!", Ref() as flag):
            low, high = interval(flag, known)
            return low <= 0 <= high
        case Const() | Ref():
            return interval(condition, known) != (0, 0)
    return True


def hull(first: Interval, second: Interval) -> Interval:
    return min(first[0], second[0]), max(first[1], second[1])


def combined(op: str, left: Interval, right: Interval) -> Interval:
    match op:
        case "+":
            return left[0] + right[0], left[1] + right[1]
        case "-":
            return left[0] - right[1], left[1] - right[0]
        case "*":
            corners = [a * b for a in left for b in right]
            return min(corners), max(corners)
        case "min":
            return min(left[0], right[0]), min(left[1], right[1])
        case "max":
            return max(left[0], right[0]), max(left[1], right[1])
        case "/" if right[0] > 0:
            return min(left[0] // right[0], 0), max(left[1] // right[0], 0)
        case "/" | ">>":
            return -max(map(abs, left)), max(map(abs, left))
        case "%":
            largest = max(max(map(abs, right)) - 1, 0)
            return (-largest if left[0] < 0 else 0), largest
        case "&" if right[0] >= 0:
            return 0, right[1]
        case "|" | "^" if min(left[0], right[0]) >= 0:
            return 0, 2 ** max(left[1], right[1]).bit_length() - 1
        case "<<" if min(left[0], right[0]) >= 0 and right[1] < 32:
            return left[0] << right[0], left[1] << right[1]
        case "&" | "|" | "^" | "<<":
            return ANY
    return 0, 1


def stores(processes: Iterable[Process]) -> Iterator[tuple[Variable, Expr | None]]:
    """Each variable that the edges may change, and the value assigned, if it is that simple."""
    updates = [step for process in processes for edge in process.edges for step in edge.updates]
    for node in walk(*updates, into_calls=True):
        match node:
            case Assign(Ref(variable), value, op):
                yield variable, None if op else value
            case Call(function, arguments):
                for parameter, argument in zip(function.parameters, arguments, strict=True):
                    if parameter.storage is Storage.REFERENCE and isinstance(argument, Ref):
                        yield argument.variable, None


def initial_range(variable: Variable) -> Interval:
    values = variable.initial or (min(max(0, variable.low), variable.high),)
    return min(values), max(values)


def value_ranges(network: Network) -> Ranges:
    """The hull of each variable's initial value and of all that is ever assigned to it."""
    stored = list(stores(network.processes))
    initial = {variable: initial_range(variable) for variable in network.variables}
    known: Ranges = {}
    for _ in range(2):  # each round is sound, and follows one more link of a chain of copies
        narrowed = dict(initial)
        for variable, assigned in stored:
            if variable in narrowed:
                low, high = interval(assigned, known) if assigned else ANY
                within = max(low, variable.low), min(high, variable.high)
                narrowed[variable] = hull(narrowed[variable], within)
        known = narrowed
    return {**known, **network.narrowed}
