"""Expressions and statements, run on terms instead of numbers."""

import math
from collections.abc import Iterable, Mapping, Sequence

from checker.model import expressions as e
from checker.model.build import OPERATIONS
from checker.model.network import Network
from checker.model.ranges import ANY, stores
from checker.model.walk import has_clocks
from checker.parametric import terms, zones
from checker.parametric.constraints import Constraint, Undecided
from checker.parametric.terms import Term, is_constant
from checker.parametric.zones import Difference, Guard

_PLAIN_INT = (-32768, 32767)
_FEW_VALUES = 64
_MOST_REPEATS = 100_000


class RunFault(Undecided):
    """The run goes wrong, as it would in the engine."""


class OutOfRange(RunFault):
    pass


class _Returned(Exception):
    pass


def is_unbounded(variable: e.Variable) -> bool:
    """Whether the model gave it no range."""
    return (variable.low, variable.high) in (_PLAIN_INT, ANY)


def counters_of(network: Network) -> list[e.Variable]:
    """The variables that are computed, and have too many values to take them one by one."""
    computed = {v for v, value in stores(network.processes) if not isinstance(value, e.Const)}
    return [v for v in network.variables if v in computed and v.high - v.low > _FEW_VALUES]


class Layout:
    """Where each variable and clock is. Counters come last, and only they can hold a symbol."""

    def __init__(self, network: Network, unknowns: Mapping[e.Variable, Term]) -> None:
        self.network = network
        self.unknowns = unknowns
        kept = [v for v in network.variables if v.storage is e.Storage.STATE and v not in unknowns]
        self.counters = set(counters_of(network)).intersection(kept)
        self.variables = sorted(kept, key=self.counters.__contains__)
        self.first_counter = sum(v.size for v in kept if v not in self.counters)
        self.cells = _offsets(self.variables, 0) | _offsets(network.clocks, 1)
        self.zone_size = 1 + sum(clock.size for clock in network.clocks)
        self.processes = {process.name: n for n, process in enumerate(network.processes)}

    def first_values(self) -> tuple[Term, ...]:
        return tuple(value for variable in self.variables for value in _first_values(variable))


def _offsets(declared: Iterable[e.Variable | e.Clock], start: int) -> dict[object, int]:
    offsets: dict[object, int] = {}
    for each in declared:
        offsets[each], start = start, start + each.size
    return offsets


def _first_values(variable: e.Variable) -> list[Term]:
    return list(variable.initial or (0,) * variable.size)


