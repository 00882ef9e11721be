"""What the edges of single processes allow and do.

An *offer* is an edge whose guard holds as far as data goes, with the clock bounds that it needs.
"""

from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import (
    ALONE,
    COMMITTED,
    PLAIN,
    RECEIVES,
    SENDS,
    OutOfRoom,
    Tables,
    Work,
)
from checker.engine.kernels.machine import run, write


@kernel
def may_delay(net: Tables, work: Work) -> bool:
    if highest_urgency(net, work) != PLAIN:
        return False
    if not net.has_urgent_channels:
        return True
    begin = work.offer_count
    collect_offers(net, work, True, False)
    end, work.offer_count = work.offer_count, begin
    for k in range(begin, end):
        sender = work.offers[k]
        if net.edges[sender.edge].role == SENDS:
            if net.ports[sender.port].broadcast:
                return False
            for m in range(begin, end):
                other = work.offers[m]
                receives = net.edges[other.edge].role == RECEIVES
                if receives and other.port == sender.port and other.process != sender.process:
                    return False
    return True


@kernel
def take_edge(net: Tables, work: Work, edge: int, choice: int) -> bool:
    """Runs the updates and moves the process. False if a value out of range disables the edge."""
    taken, work.last_edge = net.edges[edge], edge
    _choose(net, work, edge, choice)
    write(net, work, taken.process, taken.target)
    return run(net, work, taken.update)


@kernel
def take_move(net: Tables, work: Work, move: int) -> bool:
    for part in range(work.moves[move].parts, work.moves[move].parts_end):
        offer = work.offers[work.parts[part]]
        if not take_edge(net, work, offer.edge, offer.choice):
            return False
    return True


@kernel
def move_observers(net: Tables, work: Work) -> bool:
    """Whether any moved."""
    moved = False
    for process in range(net.movers, net.processes):
        location = net.locations[work.memory[process]]
        for edge in range(location.edges, location.edges_end):
            if run(net, work, net.edges[edge].guard):
                moved = take_edge(net, work, edge, 0)
                break
    return moved


@kernel
def is_optional(net: Tables, work: Work, move: int) -> bool:
    parts, end = work.moves[move].parts, work.moves[move].parts_end
    return bool(parts < end and net.edges[work.offers[work.parts[parts]].edge].optional)


@kernel
def is_silent(net: Tables, work: Work, move: int) -> bool:
    parts, end = work.moves[move].parts, work.moves[move].parts_end
    return bool(parts < end and net.edges[work.offers[work.parts[parts]].edge].silent)


@kernel
def highest_urgency(net: Tables, work: Work) -> int:
    highest = PLAIN
    for process in range(net.movers):
        highest = max(highest, net.locations[work.memory[process]].urgency)
    return highest


@kernel
def _choose(net: Tables, work: Work, edge: int, choice: int) -> None:
    for k in range(net.edges[edge].selects, net.edges[edge].selects_end):
        cell = net.cells[net.selects[k]]
        count = cell.high - cell.low + 1
        work.memory[net.selects[k]] = cell.low + choice % count
        choice //= count


@kernel
def collect_offers(net: Tables, work: Work, urgent_only: bool, committed: bool) -> None:
    for process in range(net.movers):
        location = net.locations[work.memory[process]]
        needs_partner = committed and location.urgency != COMMITTED
        for k in range(location.edges, location.urgent_end if urgent_only else location.edges_end):
            edge = net.edges[k]
            if needs_partner and edge.role == ALONE:
                continue
            work.last_edge = k
            work.guards_tried += edge.choices
            for choice in range(edge.choices):
                _choose(net, work, k, choice)
                bounds = work.bound_count
                if not run(net, work, edge.guard):
                    work.bound_count = bounds
                    continue
                if work.offer_count == len(work.offers):
                    raise OutOfRoom
                offer = work.offers[work.offer_count]
                offer.edge, offer.choice, offer.process = k, choice, process
                offer.port = work.memory[edge.port_cell]
                offer.bounds, offer.bounds_end = bounds, work.bound_count
                work.offer_count += 1
