"""Elaborates a whole UPPAAL model: its declarations, its instances and its `system` line."""

import itertools
import math
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from checker.formats.elaborate import automata, calls, declarations, functions
from checker.formats.elaborate.context import Assembly, Context
from checker.formats.elaborate.expressions import computed, types, value
from checker.formats.elaborate.meta import read_too_late
from checker.formats.elaborate.names import look_up
from checker.formats.elaborate.values import (
    ChannelType,
    Family,
    Instance,
    IntType,
    Number,
    Place,
    describe,
    is_data,
    leaves,
)
from checker.formats.host import Host
from checker.formats.language import syntax
from checker.formats.language.lexer import Dialect
from checker.formats.language.text import Text
from checker.formats.limits import MAX_EDGES, MAX_NESTING, MAX_PROCESSES
from checker.formats.loaded import Model, Names
from checker.model.expressions import At, Const
from checker.model.network import Channel, Network, Process
from checker.source import error


class _Blueprint(NamedTuple):
    """A template, or an instantiation of another blueprint that may leave parameters open."""

    node: syntax.Template | syntax.Instantiation
    parameters: syntax.Parsed[list[syntax.Parameter]]
    size: int  # edges and locations
    base: "_Blueprint | None" = None
    depth: int = 0


Argument = tuple[syntax.Expression, Context]


def elaborate(
    items: list[syntax.Parsed[syntax.Item]], whole: Text, dialect: Dialect, host: Host
) -> Model:
    def build(lasting: frozenset[str]) -> Model:
        builder = _Builder(Context(Assembly(host, dialect, lasting=lasting), ChainMap(), whole))
        for item, text in items:
            builder.add(item, text)
        return builder.finish()

    model = build(frozenset())
    lasting = read_too_late(model.network)
    return build(lasting) if lasting else model


class _Builder:
    def __init__(self, cx: Context) -> None:
        self._global = cx
        self._system: syntax.Parsed[syntax.System] | None = None
        self._default_priority: int | None = None
        self._prioritised: dict[Channel, Channel] = {}
        self._processes: list[Process] = []
        self._edge_count = 0

    def add(self, item: syntax.Item, text: Text) -> None:
        cx = self._global._replace(text=text)
        match item:
            case syntax.Template():
                size = len(item.edges) + len(item.locations)
                cx.define(item.name, _Blueprint(item, item.parameters, size))
            case syntax.Instantiation():
                base = _blueprint(item.template, cx)
                call = syntax.Call(item.template.at, item.template, item.arguments)
                calls.check_count(call, len(base.parameters.tree), cx)
                if base.depth >= MAX_NESTING:
                    raise cx.error(item.name, f"this is nested more than {MAX_NESTING} levels deep")
                parameters = syntax.Parsed(item.parameters, text)
                cx.define(item.name, _Blueprint(item, parameters, base.size, base, base.depth + 1))
            case syntax.ChannelPriorities():
                self._prioritise(item, cx)
            case syntax.System():
                if self._system:
                    raise cx.error(item, "the model already has a 'system' line")
                self._system = syntax.Parsed(item, text)
            case _:
                functions.declare(item, cx)

    def finish(self) -> Model:
        if not self._system:
            raise error(
                self._global.text.source.name,
                "the model has no 'system' line",
                "end it with a list of its processes, such as 'system Button, Belt;'",
            )
        cx = self._global._replace(text=self._system.text)
        running: dict[str, object] = {}
        for priority, level in enumerate(self._system.tree.levels):
            for name in level:
                if name.name in running:
                    raise cx.error(name, f"'{name.name}' is listed twice")
                running[name.name] = self._start_all(name, priority, cx)
        assembly = cx.assembly
        network = Network(
            tuple(self._processes),
            tuple(assembly.variables),
            tuple(assembly.clocks),
            tuple(self._prioritised.get(channel, channel) for channel in assembly.channels),
            tuple(assembly.functions),
            default_priority=self._default_priority or 0,
            ticks_per_unit=assembly.host.ticks_per_unit,
        )
        names = Names(assembly.host, {**cx.scope, **running}, assembly.dialect)
        return Model(
            network,
            names,
            used=assembly.used,
            assigned=assembly.assigned,
            constants=frozenset(assembly.constants),
            unknowns=assembly.unknowns,
        )

    def _prioritise(self, node: syntax.ChannelPriorities, cx: Context) -> None:
        if self._default_priority is not None:
            raise cx.error(node, "the model already has a 'chan priority' declaration")
        self._default_priority = 0
        levels: dict[Channel, dict[int, int]] = {}
        for level, listed in enumerate(node.levels):
            for each in listed:
                if isinstance(each, syntax.Name) and each.name == "default":
                    self._default_priority = level
                else:
                    channel, elements = _channel_elements(each, cx)
                    levels.setdefault(channel, {}).update(dict.fromkeys(elements, level))
        for channel, given in levels.items():
            elements = range(math.prod(channel.shape))
            priorities = tuple(given.get(each, self._default_priority) for each in elements)
            self._prioritised[channel] = replace(channel, priorities=priorities)

    def _start_all(self, name: syntax.Name, priority: int, cx: Context) -> Instance | Family:
        blueprint = _blueprint(name, cx)
        ranges = tuple(self._free_ranges(blueprint, name, cx))
        choices = [range(kind.low, kind.high + 1) for kind in ranges]
        count = math.prod(map(len, choices))
        if len(self._processes) + count > MAX_PROCESSES:
            raise cx.error(name, f"the system has more than {MAX_PROCESSES:,} processes")
        self._edge_count += count * blueprint.size
        if self._edge_count > MAX_EDGES:
            raise cx.error(name, f"the system has more than {MAX_EDGES:,} edges and locations")
        instances = {}
        for key in itertools.product(*choices):
            full_name = f"{name.name}({','.join(map(str, key))})" if key else name.name
            arguments: list[Argument] = [(syntax.Number(name.at, each), cx) for each in key]
            instances[key] = self._start(full_name, blueprint, arguments, priority)
        return Family(name.name, ranges, instances) if ranges else instances[()]

    def _free_ranges(
        self, blueprint: _Blueprint, name: syntax.Name, cx: Context
    ) -> Iterable[IntType]:
        resolver = types(self._global._replace(text=blueprint.parameters.text))
        for parameter in blueprint.parameters.tree:
            kind = resolver.declared(resolver.named(parameter.type), parameter.declarator)
            if parameter.by_reference or not isinstance(kind, IntType) or not kind.ranged:
                raise cx.error(
                    name,
                    f"'{name.name}' needs a value for '{parameter.declarator.name.name}'",
                    f"instantiate it first, as in 'First = {name.name}(...);'",
                )
            yield kind

    def _start(
        self, name: str, blueprint: _Blueprint, arguments: list[Argument], priority: int
    ) -> Instance:
        cx = self._global.inner()._replace(text=blueprint.parameters.text, prefix=f"{name}.")
        node = blueprint.node
        for parameter, argument in zip(blueprint.parameters.tree, arguments, strict=True):
            _bind(parameter, argument, cx, is_final=blueprint.base is None)
        if isinstance(node, syntax.Instantiation):
            assert blueprint.base
            return self._start(name, blueprint.base, [(a, cx) for a in node.arguments], priority)
        for declaration in node.declarations.tree:
            functions.declare(declaration, cx._replace(text=node.declarations.text))
        members = dict(cx.scope.maps[0])
        for index, location in enumerate(node.locations):
            if location.name in members:
                raise error(location.span, f"'{location.name}' is already declared")
            members[location.name] = Number(At(name, index), is_bool=True)
        labels = automata.Labels(cx)
        locations = tuple(automata.location(each, labels) for each in node.locations)
        edges = tuple(automata.edge(each, labels, self._prioritised) for each in node.edges)
        self._processes.append(Process(name, locations, edges, node.initial, priority))
        return Instance(name, members)


