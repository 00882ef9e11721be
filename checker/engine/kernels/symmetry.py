"""Sorts the interchangeable members of a network, so that mirror images become one state.

Any order is sound, since each is a permutation. This one is by a member's own cells, then by the
first holder that names it, then by its clocks.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.frames import before_resets
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import NONE, Tables, Work
from checker.engine.kernels.machine import write
from checker.engine.kernels.struct import Array


@kernel
def sort_members(net: Tables, work: Work, zone: Array) -> None:
    """Permutes the state in memory, which a move from this zone has led to. Clock k is then the one
    that was `work.alias[k]`."""
    for clock in range(net.clock_count):
        work.alias[clock] = clock
    for group in range(len(net.groups)):
        for last in range(1, net.groups[group].size):
            member = last
            while member > 0 and _comes_first(net, work, zone, group, member):
                _swap(net, work, group, member)
                member -= 1


@kernel
def _comes_first(net: Tables, work: Work, zone: Array, number: int, member: int) -> bool:
    """Whether the member belongs before the one that it follows."""
    group, places = net.groups[number], work.source.places
    for k in range(group.cells, group.ordering_end):
        first, second = net.roles[k, member - 1], net.roles[k, member]
        if _value(net, work, first) != _value(net, work, second):
            return _value(net, work, first) > _value(net, work, second)
    for k in range(group.holders, group.holders_end):
        held = work.memory[net.holders[k]]
        if held == net.ids[k, member] or held == net.ids[k, member - 1]:
            return bool(held == net.ids[k, member])
    for k in range(group.clocks, group.clocks_end):
        first, second = work.alias[net.roles[k, member - 1]], work.alias[net.roles[k, member]]
        i, j, bound = before_resets(work, first, second, dbm.ZERO)
        if places[i] != NONE and places[j] != NONE:
            may_be_later = zone[places[i], places[j]] > bound
            may_be_earlier = dbm.admits(zone, places[i], places[j], bound - 1)
            if may_be_later != may_be_earlier:
                return bool(may_be_later)
    return False


@kernel
def _value(net: Tables, work: Work, cell: int) -> int:
    return int(work.memory[cell] - net.cells[cell].low)


@kernel
def _swap(net: Tables, work: Work, number: int, member: int) -> None:
    group = net.groups[number]
    for k in range(group.cells, group.clocks):
        first, second = net.roles[k, member - 1], net.roles[k, member]
        value = _value(net, work, first)
        write(net, work, first, net.cells[first].low + _value(net, work, second))
        write(net, work, second, net.cells[second].low + value)
    for k in range(group.holders, group.holders_end):
        first, second = net.ids[k, member - 1], net.ids[k, member]
        held = work.memory[net.holders[k]]
        if held == first or held == second:  # noqa: SIM109
            write(net, work, net.holders[k], first + second - held)
    for k in range(group.clocks, group.clocks_end):
        first, second = net.roles[k, member - 1], net.roles[k, member]
        work.alias[first], work.alias[second] = work.alias[second], work.alias[first]
