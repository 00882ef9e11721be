"""Translates expressions and statements into programs for the register machine."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from checker.engine.kernels import machine as op
from checker.engine.kernels.layout import INSTRUCTION
from checker.engine.kernels.struct import Array
from checker.engine.memory import Memory
from checker.engine.quickening import REFUSAL, quickened
from checker.model import expressions as ex
from checker.model.build import OPPOSITE
from checker.model.expressions import Block, Const, Expr, Ref, Storage
from checker.model.network import Sync
from checker.model.ranges import interval
from checker.model.walk import has_clocks, walk
from checker.source import Span

_ARITHMETIC = {
    "+": op.ADD,
    "-": op.SUBTRACT,
    "*": op.MULTIPLY,
    "/": op.DIVIDE,
    "%": op.REMAINDER,
    "&": op.AND,
    "|": op.OR,
    "^": op.XOR,
    "<<": op.SHIFT_LEFT,
    ">>": op.SHIFT_RIGHT,
    "min": op.MIN,
    "max": op.MAX,
}
_JUMPS = {"<": op.IF_LESS, "<=": op.IF_AT_MOST, "==": op.IF_EQUAL, "!=": op.IF_UNEQUAL}
_MIRRORED = {">": "<", ">=": "<="}

Address = tuple[int, int]  # a cell, and the cell that holds how far after it to look


class Assembler:
    """Each public method returns where its program starts. Equal programs are shared."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.spans: list[Span | None] = [None, None]
        self.subjects: dict[int, str] = {}  # the array that a CHECK protects
        self.result = memory.reserve()
        self._code = [(op.REFUSE, 0, 0, 0), (op.ACCEPT, 0, 0, 0)]
        self._labels = [op.NEVER]
        self._programs: dict[object, int] = {}
        self._entries: dict[ex.Function, tuple[int, int, int]] = {}
        self._unfinished: list[ex.Function] = []
        self._function: ex.Function | None = None
        self._span: Span | None = None
        self._temporaries: list[int] = []
        self._used = 0

    def guard(self, condition: Expr, span: Span, then: Expr | None = None) -> int:
        """Accepts if the condition holds as far as data goes, leaving `then` in `self.result`."""
        if condition == ex.TRUE and then is None:
            return op.ALWAYS

        def body() -> None:
            self._require(condition)
            if then is not None:
                self._emit(op.COPY, self.result, self._value(then))

        return self._program((condition, then), span, body)

    def update(self, block: Block, span: Span, puts: tuple[ex.At, ...] = ()) -> int:
        def body() -> None:
            self._block(block)
            for at in puts:
                cell, value = self.memory.location(at.process, at.location)
                self._emit(op.STORE, cell, self.memory.constant(0), self.memory.constant(value))

        return self._program((block, puts), span, body) if block or puts else op.ALWAYS

    def clock_number(self, clock: ex.ClockRef, span: Span) -> int:
        """Leaves the number in `self.result`."""
        return self._program(
            clock, span, lambda: self._emit(op.COPY, self.result, self._clock(clock))
        )

    def port_guard(self, condition: Expr, span: Span, first_port: int, sync: Sync) -> int:
        """A guard that leaves the port of an element of a channel array in `self.result`."""

        def body() -> None:
            self._require(condition)
            fixed, rest = self._offset(sync.channel.name, sync.channel.shape, sync.indices)
            self._emit(op.ADD, self.result, self.memory.constant(first_port + fixed), rest)

        return self._program((condition, sync), span, body)

    def finish(self) -> Array:
        while self._unfinished:
            function = self._function = self._unfinished.pop()
            label, way_back, _ = self._entries[function]
            self._span, self._temporaries = function.span, []
            self._place(label)
            self._block(function.body)
            self._emit(op.RETURN, way_back)
        code = np.array(self._code, INSTRUCTION)
        jumps = (code["op"] >= op.IF_LESS) & (code["op"] <= op.CALL)
        code["a"][jumps] = np.array(self._labels)[code["a"][jumps]]
        return code

    def function_at(self, instruction: int) -> ex.Function | None:
        """Functions come after all else in the code."""
        starts = {self._labels[label]: each for each, (label, _, _) in self._entries.items()}
        return starts.get(max((start for start in starts if start <= instruction), default=0))

    def _program(self, key: object, span: Span, body: Callable[[], None]) -> int:
        start = self._programs.setdefault((key, span.source.name, span.line), len(self._code))
        if start == len(self._code):
            self._span, self._used = span, 0
            body()
            self._emit(op.ACCEPT)
            at = start
            while quick := quickened(*self._code[at], self.memory):
                self._code[at], at = quick, at + 1
        return start

    def _emit(self, opcode: int, a: int = 0, b: int = 0, c: int = 0) -> None:
        self._code.append((opcode, a, b, c))
        self.spans.append(self._span)

    def _label(self) -> int:
        self._labels.append(0)
        return len(self._labels) - 1

    def _place(self, label: int) -> None:
        self._labels[label] = len(self._code)

    def _temporary(self) -> int:
        if self._used == len(self._temporaries):
            self._temporaries.append(self.memory.reserve())
        self._used += 1
        return self._temporaries[self._used - 1]

    def _computed(self, opcode: int, left: int, right: int = 0) -> int:
        cell = self._temporary()
        self._emit(opcode, cell, left, right)
        return cell

    @contextmanager
    def _loop(self, counter: int, low: int, high: int) -> Iterator[None]:
        top, end = self._label(), self._label()
        self._emit(op.COPY, counter, self.memory.constant(low))
        self._place(top)
        yield
        self._emit(op.IF_AT_MOST, end, self.memory.constant(high), counter)
        self._emit(op.ADD, counter, counter, self.memory.constant(1))
        self._emit(op.REPEAT, top)
        self._place(end)

    def _block(self, block: Block) -> None:
        for statement in block:
            self._used = 0
            self._statement(statement)

    def _statement(self, statement: ex.Statement) -> None:
        match statement:
            case ex.Reset(clock, value):
                self._emit(op.RESET, self._clock(clock), self._value(value))
            case ex.If(condition, then, ()):
                end = self._label()
                self._jump(condition, False, end)
                self._block(then)
                self._place(end)
            case ex.If(condition, then, otherwise):
                self._choose(condition, lambda: self._block(then), lambda: self._block(otherwise))
            case ex.While(condition, body, test_first):
                top, end = self._label(), self._label()
                self._place(top)
                self._block(() if test_first else body)
                self._jump(condition, False, end)
                self._block(body if test_first else ())
                self._emit(op.REPEAT, top)
                self._place(end)
            case ex.ForEach(variable, body):
                with self._loop(self.memory.cell(variable), variable.low, variable.high):
                    self._block(body)
            case ex.Return(value):
                assert self._function is not None
                _, way_back, result = self._entries[self._function]
                if value is not None:
                    self._emit(op.STORE, result, self.memory.constant(0), self._value(value))
                self._emit(op.RETURN, way_back)
            case _:
                self._value(statement)

    def _choose(self, test: Expr, then: Callable[[], None], otherwise: Callable[[], None]) -> None:
        other, end = self._label(), self._label()
        self._jump(test, False, other)
        then()
        self._emit(op.JUMP, end)
        self._place(other)
        otherwise()
        self._place(end)

    def _require(self, condition: Expr) -> None:
        match condition:
            case ex.ClockBound(left, right, bound, strict):
                cells = self._clock(left), self._clock(right), self._value(bound)
                self._emit(op.BELOW if strict else op.AT_MOST, *cells)
            case ex.Binary("&&", first, second):
                self._require(first)
                self._require(second)
            case ex.Binary("||", first, second) if has_clocks(condition):
                escape, timed = (second, first) if has_clocks(first) else (first, second)
                end = self._label()
                self._jump(escape, True, end)
                self._require(timed)
                self._place(end)
            case _:
                self._jump(condition, False, REFUSAL)

    def _jump(self, condition: Expr, truth: bool, label: int) -> None:
        """Jumps if the condition has this truth."""
        match condition:
            case Const(value):
                if bool(value) == truth:
                    self._emit(op.JUMP, label)
            case ex.Unary("!", operand):
                self._jump(operand, not truth, label)
            case ex.At(process, location):
                cell, value = self.memory.location(process, location)
                self._emit(
                    _JUMPS["==" if truth else "!="], label, cell, self.memory.constant(value)
                )
            case ex.Binary("&&" | "||" as junction, first, second):
                decisive, end = junction == "||", self._label()
                self._jump(first, decisive, label if truth == decisive else end)
                self._jump(second, truth, label)
                self._place(end)
            case ex.Binary("==" | "!=" as test, Ref() as first, Ref() as second) if _size(first):
                self._compare_arrays(first, second, (test == "==") == truth, label)
            case ex.Binary(test, first, second) if test in OPPOSITE:
                test = test if truth else OPPOSITE[test]
                cells = self._values((first, second))
                if test in _MIRRORED:
                    test, cells = _MIRRORED[test], cells[::-1]
                self._emit(_JUMPS[test], label, *cells)
            case ex.Quantified("forall" | "exists" as kind, variable, body):
                decisive, end = kind == "exists", self._label()
                with self._loop(self.memory.cell(variable), variable.low, variable.high):
                    self._jump(body, decisive, label if truth == decisive else end)
                self._jump(Const(truth != decisive), True, label)
                self._place(end)
            case _:
                self._jump(ex.Binary("!=", condition, ex.FALSE), truth, label)

    def _compare_arrays(self, first: Ref, second: Ref, if_equal: bool, label: int) -> None:
        end = self._label()
        for one, other in self._elements(_size(first), self._address(first), self._address(second)):
            self._emit(
                op.IF_UNEQUAL, end if if_equal else label, self._load(one), self._load(other)
            )
        self._jump(Const(if_equal), True, label)
        self._place(end)

    def _elements(self, size: int, *arrays: Address) -> Iterator[list[Address]]:
        """Yields once, inside a loop over the elements."""
        counter = self._temporary()
        with self._loop(counter, 0, size - 1):
            yield [(cell, self._computed(op.ADD, offset, counter)) for cell, offset in arrays]

    def _values(self, operands: Iterable[Expr]) -> list[int]:
        """Left to right, so a variable is copied before a later operand can change it."""
        cells: list[int] = []
        for operand in operands:
            if cells and _has_effects(operand):
                cells = [self._computed(op.COPY, cell) for cell in cells]
            cells.append(self._value(operand))
        return cells

    def _value(self, expr: Expr) -> int:
        match expr:
            case Const(value):
                return self.memory.constant(value)
            case Ref():
                return self._load(self._address(expr))
            case ex.Unary("-" | "~" as sign, operand):
                return self._value(ex.Binary("-", Const(0 if sign == "-" else -1), operand))
            case ex.Binary(symbol, first, second) if symbol in _ARITHMETIC:
                return self._computed(_ARITHMETIC[symbol], *self._values((first, second)))
            case ex.Conditional(condition, then, otherwise):
                cell = self._temporary()
                self._choose(
                    condition,
                    lambda: self._emit(op.COPY, cell, self._value(then)),
                    lambda: self._emit(op.COPY, cell, self._value(otherwise)),
                )
                return cell
            case ex.Assign():
                return self._assign(expr)
            case ex.Call():
                return self._call(expr)
            case ex.Quantified("sum", variable, body):
                total = self._computed(op.COPY, self.memory.constant(0))
                with self._loop(self.memory.cell(variable), variable.low, variable.high):
                    self._emit(op.ADD, total, total, self._value(body))
                return total
            case ex.ClockBound() | ex.Deadlock():
                raise ValueError(f"{expr} has no value as a number")
        return self._value(ex.Conditional(expr, ex.TRUE, ex.FALSE))

    def _assign(self, assign: ex.Assign) -> int:
        cell, offset = self._address(assign.target)
        if _size(assign.target):
            assert isinstance(assign.value, Ref)
            self._copy_array(_size(assign.target), (cell, offset), self._address(assign.value))
            return self.memory.constant(0)
        if offset != self.memory.constant(0) and _has_effects(assign.value):
            offset = self._computed(op.COPY, offset)
        value = old = self._value(assign.value)
        if assign.op:
            old = self._load((cell, offset))
            old = self._computed(op.COPY, old) if assign.yields_old else old
            value = self._computed(_ARITHMETIC[assign.op], old, value)
        self._emit(op.STORE, cell, offset, value)
        return old if assign.yields_old else value

    def _copy_array(self, size: int, target: Address, source: Address) -> None:
        for to, start in self._elements(size, target, source):
            self._emit(op.STORE, *to, self._load(start))

    def _call(self, call: ex.Call) -> int:
        function = call.function
        if function not in self._entries:
            result = self.memory.reserve(f"the result of {function.name}", function.result)
            self._entries[function] = self._label(), self.memory.reserve(), result
            self._unfinished.append(function)
        passed = list(zip(function.parameters, call.arguments, strict=True))
        nested = any(map(_has_effects, call.arguments))
        cells = []
        for parameter, argument in passed:
            if parameter.storage is Storage.REFERENCE or parameter.shape:
                cells.append(self._pointer(argument))
            else:
                cell = self._value(argument)
                cells.append(self._computed(op.COPY, cell) if nested else cell)
        for (parameter, _), cell in zip(passed, cells, strict=True):
            target = self.memory.cell(parameter), self.memory.constant(0)
            if parameter.storage is Storage.REFERENCE:
                self._emit(op.COPY, target[0], cell)
            elif parameter.shape:
                self._copy_array(parameter.size, target, (0, cell))
            else:
                self._emit(op.STORE, *target, cell)
        label, way_back, result = self._entries[function]
        self._emit(op.CALL, label, way_back)
        return self._computed(op.COPY, result) if function.result else result

    def _pointer(self, argument: Expr) -> int:
        if isinstance(argument, Ref):
            cell, offset = self._address(argument)
        else:  # a value given for a constant reference
            cell, offset = self._computed(op.COPY, self._value(argument)), self.memory.constant(0)
        return self._computed(op.ADD, self.memory.constant(cell), offset)

    def _load(self, address: Address) -> int:
        cell, offset = address
        return cell if offset == self.memory.constant(0) else self._computed(op.LOAD, cell, offset)

    def _address(self, ref: Ref) -> Address:
        variable = ref.variable
        first = self.memory.cell(variable)
        cell, offset = self._offset(variable.name, variable.shape, ref.indices)
        if variable.storage is not Storage.REFERENCE:
            return first + cell, offset
        plain = offset == self.memory.constant(0)
        return cell, first if plain else self._computed(op.ADD, first, offset)

    def _clock(self, ref: ex.ClockRef | None) -> int:
        if ref is None:
            return self.memory.constant(0)
        number, offset = self._offset(ref.clock.name, ref.clock.shape, ref.indices)
        first = self.memory.constant(self.memory.clocks[ref.clock] + number)
        return first if offset == self.memory.constant(0) else self._computed(op.ADD, first, offset)

    def _offset(self, name: str, shape: tuple[int, ...], indices: tuple[Expr, ...]) -> Address:
        """How far into an array an element lies: a fixed part, and a cell that holds the rest."""
        fixed, rest = 0, self.memory.constant(0)
        for axis, index in enumerate(indices):
            stride = math.prod(shape[axis + 1 :])
            if isinstance(index, Const) and 0 <= index.value < shape[axis]:
                fixed += index.value * stride
                continue
            cell = self._value(index)
            low, high = interval(index, {})
            if low < 0 or high >= shape[axis]:
                self.subjects[len(self._code)] = name
                self._emit(op.CHECK, cell, shape[axis])
            if stride > 1:
                cell = self._computed(op.MULTIPLY, cell, self.memory.constant(stride))
            rest = cell if rest == self.memory.constant(0) else self._computed(op.ADD, rest, cell)
        return fixed, rest


def _size(ref: Ref) -> int:
    """The number of elements of a sub-array, or 0 for a single value."""
    rest = ref.variable.shape[len(ref.indices) :]
    return math.prod(rest) if rest else 0


def _has_effects(expr: Expr) -> bool:
    return not isinstance(expr, Const) and any(
        isinstance(node, ex.Assign | ex.Call) for node in walk(expr)
    )
