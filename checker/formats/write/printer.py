"""Prints expressions, statements and queries in UPPAAL's syntax."""

from collections.abc import Callable, Iterator
from decimal import Decimal

from checker.formats.language.precedence import LEVELS
from checker.model import build
from checker.model.expressions import (
    TRUE,
    Assign,
    At,
    Binary,
    Block,
    Call,
    Clock,
    ClockBound,
    ClockRef,
    Conditional,
    Const,
    Deadlock,
    Expr,
    ForEach,
    Function,
    If,
    Quantified,
    Ref,
    Reset,
    Return,
    Statement,
    Unary,
    Variable,
    While,
)
from checker.model.network import Channel, Sync
from checker.model.queries import Form, Query

Named = Variable | Clock | Channel | Function | At
INDENT = "    "
_SYMBOLS = {"min": "<?", "max": ">?"}
_UNARY = max(LEVELS.values()) + 1
_ATOM = _UNARY + 1
_BITWISE = ("&", "|", "^", "<<", ">>", "min", "max")


class UnwritableError(Exception):
    """The message names what the format cannot hold. The writer adds where it is."""


def operands(op: str, expr: Expr) -> Iterator[Expr]:
    """Those of a whole run of `&&` or of `||`."""
    if isinstance(expr, Binary) and expr.op == op:
        yield from operands(op, expr.left)
        yield from operands(op, expr.right)
    else:
        yield expr


def with_equalities(conjuncts: list[Expr]) -> Iterator[tuple[Expr, bool]]:
    """Marks the `x <= 3` that follows an `x >= 3` as an equality, and leaves the latter out."""
    is_equality = False
    for each, following in zip(conjuncts, [*conjuncts[1:], None], strict=True):
        if (
            not is_equality
            and isinstance(following, ClockBound)
            and following.left
            and not following.strict
            and each == ClockBound(following.right, following.left, build.minus(following.bound))
        ):
            is_equality = True
        else:
            yield each, is_equality
            is_equality = False


def comparison(bound: ClockBound, is_equality: bool) -> tuple[list[ClockRef], str, Expr]:
    """The one or two clocks, the operator and the bound, the way round that people write them."""
    if bound.left is None:
        assert bound.right
        return [bound.right], ">" if bound.strict else ">=", build.minus(bound.bound)
    op = "==" if is_equality else "<" if bound.strict else "<="
    return [bound.left, *filter(None, [bound.right])], op, bound.bound


def range_type(variable: Variable) -> str:
    return f"int[{variable.low},{variable.high}]"


