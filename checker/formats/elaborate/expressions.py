"""Elaborates expressions: resolves their names, checks their types and folds their constants."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Literal, cast

from checker.formats.elaborate import calls, operators
from checker.formats.elaborate.context import Context, Located
from checker.formats.elaborate.evaluate import NotConstantError, evaluate
from checker.formats.elaborate.names import look_up, members, number_of, spelt, unknown
from checker.formats.elaborate.operators import as_number, as_time, converted, junction, negated
from checker.formats.elaborate.types import Types
from checker.formats.elaborate.values import (
    ArrayType,
    Callee,
    Choices,
    ClockType,
    Family,
    Instance,
    IntType,
    Number,
    Place,
    StructType,
    Time,
    Value,
    describe,
    leaves,
)
from checker.formats.language import syntax
from checker.formats.language.lexer import DECIMAL_POINT, Dialect
from checker.formats.limits import MAX_NESTING
from checker.model import build
from checker.model.expressions import (
    FALSE,
    Assign,
    Conditional,
    Const,
    Expr,
    Quantified,
    Ref,
    Storage,
    Unary,
    Variable,
)
from checker.model.ranges import ANY, interval
from checker.model.walk import state_variables
from checker.source import Diagnostic, InputError, suggest


class _VariableChoiceError(InputError):
    """A process is picked by a variable. The condition around it recovers, by trying each value."""

    def __init__(self, diagnostic: Diagnostic, choice: Expr, values: range) -> None:
        super().__init__(diagnostic)
        self.choice = choice
        self.values = values


def value(node: syntax.Expression, cx: Context) -> Value:
    cx.descend(node)
    try:
        return _RULES[type(node)](node, cx)
    finally:
        cx.assembly.depth -= 1


def number(node: syntax.Expression, cx: Context) -> Number:
    return as_number(value(node, cx), node, cx)


def condition(node: syntax.Expression, cx: Context) -> Number:
    """A truth value, which may have clock constraints in it."""
    try:
        return as_number(value(node, cx), node, cx, timed=True)
    except _VariableChoiceError as picked:
        choice, values = picked.choice, picked.values
    cx.unroll(node, len(values))
    cases = []
    for each in values:
        chosen = Number(build.binary("==", choice, Const(each)), is_bool=True)
        holds = condition(node, cx._replace(assumed=(*cx.assumed, (choice, each))))
        cases.append(junction("&&", [chosen, holds]))
    return junction("||", cases)


def ticks(node: syntax.Expression, cx: Context) -> Expr:
    time = as_time(value(node, cx), node, cx)
    if time.plus or time.minus:
        raise cx.error(node, f"{cx.quote(node)} has a clock in it, but a number is needed here")
    return time.ticks


def constant(node: syntax.Expression, cx: Context) -> int:
    return computed(number(node, cx._replace(pure="a constant")).expr, node, cx)


def computed(expr: Expr, node: Located, cx: Context) -> int:
    try:
        # By the time a function runs, a parameter of its process may have changed.
        return evaluate(expr, () if cx.frame else cx.assembly.parameters)
    except NotConstantError as reason:
        read = state_variables([expr])
        for name, variable in cx.assembly.unknowns.items():
            if variable in read:
                raise cx.error(
                    node,
                    f"'{name}' cannot be left unknown: {cx.quote(node)} needs a value here",
                    "sizes, ranges and the first values of variables cannot depend on an unknown",
                ) from None
        raise cx.error(node, f"{cx.quote(node)} has no constant value: {reason}") from None


def types(cx: Context) -> Types:
    return Types(cx, constant)


def target(node: syntax.Expression, blamed: Located, cx: Context) -> Place:
    """What `blamed` stores to."""
    place = value(node, cx)
    if not isinstance(place, Place) or not place.writable:
        raise cx.error(node, f"{cx.quote(node)} cannot be assigned: it can only be read")
    for store in place.stores:
        cx.write(blamed, store)
    return place


def bound_variable(binding: syntax.Binding, cx: Context) -> Variable:
    """Declares the variable of a select, a quantifier or a loop over a range."""
    kind = types(cx).range(binding.type)
    variable = Variable(binding.name.name, kind.low, kind.high, storage=Storage.LOCAL)
    cx.define(binding.name, Place(kind, (variable,), writable=False))
    return variable


def assign(node: syntax.Assignment, place: Place, cx: Context) -> Assign:
    if not isinstance(place.type, IntType):
        raise cx.error(node, f"an assignment to {describe(place)} must be a statement of its own")
    stored = Ref(operators.variables(place)[0], place.indices)
    right = number(node.value, cx)
    if not place.type.is_bool or not node.op or (node.op in "&|^" and right.is_bool):
        return Assign(stored, converted(right, place.type), node.op, node.yields_old)
    if operators.has_effects(stored):
        raise cx.error(node, f"'{node.op}=' on a boolean needs an index without side effects")
    combined = Number(build.binary(node.op, stored, right.expr))
    return Assign(stored, operators.truth(combined), "", node.yields_old)


def _assignment(node: syntax.Assignment, cx: Context) -> Value:
    if cx.assembly.in_query and not node.op:
        raise cx.error(node, "a query cannot assign", "to compare, write '=='")
    store = assign(node, target(node.target, node, cx), cx)
    return Number(store, store.target.variable.is_bool)


def _literal(node: syntax.Number, cx: Context) -> Value:
    if isinstance(node.value, Fraction):
        return operators.fraction(node.value, node, cx)
    return Number(operators.in_32_bits(Const(node.value), node, cx))


def _name(node: syntax.Name, cx: Context) -> Value:
    return _noted(look_up(node, cx), cx)


def _noted(found: object, cx: Context) -> Value:
    if isinstance(found, Place):
        cx.assembly.symbolic_uses += isinstance(next(leaves(found.type)).type, ClockType)
    elif isinstance(found, Instance | Family) or (isinstance(found, Number) and found.timed):
        cx.assembly.symbolic_uses += 1
    return cast(Value, found)


def _spelling(node: syntax.Expression, cx: Context) -> str | None:
    """`a.b`, `f(1)` and `a.f(1)` can be names in their own right."""
    path = ""
    while isinstance(node, syntax.Member) and path.count(".") < MAX_NESTING:
        path = f".{node.field.name}{path}"
        node = node.base
    if isinstance(node, syntax.Name):
        return node.name + path
    if isinstance(node, syntax.Call) and (name := _dotted(node.callee)):
        is_free = name.partition(".")[0] not in cx.scope and name != "abs"
        if is_free or (cx.assembly.in_query and isinstance(cx.scope.get(name), Place)):
            arguments = [number(argument, cx).expr for argument in node.arguments]
            if all(isinstance(each, Const) for each in arguments):
                return f"{name}({','.join(str(evaluate(each, ())) for each in arguments)}){path}"
    return None


def _dotted(node: syntax.Expression) -> str | None:
    """For `f` and `a.f`."""
    if isinstance(node, syntax.Member) and isinstance(node.base, syntax.Name):
        return f"{node.base.name}.{node.field.name}"
    return node.name if isinstance(node, syntax.Name) else None


def _by_spelling(node: syntax.Member | syntax.Call, cx: Context) -> Value | None:
    spelling = _spelling(node, cx)
    found = spelling and spelt(node, spelling, cx)
    return _noted(found, cx) if found else None


def _member(node: syntax.Member, cx: Context) -> Value:
    if found := _by_spelling(node, cx):
        return found
    name = node.field.name
    if isinstance(node.base, syntax.Name) and spelt(node, node.base.name, cx) is None:
        raise unknown(node, f"{node.base.name}.{name}", cx)
    base = value(node.base, cx)
    if isinstance(base, Instance) and name in base.members:
        return cast(Value, base.members[name])
    if isinstance(base, Place) and isinstance(base.type, StructType):
        start = 0
        for field, kind in base.type.fields:
            end = start + sum(1 for _ in leaves(kind))
            if field == name:
                return _noted(base._replace(type=kind, stores=base.stores[start:end]), cx)
            start = end
    owner = f"{_spelling(node.base, cx)}."
    hosted = [key.removeprefix(owner) for key in cx.assembly.host.names if key.startswith(owner)]
    hint = suggest(name, [*members(base), *hosted])
    raise cx.error(node.field, f"{cx.quote(node.base)} has no '{name}'", hint)


def _index(node: syntax.Index, cx: Context) -> Value:
    base, index = value(node.base, cx), number(node.subscript, cx).expr
    if isinstance(base, Choices):
        chosen = _pick(index, range(len(base.elements)), node.subscript, cx)
        return number_of(base.elements[chosen])
    if not isinstance(base, Place) or not isinstance(base.type, ArrayType):
        raise cx.error(node, f"{cx.quote(node.base)} is {describe(base)}, not an array")
    index = operators.folded("-", index, Const(base.type.first), node, cx)
    return Place(base.type.element, base.stores, (*base.indices, index), base.writable)


def _pick(choice: Expr, values: range, node: Located, cx: Context) -> int:
    cx.assembly.symbolic_uses += 1
    chosen = choice.value if isinstance(choice, Const) else dict(cx.assumed).get(choice)
    if chosen is None:
        message = f"{cx.quote(node)} must be a constant here"
        raise _VariableChoiceError(Diagnostic(cx.text.span(node.at), message), choice, values)
    if chosen in values:
        return chosen
    if cx.unreachable:
        return values[0]
    raise cx.error(node, f"{chosen} is outside the range {values[0]}..{values[-1]}")


def _call(node: syntax.Call, cx: Context) -> Value:
    if found := _by_spelling(node, cx):
        return found
    if isinstance(node.callee, syntax.Name) and node.callee.name not in cx.scope:
        if node.callee.name == "abs" and len(node.arguments) == 1:
            operand = number(node.arguments[0], cx._replace(pure="the argument of 'abs'")).expr
            cx.repeat(node, operand)
            return Number(operators.folded("max", operand, build.minus(operand), node, cx))
        if any(key.startswith(f"{node.callee.name}(") for key in cx.assembly.host.names):
            for argument in node.arguments:
                constant(argument, cx)
            raise unknown(node, _spelling(node, cx) or node.callee.name, cx)
    callee = value(node.callee, cx)
    if isinstance(callee, Family):
        calls.check_count(node, len(callee.ranges), cx)
        key = tuple(
            _pick(number(argument, cx).expr, range(kind.low, kind.high + 1), argument, cx)
            for argument, kind in zip(node.arguments, callee.ranges, strict=True)
        )
        return callee.instances[key]
    if not isinstance(callee, Callee):
        raise cx.error(node, f"{cx.quote(node.callee)} is {describe(callee)}, not a function")
    if callee.result is None:
        raise cx.error(node, f"{cx.quote(node.callee)} returns nothing, but a value is needed")
    if not isinstance(callee.result, IntType):
        message = f"a call that returns {describe(callee.result)} must be assigned or returned"
        raise cx.error(node, message)
    arguments = [value(argument, cx) for argument in node.arguments]
    return Number(calls.call(node, callee, arguments, cx), callee.result.is_bool)


def _prefix(node: syntax.Prefix, cx: Context) -> Value:
    if node.op == "!":
        return negated(condition(node.operand, cx))
    if node.op == "-" and node.operand[1:] == (2**31,):
        return Number(Const(-(2**31)))
    operand = operators.loaded(value(node.operand, cx))
    if node.op == "-" and isinstance(operand, Time):
        return Time(operand.minus, operand.plus, build.minus(operand.ticks))
    expr = as_number(operand, node.operand, cx).expr
    if node.op == "~":
        return Number(Const(~expr.value) if isinstance(expr, Const) else Unary("~", expr))
    return Number(operators.in_32_bits(build.minus(expr), node, cx) if node.op == "-" else expr)


def _infix(node: syntax.Infix, cx: Context) -> Value:
    left = node.left
    if (
        cx.assembly.dialect is Dialect.TCHECKER
        and not cx.assembly.in_query
        and node.op in ("<", "<=")
        and isinstance(left, syntax.Infix)
        and left.op in ("<", "<=")
    ):  # TChecker's `1 < x < 3`
        return value(syntax.Junction(node.at, "&&", [left, node._replace(left=left.right)]), cx)
    if cx.assembly.host.names and isinstance(left, syntax.Prefix):
        _refuse_unclear_not(node, left, cx)
    operands = value(left, cx), value(node.right, cx)
    if cx.assembly.in_query and node.op in build.OPPOSITE:
        _refuse_unit(left, operands[0], node.right, cx)
        _refuse_unit(node.right, operands[1], left, cx)
    return operators.infix(node, *operands, cx)


def _refuse_unit(
    name: syntax.Expression, meaning: Value, other: syntax.Expression, cx: Context
) -> None:
    """The host's numbers have units of their own: `Timer(0) < 2s` would compare with 2000."""
    has_unit = isinstance(other, syntax.Number) and cx.text.content.endswith("s", 0, other.at[1])
    read = operators.loaded(meaning) if has_unit else None
    is_variable = isinstance(read, Number) and not isinstance(read.expr, Const)
    if is_variable and _spelling(name, cx) in cx.assembly.host.names:
        message = f"{cx.quote(name)} does not count milliseconds, as {cx.quote(other)} does"
        raise cx.error(other, message, "write a plain number, as the program would")


