"""Builds a network from an IF system."""

from collections import ChainMap
from dataclasses import replace

from checker.formats.elaborate import automata, statements
from checker.formats.elaborate.context import Assembly, Context
from checker.formats.elaborate.values import Instance, Number
from checker.formats.host import Host
from checker.formats.if_language import gates
from checker.formats.if_language.buffers import Buffers, Exchange, attributes, declare, known
from checker.formats.if_language.data import (
    Data,
    declare_constant,
    enumeration,
    parameters,
    stored_names,
)
from checker.formats.if_language.eagerness import with_eagerness
from checker.formats.if_language.parser import Node, children, extent, parse
from checker.formats.language import syntax
from checker.formats.language.lexer import Dialect
from checker.formats.language.text import Text
from checker.formats.loaded import Model, Names
from checker.model.build import conjunction
from checker.model.expressions import At, Const, Storage
from checker.model.network import Edge, Location, Network, Process, Urgency
from checker.model.queues import bounded
from checker.model.ranges import ANY, stores
from checker.source import error


def read_if(text: Text, host: Host) -> Model:
    return _Reader(parse(text), text, host).model()


class _Reader:
    def __init__(self, system: Node, text: Text, host: Host) -> None:
        self._system = system
        processes, signals = (
            [each.children[0].name for each in children(system, kind)]
            for kind in ("process", "signal")
        )
        self._data = Data({"pid": enumeration(["nil", *processes]), "sid": enumeration(signals)})
        self._buffers = Buffers(self._data)
        self._gates: dict[str, None] = {}
        self._instances: dict[str, Instance] = {}
        self._eager: set[Edge] = set()
        # The values of pid and sid give way to any declaration.
        values = [self._data.sorts[each].words for each in ("sid", "pid")]
        self._given = {word: Number(Const(n)) for words in values for n, word in enumerate(words)}
        host = replace(host, unknowns=host.unknowns | (parameters(system) - host.constants.keys()))
        self._cx = Context(Assembly(host, Dialect.CURRENT), ChainMap(), text)

    def model(self) -> Model:
        cx, assembly = self._cx, self._cx.assembly
        self._declare()
        network = self._network()
        computed = (v for v, value in stores(network.processes) if not isinstance(value, Const))
        counts = any(v.storage is Storage.STATE and (v.low, v.high) == ANY for v in computed)
        return Model(
            network,
            Names(assembly.host, {**self._given, **cx.scope, **self._instances}),
            constants=frozenset(assembly.constants),
            unknowns=assembly.unknowns,
            words=self._data.words,
            unbounded=counts or bool(network.queues),
        )

    def _declare(self) -> None:
        cx, stored = self._cx, stored_names(self._system)
        for node in self._system.children[1:]:
            match node.data:
                case "type_name":
                    self._data.declare_type(node, cx)
                case "constant":
                    declare_constant(node, cx)
                case "variables":
                    self._data.declare_variables(node, stored, cx)
                case "signal":
                    self._buffers.declare_signal(node, cx)
                case "buffer":
                    self._buffers.declare_buffer(node, cx)
                case "gate":
                    declare(node.children[0], None, self._gates, "gate", cx)

    def _network(self) -> Network:
        cx, rooms = self._cx, self._buffers.rooms
        processes = [self._process(node) for node in children(self._system, "process")]
        written = children(self._system, "synchronisation")
        if len(written) > 1:
            raise cx.text.error(extent(written[1].meta), "a system has only one 'sync'")
        composition = written[0].children[0] if written else None
        network = Network(
            tuple(processes),
            tuple(cx.assembly.variables),
            tuple(cx.assembly.clocks),
            rendezvous=tuple(gates.meetings(composition, self._gates, processes, cx)),
            queues=tuple(self._buffers.queues),
        )
        eager = [move for move in gates.moves(network) if any(e in self._eager for _, e in move)]
        if not network.clocks:
            return bounded(network, rooms)
        for _, edge in (part for move in eager for part in move):
            if any(not each.sends and each.queue not in rooms for each in edge.transfers):
                message = "an eager transition cannot take from an unbounded buffer"
                raise error(edge.span, message, "give the buffer a bound, or its state a 'tpc'")
        return bounded(with_eagerness(network, eager, cx.assembly.unknowns.values()), rooms)

    def _process(self, node: Node) -> Process:
        name = node.children[0]
        attributes(node, (), self._cx)
        if name.name in self._cx.scope:
            raise self._cx.error(name, f"'{name.name}' is already declared")
        given = {word: value for word, value in self._given.items() if word not in self._cx.scope}
        scope = self._cx.scope.new_child({**given, "self": self._given[name.name]}).new_child()
        cx = self._cx._replace(scope=scope, prefix=f"{name.name}.")
        for each in children(node, "variables"):
            self._data.declare_variables(each, stored_names(node), cx)

        numbers: dict[str, int] = {}
        members, locations, initial = dict(scope.maps[0]), [], []
        for number, state in enumerate(children(node, "state")):
            declare(state.children[0], number, numbers, "state", cx)
            declare(state.children[0], Number(At(name.name, number), True), members, "name", cx)
            marks = attributes(state, ("init", "unstable"), cx)
            initial += [number] * ("init" in marks)
            locations.append(_location(state, "unstable" in marks, cx))
        if len(initial) != 1:
            raise cx.error(name, f"'{name.name}' needs exactly one state marked ':init'")
        declare(name, Instance(name.name, members), self._instances, "process", cx)
        edges = (self._edge(each, numbers, cx) for each in children(node, "transition"))
        return Process(name.name, tuple(locations), tuple(edges), initial[0])

    def _edge(self, node: Node, states: dict[str, int], cx: Context) -> Edge:
        source, *clauses, target = node.children
        exchange, tested_in, event, is_eager = Exchange(), cx, None, False
        seen: set[str] = set()
        for clause in clauses:
            at, kind = extent(clause.meta), clause.data
            if "actions" in seen or (kind in seen and kind != "guard"):
                message = "a transition has at most one of each clause, and 'do' comes last"
                raise cx.text.error(at, message)
            seen.add(kind)
            match kind, clause.children[0]:
                case "urgency", "delayable":
                    hint = "make it a normal transition, and give its state a 'tpc'"
                    raise cx.text.error(at, "'delayable' is not supported", hint)
                case "urgency", word:
                    is_eager = word == "eager"
                case "meeting", gate:
                    known(gate, self._gates, "gate", cx)
                    event = gate.name
                case "input", _:
                    tested_in = self._buffers.receive(clause, exchange, cx)
                case "guard", test:
                    exchange.tests.append(automata.guard(test, tested_in).expr)
                case _:
                    self._act(clause, exchange, cx)
        edge = Edge(
            known(source, states, "state", cx),
            known(target if isinstance(target, syntax.Name) else source, states, "state", cx),
            cx.text.span(extent(node.meta)),
            conjunction(exchange.tests),
            tuple(exchange.updates),
            selects=tuple(exchange.selects),
            event=event,
            transfers=tuple(exchange.transfers),
        )
        if is_eager:
            self._eager.add(edge)
        return edge

    def _act(self, actions: Node, into: Exchange, cx: Context) -> None:
        for action in actions.children:
            if isinstance(action, syntax.Assignment):
                into.updates += statements.block([action], cx)
            else:
                self._buffers.send(action, into, cx)


def _location(state: Node, is_unstable: bool, cx: Context) -> Location:
    name, condition = state.children[0], syntax.Parsed(state.children[-1], cx.text)
    urgency = Urgency.COMMITTED if is_unstable else Urgency.NONE
    written = syntax.Location(name.name, cx.text.span(name.at), condition, urgency)
    return automata.location(written, automata.Labels(cx))
