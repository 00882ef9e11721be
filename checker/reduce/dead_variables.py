"""Resets variables where their values will not be read, so that states merge.

    full -> empty { assign lost = black; }      becomes      { assign lost = black, black = false; }

if only this process reads `black`, and every path from `empty` assigns it first. A variable that
only carries a value from a sender to its receiver is reset as soon as it has arrived.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from dataclasses import replace
from functools import lru_cache

from checker.model.expressions import (
    Assign,
    Block,
    Call,
    Const,
    Function,
    If,
    Ref,
    Reset,
    Return,
    Storage,
    Variable,
)
from checker.model.network import Channel, Edge, Network, Process
from checker.model.ranges import initial_range
from checker.model.reductions import Reduction, Removal
from checker.model.walk import walk, with_edges
from checker.reduce.effects import MOST_REMEMBERED, Name, Names, edge_effects, effects, effects_of

Flow = tuple[set[Name], set[Name]]  # what is read before it is assigned; what is surely assigned


def reset_dead_variables(network: Network, kept: Collection[Name]) -> tuple[Network, list[Removal]]:
    """The `kept` variables are left alone."""
    edges = [edge for process in network.processes for edge in process.edges]
    written = set().union(*(edge_effects(edge).writes for edge in edges))
    scalars = [
        variable
        for variable in network.variables
        if variable.storage is Storage.STATE and not variable.shape
        if variable in written and variable not in kept
    ]
    if not scalars:
        return network, []
    dead: dict[Edge, set[Name]] = defaultdict(set)
    for edge, names in (*_dead_by_location(network, scalars), *_dead_on_arrival(network, scalars)):
        dead[edge] |= names
    changed: dict[Edge, Edge] = {}
    removals = []
    for edge in filter(dead.get, edges):
        resets = [Assign(Ref(v), Const(initial_range(v)[0])) for v in scalars if v in dead[edge]]
        for reset in (reset for reset in resets if reset not in edge.updates[-1:]):
            changed[edge] = replace(edge, updates=(*changed.get(edge, edge).updates, reset))
            what = f"the value of '{reset.target.variable.name}' after this edge"
            why = "it is never read before it is assigned again"
            removals.append(Removal(Reduction.DEAD_VARIABLES, edge.span, what, why))
    return with_edges(network, changed), removals


def _block_flow(block: Block) -> Flow:
    reads: set[Name] = set()
    kills: set[Name] = set()
    may_have_left = False
    for statement in block:
        read: Set[Name] = effects_of(statement).all_reads
        killed: set[Name] = set()
        match statement:
            case Assign(Ref(variable, ())):
                killed = {variable}
            case If(condition, then, otherwise):
                first, second = _block_flow(then), _block_flow(otherwise)
                read = effects_of(condition).all_reads | first[0] | second[0]
                killed = first[1] & second[1]
            case Call(function, arguments):
                inside, killed = _function_flow(function)
                read = effects(arguments).all_reads | inside
        reads |= read - kills
        kills |= set() if may_have_left else killed
        if not isinstance(statement, Assign | Call | Reset):
            may_have_left |= any(isinstance(node, Return) for node in walk(statement))
    return reads, kills


@lru_cache(maxsize=4096)
def _function_flow(function: Function) -> Flow:
    return _block_flow(function.body)


@lru_cache(maxsize=MOST_REMEMBERED)
def _edge_flow(edge: Edge) -> tuple[Names, set[Name], set[Name]]:
    """What its guard and channel read, and the flow of its updates."""
    tested = effects((edge.guard, *(edge.sync.indices if edge.sync else ()))).all_reads
    return tested, *_block_flow(edge.updates)


def _reads_at(process: Process) -> list[set[Name]]:
    reads = [set(effects_of(location.invariant).all_reads) for location in process.locations]
    for edge in process.edges:
        reads[edge.source].update(*_edge_flow(edge)[:2])
    return reads


def _dead_by_location(
    network: Network, scalars: list[Variable]
) -> Iterator[tuple[Edge, set[Name]]]:
    reads = {process: _reads_at(process) for process in network.processes}
    readers: dict[Name, list[Process]] = defaultdict(list)
    for process, by_location in reads.items():
        for name in set().union(*by_location):
            readers[name].append(process)
    own: dict[Process, set[Name]] = defaultdict(set)
    for variable in scalars:
        if len(readers[variable]) == 1:
            own[readers[variable][0]].add(variable)
    for process, names in own.items():
        live = _live(process, [each & names for each in reads[process]])
        for edge in process.edges:
            yield edge, (live[edge.source] | names & edge_effects(edge).writes) - live[edge.target]


def _live(process: Process, live: list[set[Name]]) -> list[set[Name]]:
    arrivals: list[list[Edge]] = [[] for _ in live]
    for edge in process.edges:
        arrivals[edge.target].append(edge)
    pending = list(range(len(live)))
    while pending:
        target = pending.pop()
        for edge in arrivals[target]:
            if added := live[target] - _edge_flow(edge)[2] - live[edge.source]:
                live[edge.source] |= added
                pending.append(edge.source)
    return live


def _dead_on_arrival(network: Network, scalars: list[Variable]) -> Iterator[tuple[Edge, set[Name]]]:
    """For variables that are only read in a transition that has assigned them before."""
    edges = [edge for process in network.processes for edge in process.edges]
    invariants = (place.invariant for process in network.processes for place in process.locations)
    passing = set[Name](scalars) - effects(invariants).all_reads
    carried: dict[Channel | None, set[Name]] = defaultdict(set)
    for edge in edges:
        tested, reads, _ = _edge_flow(edge)
        passing -= tested
        if edge.sync and not edge.sync.sends and not edge.sync.channel.broadcast:
            carried[edge.sync.channel] |= reads
        else:
            passing -= reads
    for edge in edges:
        if edge.sync and edge.sync.sends:
            passing -= carried[edge.sync.channel] - _edge_flow(edge)[2]
    for edge in edges if passing else ():
        received, written = (
            carried[edge.sync.channel if edge.sync else None],
            edge_effects(edge).writes,
        )
        yield (
            edge,
            passing & (written - received if edge.sync and edge.sync.sends else written | received),
        )
