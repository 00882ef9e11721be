"""Runs guards and updates on intervals, to learn what they may store and what may go wrong."""

from collections.abc import Callable

from checker.engine.kernels.dbm import MAX_CONSTANT
from checker.model import expressions as ex
from checker.model.build import OPPOSITE
from checker.model.expressions import Block, Const, Expr, Ref, Storage, Variable
from checker.model.ranges import ANY, Interval, Ranges, combined, hull
from checker.reduce.effects import effects_of
from checker.reduce.values.stores import Cell, Store, join

_MIRRORED = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}
_STEPS_FOR_A_TEST = 20_000
_MOST_TURNS = 1_000_000  # of nested counted loops; the engine gives up on a far longer one


class OutOfSteps(Exception):
    """Calls and loops are nested too deeply to follow them all."""


def can_skip(expr: Expr, ranges: Ranges | None = None) -> bool:
    """Whether evaluating it surely has no effect and raises no error."""
    machine = Interpreter(_STEPS_FOR_A_TEST)
    try:
        machine.split(expr, Store(ranges or {}))
    except OutOfSteps:
        return False
    return not machine.faults and not effects_of(expr).writes


class Interpreter:
    """Its methods change the store that they are given, or return the one to go on with.

    `risky` has the `id` of each statement during which an error may be raised or a loop not end.
    `landmarks` are numbers met on the way, at which a growing range may well come to rest.
    """

    def __init__(self, steps: int) -> None:
        self.stored: dict[Variable, Interval] = {}
        self.risky: set[int] = set()
        self.landmarks: set[int] = set()
        self.faults = 0
        self._steps = steps
        self._writes = 0
        self._turns = 1
        self._aliases: dict[Variable, tuple[Cell, bool]] = {}
        self._returns: list[tuple[Store, Interval]] = []

    def run(self, block: Block, store: Store | None) -> Store | None:
        for statement in block:
            if store is None:
                break
            faults = self.faults
            store = self._statement(statement, store)
            if self.faults > faults:
                self.risky.add(id(statement))
        return store

    def split(self, test: Expr, store: Store | None) -> tuple[Store | None, Store | None]:
        """The stores in which the test holds, and in which it does not."""
        if store is None:
            return None, None
        match test:
            case ex.Unary("!", operand):
                return self.split(operand, store)[::-1]
            case ex.Binary("&&", left, right):
                first, failed = self.split(left, store)
                both, second_failed = self.split(right, first)
                return both, join(failed, second_failed)
            case ex.Binary("||", left, right):
                first, failed = self.split(left, store)
                second, neither = self.split(right, failed)
                return join(first, second), neither
            case ex.Binary(op, left, right) if op in OPPOSITE:
                writes = self._writes
                values = self.value(left, store), self.value(right, store)
                if self._writes > writes:
                    return store, store.copy()
                return (
                    self._compared(left, op, right, values, store.copy()),
                    self._compared(left, OPPOSITE[op], right, values, store),
                )
            case ex.ClockBound(left, right, bound):
                for clock in filter(None, (left, right)):
                    self.index(clock.indices, clock.clock.shape, store)
                self._require(self.value(bound, store), -MAX_CONSTANT, MAX_CONSTANT)
                return store, store.copy()
            case ex.At() | ex.Deadlock():
                return store, store.copy()
        return self.split(ex.Binary("!=", test, ex.FALSE), store)

    def value(self, expr: Expr, store: Store) -> Interval:
        self._steps -= 1
        if self._steps < 0:
            raise OutOfSteps
        match expr:
            case Const(value):
                self.landmarks.update((value - 1, value, value + 1))
                return value, value
            case Ref():
                values = store.read(self._cell(expr, store))
                self.landmarks.update(values)
                return values
            case ex.Unary("-" | "~" as sign, operand):
                base = 0 if sign == "-" else -1
                return self._calculate("-", (base, base), self.value(operand, store))
            case ex.Binary(op, left, right) if op not in OPPOSITE and op not in ("&&", "||"):
                return self._calculate(op, self.value(left, store), self.value(right, store))
            case ex.Assign():
                return self._assign(expr, store)
            case ex.Call():
                return self._call(expr, store)
            case ex.Quantified():
                return self._quantify(expr, store)
            case ex.Conditional():
                choice = expr
            case _:
                choice = ex.Conditional(expr, ex.TRUE, ex.FALSE)
        sides = zip(
            self.split(choice.condition, store), (choice.then, choice.otherwise), strict=True
        )
        return _merge([(side, self.value(part, side)) for side, part in sides if side], store)

    def _statement(self, statement: ex.Statement, store: Store) -> Store | None:
        match statement:
            case ex.Reset(clock, value):
                self.index(clock.indices, clock.clock.shape, store)
                self._require(self.value(value, store), 0, MAX_CONSTANT)
            case ex.If(condition, then, otherwise):
                holds, fails = self.split(condition, store)
                return join(self.run(then, holds), self.run(otherwise, fails))
            case ex.While(condition, body, test_first):
                self.faults += 1
                start = store if test_first else self.run(body, store)
                head = start and _loop(start, lambda s: self.run(body, self.split(condition, s)[0]))
                return self.split(condition, head)[1]
            case ex.ForEach(variable, body):
                return self._count(variable, store, lambda turn: self.run(body, turn))
            case ex.Return(value):
                self._returns.append((store, self.value(value or ex.FALSE, store)))
                return None
            case _:
                self.value(statement, store)
        return store

    def _count(
        self, variable: Variable, store: Store, body: Callable[[Store], Store | None]
    ) -> Store:
        def turn(start: Store) -> Store | None:
            start.write((variable, ()), (variable.low, variable.high))
            return body(start)

        outer = self._turns
        self._turns *= variable.high - variable.low + 1
        self.faults += self._turns > _MOST_TURNS
        head = _loop(store, turn)
        self._turns = outer
        return head

    def _quantify(self, expr: ex.Quantified, store: Store) -> Interval:
        terms = 0, 0

        def evaluate(turn: Store) -> Store:
            nonlocal terms
            terms = hull(terms, self.value(expr.body, turn))
            return turn

        store.cells = self._count(expr.variable, store, evaluate).cells
        count = expr.variable.high - expr.variable.low + 1
        return self._calculate("*", terms, (count, count)) if expr.kind == "sum" else (0, 1)

    def _calculate(self, op: str, left: Interval, right: Interval) -> Interval:
        if op in ("/", "%"):
            self.faults += right[0] <= 0 <= right[1]
        elif op in ("<<", ">>"):
            self._require(right, 0, 31)
            self.faults += op == "<<" and left[0] < 0
        return self._require(combined(op, left, right), *ANY)

    def _require(self, values: Interval, low: int, high: int) -> Interval:
        """What is left of the values where no error is raised."""
        self.faults += values[0] < low or values[1] > high
        return min(max(values[0], low), high), max(min(values[1], high), low)

    def index(self, indices: tuple[Expr, ...], shape: tuple[int, ...], store: Store) -> None:
        for index, length in zip(indices, shape, strict=False):
            self._require(self.value(index, store), 0, length - 1)

    def _cell(self, ref: Ref, store: Store) -> Cell:
        self.index(ref.indices, ref.variable.shape, store)
        return self._named(ref)

    def _behind(self, variable: Variable) -> tuple[Cell, bool]:
        """What a reference parameter stands for, and whether its indices are known."""
        return self._aliases.get(variable, ((variable, ()), True))

    def _named(self, ref: Ref) -> Cell:
        (variable, first), exact = self._behind(ref.variable)
        indices = first + ref.indices
        exact = exact and len(indices) == len(variable.shape) and all(map(_is_simple, indices))
        return variable, indices if exact else ()

    def _assign(self, assign: ex.Assign, store: Store) -> Interval:
        cell, writes = self._cell(assign.target, store), self._writes
        values = self.value(assign.value, store)
        cell = cell if self._writes == writes else (cell[0], ())
        old = store.read(cell)
        values = self._calculate(assign.op, old, values) if assign.op else values
        values = self._store(cell, values, store)
        return old if assign.yields_old else values

    def _store(self, cell: Cell, values: Interval, store: Store) -> Interval:
        variable = cell[0]
        values = self._require(values, variable.low, variable.high)
        store.write(cell, values)
        self.stored[variable] = hull(self.stored.get(variable, values), values)
        self._writes += 1
        return values

    def _call(self, call: ex.Call, store: Store) -> Interval:
        function = call.function
        arguments = [self.value(argument, store) for argument in call.arguments]
        for parameter, argument, values in zip(
            function.parameters, call.arguments, arguments, strict=True
        ):
            self._aliases.pop(parameter, None)
            if parameter.storage is not Storage.REFERENCE:
                self._store((parameter, ()), values, store)
            elif isinstance(argument, Ref):
                (variable, first), exact = self._behind(argument.variable)
                exact = exact and all(isinstance(index, Const) for index in argument.indices)
                self._aliases[parameter] = (variable, first + argument.indices), exact
            else:
                store.write((parameter, ()), values)
        outer, self._returns = self._returns, []
        end = self.run(function.body, store.copy())
        ends, self._returns = self._returns, outer
        ends += [(end, function.result or (0, 0))] if end else []
        return self._require(_merge(ends, store), *(function.result or ANY))

    def _compared(
        self, left: Expr, op: str, right: Expr, values: tuple[Interval, Interval], store: Store
    ) -> Store | None:
        narrowed = _meeting(values[0], op, values[1]), _meeting(values[1], _MIRRORED[op], values[0])
        for side, (low, high) in zip((left, right), narrowed, strict=True):
            if low > high:
                return None
            match side:
                case ex.Binary("+" | "-" as sign, inner, Const(amount)):
                    shift = amount if sign == "+" else -amount
                    side, low, high = inner, low - shift, high - shift
            if isinstance(side, Ref) and _is_single(cell := self._named(side)):
                store.cells[cell] = low, high
        return store


