"""Spells a network in UPPAAL's language. The .xml and .xta writers only arrange the pieces."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from checker.formats.elaborate.values import INT, WIDE_INT
from checker.formats.marks import mark, name_marks, network_marks
from checker.formats.write import common
from checker.formats.write.channels import without_rendezvous
from checker.formats.write.naming import origin
from checker.formats.write.printer import INDENT, Printer, UnwritableError, range_type
from checker.formats.write.scopes import Declared, Scopes
from checker.formats.write.watch import add_watch, can_watch
from checker.model.expressions import (
    TRUE,
    Assign,
    At,
    Call,
    Clock,
    Const,
    Function,
    Ref,
    Reset,
    Return,
    Storage,
    Variable,
)
from checker.model.network import Channel, Edge, Location, Network, Process, Urgency
from checker.model.queries import Form, Query
from checker.model.walk import clock_bounds, has_clocks
from checker.source import error


class LocationText(NamedTuple):
    name: str
    invariant: str
    urgency: Urgency
    comment: str


class EdgeText(NamedTuple):
    source: int
    target: int
    select: str
    guard: str
    sync: str
    updates: list[str]
    comment: str


class TemplateText(NamedTuple):
    name: str
    declarations: list[str]
    locations: list[LocationText]
    initial: int
    edges: list[EdgeText]


class QueryText(NamedTuple):
    """`formula` is for UPPAAL, and empty if it cannot check the query. `own` is for us."""

    original: Query
    formula: str
    own: str


class Listing(NamedTuple):
    declarations: list[str]
    templates: list[TemplateText]
    system: str
    queries: list[QueryText]


def listing(network: Network, queries: Sequence[Query], suffix: str, watch: bool) -> Listing:
    """With `watch`, an observer is added for the queries that UPPAAL has no form for."""
    common.refuse_observers(network, suffix)
    network = without_rendezvous(common.with_all_declared(network, queries), suffix)
    waits = [query for query in queries if watch and can_watch(query)]
    sides = [side for query in waits for side in (query.condition, query.reply)]
    network, sides = common.mirror_locations(_with_plain_updates(network), sides)
    with common.blaming(waits[0].span if waits else network.processes[0].locations[0].span, suffix):
        watched = add_watch(network, list(zip(waits, sides[::2], sides[1::2], strict=True)))
    speller = _Speller(watched.network, suffix)
    notes = list(speller.notes())
    if watched.added:
        notes.append("The function that every edge calls last times the waits of the queries.")
        notes.append(mark("watch", " ".join(map(speller.scopes.qualified, watched.added))))
    return Listing(
        [*(f"// {note}" for note in notes), *speller.declarations(None), *speller.priorities()],
        [speller.template(process) for process in watched.network.processes],
        speller.system(),
        [speller.query(query, watched.translations.get(query, query)) for query in queries],
    )


def _with_plain_updates(network: Network) -> Network:
    """An edge takes only a list of expressions, so any other updates move into a function."""
    functions = list(network.functions)

    def outline(process: Process, edge: Edge) -> list[Edge]:
        if all(isinstance(step, Assign | Call | Reset) for step in edge.updates):
            return [edge]
        name = f"{process.name}.update{len(functions) - len(network.functions) + 1}"
        functions.append(Function(name, edge.selects, (), edge.updates, None, edge.span))
        return [replace(edge, updates=(Call(functions[-1], tuple(map(Ref, edge.selects))),))]

    outlined = common.map_edges(network, outline)
    return replace(outlined, functions=tuple(functions))


def _type(low: int, high: int, is_bool: bool = False) -> str:
    return "bool" if is_bool else "int" if (low, high) == INT[:2] else f"int[{low},{high}]"


def _initializer(values: Sequence[str], shape: tuple[int, ...]) -> str:
    if not shape:
        return values[0]
    step = len(values) // shape[0]
    rows = (_initializer(values[i : i + step], shape[1:]) for i in range(0, len(values), step))
    return f"{{{', '.join(rows)}}}"


def _dimensions(shape: tuple[int, ...]) -> str:
    return "".join(f"[{size}]" for size in shape)


def _variable(variable: Variable, name: str) -> str:
    kind = _type(variable.low, variable.high, variable.is_bool)
    values = variable.initial
    if variable.storage is Storage.CONSTANT:
        kind = "const int" if (variable.low, variable.high) == WIDE_INT[:2] else f"const {kind}"
        values = values or (0,) * variable.size
    elif not any(values):
        values = () if variable.low <= 0 <= variable.high else (variable.low,) * variable.size
    spelt = [str(bool(each)).lower() if variable.is_bool else str(each) for each in values]
    start = f" = {_initializer(spelt, variable.shape)}" if values else ""
    meta = "meta " * (variable.storage is Storage.META)
    return f"{meta}{kind} {name}{_dimensions(variable.shape)}{start};"


class _Speller:
    def __init__(self, network: Network, suffix: str) -> None:
        self._network = network
        self._suffix = suffix
        self._written = common.written_parameters(network.functions)
        self.scopes = Scopes(network)

    def notes(self) -> Iterator[str]:
        network, scopes = self._network, self.scopes
        yield from network_marks(network, scopes.qualified, native_range_errors=False)
        renamed = list(scopes.processes.items())
        for process in network.processes:
            for number, location in enumerate(process.locations):
                if scopes.locations[process.name][number] != location.name:
                    escaped = scopes.qualified(At(process.name, number))
                    renamed.append((f"{process.name}.{location.name}", escaped))
        for owner, owned in scopes.owned.items():
            renamed += [
                (each.name, scopes.qualified(each))
                for each in owned
                if isinstance(each, Variable | Clock)
                and each.name != f"{owner}.{scopes.names[each]}"
            ]
        yield from name_marks(renamed)

    def declarations(self, owner: str | None) -> list[str]:
        return [
            line for each in self.scopes.owned[owner] for line in self._declaration(each, owner)
        ]

    def _declaration(self, declared: Declared, owner: str | None) -> list[str]:
        name = self.scopes.names[declared]
        match declared:
            case Variable():
                return [_variable(declared, name)]
            case Clock():
                return [f"clock {name}{_dimensions(declared.shape)};"]
            case Channel():
                kind = "urgent " * declared.urgent + "broadcast " * declared.broadcast
                return [f"{kind}chan {name}{_dimensions(declared.shape)};"]
        with common.blaming(declared.span, self._suffix):
            return self._function(declared, Printer(self.scopes.inside(owner)))

    def _function(self, function: Function, printer: Printer) -> list[str]:
        parameters = []
        for each in function.parameters:
            is_reference = each.storage is Storage.REFERENCE
            is_const = is_reference and each not in self._written
            kind = _type(each.low, each.high, each.is_bool)
            kind = f"const {range_type(each) if kind == 'int' else kind}" if is_const else kind
            name = "&" * is_reference + printer.name(each)
            parameters.append(f"{kind} {name}{_dimensions(each.shape)}")
        result, body = _type(*function.result) if function.result else "void", function.body
        if function.result and not (body and isinstance(body[-1], Return)):
            body += (Return(Const(function.result[0])),)  # never reached, but UPPAAL insists
        return [
            "",
            f"{result} {printer.name(function)}({', '.join(parameters)}) {{",
            *(INDENT + _variable(each, printer.name(each)) for each in function.locals),
            *printer.block(body),
            "}",
        ]

    def priorities(self) -> list[str]:
        default = self._network.default_priority
        levels = {default: ["default"]}
        for channel in self._network.channels:
            elements = itertools.product(*map(range, channel.shape))
            for indices, level in zip(elements, channel.priorities, strict=False):
                if level != default:
                    name = self.scopes.names[channel] + _dimensions(indices)
                    levels.setdefault(level, []).append(name)
        listed = " < ".join(", ".join(levels[level]) for level in sorted(levels))
        return [f"chan priority {listed};"] if len(levels) > 1 else []

    def template(self, process: Process) -> TemplateText:
        names = self.scopes.locations[process.name]
        return TemplateText(
            self.scopes.processes[process.name],
            self.declarations(process.name),
            [self._location(*each, process) for each in zip(process.locations, names, strict=True)],
            process.initial,
            [self._edge(edge, process) for edge in process.edges],
        )

    def _location(self, location: Location, name: str, process: Process) -> LocationText:
        with common.blaming(location.span, self._suffix):
            if any(bound.left is None for bound in clock_bounds(location.invariant)):
                raise UnwritableError("an invariant that bounds a clock from below")
            invariant = Printer(self.scopes.inside(process.name)).condition(location.invariant)
        shown = "" if location.invariant == TRUE else invariant
        return LocationText(name, shown, location.urgency, origin(location))

    def _edge(self, edge: Edge, process: Process) -> EdgeText:
        printer = Printer(self.scopes.inside(process.name))
        with common.blaming(edge.span, self._suffix):
            if edge.sync and edge.sync.channel.urgent and has_clocks(edge.guard):
                raise UnwritableError("a clock guard on an urgent channel")
            return EdgeText(
                edge.source,
                edge.target,
                ", ".join(map(printer.binding, edge.selects)),
                "" if edge.guard == TRUE else printer.condition(edge.guard),
                printer.sync(edge.sync) if edge.sync else "",
                [printer.update(s) for s in edge.updates if isinstance(s, Assign | Call | Reset)],
                origin(edge),
            )

    def system(self) -> str:
        """The line gives the priorities, and also the order in which receivers update."""
        processes = self._network.processes
        last_priority: dict[Channel, float] = {}
        for process in processes:
            for edge in process.edges:
                sync = edge.sync
                if sync and sync.channel.broadcast and not sync.sends and edge.updates:
                    if last_priority.get(sync.channel, -math.inf) > process.priority:
                        problem = "receivers that update in another order than that of priority"
                        raise error(edge.span, f"a {self._suffix} file cannot hold {problem}")
                    last_priority[sync.channel] = process.priority
        levels: dict[int, list[str]] = {}
        for process in processes:
            levels.setdefault(process.priority, []).append(self.scopes.processes[process.name])
        return f"system {' < '.join(', '.join(levels[level]) for level in sorted(levels))};"

    def query(self, query: Query, translation: Query) -> QueryText:
        names = self.scopes.inside(None, in_query=True)
        is_ours = translation.form in (Form.WITHIN, Form.RESPONSE)
        formula = "" if is_ours else Printer(names).query(translation)
        return QueryText(query, formula, Printer(names, self._network.ticks_per_unit).query(query))
