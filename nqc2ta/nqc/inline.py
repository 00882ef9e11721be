"""Replaces each call of a function by a copy of its body, with the arguments put in.

void twice(int &x) { x *= 2; }   twice(speed);     becomes     { speed *= 2; }
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from checker.source import Span, error
from nqc2ta.nqc import tree
from nqc2ta.nqc.api import Api
from nqc2ta.nqc.constants import Evaluator
from nqc2ta.nqc.limits import MAX_INLINED_NODES, Budget, check_nesting
from nqc2ta.nqc.macros import plural
from nqc2ta.nqc.operators import is_constant, operation, step, variable_at
from nqc2ta.nqc.scopes import undefined
from nqc2ta.nqc.tree import Expression, Passing, Statement, Symbol, blame
from nqc2ta.rcx.opcodes import OperandSource

_FOLDED_ONLY = ("%", "<<", ">>", "^", "~")


class _Context(NamedTuple):
    """`site` is set inside the API, whose own text is never shown: it is the user's call."""

    arguments: Mapping[Symbol, Expression]
    callers: tuple[str, ...]
    site: Span | None
    depth: int

    def deeper(self) -> "_Context":
        return _Context(self.arguments, self.callers, self.site, self.depth + 1)


class Inliner:
    """Every node that comes out is a new one, so that later passes can tell the copies apart."""

    def __init__(
        self,
        unit: tree.Unit,
        api: Api,
        api_function: Callable[[str], tree.Function],
        globals_: Mapping[Symbol, int],
    ) -> None:
        self._unit = unit
        self._api = api
        self._api_function = api_function
        self._constants = Evaluator(globals_)
        self._budget = Budget(MAX_INLINED_NODES, "terms once its functions are inlined")
        self._in_sub = False
        self._knows_task = True

    def routine(self, body: Statement, is_sub: bool, knows_task: bool) -> Statement:
        self._in_sub, self._knows_task = is_sub, knows_task
        return self._statement(body, _Context({}, (), None, 0))

    def _copy(self, part: Any, context: _Context) -> Any:
        match part:
            case Statement():
                return self._statement(part, context)
            case Expression():
                return self._expression(part, context)
            case tuple():
                return tuple([self._copy(each, context) for each in part])
        return part

    def _statement(self, statement: Statement, context: _Context) -> Statement:
        span = context.site or statement.span
        self._budget.spend(span)
        check_nesting(context.depth, span)
        context = context.deeper()
        fields = {name: self._copy(part, context) for name, part in vars(statement).items()}
        copy = type(statement)(**fields | {"span": span})
        return self._call(copy, context) if isinstance(copy, tree.Call) else copy

    def _expression(self, expression: Expression, context: _Context) -> Expression:
        span = context.site or expression.span
        self._budget.spend(span)
        match expression:
            # In nqc the address of a parameter is the argument itself.
            case tree.Use() | tree.Address() if expression.symbol in context.arguments:
                argument = context.arguments[expression.symbol]
                copy = self._expression(argument, _Context({}, (), None, 0))
                return copy if context.site else replace(copy, span=span)
            case tree.Operation():
                operands = [self._expression(each, context) for each in expression.operands]
                return self._operation(expression, operands, span)
            case tree.TaskId() if not self._knows_task:
                raise error(span, "__taskid is unknown in a sub unless exactly one task calls it")
        return expression if span is expression.span else replace(expression, span=span)

    def _operation(self, old: tree.Operation, operands: list[Expression], span: Span) -> Expression:
        if old.operator in tree.STEPS:
            return step(span, old.operator, operands[0])
        if old.operator == "*x" and isinstance(operands[0], tree.Address):
            operands = [self._variable_at(operands[0])]
        if old.operator in _FOLDED_ONLY and old.is_constant and not all(map(is_constant, operands)):
            raise error(span, f"nqc makes broken code for '{old.operator}' on this address")
        return operation(span, old.operator, *operands)

    def _variable_at(self, address: tree.Address) -> tree.Use:
        """Given `&x` for a pointer `p`, nqc takes `*p` to mean `*x`."""
        if address.offset:
            return variable_at(address.span, self._constants.required(address, "the address"))
        return tree.Use(address.span, address.symbol)

    def _call(self, call: tree.Call, context: _Context) -> Statement:
        if call.name in self._unit.subs:
            if self._in_sub:
                hint = "a function declared with 'void' can be called from anywhere"
                raise error(call.span, "a sub cannot call a sub", hint)
            _check_count(call, 0)
            return call
        function = self._function(call)
        if call.name in context.callers:
            raise error(call.span, f"'{call.name}' calls itself, which NQC does not allow")
        _check_count(call, len(function.parameters))
        arguments: dict[Symbol, Expression] = {}
        copies: list[Statement] = []
        for parameter, argument in zip(function.parameters, call.arguments, strict=True):
            arguments[parameter] = self._argument(call, parameter, argument)
            if parameter.passing in (Passing.COPY, Passing.POINTER_COPY):
                local = Symbol(parameter.name, call.span)
                copies.append(tree.Declare(call.span, local, argument))
                arguments[parameter] = tree.Use(call.span, local, parameter.is_pointer)
        site = None if call.name in self._unit.functions else call.span
        inside = _Context(arguments, (*context.callers, call.name), site, context.depth)
        body = self._statement(function.body, inside)
        return tree.Inlined(call.span, tree.Block(call.span, (*copies, body), has_scope=True))

    def _function(self, call: tree.Call) -> tree.Function:
        if call.name in self._unit.functions:
            return self._unit.functions[call.name]
        if call.name in self._api.function_names:
            return self._api_function(call.name)
        if call.name in self._unit.tasks:
            hint = f"write 'start {call.name};'"
            raise error(call.span, f"'{call.name}' is a task, which cannot be called", hint)
        built_in = [name for name in sorted(self._api.names) if not name.isupper()]
        known = [*built_in, *self._unit.functions, *self._unit.subs]
        raise undefined("function", call.name, call.span, known, self._api)

    def _argument(self, call: tree.Call, parameter: Symbol, argument: Expression) -> Expression:
        what = f"the argument '{parameter.name}' of '{call.name}'"
        match parameter.passing:
            case Passing.CONSTANT:
                return tree.Number(argument.span, self._constants.required(argument, what))
            case Passing.REFERENCE:
                if not isinstance(argument, tree.Use):
                    raise error(blame(argument), f"{what} must be a plain variable")
                return tree.Use(argument.span, argument.symbol)
            case Passing.SENSOR:
                place = self._constants.fixed_place(argument)
                if place is None or place.source != OperandSource.SENSOR_VALUE:
                    raise error(blame(argument), f"{what} must be a sensor, like SENSOR_1")
            case Passing.POINTER | Passing.POINTER_COPY:
                is_pointer = isinstance(argument, tree.Use) and argument.is_pointer
                if not is_pointer and not isinstance(argument, tree.Address):
                    raise error(blame(argument), f"{what} must be a pointer")
        return argument


def _check_count(call: tree.Call, count: int) -> None:
    if len(call.arguments) != count:
        message = f"'{call.name}' takes {plural(count, 'argument')}, not {len(call.arguments)}"
        raise error(call.span, message)