def _meeting(own: Interval, op: str, other: Interval) -> Interval:
    """The part of `own` that can be `op` some value of `other`. It may be empty."""
    low, high = own
    if op == "!=":
        return low + (other == (low, low)), high - (other == (high, high))
    if op in ("<", "<=", "=="):
        high = min(high, other[1] - (op == "<"))
    if op in (">", ">=", "=="):
        low = max(low, other[0] + (op == ">"))
    return low, high


def _is_single(cell: Cell) -> bool:
    return bool(cell[1]) or not cell[0].shape


def _is_simple(index: Expr) -> bool:
    """Whether it has the same value until a variable that it names is assigned."""
    found = effects_of(index)
    aliased = (isinstance(v, Variable) and v.storage is Storage.REFERENCE for v in found.reads)
    return not (found.writes or found.calls or any(aliased))


def _loop(store: Store, turn: Callable[[Store], Store | None]) -> Store:
    """What holds after any number of turns."""
    while (after := turn(store.copy())) and (wider := store.widened(after)):
        store = wider
    return store


def _merge(ends: list[tuple[Store, Interval]], store: Store) -> Interval:
    """Makes the store the join of some ways to a value."""
    if not ends:
        return 0, 0
    merged, values = ends[0]
    for other, more in ends[1:]:
        merged, values = merged.joined(other), hull(values, more)
    store.cells = merged.cells
    return values
