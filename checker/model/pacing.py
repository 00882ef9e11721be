"""Silent edges: the steps of a controller that nothing else can time."""

from checker.model.expressions import TRUE, Clock, ClockRef, Reset
from checker.model.network import Edge, Network, Process, Urgency
from checker.model.walk import edge_parts, walk


def silent_edges(network: Network) -> set[Edge]:
    """Those that move alone, have no select, reset the pace clock and touch no other clock."""
    if network.pace is None:
        return set()
    movers = [process for process in network.processes if not process.observer]
    return {edge for process in movers for edge in process.edges if _is_silent(edge, network.pace)}


def is_optional(process: Process, edge: Edge, pace: Clock | None) -> bool:
    """Whether the process may put the edge off for ever, and the controller has no say in it."""
    source, sync = process.locations[edge.source], edge.sync
    if process.observer or source.invariant != TRUE or source.urgency is not Urgency.NONE:
        return False
    is_paced = any(isinstance(n, ClockRef) and n.clock is pace for n in walk(*edge_parts(edge)))
    return not is_paced and not (sync and (sync.channel.urgent or not sync.sends))


def _is_silent(edge: Edge, pace: Clock) -> bool:
    if edge.sync or edge.event or edge.selects:
        return False
    resets = False
    for node in walk(*edge_parts(edge), into_calls=True):
        if isinstance(node, ClockRef) and node.clock is not pace:
            return False
        resets |= isinstance(node, Reset)
    return resets
