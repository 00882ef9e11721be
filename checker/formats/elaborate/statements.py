"""Elaborates the updates of edges and the statements of functions."""

from collections.abc import Iterable

from checker.formats.elaborate import calls, declarations, operators
from checker.formats.elaborate.context import Context, Located
from checker.formats.elaborate.declarations import Initializer
from checker.formats.elaborate.expressions import (
    assign,
    bound_variable,
    number,
    refuse_decimal_comma,
    target,
    ticks,
    types,
    value,
)
from checker.formats.elaborate.values import (
    WIDE_INT,
    Callee,
    ClockType,
    IntType,
    NamedType,
    Place,
    Time,
    Type,
    describe,
    is_data,
    leaves,
)
from checker.formats.language import syntax
from checker.model.expressions import (
    TRUE,
    Assign,
    Block,
    Const,
    Expr,
    ForEach,
    If,
    Ref,
    Reset,
    Return,
    Statement,
    Storage,
    Variable,
    While,
)
from checker.source import InputError


def block(nodes: Iterable[syntax.Statement], cx: Context) -> Block:
    statements: list[Statement] = []
    for node in nodes:
        cx.descend(node)
        statements += _statement(node, cx)
        cx.assembly.depth -= 1
    return tuple(statements)


def allocate(name: str, kind: Type, storage: Storage, writable: bool = True) -> Place:
    stores = tuple(
        Variable(name + path, each.low, each.high, shape, (), storage, each.is_bool)
        for path, each, shape in leaves(kind)
        if isinstance(each, IntType)
    )
    return Place(kind, stores, writable=writable)


def _temporary(name: str, kind: Type, node: Located, cx: Context) -> Place:
    """A local, or on an edge a variable outside the state."""
    if cx.frame:
        place = allocate(name, kind, Storage.LOCAL)
        cx.frame.locals += operators.variables(place)
        cx.reserve(node, sum(variable.size for variable in operators.variables(place)))
    else:
        place = allocate(cx.assembly.unique(f"{cx.prefix}{name}'"), kind, Storage.META)
        for variable in operators.variables(place):
            cx.add(node, variable, variable.size)
    return place


def _statement(node: syntax.Statement, cx: Context) -> Block:
    match node:
        case syntax.Assignment():
            return _assignment(node, cx)
        case syntax.Call():
            return _call(node, cx)
        case syntax.Block(_, statements):
            return block(statements, cx.inner())
        case syntax.If(_, test, then, otherwise) | syntax.Ternary(_, test, then, otherwise):
            condition = number(test, cx).expr
            return _if(condition, block([then], cx), block([otherwise] if otherwise else [], cx))
        case syntax.Loop(_, test, body, start, step, test_first):
            condition = number(test, cx).expr if test else TRUE
            return (*block(start, cx), While(condition, block([body, *step], cx), test_first))
        case syntax.ForEach(_, binding, body):
            inner = cx.inner()
            return (ForEach(bound_variable(binding, inner), block([body], inner)),)
        case syntax.Return():
            return _return(node, cx)
        case syntax.Typedef():
            declarations.declare_types(node, cx)
            return ()
        case syntax.Variables():
            base = types(cx).named(node.type)
            return tuple(part for each in node.declarators for part in _local(base, each, cx))
    refuse_decimal_comma(node, cx)
    expr = number(node, cx).expr
    if isinstance(expr, Const):
        return ()
    if not cx.frame and not operators.has_effects(expr):
        is_comparison = isinstance(node, syntax.Infix) and node.op == "=="
        hint = "to assign, write '='" if is_comparison else None
        raise cx.error(node, f"{cx.quote(node)} has no effect", hint)
    return (If(expr, ()),)


def _if(condition: Expr, then: Block, otherwise: Block) -> Block:
    if isinstance(condition, Const):
        return then if condition.value else otherwise
    return (If(condition, then, otherwise),)


def _callee(node: Initializer, cx: Context) -> Callee | None:
    """The function that a call names, unless it is the host's or the language's."""
    if not isinstance(node, syntax.Call) or not isinstance(node.callee, syntax.Name):
        return None
    found = cx.scope.get(node.callee.name)
    return found if isinstance(found, Callee) else None


def _call(node: syntax.Call, cx: Context) -> Block:
    callee = _callee(node, cx)
    if callee is None:
        return _if(number(node, cx).expr, (), ())
    if callee.result is None or isinstance(callee.result, IntType):
        return (calls.call(node, callee, [value(each, cx) for each in node.arguments], cx),)
    return _source(node, callee.result, cx)[0]


def _assignment(node: syntax.Assignment, cx: Context) -> Block:
    if isinstance(node.target, syntax.Ternary):
        at, test, then, otherwise = node.target
        branches = node._replace(target=then), node._replace(target=otherwise)
        return block([syntax.If(at, test, *branches)], cx)
    place = target(node.target, node, cx)
    inner = node.value
    if isinstance(inner, syntax.Assignment) and not node.op:
        chained = operators.loaded(value(inner.target, cx))
        if isinstance(chained, Time):
            return block([inner, node._replace(value=_last_in_chain(inner, cx))], cx)
        if isinstance(chained, Place) and not chained.indices:
            return block([inner, node._replace(value=inner.target)], cx)
    if isinstance(place.type, IntType):
        return (assign(node, place, cx),)
    if node.op or not (is_data(place.type) or isinstance(place.type, ClockType)):
        raise cx.error(node, f"'{node.op}=' cannot be applied to {describe(place)}")
    if is_data(place.type):
        return _store(place, inner, cx)
    return (Reset(operators.clock_of(place), _reset_value(inner, cx)),)


