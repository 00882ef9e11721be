"""Graph algorithms for the arcs that a search records, grouped by source in `starts`."""

from checker.engine.kernels.jit import entry
from checker.engine.kernels.layout import NONE
from checker.engine.kernels.struct import Array


@entry
def group_by_source(sources: Array, ends: Array, order: Array) -> None:
    """A counting sort. `ends` has where each source's arcs end, and is left with their starts."""
    for arc in range(len(sources) - 1, -1, -1):
        ends[sources[arc]] -= 1
        order[ends[sources[arc]]] = arc


@entry
def find_components(starts: Array, targets: Array, component: Array, scratch: Array) -> None:
    """Tarjan's algorithm: names each node's strongly connected component after one of its nodes.

    `component` and the five rows of `scratch` have an entry per node, and start as NONE.
    """
    order, lowest, cursor, calls, stack = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    seen = height = 0
    for root in range(len(component)):
        calls[0] = root
        depth = 1 if order[root] == NONE else 0
        while depth > 0:
            node = calls[depth - 1]
            if order[node] == NONE:
                order[node] = lowest[node] = seen
                cursor[node], stack[height] = starts[node], node
                seen, height = seen + 1, height + 1
            if cursor[node] < starts[node + 1]:
                other = targets[cursor[node]]
                if order[other] == NONE:
                    calls[depth] = other
                    depth += 1
                    continue
                if component[other] == NONE:
                    lowest[node] = min(lowest[node], lowest[other])
                cursor[node] += 1
                continue
            depth -= 1
            while lowest[node] == order[node] and component[node] == NONE:
                height -= 1
                component[stack[height]] = node


@entry
def spread(starts: Array, targets: Array, queue: Array, count: int, via: Array) -> None:
    """Searches breadth first from the first `count` nodes of the queue, which has room for all
    nodes besides. `via` starts as NONE, and gets the arc by which each node is first reached."""
    position = 0
    while position < count:
        for arc in range(starts[queue[position]], starts[queue[position] + 1]):
            if via[targets[arc]] == NONE:
                via[targets[arc]], queue[count] = arc, targets[arc]
                count += 1
        position += 1
