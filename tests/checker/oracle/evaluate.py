"""Expressions and statements, interpreted directly."""

import math
import operator

from checker.model import expressions as e


class RunError(Exception):
    """A bad index or a division by zero."""


class OutOfRange(RunError):
    pass


class _Returned(Exception):
    pass


def _divide(left, right):
    if right == 0:
        raise RunError("division by zero")
    return math.trunc(left / right)


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - right * _divide(left, right),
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
    "min": min,
    "max": max,
}
UNARY = {"-": operator.neg, "!": operator.not_, "~": operator.invert}
QUANTIFIERS = {"forall": all, "exists": any, "sum": sum}


def initial_values(variable):
    return list(variable.initial or [0] * variable.size)


def values_of(variable):
    return range(variable.low, variable.high + 1)


class Evaluator:
    """Works on a copy of one state. `resets` collects what the clocks were set to."""

    def __init__(self, semantics, state, deadlocked=None):
        self.semantics = semantics
        self.locations = state.locations
        self.values = list(state.values)
        self.clocks = list(state.clocks)
        self.deadlocked = deadlocked
        self.resets = {}
        self.others = {}  # variables outside the state, each as (cells, offset)

    def bind(self, bindings):
        self.others.update({variable: ([value], 0) for variable, value in bindings})
        return self

    def value(self, node):
        match node:
            case e.Const():
                return node.value
            case e.Binary("&&"):
                return bool(self.value(node.left) and self.value(node.right))
            case e.Binary("||"):
                return bool(self.value(node.left) or self.value(node.right))
            case e.Binary():
                return OPERATORS[node.op](self.value(node.left), self.value(node.right))
            case e.ClockBound():
                difference = self._clock(node.left) - self._clock(node.right)
                bound = self.value(node.bound) * self.semantics.scale
                return difference < bound if node.strict else difference <= bound
            case e.Ref():
                cells, start = self._place(node)
                rest = node.variable.shape[len(node.indices) :]
                return cells[start : start + math.prod(rest)] if rest else cells[start]
            case e.At():
                return self.locations[self.semantics.numbers[node.process]] == node.location
            case e.Unary():
                return UNARY[node.op](self.value(node.operand))
            case e.Conditional():
                return self.value(node.then if self.value(node.condition) else node.otherwise)
            case e.Assign():
                return self._assign(node)
            case e.Call():
                return self._call(node)
            case e.Quantified(kind, variable, body):
                each = (self.bind([(variable, v)]).value(body) for v in values_of(variable))
                return QUANTIFIERS[kind](each)
            case e.Deadlock():
                return self.deadlocked()
        raise NotImplementedError(node)

    def run(self, block):
        for statement in block:
            match statement:
                case e.Reset(clock, value):
                    number = self.clock_number(clock)
                    self.resets[number] = self.value(value)
                    self.clocks[number] = self.resets[number] * self.semantics.scale
                case e.If(condition, then, otherwise):
                    self.run(then if self.value(condition) else otherwise)
                case e.While(condition, body, test_first):
                    self.run(() if test_first else body)
                    while self.value(condition):
                        self.run(body)
                case e.ForEach(variable, body):
                    for value in values_of(variable):
                        self.bind([(variable, value)]).run(body)
                case e.Return(value):
                    raise _Returned(value and self.value(value))
                case _:
                    self.value(statement)

    def element(self, shape, indices):
        """The row-major position of an element, or of the start of a sub-array."""
        position = 0
        for axis, index in enumerate(map(self.value, indices)):
            if not 0 <= index < shape[axis]:
                raise RunError("bad index")
            position += index * math.prod(shape[axis + 1 :])
        return position

    def clock_number(self, ref):
        return self.semantics.offsets[ref.clock] + self.element(ref.clock.shape, ref.indices)

    def _clock(self, ref):
        return 0 if ref is None else self.clocks[self.clock_number(ref)]

    def _place(self, ref):
        variable = ref.variable
        if variable.storage is e.Storage.STATE:
            cells, start = self.values, self.semantics.offsets[variable]
        else:
            cells, start = self.others.setdefault(variable, (initial_values(variable), 0))
        return cells, start + self.element(variable.shape, ref.indices)

    def _assign(self, node):
        cells, start = self._place(node.target)
        new = self.value(node.value)
        old = cells[start]
        if node.op:
            new = OPERATORS[node.op](old, new)
        stored = _checked(new, node.target.variable.low, node.target.variable.high)
        cells[start : start + len(stored)] = stored
        return old if node.yields_old else new

    def _call(self, node):
        function = node.function
        self.others |= {
            parameter: self._place(argument)
            if parameter.storage is e.Storage.REFERENCE
            else (_checked(self.value(argument), parameter.low, parameter.high), 0)
            for parameter, argument in zip(function.parameters, node.arguments, strict=True)
        }
        try:
            self.run(function.body)
        except _Returned as returned:
            if function.result:
                return _checked(returned.args[0], *function.result)[0]
        return None


def _checked(value, low, high):
    """A number or an array as a list of cells."""
    cells = value if isinstance(value, list) else [int(value)]
    if not all(low <= cell <= high for cell in cells):
        raise OutOfRange("out of range")
    return cells
