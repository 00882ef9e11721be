"""Silent edges: the steps of a controller that nothing else can time."""

from checker.model.expressions import TRUE, Clock, ClockRef, Const, Reset
from checker.model.network import Edge, Network, Process, Urgency
from checker.model.walk import edge_parts, walk

MAX_CONTROLLERS = 16


def silent_edges(network: Network) -> dict[Edge, int]:
    """Those that move alone, have no select, reset one pace clock and touch no other clock. Each
    comes with its controller, which is that clock's index."""
    if network.pace is None:
        return {}
    edges = (edge for each in network.processes if not each.observer for edge in each.edges)
    found = ((edge, _controller(edge, network.pace)) for edge in edges)
    return {edge: controller for edge, controller in found if controller is not None}


def is_optional(process: Process, edge: Edge, pace: Clock | None) -> bool:
    """Whether the process may put the edge off for ever, and the controller has no say in it."""
    source, sync = process.locations[edge.source], edge.sync
    if process.observer or source.invariant != TRUE or source.urgency is not Urgency.NONE:
        return False
    is_paced = any(isinstance(n, ClockRef) and n.clock is pace for n in walk(*edge_parts(edge)))
    return not is_paced and not (sync and (sync.channel.urgent or not sync.sends))


def _controller(edge: Edge, pace: Clock) -> int | None:
    if edge.sync or edge.event or edge.selects:
        return None
    nodes = list(walk(*edge_parts(edge), into_calls=True))
    touched = {node for node in nodes if isinstance(node, ClockRef)}
    if len(touched) != 1 or not any(isinstance(node, Reset) for node in nodes):
        return None
    (only,) = touched
    index = only.indices[0] if only.indices else Const(0)
    return index.value if only.clock is pace and isinstance(index, Const) else None
