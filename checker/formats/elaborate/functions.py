"""Declares functions. One is compiled again for each new way of passing its arguments."""

from collections import ChainMap

from checker.formats.elaborate import operators
from checker.formats.elaborate.context import Context, Frame
from checker.formats.elaborate.declarations import declare_types, declare_variables
from checker.formats.elaborate.expressions import types
from checker.formats.elaborate.statements import allocate, block
from checker.formats.elaborate.values import (
    WIDE_INT,
    Callee,
    ChannelType,
    Compiled,
    Formal,
    IntType,
    Place,
    Type,
    is_data,
    leaves,
)
from checker.formats.host import Refusal
from checker.formats.language import syntax
from checker.model.expressions import (
    Block,
    Const,
    Function,
    If,
    Ref,
    Return,
    Storage,
    Variable,
    While,
)


def declare(node: syntax.Declaration, cx: Context) -> None:
    match node:
        case syntax.Variables():
            declare_variables(node, cx)
        case syntax.Typedef():
            declare_types(node, cx)
        case syntax.Function():
            _declare_function(node, cx)


def _declare_function(node: syntax.Function, cx: Context) -> None:
    result = types(cx).named(node.result).type
    if result is not None and not is_data(result):
        raise cx.error(node.result, "a function cannot return a clock or a channel")
    formals = tuple(_formal(parameter, cx) for parameter in node.parameters)
    recursion = Refusal(f"'{node.name.name}' calls itself, and recursion is not allowed")
    # A later copy must not see the names of its process that hide a global one by then.
    has_copies = len(cx.scope.maps) > 1 and any(formal.by_reference for formal in formals)
    enclosing = dict(cx.scope.maps[0]) if has_copies else cx.scope.maps[0]
    scope = ChainMap[str, object]({node.name.name: recursion}, enclosing, *cx.scope.maps[1:])
    copies: dict[tuple[Formal, ...], Compiled] = {}

    def compile_copy(passed: tuple[Formal, ...]) -> Compiled:
        if passed not in copies:
            copies[passed] = compile_function(node, passed, result, cx._replace(scope=scope))
        return copies[passed]

    if all(is_data(formal.type) for formal in formals):
        compile_copy(formals)
    cx.define(node.name, Callee(formals, result, compile_copy))


def _formal(parameter: syntax.Parameter, cx: Context) -> Formal:
    base = types(cx).named(parameter.type)
    kind = types(cx).declared(base, parameter.declarator)
    name = parameter.declarator.name
    if not is_data(kind):
        if any(isinstance(leaf.type, IntType | ChannelType) for leaf in leaves(kind)):
            raise cx.error(name, "a function can take data or clocks, but no channel and no mix")
        if not parameter.by_reference:
            raise cx.error(name, "a clock must be passed by reference", f"write '&{name.name}'")
    return Formal(kind, parameter.by_reference, base.is_const)


def compile_function(
    node: syntax.Function, formals: tuple[Formal, ...], result: Type | None, cx: Context
) -> Compiled:
    name = cx.assembly.unique(cx.prefix + node.name.name)
    frame = Frame(result)
    cx = cx.inner()._replace(frame=frame, prefix=f"{name}.")
    parameters: list[Variable] = []
    for formal, parameter in zip(formals, node.parameters, strict=True):
        parameters += _receive(formal, parameter.declarator.name, cx)
    if result is not None and not isinstance(result, IntType):
        frame.out = allocate("out", result, Storage.REFERENCE)
        parameters += operators.variables(frame.out)
    body = block(node.body.statements, cx)
    if result is not None and not always_returns(body):
        raise cx.error(node.name, f"'{node.name.name}' can end without returning a value")
    bounds = (result.low, result.high) if isinstance(result, IntType) else None
    span = cx.text.span(node.name.at)
    function = Function(name, tuple(parameters), tuple(frame.locals), body, bounds, span)
    cx.assembly.functions.append(function)
    return Compiled(function, frozenset(frame.writes))


def _receive(formal: Formal, name: syntax.Name, cx: Context) -> list[Variable]:
    if formal.clocks:
        indices = [
            Variable(f"{name.name}{depth}", WIDE_INT.low, WIDE_INT.high, storage=Storage.LOCAL)
            for depth in range(formal.indices)
        ]
        cx.define(name, Place(formal.type, formal.clocks, tuple(map(Ref, indices))))
        return indices
    storage = Storage.REFERENCE if formal.by_reference else Storage.LOCAL
    place = allocate(name.name, formal.type, storage, writable=not formal.is_const)
    cx.define(name, place)
    return operators.variables(place)


def always_returns(statements: Block) -> bool:
    for statement in statements:
        match statement:
            case Return():
                return True
            case If(_, then, otherwise) if always_returns(then) and always_returns(otherwise):
                return True
            case While(Const(value)) if value:
                return True
            case While(_, body, test_first=False) if always_returns(body):
                return True
    return False
