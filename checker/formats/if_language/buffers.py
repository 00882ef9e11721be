"""Signals, the buffers that carry them, and what an input or output comes to."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from checker.formats.elaborate import expressions, operators
from checker.formats.elaborate.context import Context
from checker.formats.elaborate.values import IntType, Number, Place
from checker.formats.if_language.data import Data, Sort
from checker.formats.if_language.parser import Node, children
from checker.formats.language import syntax
from checker.model.build import binary
from checker.model.expressions import Assign, Const, Expr, Ref, Statement, Storage, Variable
from checker.model.network import Queue, Transfer
from checker.model.queues import MOST_ROOM
from checker.source import suggest

T = TypeVar("T")
_MOST_MESSAGES = 4096
_MOST_OUTPUTS = 8  # to lossy buffers, in one transition: each doubles its cases
_ATTRIBUTES = ("queue", "fifo", "lossy", "bound", "toenv", "fromenv")


class Buffer(NamedTuple):
    """`firsts` has the number of each signal's first message. The environment has no `queue`."""

    firsts: dict[str, int]
    attributes: set[str]
    queue: Queue | None


@dataclass
class Exchange:
    """What the clauses of one transition add up to."""

    selects: list[Variable] = field(default_factory=list)
    tests: list[Expr] = field(default_factory=list)
    updates: list[Statement] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)


def known(name: syntax.Name, among: dict[str, T], kind: str, cx: Context) -> T:
    if name.name not in among:
        raise cx.error(name, f"there is no {kind} '{name.name}'", suggest(name.name, among))
    return among[name.name]


def declare(name: syntax.Name, meaning: T, among: dict[str, T], kind: str, cx: Context) -> None:
    if name.name in among:
        raise cx.error(name, f"the {kind} '{name.name}' is already declared")
    among[name.name] = meaning


def attributes(
    node: Node, allowed: Sequence[str], cx: Context
) -> dict[str, syntax.Expression | None]:
    given = [each.children for each in children(node, "attribute")]
    for name, _ in given:
        if name.name not in allowed:
            hint = f"choose from :{', :'.join(allowed)}" if allowed else None
            raise cx.error(name, f"':{name.name}' is not supported here", hint)
    return {name.name: value for name, value in given}


