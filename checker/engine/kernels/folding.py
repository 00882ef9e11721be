"""Idle cycles: discrete states to which the silent edges of one controller alone lead back.

Folding only ever widens a zone, so a wrong answer here, as from a hash collision, can cost time or
precision but never soundness.
"""

from checker.engine.kernels.edges import move_observers, take_edge
from checker.engine.kernels.hashing import mix
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.layout import Tables, Work
from checker.engine.kernels.machine import pack, run, value_in, write

LONGEST_CYCLE = 4096
MEMO_ROWS = 2**15
_BUSY, _IDLE = -1, -2  # a memo's verdict, or else the state's place in the current walk


@kernel
def idle_controllers(net: Tables, work: Work) -> int:
    """A bit for each. The state in memory is lost, and must also be in `work.key`."""
    idle = 0
    for controller in range(len(net.paced_bits)):
        if controller:
            for cell in range(net.state_end):
                if work.written[cell]:
                    write(net, work, cell, value_in(net, work.key, cell))
        idle |= int(_is_idle(net, work, controller)) << controller
    return idle


@kernel
def _is_idle(net: Tables, work: Work, controller: int) -> bool:
    """Walks on from the state in memory, and notes the verdict on all it passes."""
    memo, walk = work.idle_memo, work.idle_walk
    bounds = work.bound_count
    length, cycle = 0, LONGEST_CYCLE
    while length < LONGEST_CYCLE:
        digest = _digest(net, work, controller)
        row = digest & (MEMO_ROWS - 1)
        if memo[row, 0] == digest:
            if length == 0:
                return bool(memo[row, 1] == _IDLE)
            cycle = memo[row, 1] if memo[row, 1] >= 0 else cycle
            break
        memo[row, 0], memo[row, 1], walk[length] = digest, length, row
        length += 1
        try:
            stepped = _take_silent_edge(net, work, controller)
        except Exception:  # a fault, which the search reports if it really gets there
            stepped = False
        work.bound_count = bounds
        if not stepped:
            break
    for k in range(length):
        memo[walk[k], 1] = _IDLE if k >= cycle else _BUSY
    return cycle == 0


@kernel
def _digest(net: Tables, work: Work, controller: int) -> int:
    pack(net, work, work.other_key)
    digest = mix(0, controller + 1)
    for word in range(len(work.other_key)):
        digest = mix(digest, work.other_key[word] & net.paced_bits[controller, word])
    return digest


@kernel
def _take_silent_edge(net: Tables, work: Work, controller: int) -> bool:
    for process in range(net.movers):
        location = net.locations[work.memory[process]]
        for edge in range(location.edges, location.edges_end):
            if net.edges[edge].silent >> controller == 1 and run(net, work, net.edges[edge].guard):
                return take_edge(net, work, edge, 0) and not move_observers(net, work)
    return False
