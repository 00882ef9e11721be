"""Resets a process's own variables where their values will not be read, so that states merge.

    full -> empty { assign lost = black; }      becomes      { assign lost = black, black = false; }

if every path from `empty` assigns `black` before it reads it. This changes no verdict.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from checker.model.expressions import Assign, Const, Ref, Variable
from checker.model.network import Edge, Network, Process
from checker.model.walk import Node, process_parts, state_variables


def reset_dead_variables(network: Network, observed: Iterable[Node]) -> Network:
    """`observed` are the formulas that will be evaluated on the network's states."""
    used = [state_variables(process_parts(process)) for process in network.processes]
    scalars = [variable for variable in network.variables if not variable.shape]
    users = Counter(v for each in (*used, state_variables(observed)) for v in each)
    processes = tuple(
        _with_resets(process, [v for v in scalars if v in own and users[v] == 1])
        for process, own in zip(network.processes, used, strict=True)
    )
    return network if processes == network.processes else replace(network, processes=processes)


def _reads_and_kills(edge: Edge) -> tuple[set[Variable], set[Variable]]:
    """What the edge reads before it assigns it, and what it surely assigns."""
    reads = state_variables((edge.guard, *(edge.sync.indices if edge.sync else ())))
    kills: set[Variable] = set()
    for statement in edge.updates:
        if isinstance(statement, Assign) and not statement.op and not statement.target.indices:
            reads |= state_variables((statement.value,)) - kills
            kills.add(statement.target.variable)
        else:
            reads |= state_variables((statement,)) - kills
    return reads, kills


def _with_resets(process: Process, own: list[Variable]) -> Process:
    if not own:
        return process
    live = [state_variables((location.invariant,)) for location in process.locations]
    arrivals: list[list[tuple[int, set[Variable]]]] = [[] for _ in live]
    for edge in process.edges:
        reads, kills = _reads_and_kills(edge)
        live[edge.source] |= reads
        arrivals[edge.target].append((edge.source, kills))
    pending = list(range(len(live)))
    while pending:
        target = pending.pop()
        for source, kills in arrivals[target]:
            if added := live[target].intersection(own) - kills - live[source]:
                live[source] |= added
                pending.append(source)
    edges = []
    for edge in process.edges:
        dying = (live[edge.source] | state_variables(edge.updates)) - live[edge.target]
        resets = [
            Assign(Ref(v), Const(v.initial[0] if v.initial else 0)) for v in own if v in dying
        ]
        edges.append(replace(edge, updates=(*edge.updates, *resets)) if resets else edge)
    return process if tuple(edges) == process.edges else replace(process, edges=tuple(edges))
