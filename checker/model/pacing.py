"""Silent edges: the steps of a controller that nothing else can time."""

from checker.model.expressions import Clock, ClockRef, Reset
from checker.model.network import Edge, Network
from checker.model.walk import edge_parts, walk


def silent_edges(network: Network) -> set[Edge]:
    """Those that move alone, have no select, reset the pace clock and touch no other clock."""
    if network.pace is None:
        return set()
    movers = [process for process in network.processes if not process.observer]
    return {edge for process in movers for edge in process.edges if _is_silent(edge, network.pace)}


def _is_silent(edge: Edge, pace: Clock) -> bool:
    if edge.sync or edge.event or edge.selects:
        return False
    resets = False
    for node in walk(*edge_parts(edge), into_calls=True):
        if isinstance(node, ClockRef) and node.clock is not pace:
            return False
        resets |= isinstance(node, Reset)
    return resets
