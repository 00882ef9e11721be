"""Lowers an expression without side effects to one without calls, quantifiers or whole arrays.

A guard has no statements, so a function that it calls is run here on symbolic values: each local
holds an expression, and a branch whose condition is not constant becomes a conditional.
"""

from collections.abc import Iterator, Mapping

from checker.formats.elaborate.declarations import all_indices
from checker.formats.elaborate.names import number_of
from checker.formats.elaborate.operators import truth
from checker.formats.write.printer import UnwritableError
from checker.formats.write.tck.storage import FlatStorage, choose, conditional, offset
from checker.model import build
from checker.model.expressions import (
    FALSE,
    Assign,
    Binary,
    Block,
    Call,
    ClockBound,
    ClockRef,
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

Values = Mapping[Variable, tuple[Expr, ...]]
_MAX_STEPS = 20_000
_MAX_FORKS = 100


def elements(expr: Expr) -> list[Expr]:
    """Those of a whole array, or else the expression itself."""
    if not isinstance(expr, Ref):
        return [expr]
    rest = expr.variable.shape[len(expr.indices) :]
    return [Ref(expr.variable, expr.indices + indices) for indices in all_indices(rest)]


def values_of(variable: Variable) -> Iterator[Const]:
    return map(Const, range(variable.low, variable.high + 1))


def as_truth(expr: Expr) -> Expr:
    return truth(number_of(expr))


def unary(op: str, operand: Expr) -> Expr:
    if op == "!":
        return build.negation(operand)
    return build.minus(operand) if op == "-" else build.binary("-", Const(-1), operand)


def compare_arrays(expr: Binary) -> Expr | None:
    """The same comparison element by element, if it is one of whole arrays."""
    left = expr.left
    if not isinstance(left, Ref) or len(left.indices) == len(left.variable.shape):
        return None
    pairs = zip(elements(left), elements(expr.right), strict=True)
    same = build.conjunction(Binary("==", *pair) for pair in pairs)
    return same if expr.op == "==" else Unary("!", same)


def combine(kind: str, terms: list[Expr]) -> Expr:
    """The value of a quantifier, from those of its body."""
    if kind != "sum":
        return as_truth((build.conjunction if kind == "forall" else build.disjunction)(terms))
    half = len(terms) // 2
    if not half:
        return terms[0]
    return build.binary("+", combine(kind, terms[:half]), combine(kind, terms[half:]))


class Formulas:
    def __init__(self, storage: FlatStorage) -> None:
        self._storage = storage
        self._steps = 0

    def lower(self, expr: Expr, known: Values) -> Expr:
        self._steps = 0
        return self._value(expr, known)

    def clock(self, ref: ClockRef, known: Values) -> ClockRef:
        return self._storage.clock(ref.clock, [self._value(each, known) for each in ref.indices])

    def _value(self, expr: Expr, known: Values) -> Expr:
        match expr:
            case Ref(variable, indices):
                lowered = [self._value(index, known) for index in indices]
                if variable in known:
                    return choose(offset(lowered, variable.shape), known[variable], conditional)
                return self._storage.read(variable, lowered)
            case Unary(op, operand):
                return unary(op, self._value(operand, known))
            case Binary("&&" | "||" as op, left, right):
                first = self._value(left, known)
                if isinstance(first, Const) and bool(first.value) == (op == "||"):
                    return as_truth(first)
                kind = "forall" if op == "&&" else "exists"
                return combine(kind, [first, self._value(right, known)])
            case Binary(op, left, right):
                if by_element := compare_arrays(expr):
                    return self._value(by_element, known)
                return build.binary(op, self._value(left, known), self._value(right, known))
            case Conditional(test, then, otherwise):
                return conditional(*(self._value(each, known) for each in (test, then, otherwise)))
            case Quantified(kind, variable, body):
                cases = ({**known, variable: (each,)} for each in self._counted(variable))
                return combine(kind, [self._value(body, case) for case in cases])
            case ClockBound(left, right, bound, strict):
                first_clock, second = (each and self.clock(each, known) for each in (left, right))
                return ClockBound(first_clock, second, self._value(bound, known), strict)
            case Call(function, arguments):
                frame = {each: (FALSE,) * each.size for each in function.locals}
                passed = {
                    parameter: tuple(self._value(each, known) for each in elements(argument))
                    for parameter, argument in zip(function.parameters, arguments, strict=True)
                }
                return self._run(function.body, {**frame, **passed}, 0)
            case Assign():
                raise UnwritableError("a guard that calls a function with a nested assignment")
        return expr

    def _counted(self, variable: Variable) -> Iterator[Const]:
        for each in values_of(variable):
            self._count_step()
            yield each

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise UnwritableError("a condition that is this large once its loops are unrolled")

    def _run(self, block: Block, known: Values, forks: int) -> Expr:
        """The value that `block`, the whole rest of a function, returns."""
        if forks > _MAX_FORKS:
            raise UnwritableError("a guard that calls a function with a loop of no fixed length")
        waiting = list(reversed(block))
        while waiting:
            self._count_step()
            match statement := waiting.pop():
                case Return(value):
                    return self._value(value or FALSE, known)
                case Assign():
                    known = self._assign(statement, known)
                case While(test, body, test_first):
                    turn = (*body, While(test, body))
                    waiting += [If(test, turn)] if test_first else reversed(turn)
                case ForEach(variable, body):
                    known = {**known, variable: (FALSE,)}
                    for each in reversed(list(self._counted(variable))):
                        waiting += reversed((Assign(Ref(variable), each), *body))
                case If(test, then, otherwise):
                    holds = self._value(test, known)
                    if not isinstance(holds, Const):
                        rest = tuple(reversed(waiting))
                        ends = [
                            self._run(each + rest, known, forks + 1) for each in (then, otherwise)
                        ]
                        return conditional(holds, *ends)
                    waiting += reversed(then if holds.value else otherwise)
                case _:
                    raise UnwritableError("a guard whose function calls another as a statement")
        return FALSE

    def _assign(self, assign: Assign, known: Values) -> Values:
        variable = assign.target.variable
        if variable not in known or variable.storage is Storage.REFERENCE:
            raise UnwritableError("a guard whose function stores through a reference")
        cells = list(known[variable])
        for target, source in zip(elements(assign.target), elements(assign.value), strict=True):
            assert isinstance(target, Ref)
            value = self._value(Binary(assign.op, target, source) if assign.op else source, known)
            position = offset([self._value(each, known) for each in target.indices], variable.shape)
            for index in range(len(cells)):
                is_here = build.binary("==", position, Const(index))
                cells[index] = conditional(is_here, value, cells[index])
        return {**known, variable: tuple(cells)}
