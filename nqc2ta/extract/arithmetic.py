"""The firmware's 16-bit arithmetic and comparisons. On constants they fold to a constant."""

from collections.abc import Callable

from checker.model.expressions import Expr
from nqc2ta.extract.terms import Term, choose, expr, op
from nqc2ta.rcx.opcodes import Opcode, Relation

WORD = range(-32768, 32768)
BYTE = range(256)


def wrap(value: Term) -> Expr:
    return op(op(op(value, "+", 32768), "&", 65535), "-", 32768)


# The variable's new value, from its old one and the operand.
ARITHMETIC: dict[Opcode, Callable[[Term, Term], Expr]] = {
    Opcode.SET_VARIABLE: lambda _, value: expr(value),
    Opcode.ADD: lambda old, value: wrap(op(old, "+", value)),
    Opcode.SUBTRACT: lambda old, value: wrap(op(old, "-", value)),
    Opcode.MULTIPLY: lambda old, value: wrap(op(old, "*", value)),
    Opcode.DIVIDE: lambda old, value: choose(op(value, "==", 0), old, wrap(op(old, "/", value))),
    Opcode.SIGN: lambda _, value: choose(op(value, "<", 0), -1, op(value, "min", 1)),
    Opcode.ABSOLUTE: lambda _, value: op(op(value, "max", op(0, "-", value)), "min", WORD[-1]),
    Opcode.AND: lambda old, value: op(old, "&", value),
    Opcode.OR: lambda old, value: op(old, "|", value),
    Opcode.DECREMENT_AND_JUMP: lambda old, value: wrap(op(old, "-", value)),
}
IGNORES_OLD_VALUE = {Opcode.SET_VARIABLE, Opcode.SIGN, Opcode.ABSOLUTE}

RELATIONS: dict[int, str] = {
    Relation.LESS_OR_EQUAL: "<=",
    Relation.GREATER_OR_EQUAL: ">=",
    Relation.NOT_EQUAL: "!=",
    Relation.EQUAL: "==",
}