def _last_in_chain(node: syntax.Expression, cx: Context) -> syntax.Expression:
    """The 0 of `x = y = 0`. The inner assignment to a clock has no value of its own."""
    while isinstance(node, syntax.Assignment) and not node.op:
        node = node.value
    if not isinstance(ticks(node, cx), Const):
        raise cx.error(node, "a chain of assignments to clocks must end in a constant")
    return node


def _reset_value(node: syntax.Expression, cx: Context) -> Expr:
    time = operators.as_time(value(node, cx), node, cx)
    if time.plus or time.minus:
        raise cx.error(
            node, "setting a clock from another clock, as in 'x = y + c', is not supported"
        )
    if isinstance(time.ticks, Const) and time.ticks.value < 0:
        raise cx.error(node, "a clock cannot be set to a negative value")
    return time.ticks


def _store(place: Place, node: Initializer, cx: Context) -> Block:
    """Stores a number, an array or a struct."""
    if isinstance(node, syntax.Braces):
        statements: list[Statement] = []
        start = 0
        for index, (field, kind) in enumerate(declarations.parts(place.type, node, cx)):
            end = start + sum(1 for _ in leaves(kind))
            indices = place.indices if field else (*place.indices, Const(index))
            statements += _store(
                Place(kind, place.stores[start:end], indices), node.items[index], cx
            )
            start = end if field else 0
        return tuple(statements)
    if isinstance(place.type, IntType):
        return (Assign(_refs(place)[0], operators.converted(number(node, cx), place.type)),)
    if isinstance(node, syntax.Ternary):
        cx.descend(node)
        branches = _store(place, node.then, cx), _store(place, node.otherwise, cx)
        cx.assembly.depth -= 1
        return _if(number(node.condition, cx).expr, *branches)
    find_target, place = _pinned(place, node, cx)
    compute, source = _source(node, place.type, cx)
    find_source, source = _pinned(source, node, cx)
    copies = map(Assign, _refs(place), operators.fields(source))
    return (*find_target, *compute, *find_source, *copies)


def _refs(place: Place) -> list[Ref]:
    return [Ref(variable, place.indices) for variable in operators.variables(place)]


def _source(node: syntax.Expression, kind: Type, cx: Context) -> tuple[Block, Place]:
    callee = _callee(node, cx)
    if not (isinstance(node, syntax.Call) and callee and callee.result is not None):
        return (), calls.matching(value(node, cx), kind, node, cx)
    out = calls.matching(_temporary("result", callee.result, node, cx), kind, node, cx)
    return (calls.call(node, callee, [value(each, cx) for each in node.arguments], cx, out),), out


def _pinned(place: Place, node: Located, cx: Context) -> tuple[Block, Place]:
    """Copying a struct field by field must not evaluate its indices anew for each."""
    statements, indices = [], []
    for index in place.indices:
        if len(place.stores) > 1 and not _is_plain(index):
            (pinned,) = _refs(_temporary("index", WIDE_INT, node, cx))
            statements.append(Assign(pinned, index))
            index = pinned
        indices.append(index)
    return tuple(statements), place._replace(indices=tuple(indices))


def _is_plain(index: Expr) -> bool:
    """A local that is no field of a struct cannot change during the copy."""
    return isinstance(index, Const) or (
        isinstance(index, Ref)
        and not index.indices
        and index.variable.storage is Storage.LOCAL
        and "." not in index.variable.name
    )


def _local(base: NamedType, declarator: syntax.Declarator, cx: Context) -> Block:
    name, initializer = declarator.name, declarator.initializer
    kind = types(cx).declared(base, declarator)
    if not is_data(kind):
        raise cx.error(name, "a function cannot declare a clock or a channel")
    if base.is_const:
        try:
            declarations.declare(name, base._replace(type=kind), initializer, cx)
            return ()
        except InputError:  # not a constant but a read-only local, whose faults show below
            if initializer is None:
                raise
    place = _temporary(name.name, kind, name, cx)
    if initializer:
        statements = _store(place, initializer, cx)
    else:
        statements = tuple(_cleared(variable) for variable in operators.variables(place))
    cx.define(name, place._replace(writable=not base.is_const))
    return statements


def _cleared(variable: Variable) -> Statement:
    counters = [
        Variable(f"i{depth}", 0, size - 1, storage=Storage.LOCAL)
        for depth, size in enumerate(variable.shape)
    ]
    nearest_to_zero = Const(min(max(0, variable.low), variable.high))
    statement: Statement = Assign(Ref(variable, tuple(map(Ref, counters))), nearest_to_zero)
    for counter in reversed(counters):
        statement = ForEach(counter, (statement,))
    return statement


def _return(node: syntax.Return, cx: Context) -> Block:
    assert cx.frame
    result = cx.frame.result
    if (result is None) != (node.value is None):
        wanted = "returns nothing" if result is None else "must return a value"
        raise cx.error(node, f"this function {wanted}")
    if node.value is None:
        return (Return(),)
    if isinstance(result, IntType):
        return (Return(operators.converted(number(node.value, cx), result)),)
    assert cx.frame.out
    cx.frame.writes.update(cx.frame.out.stores)
    return (*_store(cx.frame.out, node.value, cx), Return())