class Evaluation:
    """Works on a copy of a discrete state. `resets` collects what clocks are set to."""

    def __init__(
        self, layout: Layout, locations: Sequence[int], values: Sequence[Term], case: Constraint
    ) -> None:
        self.locations, self.values = list(locations), list(values)
        self.resets: dict[int, Term] = {}
        self._layout, self._case = layout, case
        # What is outside the state: where its cells are, and the variable that owns them.
        self._others: dict[e.Variable, tuple[list[Term], int, e.Variable]] = {}

    def bind(self, selected: Iterable[tuple[e.Variable, Term]]) -> "Evaluation":
        self._others.update((variable, ([value], 0, variable)) for variable, value in selected)
        return self

    def guard(self, formula: e.Expr) -> Guard | None:
        """What a guard or invariant asks of the clocks, or None if the data rule it out."""
        match formula:
            case e.ClockBound(left, right, limit, strict):
                bound = zones.bound(self.value(limit), strict)
                return (Difference(self.clock(left), self.clock(right), bound),)
            case e.Binary("&&", left, right):
                first = self.guard(left)
                second = None if first is None else self.guard(right)
                return None if first is None or second is None else first + second
            case e.Binary("||", left, right) if has_clocks(formula):
                plain, timed = (right, left) if has_clocks(left) else (left, right)
                return () if self.truth(plain) else self.guard(timed)
        return () if self.truth(formula) else None

    def truth(self, node: e.Expr) -> bool:
        return self._is_not_zero(self.value(node))

    def number(self, node: e.Expr) -> int:
        return self._case.pinned(self.value(node))

    def value(self, node: e.Expr) -> Term:
        match node:
            case e.Const(value):
                return value
            case e.Ref():
                cells, start, _ = self._place(node)
                return cells[start]
            case e.Binary("&&", left, right):
                return int(self.truth(left) and self.truth(right))
            case e.Binary("||", left, right):
                return int(self.truth(left) or self.truth(right))
            case e.Binary("==" | "!=" as op, left, right):
                pairs = zip(self._elements(left), self._elements(right), strict=True)
                return int(any(self._is_not_zero(a - b) for a, b in pairs) == (op == "!="))
            case e.Binary(op, left, right):
                return self._operate(op, self.value(left), self.value(right))
            case e.At(process, location):
                return int(self.locations[self._layout.processes[process]] == location)
            case e.Unary("!", operand):
                return int(not self.truth(operand))
            case e.Unary(op, operand):
                return -self.value(operand) - (op == "~")
            case e.Conditional(condition, then, otherwise):
                return self.value(then if self.truth(condition) else otherwise)
            case e.Assign():
                return self._assign(node)
            case e.Call():
                return self._call(node)
            case e.Quantified(kind, variable, body):
                each = (self.bind([(variable, n)]) for n in range(variable.low, variable.high + 1))
                if kind == "sum":
                    return sum(bound.value(body) for bound in each)
                return int((all if kind == "forall" else any)(bound.truth(body) for bound in each))
        raise Undecided("a clock cannot be tested here when there are unknowns")

    def run(self, block: e.Block) -> None:
        for statement in block:
            match statement:
                case e.Reset(clock, value):
                    time = self.resets[self.clock(clock)] = self.value(value)
                    if not self._case.holds(time):
                        raise RunFault("a clock is set to a negative value")
                case e.If(condition, then, otherwise):
                    self.run(then if self.truth(condition) else otherwise)
                case e.While():
                    self._repeat(statement)
                case e.ForEach(variable, body):
                    for number in range(variable.low, variable.high + 1):
                        self.bind([(variable, number)]).run(body)
                case e.Return(result):
                    raise _Returned(0 if result is None else self.value(result))
                case _:
                    self.value(statement)

    def clock(self, ref: e.ClockRef | None) -> int:
        if ref is None:
            return 0
        return self._layout.cells[ref.clock] + self.position(ref.clock.shape, ref.indices)

    def position(self, shape: tuple[int, ...], indices: tuple[e.Expr, ...]) -> int:
        """Of an element, or of the start of a sub-array, in row-major order."""
        position = 0
        for axis, index in enumerate(map(self.value, indices)):
            if not self._is_within(index, 0, shape[axis] - 1):
                raise RunFault("an index is outside its array")
            position += self._case.pinned(index) * math.prod(shape[axis + 1 :])
        return position

    def _is_not_zero(self, term: Term) -> bool:
        return not self._is_within(term, 0, 0)

    def _is_within(self, term: Term, low: int, high: int) -> bool:
        return self._case.holds(term - low) and self._case.holds(high - term)

    def _operate(self, op: str, left: Term, right: Term) -> Term:
        case = self._case
        match op:
            case "+" | "-":
                return OPERATIONS[op](left, right)
            case "<" | ">=":
                return int(case.holds(left - right) == (op == ">="))
            case ">" | "<=":
                return int(case.holds(right - left) == (op == "<="))
            case "min" | "max":
                return left if case.is_less(left, right) == (op == "min") else right
            case "*":
                term, factor = (right, left) if is_constant(left) else (left, case.pinned(right))
                return _product(term, factor)
        right = case.pinned(right)
        if op in ("/", "%"):
            if right == 0:
                raise RunFault("division by zero")
            sign = 1 if case.holds(left) else -1
            whole = sign * terms.quotient(sign * left, abs(right))
            return left - whole * abs(right) if op == "%" else whole * (1 if right > 0 else -1)
        if op in ("<<", ">>") and not 0 <= right < 32:
            raise RunFault(f"a shift by {right} bits")
        if op == "<<":
            return _product(left, 1 << right)
        return OPERATIONS[op](case.pinned(left), right)

    def _place(self, ref: e.Ref) -> tuple[list[Term], int, e.Variable]:
        variable = owner = ref.variable
        if variable in self._layout.cells:
            cells, start = self.values, self._layout.cells[variable]
        elif variable in self._layout.unknowns:
            cells, start = [self._layout.unknowns[variable]], 0
        else:
            if variable not in self._others:
                self._others[variable] = _first_values(variable), 0, variable
            cells, start, owner = self._others[variable]
        return cells, start + self.position(variable.shape, ref.indices), owner

    def _elements(self, node: e.Expr) -> list[Term]:
        """Those of a sub-array, or the one value of anything else."""
        if not isinstance(node, e.Ref):
            return [self.value(node)]
        cells, start, _ = self._place(node)
        return cells[start : start + math.prod(node.variable.shape[len(node.indices) :])]

    def _assign(self, node: e.Assign) -> Term:
        cells, start, owner = self._place(node.target)
        new, old = self._elements(node.value), cells[start]
        if node.op:
            new = [self._operate(node.op, old, new[0])]
        cells[start : start + len(new)] = [self._storable(value, owner) for value in new]
        return old if node.yields_old else cells[start]

    def _storable(self, value: Term, variable: e.Variable) -> Term:
        layout = self._layout
        if is_unbounded(variable) and not layout.network.range_errors_disable:
            value = _product(value, 1)
        elif not self._is_within(value, variable.low, variable.high):
            raise OutOfRange(
                f"'{variable.name}' leaves its range {variable.low} to {variable.high}"
            )
        is_plain = variable in layout.cells and variable not in layout.counters
        return self._case.pinned(value) if is_plain else value

    def _repeat(self, loop: e.While) -> None:
        self.run(() if loop.test_first else loop.body)
        for _ in range(_MOST_REPEATS):
            if not self.truth(loop.condition):
                return
            self.run(loop.body)
        raise Undecided(f"a loop is still running after {_MOST_REPEATS:,} turns")

    def _call(self, node: e.Call) -> Term:
        function, passed = node.function, {}
        for formal, argument in zip(function.parameters, node.arguments, strict=True):
            if formal.storage is e.Storage.REFERENCE:
                assert isinstance(argument, e.Ref)
                passed[formal] = self._place(argument)
            else:
                cells = [self._storable(value, formal) for value in self._elements(argument)]
                passed[formal] = cells, 0, formal
        self._others.update(passed)
        try:
            self.run(function.body)
        except _Returned as returned:
            result = e.Variable(f"{function.name}()", *(function.result or ANY))
            return self._storable(returned.args[0], result)
        return 0


def _product(term: Term, factor: int) -> Term:
    if not terms.fits(term, factor):
        raise Undecided("a value has grown too large to reckon with")
    return term * factor