def _refuse_unclear_not(node: syntax.Infix, left: syntax.Prefix, cx: Context) -> None:
    """UPPAAL reads `not n < 3` as `(not n) < 3`, which those who do not know it never mean."""
    if node.op in build.OPPOSITE and cx.text.content.startswith("not", left.at[0]):
        on_bits = _is_bit(left.operand, cx) and _is_bit(node.right, cx)
        if not (on_bits and node.op in ("==", "!=")):  # then both readings agree
            raise cx.error(node, f"{cx.quote(node)} is ambiguous", "add parentheses after 'not'")


def _is_bit(node: syntax.Expression, cx: Context) -> bool:
    operand = operators.loaded(value(node, cx))
    low, high = interval(operand.expr, {}) if isinstance(operand, Number) else ANY
    return low >= 0 and high <= 1


def refuse_decimal_comma(node: syntax.Expression, cx: Context) -> None:
    """`x <= 2,5` would pass for a list of two conditions, and `x = 2,5` for one of two updates."""
    if isinstance(node, syntax.Number) and cx.text.content.endswith(",", 0, node.at[0]):
        raise cx.error(node, f"{cx.quote(node)} stands alone after a comma", DECIMAL_POINT)


def _junction(node: syntax.Junction, cx: Context) -> Value:
    operands = []
    decided = False
    for operand in node.operands:
        refuse_decimal_comma(operand, cx)
        each = condition(operand, cx)
        if not decided:
            operands.append(each)
            if isinstance(each.expr, Const) and bool(each.expr.value) == (node.op == "||"):
                decided, cx = True, cx._replace(unreachable=True)
    return junction(node.op, operands)