def _blueprint(name: syntax.Name, cx: Context) -> _Blueprint:
    found = look_up(name, cx)
    if not isinstance(found, _Blueprint):
        raise cx.error(name, f"'{name.name}' is {describe(found)}, not a template")
    return found


def _bind(parameter: syntax.Parameter, argument: Argument, cx: Context, is_final: bool) -> None:
    """A value parameter is a variable of the process, unless it is constant or only handed on."""
    node, origin = argument
    origin = origin._replace(pure="an argument of a template")
    name = parameter.declarator.name
    named = types(cx).named(parameter.type)
    kind = types(cx).declared(named, parameter.declarator)
    if not is_data(kind) and not parameter.by_reference:
        message = "a clock or a channel must be passed by reference"
        raise cx.error(name, message, f"write '&{name.name}'")
    if parameter.by_reference:
        given = value(node, origin)
        if not named.is_const or (isinstance(given, Place) and given.writable):
            place = _fixed(calls.referenced(given, kind, node, origin), node, origin)
            cx.define(name, place._replace(writable=place.writable and not named.is_const))
            return
    named = named._replace(type=kind, is_const=named.is_const or not is_final)
    cx.assembly.parameters.update(declarations.declare(name, named, node, cx, origin))


def _fixed(place: Place, node: syntax.Expression, cx: Context) -> Place:
    indices = [computed(index, node, cx) for index in place.indices]
    if not all(0 <= i < size for i, size in zip(indices, place.stores[0].shape, strict=False)):
        raise cx.error(node, f"an index of {cx.quote(node)} is out of range")
    return place._replace(indices=tuple(map(Const, indices)))


def _channel_elements(node: syntax.Expression, cx: Context) -> tuple[Channel, range]:
    place = value(node, cx._replace(pure="a priority declaration"))
    if not isinstance(place, Place) or [type(x.type) for x in leaves(place.type)] != [ChannelType]:
        raise cx.error(node, f"{cx.quote(node)} is {describe(place)}, not a channel")
    (channel,) = place.stores
    assert isinstance(channel, Channel)
    if channel in cx.assembly.hosted:
        raise cx.error(node, f"'{channel.name}' is predeclared, and cannot be given a priority")
    first, count = 0, math.prod(channel.shape)
    for index, size in zip(_fixed(place, node, cx).indices, channel.shape, strict=False):
        count //= size
        first += computed(index, node, cx) * count
    return channel, range(first, first + count)
