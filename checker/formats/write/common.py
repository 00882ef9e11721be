"""Steps that more than one writer takes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from checker.formats.elaborate.evaluate import NotConstantError, evaluate
from checker.formats.write.printer import UnwritableError
from checker.model import build
from checker.model.expressions import (
    Assign,
    At,
    Call,
    Const,
    Expr,
    Function,
    Ref,
    Storage,
    Variable,
)
from checker.model.network import Edge, Network, Process
from checker.model.queries import Query
from checker.model.walk import Node, process_parts, rewrite, walk
from checker.source import Span, error


@contextmanager
def blaming(where: Span, suffix: str) -> Iterator[None]:
    try:
        yield
    except UnwritableError as failure:
        raise error(where, f"a {suffix} file cannot hold {failure}") from None


def refuse_observers(network: Network, suffix: str) -> None:
    for process in network.processes:
        if process.observer:
            message = f"a {suffix} file cannot hold the observer '{process.name}'"
            raise error(process.locations[0].span, message)


def map_edges(network: Network, change: Callable[[Process, Edge], Sequence[Edge]]) -> Network:
    processes = tuple(
        replace(process, edges=tuple(new for old in process.edges for new in change(process, old)))
        for process in network.processes
    )
    return replace(network, processes=processes)


def query_parts(query: Query) -> list[Node]:
    return [query.condition, query.reply, *query.measures]


def with_all_declared(network: Network, queries: Sequence[Query]) -> Network:
    """A query can bring a copy of a function, and its tables, that the network does not list."""
    functions, variables = dict.fromkeys(network.functions), dict.fromkeys(network.variables)

    def collect(roots: Sequence[Node]) -> None:
        for node in walk(*roots):
            if isinstance(node, Call) and node.function not in functions:
                collect(node.function.body)
                functions[node.function] = None
            elif isinstance(node, Ref) and node.variable.storage is Storage.CONSTANT:
                variables[node.variable] = None

    collect([part for query in queries for part in query_parts(query)])
    return replace(network, functions=tuple(functions), variables=tuple(variables))


def holds_initially(condition: Expr, network: Network) -> bool:
    """For a condition on variables alone."""
    try:
        return bool(evaluate(condition, set(network.variables)))
    except NotConstantError as reason:
        raise UnwritableError(f"this condition, which fails at the start: {reason}") from None


def mirror_locations(network: Network, conditions: Sequence[Expr]) -> tuple[Network, list[Expr]]:
    """Makes guards, invariants and `conditions` read variables that follow the locations, since
    neither UPPAAL nor TChecker lets a model ask where a process is."""
    labels = [part for process in network.processes for part in process_parts(process)]
    codes: dict[str, dict[int, int]] = {}
    for node in walk(*labels, *conditions):
        if isinstance(node, At):
            numbered = codes.setdefault(node.process, {})
            numbered.setdefault(node.location, len(numbered) + 1)
    if not codes:
        return network, list(conditions)
    mirrors = {
        process.name: Variable(
            f"{process.name}_at", 0, len(asked), initial=(asked.get(process.initial, 0),)
        )
        for process in network.processes
        if (asked := codes.get(process.name))
    }

    def read_mirror(node: Node) -> Node:
        if not isinstance(node, At):
            return node
        code = Const(codes[node.process][node.location])
        return build.binary("==", Ref(mirrors[node.process]), code)

    def follow(process: Process, edge: Edge) -> list[Edge]:
        asked, updates = codes.get(process.name, {}), edge.updates
        if asked.get(edge.source) != asked.get(edge.target):
            updates += (Assign(Ref(mirrors[process.name]), Const(asked.get(edge.target, 0))),)
        return [replace(edge, guard=rewrite(edge.guard, read_mirror), updates=updates)]

    processes = tuple(
        replace(
            process,
            locations=tuple(
                replace(each, invariant=rewrite(each.invariant, read_mirror))
                for each in process.locations
            ),
        )
        for process in map_edges(network, follow).processes
    )
    variables = (*network.variables, *mirrors.values())
    mirrored = replace(network, processes=processes, variables=variables)
    return mirrored, [rewrite(condition, read_mirror) for condition in conditions]


def written_parameters(functions: Sequence[Function]) -> set[Variable]:
    """The reference parameters that are stored through."""
    written: set[Variable] = set()
    for function in functions:
        for node in walk(*function.body):
            if isinstance(node, Assign):
                written.add(node.target.variable)
            elif isinstance(node, Call):
                written |= {
                    argument.variable
                    for formal, argument in zip(
                        node.function.parameters, node.arguments, strict=True
                    )
                    if formal in written and isinstance(argument, Ref)
                }
        written = {each for each in written if each.storage is Storage.REFERENCE}
    return written
