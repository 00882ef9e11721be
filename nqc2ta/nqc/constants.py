"""What an expression is worth at compile time, in nqc's 32-bit arithmetic."""

import operator
from collections.abc import Callable, Mapping
from typing import NamedTuple

from checker.source import error
from nqc2ta.nqc.tree import (
    Address,
    Expression,
    Number,
    Operation,
    Reading,
    Symbol,
    TaskId,
    Use,
    blame,
)
from nqc2ta.rcx.opcodes import OperandSource


class Place(NamedTuple):
    """An operand. `via_temporary` marks an index that is held in a temporary variable."""

    source: int
    value: int
    via_temporary: bool = False


def wrap(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def unpack(value: int) -> Place:
    """The operand that `@value` names."""
    return Place(value >> 16 & 0xFF, value & 0xFFFF)


def literal_value(text: str) -> int:
    """Leading zeros do not mean octal, and a number that is too large overflows as in nqc."""
    if text[:2].lower() == "0x":
        return wrap(min(int(text, 16), 2**63 - 1), 32)
    value = float(text)
    return int(value) if value < 2**31 else -(2**31)


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


_ARITHMETIC: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda left, right: left - _quotient(left, right) * right,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "~": operator.invert,
    "!": operator.not_,
    "abs": abs,
    "sign": lambda value: (value > 0) - (value < 0),
}

# The operands that an event can watch, in the firmware's numbering.
_EVENT_SOURCES = [
    *(Place(OperandSource.SENSOR_VALUE, port) for port in range(3)),
    *(Place(OperandSource.TIMER, timer) for timer in range(4)),
    Place(OperandSource.MESSAGE, 0),
    *(Place(OperandSource.COUNTER, counter) for counter in range(3)),
]


class Evaluator:
    """`slots` has the variables that have storage so far. Directives compute in 64 bits."""

    def __init__(
        self, slots: Mapping[Symbol, int], task_id: int | None = None, bits: int = 32
    ) -> None:
        self._slots = slots
        self._task_id = task_id
        self._bits = bits
        self._known: dict[Operation, int | None] = {}

    def value(self, expression: Expression) -> int | None:
        """None if it is known only when the program runs."""
        match expression:
            case Number():
                return expression.value
            case Operation():
                if expression not in self._known:
                    value = self._compute(expression)
                    self._known[expression] = None if value is None else wrap(value, self._bits)
                return self._known[expression]
            case Address():
                if expression.symbol not in self._slots:
                    message = f"the address of '{expression.symbol.name}' is not yet known here"
                    raise error(expression.span, message)
                return self._slots[expression.symbol] + expression.offset
            case TaskId():
                return self._task_id
        return None

    def required(self, expression: Expression, what: str) -> int:
        value = self.value(expression)
        if value is None:
            raise error(blame(expression), f"{what} must be a constant")
        return value

    def fixed_place(self, expression: Expression) -> Place | None:
        """The operand, if it is a constant or a reading that takes no code to reach."""
        if (value := self.value(expression)) is not None:
            return Place(OperandSource.CONSTANT, value & 0xFFFF)
        match expression:
            case Reading():
                return Place(expression.source, expression.index)
            case Operation(operator="@", operands=[packed]):
                value = self.value(packed)
                return None if value is None else unpack(value)
        return None

    def slot(self, variable: Use | Address) -> int:
        symbol = variable.symbol
        slot = self._slots.get(symbol, symbol.fixed_slot)
        if slot is None:
            message = f"'{symbol.name}' has no storage, since its declaration is never reached"
            raise error(variable.span, message)
        return slot

    def _compute(self, operation: Operation) -> int | None:
        name, operands = operation.operator, operation.operands
        match name:
            case "&&" | "||":
                # Either side can decide, even if the other has an effect.
                deciding = name == "||"
                sides = [self.value(operand) for operand in operands]
                if any(side is not None and bool(side) == deciding for side in sides):
                    return deciding
                return None if None in sides else not deciding
            case "?:":
                condition = self.value(operands[0])
                return None if condition is None else self.value(operands[1 if condition else 2])
            case "__type":
                is_constant = self.value(operands[0]) is not None
                return OperandSource.CONSTANT if is_constant else OperandSource.VARIABLE
            case "__sensor":
                place = self.fixed_place(operands[0])
                if place and place.source in (OperandSource.CONSTANT, OperandSource.SENSOR_VALUE):
                    return place.value & 0xFF
                raise error(blame(operation), "expected a sensor or its number, 0 to 2")
            case "__event_src":
                place = self.fixed_place(operands[0])
                if place is not None and place in _EVENT_SOURCES:
                    return _EVENT_SOURCES.index(place)
                message = "an event can watch only a sensor, a timer, a counter or Message()"
                raise error(blame(operation), message)
        return self._arithmetic(operation) if name in _ARITHMETIC else None

    def _arithmetic(self, operation: Operation) -> int | None:
        values = []
        for operand in operation.operands:
            if (value := self.value(operand)) is None:
                return None
            values.append(value)
        if operation.operator in ("/", "%") and values[1] == 0:
            raise error(blame(operation), "division by zero in a constant")
        if operation.operator in ("<<", ">>"):
            values[1] %= self._bits  # as the processor that runs nqc does
        return _ARITHMETIC[operation.operator](*values)
