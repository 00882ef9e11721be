"""The transitions that a discrete state may take, each with the clock bounds that it needs.

An *offer* is an edge whose guard holds as far as data goes. A *move* is the set of offers that
fire together. No zone is consulted, so a move's position in `work.moves` names it for good.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import (
    ALONE,
    COMMITTED,
    DROPPED,
    EDGES,
    MEETS,
    NONE,
    PLAIN,
    RECEIVES,
    SENDS,
    OutOfRoom,
    Tables,
    Work,
)
from checker.engine.kernels.machine import push_bound, run, write

_LOWEST_PRIORITY = -(2**31)


@kernel
def list_moves(net: Tables, work: Work) -> None:
    work.bound_count = work.offer_count = work.part_count = work.move_count = 0
    committed = _urgency(net, work) == COMMITTED
    _collect_offers(net, work, False, committed)
    for k in range(work.offer_count - 1, -1, -1):
        offer = work.offers[k]
        if net.edges[offer.edge].role >= RECEIVES:
            offer.next, work.first_offer[offer.port] = work.first_offer[offer.port], k
    for k in range(work.offer_count):
        _add_moves_led_by(net, work, k, committed)
    for k in range(work.offer_count):
        work.first_offer[work.offers[k].port] = NONE
    if net.has_priorities:
        _yield_to_priorities(work)


@kernel
def may_delay(net: Tables, work: Work) -> bool:
    if _urgency(net, work) != PLAIN:
        return False
    if not net.has_urgent_channels:
        return True
    begin = work.offer_count
    _collect_offers(net, work, True, False)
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
    taken = net.edges[edge]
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
def is_silent(net: Tables, work: Work, move: int) -> bool:
    parts, end = work.moves[move].parts, work.moves[move].parts_end
    return bool(parts < end and net.edges[work.offers[work.parts[parts]].edge].silent)


@kernel
def begin_move(work: Work, kind: int) -> int:
    """Appends a move. Until the next one begins, `require` adds to it."""
    if work.move_count == len(work.moves):
        raise OutOfRoom
    move = work.moves[work.move_count]
    move.kind, move.origin = kind, work.move_count
    move.parts = move.parts_end = work.part_count
    move.bounds = move.bounds_end = work.bound_count
    work.move_count += 1
    return work.move_count - 1


@kernel
def require(work: Work, i: int, j: int, bound: int) -> None:
    push_bound(work, i, j, bound)
    work.moves[work.move_count - 1].bounds_end = work.bound_count


@kernel
def require_all(work: Work, begin: int, end: int) -> None:
    for k in range(begin, end):
        require(work, work.bounds[k].i, work.bounds[k].j, work.bounds[k].bound)


@kernel
def begin_copy(work: Work, move: int) -> int:
    old = work.moves[move]
    new = work.moves[begin_move(work, old.kind)]
    new.priority, new.parts, new.parts_end = old.priority, old.parts, old.parts_end
    require_all(work, old.bounds, old.bounds_end)
    return work.move_count - 1


@kernel
def _urgency(net: Tables, work: Work) -> int:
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
def _collect_offers(net: Tables, work: Work, urgent_only: bool, committed: bool) -> None:
    for process in range(net.movers):
        location = net.locations[work.memory[process]]
        needs_partner = committed and location.urgency != COMMITTED
        for k in range(location.edges, location.urgent_end if urgent_only else location.edges_end):
            edge = net.edges[k]
            if needs_partner and edge.role == ALONE:
                continue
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


@kernel
def _add_moves_led_by(net: Tables, work: Work, lead: int, committed: bool) -> None:
    offer = work.offers[lead]
    role, port = net.edges[offer.edge].role, net.ports[offer.port]
    if role == MEETS and work.first_offer[offer.port] == lead:
        for meeting in range(port.meetings, port.meetings_end):
            _add_combinations(net, work, _seat_members(net, work, meeting, offer.port), committed)
    elif role <= SENDS:
        count = _seat(work, 0, lead, False)
        work.offers[lead].next = NONE
        other = work.first_offer[offer.port]
        while other != NONE:
            process = work.offers[other].process
            if process != offer.process and port.broadcast:
                count = _seat(work, count, other, True)
            elif process != offer.process:
                _add_combinations(net, work, _seat(work, 1, other, False), committed)
            while other != NONE and work.offers[other].process == process:
                other = work.offers[other].next
        if role == ALONE or port.broadcast:
            _add_combinations(net, work, count, committed)


@kernel
def _seat(work: Work, seat: int, offer: int, weak: bool) -> int:
    """Adds a process, by the first of its offers on one port, to those that move together."""
    partner = work.partners[seat]
    partner.first, partner.current, partner.weak = offer, offer, weak
    return seat + 1


@kernel
def _seat_members(net: Tables, work: Work, meeting: int, lead_port: int) -> int:
    """A meeting of weak members only is listed under each port, and led by the first present."""
    count = 0
    for k in range(net.meetings[meeting].members, net.meetings[meeting].members_end):
        member = net.members[k]
        offer = work.first_offer[member.port]
        if offer == NONE and not member.weak:
            return 0
        if member.port == lead_port and member.weak and count > 0:
            return 0
        if offer != NONE:
            count = _seat(work, count, offer, member.weak != 0)
    return count


@kernel
def _alternative(work: Work, offer: int) -> int:
    other = int(work.offers[offer].next)
    same = other != NONE and work.offers[other].process == work.offers[offer].process
    return other if same else NONE


@kernel
def _add_combinations(net: Tables, work: Work, count: int, committed: bool) -> None:
    """One move for each way to pick an offer per partner. A weak partner may also stay out, if
    clocks can make its guard false."""
    seat = count - 1
    while seat >= 0:
        _add_move(net, work, count, committed)
        seat = count - 1
        while seat >= 0:
            partner = work.partners[seat]
            if partner.current != NONE:
                last = work.offers[partner.current]
                partner.current = _alternative(work, partner.current)
                if partner.current != NONE or (partner.weak and last.bounds < last.bounds_end):
                    break
            partner.current = partner.first
            seat -= 1


@kernel
def _add_move(net: Tables, work: Work, count: int, committed: bool) -> None:
    if work.part_count + count > len(work.parts):
        raise OutOfRoom
    first = begin_move(work, EDGES)
    move = work.moves[first]
    allowed, priority = False, _LOWEST_PRIORITY
    for seat in range(count):
        if work.partners[seat].current != NONE:
            work.parts[work.part_count] = work.partners[seat].current
            work.part_count += 1
            offer = work.offers[work.partners[seat].current]
            require_all(work, offer.bounds, offer.bounds_end)
            urgency = net.locations[work.memory[offer.process]].urgency
            allowed |= not committed or urgency == COMMITTED
            priority = max(priority, net.ports[offer.port].priority + net.priorities[offer.process])
    move.parts_end, move.priority = work.part_count, priority
    if not allowed:
        work.move_count = first
    for seat in range(count):
        if work.partners[seat].current == NONE:
            missed = work.partners[seat].first + 0
            while missed != NONE:
                unmet = work.offers[missed]
                _exclude(work, first, move.priority + 1, unmet.bounds, unmet.bounds_end)
                missed = _alternative(work, missed)


@kernel
def _yield_to_priorities(work: Work) -> None:
    for k in range(work.move_count):
        move = work.moves[k]
        if move.kind == EDGES:
            move.origin = NONE
    for k in range(work.move_count):
        move = work.moves[k]
        if move.origin == NONE:  # it blocks even if it has been split or dropped since
            move.origin = k
            _exclude(work, 0, move.priority, move.bounds, move.bounds_end)


@kernel
def _exclude(work: Work, first: int, priority: int, begin: int, end: int) -> None:
    """Replaces each move from `first` on that has less than this priority by moves that also
    break one of the bounds `begin` to `end`."""
    for move in range(first, work.move_count):
        if work.moves[move].kind == DROPPED or work.moves[move].priority >= priority:
            continue
        if _contradicts(work, move, begin, end):
            continue
        for k in range(begin, end):
            broken = work.bounds[k]
            piece = begin_copy(work, move)
            require(work, broken.j, broken.i, dbm.negate(broken.bound))
            if _contradicts(work, piece, work.bound_count - 1, work.bound_count):
                work.move_count = piece
        work.moves[move].kind = DROPPED


@kernel
def _contradicts(work: Work, move: int, begin: int, end: int) -> bool:
    """A quick test on pairs of opposite bounds, which keeps `_exclude` from multiplying moves."""
    for k in range(begin, end):
        for m in range(work.moves[move].bounds, work.moves[move].bounds_end):
            one, other = work.bounds[k], work.bounds[m]
            if one.i == other.j and one.j == other.i and one.bound <= dbm.negate(other.bound):
                return True
    return False
