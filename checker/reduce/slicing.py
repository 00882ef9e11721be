"""Drops the statements and variables that nothing depends on.

    a -> b { assign laps = (laps + 1) % 100, x = 0; }      becomes      a -> b { assign x = 0; }

The system dependency graph has a node for each variable, function and statement, in edges and in
functions alike. The slice is all that can be reached from what can block or stop time (guards,
channels, invariants and clocks), from what may raise an error, and from the query.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from checker.model import expressions as ex
from checker.model.expressions import Block, Call, Clock, Function, Statement, Storage, Variable
from checker.model.network import Edge, Network
from checker.model.reductions import Reduction, Removal
from checker.model.walk import Node, rewrite, walk, with_edges
from checker.reduce.effects import (
    Effects,
    Name,
    Names,
    called_from,
    closure,
    edge_effects,
    effects,
    effects_of,
    references,
)
from checker.reduce.values.analysis import analyse_values
from checker.source import Span

_ROOT = "the slice"  # no process has a space in its name
Vertex = Name | Function | int  # a statement goes by its `id`


def slice_network(network: Network, observed: Collection[Node]) -> tuple[Network, list[Removal]]:
    tests = [*observed]
    edges = [edge for process in network.processes for edge in process.edges]
    tests += (each.invariant for process in network.processes for each in process.locations)
    tests += (part for e in edges for part in (e.guard, *(e.sync.indices if e.sync else ())))
    tested = effects(tests)
    graph = _Dependencies(edges, tested)
    spare = graph.statements_outside(graph.reachable([_ROOT]))
    if not spare:
        return network, []
    touched = graph.edges_that_run(spare)
    values = analyse_values(network, effects(spare).mentions, touched)
    needed = graph.reachable([_ROOT, *(id(each) for each in spare if values.may_fail(each))])
    cutter = _Cutter(needed, called_from(tested.calls))
    cut = {
        edge: new for edge in edges if edge in touched and (new := cutter.edge(edge)) is not edge
    }
    if not cut:
        return network, []
    left = [tested, *(edge_effects(cut.get(edge, edge)) for edge in edges)]
    used = set[Name](network.switches.flags).union(*(each.mentions for each in left))
    called = called_from(function for each in left for function in each.calls)
    functions = (cutter.functions.get(function, function) for function in network.functions)
    sliced = replace(
        with_edges(network, cut),
        variables=tuple(variable for variable in network.variables if variable in used),
        functions=tuple(function for function in functions if function in called),
    )
    return sliced, [*_removals(cutter.cuts)]


class _Dependencies:
    """An arc leads from a node to one that it needs. Functions that tests call are kept whole."""

    def __init__(self, edges: list[Edge], tested: Effects) -> None:
        self._edges = edges
        self._needs: dict[Vertex, set[Vertex]] = defaultdict(set)
        self._needs[_ROOT].update(tested.all_reads)
        self._entered = called_from(tested.calls)
        self._statements: list[tuple[Statement, Edge | Function]] = []
        for edge in edges:
            self._add_block(edge.updates, None, edge)

    def reachable(self, starts: Iterable[Vertex]) -> set[Vertex]:
        return closure(starts, self._needs.__getitem__)

    def statements_outside(self, needed: set[Vertex]) -> list[Statement]:
        return [statement for statement, _ in self._statements if id(statement) not in needed]

    def edges_that_run(self, statements: list[Statement]) -> set[Edge]:
        wanted = set(map(id, statements))
        owners = {owner for statement, owner in self._statements if id(statement) in wanted}
        return {
            edge
            for edge in self._edges
            if edge in owners or not owners.isdisjoint(called_from(edge_effects(edge).calls))
        }

    def _add_block(self, block: Block, parent: Statement | None, owner: Edge | Function) -> None:
        for statement in block:
            self._add(statement, parent, owner)
            for inner in _blocks(statement):
                self._add_block(inner, statement, owner)

    def _add(self, statement: Statement, parent: Statement | None, owner: Edge | Function) -> None:
        """A call writes all that its callee does, so each call is kept or dropped by itself."""
        node, head = id(statement), _head(statement)
        found = effects_of(head)
        self._statements.append((statement, owner))
        self._needs[node].update(found.reads, found.calls, [id(parent)] if parent else [])
        for name in found.writes:
            self._needs[_ROOT if isinstance(name, Clock) else name].add(node)
        if isinstance(owner, Function) and isinstance(statement, ex.Return):
            self._needs[owner].add(node)
        for call in walk(head) if found.calls else ():
            for parameter, argument in references(call) if isinstance(call, Call) else ():
                self._needs[argument].add(parameter)
        for function in found.calls - self._entered:
            self._entered.add(function)
            self._add_block(function.body, None, function)


def _head(statement: Statement) -> Node:
    """The statement without those inside it."""
    if isinstance(statement, ex.If | ex.While):
        return statement.condition
    return ex.TRUE if isinstance(statement, ex.ForEach) else statement


def _blocks(statement: Statement) -> tuple[Block, ...]:
    if isinstance(statement, ex.If):
        return statement.then, statement.otherwise
    return (statement.body,) if isinstance(statement, ex.While | ex.ForEach) else ()


class _Cutter:
    """`cuts` tells where statements were dropped, and what they wrote."""

    def __init__(self, needed: set[Vertex], whole: set[Function]) -> None:
        self.functions = {function: function for function in whole}
        self.cuts: list[tuple[Span, Names]] = []
        self._needed = needed

    def edge(self, edge: Edge) -> Edge:
        updates = self._block(edge.updates, edge.span)
        if updates == edge.updates:
            return edge
        edge = replace(edge, updates=updates)
        return replace(edge, selects=_selects(edge))

    def _block(self, block: Block, span: Span) -> Block:
        kept = []
        for statement in block:
            if id(statement) not in self._needed:
                self.cuts.append((span, effects_of(statement).writes))
                continue
            inner = [self._block(each, span) for each in _blocks(statement)]
            if isinstance(statement, ex.If):
                statement = replace(statement, then=inner[0], otherwise=inner[1])
            elif isinstance(statement, ex.While | ex.ForEach):
                statement = replace(statement, body=inner[0])
            kept.append(rewrite(statement, self._redirected))
        return tuple(kept)

    def _redirected(self, node: Node) -> Node:
        if not isinstance(node, Call):
            return node
        function = node.function
        if function not in self.functions:
            body = self._block(function.body, function.span)
            sliced = function if body == function.body else replace(function, body=body)
            self.functions |= {function: sliced, sliced: sliced}
        return replace(node, function=self.functions[function])


def _selects(edge: Edge) -> tuple[Variable, ...]:
    """Unused ones at the end get a single value, which leaves each choice its number."""
    used = edge_effects(edge).mentions
    count = max((k + 1 for k, each in enumerate(edge.selects) if each in used), default=0)
    return *edge.selects[:count], *(replace(each, high=each.low) for each in edge.selects[count:])


def _removals(cuts: Iterable[tuple[Span, Names]]) -> Iterator[Removal]:
    why = "no guard, invariant or query depends on it, and it cannot go wrong"
    for span, written in cuts:
        names = (v.name for v in written if isinstance(v, Variable) and v.storage is Storage.STATE)
        for name in sorted(names):
            yield Removal(Reduction.SLICING, span, f"the assignment to '{name}'", why)
