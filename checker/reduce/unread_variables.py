"""Drops assignments whose value nothing ever depends on.

    a -> b { assign laps = (laps + 1) % 100, x = 0; }      becomes      a -> b { assign x = 0; }

if no guard, invariant, query or kept statement reads `laps`. An assignment that might go wrong is
kept, so that its error is still found.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from checker.model.expressions import Assign, Statement, Storage, Variable
from checker.model.network import Network
from checker.model.ranges import cannot_fail, interval
from checker.model.walk import Node, state_variables


def drop_unread_variables(network: Network, observed: Iterable[Node]) -> Network:
    roots = list(observed)
    feeds: dict[Variable, list[Assign]] = defaultdict(list)
    for process in network.processes:
        roots += (location.invariant for location in process.locations)
        for edge in process.edges:
            roots += (edge.guard, *(edge.sync.indices if edge.sync else ()))
            for statement in edge.updates:
                if isinstance(statement, Assign) and _is_plain(statement):
                    feeds[statement.target.variable].append(statement)
                else:
                    roots.append(statement)
    pending = state_variables(roots)
    while pending:
        pending |= state_variables(each.value for each in feeds.pop(pending.pop(), ()))
    unread: set[Statement] = {statement for each in feeds.values() for statement in each}
    if not unread:
        return network
    processes = (
        replace(
            process,
            edges=tuple(
                replace(edge, updates=tuple(s for s in edge.updates if s not in unread))
                for edge in process.edges
            ),
        )
        for process in network.processes
    )
    return replace(network, processes=tuple(processes))


def _is_plain(assign: Assign) -> bool:
    variable = assign.target.variable
    simple = variable.storage is Storage.STATE and not variable.shape and not assign.op
    low, high = interval(assign.value, {})
    return simple and variable.low <= low and high <= variable.high and cannot_fail(assign.value)
