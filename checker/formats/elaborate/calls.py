"""Matches the arguments of a call with the parameters of the function."""

from checker.formats.elaborate import operators
from checker.formats.elaborate.context import Context, Located
from checker.formats.elaborate.values import (
    Callee,
    Formal,
    IntType,
    Place,
    Type,
    Value,
    compatible,
    describe,
    is_data,
)
from checker.formats.language import syntax
from checker.model.expressions import Call, Expr, Ref, Storage
from checker.source import InputError


def check_count(node: syntax.Call, wanted: int, cx: Context) -> None:
    if len(node.arguments) != wanted:
        count = f"{wanted} argument{'s' * (wanted != 1)}"
        raise cx.error(node, f"{cx.quote(node.callee)} takes {count}, not {len(node.arguments)}")


def matching(given: Value, kind: Type, node: Located, cx: Context) -> Place:
    if not isinstance(given, Place) or not compatible(given.type, kind):
        raise _mismatch(given, kind, node, cx)
    return given


def referenced(given: Value, kind: Type, node: Located, cx: Context) -> Place:
    """The argument of a reference parameter through which the callee may store."""
    if is_data(kind) and not (isinstance(given, Place) and given.writable):
        raise cx.error(node, f"{cx.quote(node)} is passed by reference, so it must be a variable")
    return matching(given, kind, node, cx)


def _mismatch(given: Value, kind: Type, node: Located, cx: Context) -> InputError:
    found, wanted = describe(given), describe(kind)
    if found == wanted:
        return cx.error(node, f"{cx.quote(node)} does not have the size or fields needed here")
    return cx.error(node, f"{cx.quote(node)} is {found}, but {wanted} is needed here")


def call(
    node: syntax.Call, callee: Callee, given: list[Value], cx: Context, out: Place | None = None
) -> Call:
    """`out` receives a result that is an array or a struct."""
    check_count(node, len(callee.formals), cx)
    formals: list[Formal] = []
    arguments: list[Expr] = []
    for declared, argument, where in zip(callee.formals, given, node.arguments, strict=True):
        formal, passed = _pass(declared, argument, where, cx)
        formals.append(formal)
        arguments += passed
    if out:
        arguments += operators.fields(out)
    function, writes = callee.compile(tuple(formals))
    actual: dict[object, Expr] = dict(zip(function.parameters, arguments, strict=True))
    for store in sorted(writes, key=lambda store: store.name):
        through = actual.get(store)
        cx.write(node, through.variable if isinstance(through, Ref) else store)
    return Call(function, tuple(arguments))


def _pass(formal: Formal, given: Value, node: Located, cx: Context) -> tuple[Formal, list[Expr]]:
    """A reference takes on the ranges of its argument, and a constant is passed by value."""
    if not is_data(formal.type):
        place = matching(given, formal.type, node, cx)
        return formal._replace(clocks=place.stores, indices=len(place.indices)), [*place.indices]
    is_variable = isinstance(given, Place) and all(
        each.storage is not Storage.CONSTANT for each in operators.variables(given)
    )
    if formal.by_reference and not formal.is_const:
        place = referenced(given, formal.type, node, cx)
    elif isinstance(formal.type, IntType) and not (formal.by_reference and is_variable):
        passed = operators.converted(operators.as_number(given, node, cx), formal.type)
        return formal._replace(by_reference=False), [passed]
    else:
        place = matching(given, formal.type, node, cx)
    operators.forbid_repeated_effects(place, node, cx)
    if formal.by_reference and is_variable:
        return formal._replace(type=place.type), operators.fields(place)
    return formal._replace(by_reference=False), operators.fields(place)