class Printer:
    """Times are divided by `ticks_per_unit`."""

    def __init__(self, name: Callable[[Named], str], ticks_per_unit: int = 1) -> None:
        self.name = name
        self._ticks_per_unit = ticks_per_unit

    def condition(self, expr: Expr) -> str:
        return str(bool(expr.value)).lower() if isinstance(expr, Const) else self.expression(expr)

    def expression(self, expr: Expr | ClockRef, level: int = 0) -> str:
        """In parentheses if it binds more loosely than `level`."""
        text, own_level = self._bare(expr)
        return text if own_level >= level else f"({text})"

    def _indexed(self, store: Named, indices: tuple[Expr, ...]) -> str:
        return self.name(store) + "".join(f"[{self.expression(index)}]" for index in indices)

    def _bare(self, expr: Expr | ClockRef) -> tuple[str, int]:
        show = self.expression
        match expr:
            case Const(value):
                return str(value), _ATOM if value >= 0 else _UNARY
            case Ref(store, indices) | ClockRef(store, indices):
                return self._indexed(store, indices), _ATOM
            case At():
                return self.name(expr), _ATOM
            case Deadlock():
                return "deadlock", _ATOM
            case Call(function, arguments):
                return f"{self.name(function)}({', '.join(map(show, arguments))})", _ATOM
            case Unary("~", operand):
                return self._bare(Binary("^", operand, Const(-1)))
            case Unary(op, operand):
                return op + show(operand, _ATOM), _UNARY
            case Binary():
                return self._binary(expr)
            case ClockBound():
                return self._clock_bound(expr, is_equality=False), LEVELS["=="]
            case Conditional(test, then, otherwise):
                parts = [show(each, LEVELS["?"] + 1) for each in (test, then, otherwise)]
                return "{} ? {} : {}".format(*parts), LEVELS["?"]
            case Quantified(kind, variable, body):
                return f"({kind} ({self.binding(variable)}) {show(body)})", _ATOM
            case Assign():
                return self._assignment(expr)

    def _binary(self, expr: Binary) -> tuple[str, int]:
        op, symbol = expr.op, _SYMBOLS.get(expr.op, expr.op)
        level = LEVELS[symbol]
        if op == "||":
            parts = [self.expression(each, LEVELS["&&"] + 1) for each in operands(op, expr)]
        elif op == "&&":
            parts = [
                self._clock_bound(each, is_equality)
                if isinstance(each, ClockBound)
                else self.expression(each, level + 1)
                for each, is_equality in with_equalities(list(operands(op, expr)))
            ]
        else:
            levels = (_UNARY, _UNARY) if op in _BITWISE else (level, level + 1)
            parts = list(map(self.expression, (expr.left, expr.right), levels))
        return f" {symbol} ".join(parts), level

    def _clock_bound(self, bound: ClockBound, is_equality: bool) -> str:
        clocks, op, ticks = comparison(bound, is_equality)
        return f"{' - '.join(map(self.expression, clocks))} {op} {self._time(ticks)}"

    def _time(self, ticks: Expr) -> str:
        per_unit = self._ticks_per_unit
        if per_unit == 1:
            return self.expression(ticks, LEVELS["+"])
        if isinstance(ticks, Const) and ticks.value * 10**9 % per_unit == 0:
            return f"{Decimal(ticks.value) / per_unit:f}"
        return f"{self.expression(ticks, _UNARY)} * (1.0 / {per_unit})"

    def _assignment(self, assign: Assign) -> tuple[str, int]:
        target, value, op = assign.target, assign.value, assign.op
        stored = self.expression(target)
        if op in ("+", "-") and value == TRUE and not target.variable.is_bool:
            return (stored + op * 2, _ATOM) if assign.yields_old else (op * 2 + stored, _UNARY)
        if assign.yields_old:
            raise UnwritableError("an assignment that yields the old value")
        if op in _SYMBOLS or (op and target.variable.is_bool):
            value, op = Binary(op, target, value), ""
        if target.variable.is_bool and value in (Const(0), Const(1)):
            return f"{stored} = {self.condition(value)}", LEVELS["="]
        return f"{stored} {op}= {self.expression(value, LEVELS['='])}", LEVELS["="]

    def binding(self, variable: Variable) -> str:
        return f"{self.name(variable)} : {range_type(variable)}"

    def sync(self, sync: Sync) -> str:
        return self._indexed(sync.channel, sync.indices) + ("!" if sync.sends else "?")

    def update(self, statement: Assign | Call | Reset) -> str:
        if isinstance(statement, Reset):
            return f"{self.expression(statement.clock)} = {self._time(statement.value)}"
        if isinstance(statement, Assign):
            is_step = statement.op in ("+", "-") and statement.value == TRUE
            as_postfix = is_step and not statement.target.variable.is_bool
            statement = Assign(statement.target, statement.value, statement.op, as_postfix)
        return self.expression(statement)

    def block(self, statements: Block) -> list[str]:
        """Its lines, indented by one level."""
        return [INDENT + line for statement in statements for line in self.statement(statement)]

    def statement(self, statement: Statement) -> list[str]:
        match statement:
            case If(test, then, otherwise):
                rest = ["} else {", *self.block(otherwise)] if otherwise else []
                return [f"if ({self.condition(test)}) {{", *self.block(then), *rest, "}"]
            case While(test, body, test_first=True):
                return [f"while ({self.condition(test)}) {{", *self.block(body), "}"]
            case While(test, body):
                return ["do {", *self.block(body), f"}} while ({self.condition(test)});"]
            case ForEach(variable, body):
                return [f"for ({self.binding(variable)}) {{", *self.block(body), "}"]
            case Return(value):
                return [f"return {self.expression(value)};" if value else "return;"]
        return [f"{self.update(statement)};"]

    def query(self, query: Query) -> str:
        left, form = self.condition(query.condition), query.form
        arrow = f"{left} --> {self.condition(query.reply)}"
        match form:
            case Form.LEADS_TO:
                return arrow
            case Form.WITHIN:
                return f"{arrow} within {self._time(Const(query.deadline))}"
            case Form.RESPONSE:
                return f"response: {arrow}"
            case Form.SUP | Form.INF:
                where = "" if query.condition == TRUE else f"{{{left}}}"
                return f"{form.value}{where}: {', '.join(map(self.expression, query.measures))}"
        return f"{form.value} {left}"
