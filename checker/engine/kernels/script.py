"""Holds a search to a script: a sequence of moves, each within a window of time.

Silent moves, those out of committed locations and the crossings of watches stay free. So does an
edge once the script has reached its `free_from`.
A state's position in the script is one of its cells, and the windows have a clock of their own.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.edges import is_silent
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import NONE, Frame, Tables, Work
from checker.engine.kernels.machine import push_bound, write
from checker.engine.kernels.struct import Array


@kernel
def signature(net: Tables, work: Work, move: int) -> int:
    """Names the move's first edge and its choice. It is 0 for a move that scripts leave free."""
    if work.moves[move].parts == work.moves[move].parts_end or is_silent(net, work, move):
        return 0
    offer = work.offers[work.parts[work.moves[move].parts]]
    if net.edges[offer.edge].unscripted:
        return 0
    return int((offer.edge + 1) << 32 | offer.choice)


@kernel
def follow_script(net: Tables, work: Work, source: Frame, move: int, zone: Array) -> bool:
    """Whether the move may come next. Narrows the zone to its window."""
    cue = net.script[work.memory[net.script_cell]]
    name = signature(net, work, move)
    if name != 0 and work.memory[net.script_cell] >= net.edges[(name >> 32) - 1].free_from:
        name = 0
    if cue.latest == NONE or (name != 0 and cue.restarts_clock):
        work.reset_to[net.script_clock] = 0
    if name == 0:
        return True
    write(net, work, net.script_cell, cue.next)
    opens = dbm.encode(-cue.earliest, False)
    return name == cue.signature and dbm.constrain(zone, 0, source.places[net.script_clock], opens)


@kernel
def is_over(net: Tables, work: Work) -> bool:
    return bool(len(net.script) > 0 and net.script[work.memory[net.script_cell]].signature == 0)


@kernel
def push_window(net: Tables, work: Work) -> None:
    latest = net.script[work.memory[net.script_cell]].latest
    if latest != NONE:
        push_bound(work, net.script_clock, 0, dbm.encode(latest, False))
