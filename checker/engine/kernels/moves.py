"""The transitions that a state may take. A *move* is a set of offers that fire together.

The list is always made in the same order, so a move's position in it names the move for a replay.
"""

from checker.engine.kernels.edges import collect_offers, highest_urgency
from checker.engine.kernels.guards import (
    begin_move,
    exclude,
    may_fail,
    may_hold,
    require_all,
    yield_to_priorities,
)
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import (
    ALONE,
    COMMITTED,
    EDGES,
    MEETS,
    NONE,
    RECEIVES,
    SENDS,
    Frame,
    OutOfRoom,
    Tables,
    Work,
)

_LOWEST_PRIORITY = -(2**31)


@kernel
def list_moves(net: Tables, work: Work, source: Frame) -> None:
    work.bound_count = work.offer_count = work.part_count = work.move_count = 0
    work.committed = highest_urgency(net, work) == COMMITTED
    collect_offers(net, work, False, work.committed != 0)
    for k in range(work.offer_count - 1, -1, -1):
        offer = work.offers[k]
        if net.edges[offer.edge].role >= RECEIVES:
            offer.next, work.first_offer[offer.port] = work.first_offer[offer.port], k
    for k in range(work.offer_count):
        _add_moves_led_by(net, work, source, k)
    for k in range(work.offer_count):
        work.first_offer[work.offers[k].port] = NONE
    if net.has_priorities:
        yield_to_priorities(work, source)


@kernel
def _add_moves_led_by(net: Tables, work: Work, source: Frame, lead: int) -> None:
    offer = work.offers[lead]
    role, port = net.edges[offer.edge].role, net.ports[offer.port]
    if role == MEETS and work.first_offer[offer.port] == lead:
        for meeting in range(port.meetings, port.meetings_end):
            count = _seat_members(net, work, meeting, offer.port)
            if count > 0:
                _add_combinations(net, work, source, count)
    elif role <= SENDS:
        count = _seat(work, 0, lead, False)
        work.offers[lead].next = NONE
        other = work.first_offer[offer.port]
        while other != NONE:
            process = work.offers[other].process
            if process != offer.process and port.broadcast:
                count = _seat(work, count, other, True)
            elif process != offer.process:
                _add_combinations(net, work, source, _seat(work, 1, other, False))
            while other != NONE and work.offers[other].process == process:
                other = work.offers[other].next
        if role == ALONE or port.broadcast:
            _add_combinations(net, work, source, count)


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
def _add_combinations(net: Tables, work: Work, source: Frame, count: int) -> None:
    """One move for each way to pick an offer per partner. A weak partner may also stay out, if
    clocks can make its guard false."""
    seat = count - 1
    while seat >= 0:
        seat = _add_move(net, work, source, count)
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
def _add_move(net: Tables, work: Work, source: Frame, count: int) -> int:
    """Returns the seat whose partner should pick anew: the first that cannot go on, or the last."""
    if work.part_count + count > len(work.parts):
        raise OutOfRoom
    first = begin_move(work, EDGES)
    move = work.moves[first]
    allowed, move.priority = False, _LOWEST_PRIORITY
    for seat in range(count):
        if net.consults_zone and not _may_go_on(work, source, first, seat):
            work.move_count = first
            return seat
        if work.partners[seat].current != NONE:
            work.parts[work.part_count] = work.partners[seat].current
            work.part_count += 1
            offer = work.offers[work.partners[seat].current]
            require_all(work, offer.bounds, offer.bounds_end)
            urgency = net.locations[work.memory[offer.process]].urgency
            allowed |= not work.committed or urgency == COMMITTED
            priority = net.ports[offer.port].priority + net.priorities[offer.process]
            move.priority = max(move.priority, priority)
    move.parts_end = work.part_count
    if not allowed:
        work.move_count = first
    for seat in range(count):
        missed = work.partners[seat].first if work.partners[seat].current == NONE else NONE
        while missed != NONE:
            unmet = work.offers[missed]
            exclude(work, source, first, move.priority + 1, unmet.bounds, unmet.bounds_end)
            missed = _alternative(work, missed)
    return count - 1


@kernel
def _may_go_on(work: Work, source: Frame, move: int, seat: int) -> bool:
    partner = work.partners[seat]
    if partner.current == NONE:
        unmet = work.offers[partner.first]
        return may_fail(work, source, move, unmet.bounds, unmet.bounds_end)
    offer = work.offers[partner.current]
    return may_hold(work, source, move, offer.bounds, offer.bounds_end)