class Buffers:
    def __init__(self, data: Data) -> None:
        self.rooms: dict[Queue, int] = {}  # of those that are bounded
        self.queues: list[Queue] = []
        self._data = data
        self._signals: dict[str, list[Sort]] = {}
        self._buffers: dict[str, Buffer] = {}

    def declare_signal(self, node: Node, cx: Context) -> None:
        name, *written = node.children
        sorts = [self._data.sort(each, cx) for each in written]
        if not all(isinstance(sort.type, IntType) for sort in sorts):
            raise cx.error(name, "a signal cannot carry a clock")
        declare(name, sorts, self._signals, "signal", cx)

    def declare_buffer(self, node: Node, cx: Context) -> None:
        name, given = node.children[0], attributes(node, _ATTRIBUTES, cx)
        firsts: dict[str, int] = {}
        messages: list[str] = []
        for signal in node.children[-1]:
            sorts = known(signal, self._signals, "signal", cx)
            firsts[signal.name] = len(messages)
            if "toenv" in given:
                continue
            if len(messages) + math.prod(len(_values(sort)) for sort in sorts) > _MOST_MESSAGES:
                message = (
                    f"'{name.name}' would have more than {_MOST_MESSAGES:,} different messages"
                )
                raise cx.error(signal, message, "give the signal's parameters small range types")
            for words in itertools.product(*map(_words, sorts)):
                messages.append(f"{signal.name}({','.join(words)})" if words else signal.name)
        queue = None
        if not given.keys() & {"toenv", "fromenv"}:
            queue = self._queue(name, given, tuple(messages), cx)
        declare(name, Buffer(firsts, set(given), queue), self._buffers, "buffer", cx)

    def _queue(
        self,
        name: syntax.Name,
        given: dict[str, syntax.Expression | None],
        messages: tuple[str, ...],
        cx: Context,
    ) -> Queue:
        bound = given.get("bound")
        if bound is None and ("bound" in given or "lossy" not in given):
            message = f"the buffer '{name.name}' must be lossy or have a bound"
            raise cx.error(name, message, "add ':lossy', or a bound such as ':bound 4'")
        room = expressions.constant(bound, cx) if bound else MOST_ROOM
        if bound and not 1 <= room <= MOST_ROOM:
            raise cx.error(bound, f"a bound must be from 1 to {MOST_ROOM}")
        cells = Variable(cx.assembly.unique(name.name), 0, len(messages), (room,))
        queue = Queue(name.name, messages, cells, "lossy" in given)
        self._data.words[cells] = ("empty", *messages)
        self.queues.append(queue)
        if bound:
            self.rooms[queue] = room
        return queue

    def receive(self, node: Node, into: Exchange, cx: Context) -> Context:
        """An argument is a variable to store to, or a value to match. In the context returned, the
        variables stand for what is received."""
        signal, arguments, _ = node.children
        buffer, sorts = self._look_up(node, "toenv", cx)
        inner = cx.inner()
        values: list[Expr] = []
        for argument, sort in zip(arguments, sorts, strict=True):
            value = Ref(_variable(f"{signal.name}'{len(values)}", sort, Storage.LOCAL))
            values.append(value)
            into.selects.append(value.variable)
            if isinstance(expressions.value(argument, cx), Place):
                expressions.number(argument, cx)
                (variable,) = operators.variables(expressions.target(argument, argument, cx))
                into.updates.append(Assign(Ref(variable), value))
                inner.define(argument, Number(value, value.variable.is_bool))
            else:
                into.tests.append(binary("==", value, expressions.number(argument, cx).expr))
        if buffer.queue:
            message = _number(buffer.firsts[signal.name], sorts, values)
            into.transfers.append(Transfer(buffer.queue, False, message))
        return inner

    def send(self, node: Node, into: Exchange, cx: Context) -> None:
        """Arguments are stored, so that they are checked and later actions do not change them."""
        signal, arguments, _ = node.children
        buffer, sorts = self._look_up(node, "fromenv", cx)
        values = []
        for argument, sort in zip(arguments, sorts, strict=True):
            name = cx.assembly.unique(f"{signal.name}'s parameter")
            stored = Ref(_variable(name, sort, Storage.META))
            cx.add(argument, stored.variable, 1)
            into.updates.append(Assign(stored, expressions.number(argument, cx).expr))
            values.append(stored)
        if buffer.queue:
            message = _number(buffer.firsts[signal.name], sorts, values)
            into.transfers.append(Transfer(buffer.queue, True, message))
        if sum(each.sends and each.queue.lossy for each in into.transfers) > _MOST_OUTPUTS:
            raise cx.error(
                signal, f"this is more than {_MOST_OUTPUTS} lossy outputs in a transition"
            )

    def _look_up(self, node: Node, wrong_way: str, cx: Context) -> tuple[Buffer, list[Sort]]:
        signal, arguments, name = node.children
        sorts, buffer = (
            known(signal, self._signals, "signal", cx),
            known(name, self._buffers, "buffer", cx),
        )
        if signal.name not in buffer.firsts:
            raise cx.error(signal, f"the buffer '{name.name}' does not carry '{signal.name}'")
        if wrong_way in buffer.attributes:
            raise cx.error(name, f"a ':{wrong_way}' buffer has no {node.data}s")
        if len(arguments) != len(sorts):
            raise cx.error(
                signal, f"'{signal.name}' has {len(sorts)} parameters, not {len(arguments)}"
            )
        return buffer, sorts


def _values(sort: Sort) -> range:
    assert isinstance(sort.type, IntType)
    return range(sort.type.low, sort.type.high + 1)


def _is_bool(sort: Sort) -> bool:
    return isinstance(sort.type, IntType) and sort.type.is_bool


def _words(sort: Sort) -> Sequence[str]:
    return ("false", "true") if _is_bool(sort) else sort.words or list(map(str, _values(sort)))


def _variable(name: str, sort: Sort, storage: Storage) -> Variable:
    low, high = _values(sort)[0], _values(sort)[-1]
    return Variable(name, low, high, (), (low,) if low else (), storage, _is_bool(sort))


def _number(first: int, sorts: Sequence[Sort], values: Sequence[Expr]) -> Expr:
    """Messages are numbered in row-major order of their parameters."""
    number: Expr = Const(0)
    for sort, value in zip(sorts, values, strict=True):
        digit = binary("-", value, Const(_values(sort)[0]))
        number = binary("+", digit, binary("*", number, Const(len(_values(sort)))))
    return binary("+", number, Const(first))
