"""Builds operations, and rewrites those that the brick has no instruction for.

~x  becomes  -1 - x          x ^ y  becomes  (-1 - (x & y)) & (x | y)
"""

from checker.source import InputError, Span, error
from nqc2ta.nqc.constants import Evaluator, unpack
from nqc2ta.nqc.lexer import join
from nqc2ta.nqc.limits import check_nesting
from nqc2ta.nqc.tree import (
    STEPS,
    Address,
    Assign,
    Expression,
    Number,
    Operation,
    Passing,
    Reading,
    Statement,
    Symbol,
    Update,
    Use,
    blame,
)
from nqc2ta.rcx.opcodes import OperandSource

_PLACES = ("[]", "*x", "@", "@@")
_ALWAYS_CONSTANT = ("__sensor", "__type", "__event_src")
_UNARY_ASSIGNMENTS = {"||=": "abs", "+-=": "sign"}
_UPDATES = ("+", "-", "*", "/", "&", "|", "abs", "sign")


def operation(span: Span, operator: str, *operands: Expression) -> Operation:
    depth = 1 + max(each.depth if isinstance(each, Operation) else 0 for each in operands)
    check_nesting(depth, span)
    constant = operator in _ALWAYS_CONSTANT or (
        operator not in _PLACES + STEPS and all(map(is_constant, operands))
    )
    return Operation(span, operator, operands, constant, depth)


def is_constant(expression: Expression) -> bool:
    """Whether it will have a value once the parameters have theirs."""
    match expression:
        case Operation():
            return expression.is_constant
        case Use():
            return expression.symbol.passing is Passing.CONSTANT
    return not isinstance(expression, Reading)


def require_constant(expression: Expression, what: str) -> Expression:
    if not is_constant(expression):
        raise error(blame(expression), f"{what} must be a constant")
    return expression


def is_variable(expression: Expression) -> bool:
    return isinstance(expression, Use) and expression.symbol.is_writable


def binary(left: Expression, operator: str, right: Expression) -> Expression:
    span = join(left.span, right.span)
    if operator in ("<<", ">>"):
        require_constant(right, "the distance of a shift")
    if operator == "^" and not (is_constant(left) and is_constant(right)):
        not_both = prefix(span, "~", operation(span, "&", left, right))
        return operation(span, "&", not_both, operation(span, "|", left, right))
    return operation(span, operator, left, right)


def prefix(span: Span, operator: str, operand: Expression) -> Expression:
    match operator:
        case "-":
            return operation(span, "-", Number(span, 0), operand)
        case "~" if not is_constant(operand):
            return operation(span, "-", Number(span, -1), operand)
        case "++" | "--":
            return step(span, f"{operator}x", operand)
        case "@":
            return _source(span, require_constant(operand, "the operand of '@'"))
    return operation(span, operator, operand)


def step(span: Span, operator: str, operand: Expression) -> Expression:
    if not is_variable(operand):
        message = f"'{operator.strip('x')}' needs a plain variable that may be changed"
        raise error(blame(operand), message)
    return operation(span, operator, operand)


def variable_at(span: Span, slot: int) -> Use:
    return Use(span, Symbol(f"@{slot}", span, fixed_slot=slot))


def _source(span: Span, packed: Expression) -> Expression:
    constants = Evaluator({})
    match packed:
        case Address(offset=0):
            return Use(span, packed.symbol)
        case Operation(operator="+", operands=[base, Address(offset=0) as pointer]) if (
            constants.value(base) == OperandSource.INDIRECT << 16
        ):
            return operation(span, "*x", Use(span, pointer.symbol))
    value = constants.value(packed)
    if value is None:
        return operation(span, "@", packed)
    source, index, _ = unpack(value)
    match source:
        case OperandSource.CONSTANT:
            return Number(span, index)
        case OperandSource.VARIABLE:
            return variable_at(span, index)
        case OperandSource.INDIRECT:
            return operation(span, "*x", variable_at(span, index))
    return Reading(span, source, index)


def assignment(target: Expression, sign: str, value: Expression) -> Statement:
    """Whether a number or a reading can be assigned is decided only where code is made for it."""
    span = join(target.span, value.span)
    if not (
        is_variable(target)
        or isinstance(target, Number | Reading)
        or (isinstance(target, Operation) and target.operator in _PLACES)
    ):
        raise not_assignable(target)
    if sign == "=":
        return Assign(span, target, value)
    operator = _UNARY_ASSIGNMENTS.get(sign, sign[:-1])
    if is_variable(target) and operator in _UPDATES:
        return Update(span, target, operator, value)
    if sign in _UNARY_ASSIGNMENTS:
        return Assign(span, target, operation(value.span, operator, value))
    return Assign(span, target, binary(target, operator, value))


def not_assignable(target: Expression) -> InputError:
    return error(blame(target), "this cannot be assigned to")
