"""Draws a network in Graphviz's .dot format, with one box for each process."""

from collections.abc import Iterable, Iterator, Sequence

from checker.formats.write.common import blaming
from checker.formats.write.naming import one_line, origin
from checker.formats.write.printer import Named, Printer
from checker.model.expressions import TRUE, At
from checker.model.network import Edge, Location, Network, Urgency
from checker.model.queries import Query


def write_dot(network: Network, queries: Sequence[Query]) -> str:
    processes = {process.name: process for process in network.processes}

    def name(named: Named) -> str:
        if isinstance(named, At):
            return f"{named.process}.{processes[named.process].locations[named.location].name}"
        return named.name

    printer = Printer(name, network.ticks_per_unit)
    caption = [one_line(query.text) for query in queries]
    if network.over_approximate:
        caption.append("An over-approximation: it has runs that the original does not.")
    lines = [f"label={_quoted(caption)};", "node [shape=box, style=rounded];"]
    for number, process in enumerate(network.processes):
        lines += [f"subgraph cluster_{number} {{", f"  label={_quoted([process.name])};"]
        for index, location in enumerate(process.locations):
            rim = ", peripheries=2" * (index == process.initial)
            text = _attributes(_location(location, printer), location)
            lines.append(f"  p{number}_{index} [{text}{rim}];")
        for edge in process.edges:
            text = _attributes(_edge(edge, printer), edge)
            lines.append(f"  p{number}_{edge.source} -> p{number}_{edge.target} [{text}];")
        lines.append("}")
    return "".join(["digraph network {\n", *(f"  {line}\n" for line in lines), "}\n"])


def _quoted(lines: Iterable[str]) -> str:
    """Graphviz reads `\\` escapes and `&` entities inside a string."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": " "})
    return '"' + "".join(f"{line.translate(escapes)}\\l" for line in lines) + '"'


def _attributes(label: Iterable[str], part: Edge | Location) -> str:
    with blaming(part.span, ".dot"):
        return f"label={_quoted(label)}, tooltip={_quoted([origin(part)])}"


def _location(location: Location, printer: Printer) -> Iterator[str]:
    yield location.name
    if location.urgency is not Urgency.NONE:
        yield f"({location.urgency.name.lower()})"
    if location.invariant != TRUE:
        yield printer.condition(location.invariant)


def _edge(edge: Edge, printer: Printer) -> Iterator[str]:
    yield from map(printer.binding, edge.selects)
    if edge.guard != TRUE:
        yield printer.condition(edge.guard)
    if edge.sync:
        yield printer.sync(edge.sync)
    if edge.event:
        yield f"@{edge.event}"
    for statement in edge.updates:
        yield from printer.statement(statement)
