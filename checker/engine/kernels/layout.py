"""What kernels work on: a network as flat tables, and the scratch space of one thread.

`memory` holds, in this order, each process's location, the variables, the meta variables, and
then constants, locals and temporaries. Pairs such as `edges` and `edges_end` are index ranges.
Clocks have numbers from 1; a zone holds only those of its `Frame`.
"""

import numpy as np

from checker.engine.kernels.struct import Array, Struct, array, integer, part, record, setting

NONE = -1

INSTRUCTION = record("op a b c")
CELL = record("low high word shift", mask=np.int64)
LOCATION = record("edges urgent_end edges_end invariant urgency")
EDGE = record(  # `silent` is 0, or has the bit of the edge's controller
    "process target guard update role port_cell selects selects_end choices"
    " silent unscripted optional recurs free_from"
)
PORT = record("broadcast urgent priority meetings meetings_end")
MEETING = record("members members_end")
MEMBER = record("port weak")
CLOCK = record("lower upper users users_end")  # the L and U bounds that hold in every location
USER = record("process limits")  # its limits for one clock, by the value of its cell
LIMIT = record("lower upper")
GROUP = record("size cells ordering_end clocks clocks_end holders holders_end")
WATCH = record("program cell timed")
GOAL = record("clauses clauses_end measure program cell", decisive=np.int64)
CLAUSE = record("program deadlock")
CUE = record("earliest latest restarts_clock next", signature=np.int64)

BOUND = record("i j", bound=np.int64)
OFFER = record("edge choice process port next bounds bounds_end")
MOVE = record("kind origin priority parts parts_end bounds bounds_end")
PARTNER = record("first current weak")
WRITE = record("cell old")
FINDING = record("node clock bounds_end", score=np.int64)

PLAIN, URGENT, COMMITTED = range(3)  # LOCATION.urgency
ALONE, SENDS, RECEIVES, MEETS = range(4)  # EDGE.role
EDGES, REACHES, PASSES, DROPPED = range(4)  # MOVE.kind: see `watches` for the middle two
REACH, MAX_VALUE, MAX_CLOCK, MIN_CLOCK = range(4)  # GOAL.measure
EITHER, DEADLOCKED, LIVE = range(3)  # CLAUSE.deadlock


class OutOfRoom(Exception):
    """An array is full. The kernel can be called again once it has grown."""


class Fault(Exception):
    """The model went wrong at instruction `work.fault_at`."""


class Overflow(Exception):
    """A zone holds a time too large to store."""


class Tables(Struct):
    code: Array = array(INSTRUCTION)
    cells: Array = array(CELL)
    locations: Array = array(LOCATION)
    edges: Array = array(EDGE)
    selects: Array = array(np.int32)
    priorities: Array = array(np.int32)  # per process
    ports: Array = array(PORT)  # one per channel, and per event of each process
    meetings: Array = array(MEETING)
    members: Array = array(MEMBER)
    clocks: Array = array(CLOCK)
    users: Array = array(USER)
    limits: Array = array(LIMIT)
    groups: Array = array(GROUP)  # of interchangeable members
    roles: Array = array(np.int32, 2)  # each member's cell or clock for one purpose
    holders: Array = array(np.int32)  # cells that may name a member
    ids: Array = array(np.int32, 2)  # by holder and member
    watches: Array = array(WATCH)
    goals: Array = array(GOAL)
    clauses: Array = array(CLAUSE)
    initial_key: Array = array(np.int64)
    paced_bits: Array = array(np.int64, 2)  # by controller: the part of a key that makes it idle
    movers: int = setting()  # the processes after these are observers
    processes: int = setting()
    clock_count: int = setting()  # with clock 0
    state_end: int = setting()
    meta_end: int = setting()
    consults_zone: int = setting()
    has_priorities: int = setting()
    has_urgent_channels: int = setting()
    needs_deadlocks: int = setting()
    range_errors_disable: int = setting()
    pace: int = setting()  # the clock of controller 0, which those of the others follow
    region: int = setting()  # the program that tells where the exact graph is kept, or NONE
    clock_bits: Array = array(np.int64)  # by clock: its bit in the arcs of that graph, or 0
    script: Array = array(CUE)
    script_cell: int = setting()
    script_clock: int = setting()
    stopwatch: int = setting()  # a simulation's clock, or 0
    duration: int = setting()
    outline_bytes: int = setting()  # of one entry: see `outlines`
    keeps_inactive_clocks: int = setting()


class Frame(Struct):
    """The clocks that matter in one discrete state, their L and U bounds, and a zone over them."""

    size: int = integer()
    zone: Array = array(np.int64)
    clocks: Array = array(np.int64)
    places: Array = array(np.int64)  # by clock number
    lower: Array = array(np.int64)
    upper: Array = array(np.int64)


class Work(Struct):
    source: Frame = part(Frame)
    target: Frame = part(Frame)
    memory: Array = array(np.int32)
    source_key: Array = array(np.int64)
    key: Array = array(np.int64)
    written: Array = array(np.bool_)
    writes: Array = array(WRITE)  # what the move being tried has changed, to undo it
    write_count: int = integer()
    reset_to: Array = array(np.int64)  # by clock number; NONE if the move leaves the clock
    bounds: Array = array(BOUND)
    bound_count: int = integer()
    offers: Array = array(OFFER)
    offer_count: int = integer()
    first_offer: Array = array(np.int32)  # by port
    partners: Array = array(PARTNER)
    parts: Array = array(np.int32)
    part_count: int = integer()
    moves: Array = array(MOVE)
    move_count: int = integer()
    origin: Array = array(np.int64)
    alias: Array = array(np.int64)  # by clock number: see `symmetry`
    ahead: Array = array(np.int64)  # see `lookahead`
    ceilings: Array = array(np.int64)
    guarded: Array = array(np.int64)  # room for a zone of the source's frame
    piece: Array = array(np.int64)
    stack: Array = array(np.int64, 2)  # and for any number of them: see `differences`
    levels: Array = array(np.int32)
    stack_count: int = integer()
    cutter_count: int = integer()
    allowance: int = integer()
    findings: Array = array(FINDING)  # the best node for each goal
    finding_bounds: Array = array(BOUND, 2)  # and the part of its zone that is meant
    evens_limits: int = setting()  # L and U are both the larger: see `deadlocks`
    seed: int = integer()
    other_key: Array = array(np.int64)
    idle_memo: Array = array(np.int64, 2)
    idle_walk: Array = array(np.int64)
    pace_ceilings: Array = array(np.int64)  # by controller
    committed: int = integer()
    guards_tried: int = integer()
    last_edge: int = integer()  # whose guard or update ran last
    fault_at: int = integer()
    fault_move: int = integer()
    fault_cell: int = integer()
    fault_value: int = integer()