def _ternary(node: syntax.Ternary, cx: Context) -> Value:
    test = condition(node.condition, cx)
    if isinstance(test.expr, Const):
        taken, other = (node.then, node.otherwise)[:: 1 if test.expr.value else -1]
        value(other, cx._replace(unreachable=True))
        return value(taken, cx)
    then, otherwise = (operators.loaded(value(each, cx)) for each in (node.then, node.otherwise))
    if isinstance(then, Time) or isinstance(otherwise, Time):
        untimed = as_number(test, node.condition, cx).expr
        return Time(
            None, None, Conditional(untimed, ticks(node.then, cx), ticks(node.otherwise, cx))
        )
    first = as_number(then, node.then, cx, timed=True)
    second = as_number(otherwise, node.otherwise, cx, timed=True)
    if not (test.timed or first.timed or second.timed):
        chosen = Conditional(test.expr, first.expr, second.expr)
        return Number(chosen, first.is_bool and second.is_bool)
    cx.repeat(node, test.expr)
    return junction("&&", [junction("||", [negated(test), first]), junction("||", [test, second])])


def _quantifier(node: syntax.Quantifier, cx: Context) -> Value:
    """Stays a loop if its body is only about data, and is unrolled otherwise."""
    kind = cast(Literal["forall", "exists", "sum"], node.kind)
    elaborate = number if kind == "sum" else condition
    cx = cx._replace(pure=cx.pure or "the body of a quantifier")
    inner, uses_before = cx.inner(), cx.assembly.symbolic_uses
    variable = bound_variable(node.binding, inner)
    try:
        body = elaborate(node.body, inner._replace(unreachable=True))
        if cx.assembly.symbolic_uses == uses_before:
            return Number(Quantified(kind, variable, body.expr), is_bool=kind != "sum")
    except _VariableChoiceError:
        pass
    cx.unroll(node, variable.high - variable.low + 1)
    bodies = []
    for each in range(variable.low, variable.high + 1):
        inner.scope[variable.name] = Number(Const(each))
        bodies.append(elaborate(node.body, inner))
    if kind == "sum":
        return Number(_total([each.expr for each in bodies], node, cx))
    return junction("&&" if kind == "forall" else "||", bodies)


def _total(terms: list[Expr], node: Located, cx: Context) -> Expr:
    if len(terms) < 2:
        return terms[0] if terms else FALSE
    middle = len(terms) // 2
    halves = _total(terms[:middle], node, cx), _total(terms[middle:], node, cx)
    return operators.folded("+", *halves, node, cx)


_RULES: dict[type, Callable[[Any, Context], Value]] = {
    syntax.Number: _literal,
    syntax.Name: _name,
    syntax.Member: _member,
    syntax.Index: _index,
    syntax.Call: _call,
    syntax.Prefix: _prefix,
    syntax.Infix: _infix,
    syntax.Junction: _junction,
    syntax.Ternary: _ternary,
    syntax.Assignment: _assignment,
    syntax.Quantifier: _quantifier,
}
