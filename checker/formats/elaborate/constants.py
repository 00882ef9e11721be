"""Named constants that the host gives another value, or keeps unknown."""

from checker.formats.elaborate import operators
from checker.formats.elaborate.context import Context
from checker.formats.elaborate.expressions import number
from checker.formats.elaborate.values import ArrayType, Choices, IntType, Number, Type
from checker.formats.language import syntax
from checker.model.expressions import Const, Expr, Ref, Variable
from checker.model.walk import state_variables


def adjusted(name: syntax.Name, kind: IntType, declared: int | None, cx: Context) -> Number | None:
    """What the host makes of a constant, if anything. `declared` is None if it is itself unknown.

    `k` names the global constant, or else that of every process. `P(1).k` names a single one.
    """
    assembly, host = cx.assembly, cx.assembly.host
    hides_global = bool(cx.prefix) and name.name in cx.scope.maps[-1]
    spellings = [cx.prefix + name.name] + ([] if hides_global else [name.name])
    assembly.constants.update(spellings)
    for spelling in spellings:
        value = host.constants.get(spelling, declared)
        if value is not None and not kind.low <= value <= kind.high:
            message = f"'{spelling}' cannot be {value}: its range is {kind.low}..{kind.high}"
            raise cx.error(name, message)
        if spelling in host.unknowns:
            if spelling not in assembly.unknowns:
                first = (max(kind.low, 0) if value is None else value,)
                unknown = Variable(assembly.unique(spelling), kind.low, kind.high, initial=first)
                assembly.unknowns[spelling] = unknown
                cx.add(name, unknown, 1)
            return Number(Ref(assembly.unknowns[spelling]), kind.is_bool)
        if value is not None and spelling in host.constants:
            return Number(Const(value), kind.is_bool)
    return None


def derived(
    kind: Type, initializer: syntax.Expression | syntax.Braces, cx: Context
) -> Number | Choices | None:
    """A constant, or a row of them, as expressions in the unknowns, if it depends on any."""
    if not cx.assembly.unknowns:
        return None
    cx = cx._replace(pure="an initial value")
    match kind, initializer:
        case ArrayType(IntType() as element, size, 0), syntax.Braces(items=items) if (
            len(items) == size
        ):
            pass
        case IntType() as element, _:
            items = [initializer]
        case _:
            return None
    row: list[Expr] = [
        operators.converted(number(item, cx), element)
        for item in items
        if not isinstance(item, syntax.Braces)
    ]
    read = state_variables(row)
    if len(row) < len(items) or not read or not read <= set(cx.assembly.unknowns.values()):
        return None
    return Number(row[0], element.is_bool) if kind is element else Choices(tuple(row))
