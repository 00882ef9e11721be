"""Turns a flat run of operands and operators into a tree."""

from typing import NamedTuple

from lark import Token

from checker.formats.language import syntax


class QuantifierHead(NamedTuple):
    start: int
    kind: str
    binding: syntax.Binding


class TernaryMiddle(NamedTuple):
    then: syntax.Expression


Operator = Token | QuantifierHead | TernaryMiddle

_ASSIGNMENTS = "= += -= *= /= %= &= |= ^= <<= >>="
_LOOSEST_FIRST = (
    "forall exists sum",
    "or xor imply",
    "and",
    "not",
    _ASSIGNMENTS,
    "?",
    "|| implies differs",
    "&&",
    "not_atom",  # TChecker's `!`, which takes in a whole comparison
    "|",
    "^",
    "&",
    "== !=",
    "< <= >= >",
    "<? >?",
    "<< >>",
    "+ -",
    "* / %",
    "**",
)
LEVELS = {op: level for level, ops in enumerate(_LOOSEST_FIRST) for op in ops.split()}
_UNARY = len(_LOOSEST_FIRST)
_RIGHT_TO_LEFT = (LEVELS["="], LEVELS["?"])
_LOOSE_PREFIXES = ("not", "not_atom")
_JUNCTIONS = {"and": "&&", "&&": "&&", "or": "||", "||": "||"}
_RENAMED = {"<?": "min", ">?": "max", "differs": "xor"}


def nest(parts: list[syntax.Expression | Operator]) -> syntax.Expression:
    """The shunting-yard algorithm, which needs no recursion however long the run is."""
    operands: list[syntax.Expression] = []
    waiting: list[tuple[int, bool, Operator]] = []

    def apply_down_to(lowest: int) -> None:
        while waiting and waiting[-1][0] >= lowest:
            _, is_prefix, operator = waiting.pop()
            right = operands.pop()
            operands.append(
                _prefix(operator, right) if is_prefix else _infix(operator, operands.pop(), right)
            )

    after_operand = False
    for part in parts:
        if not isinstance(part, Operator):
            operands.append(part)
            after_operand = True
        elif after_operand:
            level = LEVELS[part.value if isinstance(part, Token) else "?"]
            apply_down_to(level + (level in _RIGHT_TO_LEFT))
            waiting.append((level, False, part))
            after_operand = False
        elif isinstance(part, Token):
            waiting.append((LEVELS[part] if part in _LOOSE_PREFIXES else _UNARY, True, part))
        else:
            waiting.append((LEVELS["forall"], True, part))
    apply_down_to(0)
    return operands[0]


def step(
    operator: Token, target: syntax.Expression, at: tuple[int, int], yields_old: bool
) -> syntax.Assignment:
    return syntax.Assignment(at, operator.value[0], target, syntax.Number(at, 1), yields_old)


def _prefix(operator: Operator, operand: syntax.Expression) -> syntax.Expression:
    if isinstance(operator, QuantifierHead):
        at = (operator.start, operand.at[1])
        return syntax.Quantifier(at, operator.kind, operator.binding, operand)
    assert isinstance(operator, Token)
    at = (operator.start_pos or 0, operand.at[1])
    if operator.type == "STEP":
        return step(operator, operand, at, yields_old=False)
    return syntax.Prefix(at, "!" if operator in _LOOSE_PREFIXES else operator.value, operand)


def _infix(
    operator: Operator, left: syntax.Expression, right: syntax.Expression
) -> syntax.Expression:
    at = (left.at[0], right.at[1])
    if isinstance(operator, TernaryMiddle):
        return syntax.Ternary(at, left, operator.then, right)
    assert isinstance(operator, Token)
    op = operator.value
    if op in ("imply", "implies"):
        return syntax.Junction(at, "||", [syntax.Prefix(left.at, "!", left), right])
    if op in _JUNCTIONS:
        extends = isinstance(left, syntax.Junction) and left.op == _JUNCTIONS[op]
        run = left.operands if extends and isinstance(left, syntax.Junction) else [left]
        run.append(right)
        return syntax.Junction(at, _JUNCTIONS[op], run)
    if LEVELS[op] == LEVELS["="]:
        return syntax.Assignment(at, op[:-1], left, right)
    return syntax.Infix(at, _RENAMED.get(op, op), left, right)
