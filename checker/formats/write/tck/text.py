"""Writes TChecker's .tck format."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from checker.formats.marks import mark, name_marks, network_marks
from checker.formats.write.common import blaming, refuse_observers, with_all_declared
from checker.formats.write.naming import TCHECKER_RESERVED, Namer, one_line, origin
from checker.formats.write.printer import Named, Printer, UnwritableError
from checker.formats.write.tck.flatten import flatten
from checker.formats.write.tck.monitors import Monitor, add_monitors, split_invariants
from checker.formats.write.tck.terms import Terms
from checker.formats.write.tck.vectors import urgency, without_channels
from checker.model import build
from checker.model.expressions import FALSE, TRUE, At, Clock, Variable
from checker.model.network import Edge, Location, Network, Process, Urgency
from checker.model.queries import Form, Query
from checker.model.walk import has_clocks
from checker.source import error


def write_tck(network: Network, queries: Sequence[Query]) -> str:
    refuse_observers(network, ".tck")
    _refuse_priorities(network)
    network, flat_queries = flatten(with_all_declared(network, queries), queries)
    network, monitors = split_invariants(network)
    if (urgent := urgency(network)) != FALSE:
        span = next(
            edge.span
            for process in network.processes
            for edge in process.edges
            if edge.sync and edge.sync.channel.urgent
        )
        monitors.append(Monitor("Urgency", span, urgent, urgency=Urgency.URGENT))
    notes = []
    taken = Namer(
        *(
            {each.name for each in some}
            for some in (network.variables, network.clocks, network.processes)
        )
    )
    for number, query in enumerate(flat_queries, 1):
        if query.form in (Form.POSSIBLY, Form.INVARIANTLY) and not has_clocks(query.condition):
            label, wanted = taken.fresh(f"query{number}"), query.form is Form.POSSIBLY
            goal = query.condition if wanted else build.negation(query.condition)
            monitors.append(Monitor(f"Query{number}", query.span, goal, label=label))
            reach = "reachable" if wanted else "unreachable"
            notes.append(f"The label {label} is {reach} if and only if {one_line(query.text)}")
    network, labels = add_monitors(without_channels(network), monitors)
    return "\n".join(_Writer(network, labels).lines(notes, flat_queries)) + "\n"


def _refuse_priorities(network: Network) -> None:
    for process in network.processes:
        if process.priority != network.processes[0].priority:
            raise error(process.locations[0].span, "a .tck file cannot hold process priorities")
        for edge in process.edges:
            if edge.sync and set(edge.sync.channel.priorities) - {network.default_priority}:
                raise error(edge.span, "a .tck file cannot hold channel priorities")


def _attributes(attributes: list[tuple[str, str]]) -> str:
    return "{" + " : ".join(f"{key}: {value}".strip() for key, value in attributes) + "}"


class _Writer:
    def __init__(self, network: Network, labels: dict[Location, str]) -> None:
        # A vector needs two participants. With one, its edges simply move alone.
        vectors = tuple(vector for vector in network.rendezvous if len(vector) > 1)
        self._alone = {(v[0].process, v[0].event) for v in network.rendezvous if len(v) == 1}
        self._joined = {(each.process, each.event) for vector in vectors for each in vector}
        self._weak = {(p.process, p.event) for vector in vectors for p in vector if p.weak}
        self._network = replace(network, rendezvous=vectors)
        self._labels = labels
        self._namer = Namer(TCHECKER_RESERVED, set(labels.values()))
        originals = [process.name for process in network.processes]
        stores: list[Variable | Clock] = [*network.variables, *network.clocks]
        given = self._namer.fresh_all([*originals, *(each.name for each in stores)])
        self._processes = dict(zip(originals, given, strict=False))
        self._names: dict[Named, str] = dict(zip(stores, given[len(originals) :], strict=True))
        self._locations = {
            process.name: Namer(TCHECKER_RESERVED).fresh_all(
                each.name for each in process.locations
            )
            for process in network.processes
        }
        events = list(dict.fromkeys(each.event for vector in vectors for each in vector))
        *given, self._silent = Namer(TCHECKER_RESERVED).fresh_all([*events, "tau"])
        self._events = dict(zip(events, given, strict=True))

    def _name(self, named: Named) -> str:
        if isinstance(named, At):
            return (
                f"{self._processes[named.process]}.{self._locations[named.process][named.location]}"
            )
        return self._names[named]

    def lines(self, notes: list[str], queries: Sequence[Query]) -> Iterator[str]:
        network = self._network
        yield from (f"# {note}" for note in (*self._marks(queries), *notes))
        yield "system:network"
        yield from (f"event:{event}" for event in (self._silent, *self._events.values()))
        for clock in network.clocks:
            yield f"clock:{clock.size}:{self._names[clock]}"
        for each in network.variables:
            first = each.initial[0] if each.initial else min(max(0, each.low), each.high)
            yield f"int:{each.size}:{each.low}:{each.high}:{first}:{self._names[each]}"
        for process in network.processes:
            yield f"\nprocess:{self._processes[process.name]}"
            for number in range(len(process.locations)):
                yield self._location(process, number)
            for edge in process.edges:
                yield from self._edge(process, edge)
        yield ""
        for vector in network.rendezvous:
            yield "sync:" + ":".join(
                f"{self._processes[each.process]}@{self._events[each.event]}{'?' * each.weak}"
                for each in vector
            )

    def _marks(self, queries: Sequence[Query]) -> Iterator[str]:
        network = self._network
        yield from network_marks(network, self._name, native_range_errors=True)
        yield from name_marks(self._processes.items())
        yield from name_marks((each.name, self._names[each]) for each in network.variables)
        yield from name_marks((each.name, self._names[each]) for each in network.clocks)
        for process in network.processes:
            yield from name_marks(
                (f"{process.name}.{location.name}", self._name(At(process.name, number)))
                for number, location in enumerate(process.locations)
                if location.name != self._locations[process.name][number]
            )
        printer = Printer(self._name, network.ticks_per_unit)
        yield from (mark("query", printer.query(query)) for query in queries)

    def _location(self, process: Process, number: int) -> str:
        location = process.locations[number]
        attributes = [("initial", "")] if number == process.initial else []
        if location.urgency is not Urgency.NONE:
            attributes.append((location.urgency.name.lower(), ""))
        if location.invariant != TRUE:
            with blaming(location.span, ".tck"):
                attributes.append(("invariant", Terms(self._name).conjunction(location.invariant)))
        if location in self._labels:
            attributes.append(("labels", self._labels[location]))
        head = f"location:{self._processes[process.name]}:{self._locations[process.name][number]}"
        return f"{head}{_attributes(attributes)}  # {origin(location)}"

    def _edge(self, process: Process, edge: Edge) -> Iterator[str]:
        role = (process.name, edge.event)
        events = [self._silent] if edge.event is None or role in self._alone else []
        if edge.event and role in self._joined:
            events.append(self._events[edge.event])
        with blaming(edge.span, ".tck"):
            if role in self._weak and edge.guard != TRUE:
                raise UnwritableError("a guard on a weak participant")
            attributes = _attributes(self._guard_and_updates(edge))
        locations = self._locations[process.name]
        ends = f"{locations[edge.source]}:{locations[edge.target]}"
        head = f"edge:{self._processes[process.name]}:{ends}"
        yield from (f"{head}:{event}{attributes}  # {origin(edge)}" for event in events)

    def _guard_and_updates(self, edge: Edge) -> list[tuple[str, str]]:
        namer = Namer(self._namer)
        local: dict[Variable | Clock, str] = {}

        def name(store: Variable | Clock) -> str:
            if store not in self._names and store not in local:
                local[store] = namer.fresh(store.name)
            return self._names.get(store) or local[store]

        terms = Terms(name)
        attributes = [("provided", terms.conjunction(edge.guard))] if edge.guard != TRUE else []
        if edge.updates:
            statements = terms.statements(edge.updates)
            declared = "".join(
                f"local {spelt}[{each.size}]; " if each.shape else f"local {spelt}; "
                for each, spelt in local.items()
            )
            attributes.append(("do", declared + statements))
        return attributes
