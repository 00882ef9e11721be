"""What is left of a zone when others are taken away, as far as the L and U bounds can tell.

The bottom of `work.stack` holds the *cutters*, and above them lie the pieces still to be cut. A
piece's level is how many cutters it has been through.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.jit import kernel
from checker.engine.kernels.lanes import square
from checker.engine.kernels.layout import Frame, OutOfRoom, Work
from checker.engine.kernels.struct import Array


@kernel
def push_zone(work: Work, frame: Frame, zone: Array) -> None:
    if work.stack_count == len(work.levels):
        raise OutOfRoom
    dbm.copy(zone, square(work.stack[work.stack_count], frame.size))
    work.stack_count += 1


@kernel
def begin_subtraction(work: Work, frame: Frame, zone: Array, allowance: int) -> None:
    """The zones pushed so far are the cutters. `allowance` limits the number of cuts."""
    work.cutter_count, work.allowance = work.stack_count, allowance
    for cutter in range(work.cutter_count):
        if dbm.simulates(square(work.stack[cutter], frame.size), zone, frame.lower, frame.upper):
            return
    push_zone(work, frame, zone)
    work.levels[work.cutter_count] = 0


@kernel
def next_remainder(work: Work, frame: Frame, piece: Array) -> bool:
    """Finds another piece that no cutter simulates, or any piece once the allowance is spent."""
    while work.stack_count > work.cutter_count:
        work.stack_count -= 1
        dbm.copy(square(work.stack[work.stack_count], frame.size), piece)
        level = work.levels[work.stack_count]
        while level < work.cutter_count and not _cut(work, frame, piece, level):
            level += 1
        if level == work.cutter_count or work.allowance < 0:
            return True
    return False


@kernel
def _cut(work: Work, frame: Frame, piece: Array, level: int) -> bool:
    """Pushes the parts of the piece that lie outside a cutter, unless that is all of it."""
    cutter = square(work.stack[level], frame.size)
    work.allowance -= 1
    for i in range(frame.size):
        for j in range(frame.size):
            if not dbm.admits(piece, i, j, cutter[i, j]) and dbm.falls_short(
                cutter, piece, frame.lower, frame.upper, i, j
            ):
                return False
    for i in range(frame.size):
        for j in range(frame.size):
            if dbm.falls_short(cutter, piece, frame.lower, frame.upper, i, j):
                push_zone(work, frame, piece)
                work.levels[work.stack_count - 1] = level + 1
                outside = square(work.stack[work.stack_count - 1], frame.size)
                dbm.constrain(outside, j, i, dbm.negate(cutter[i, j]))
                if not dbm.constrain(piece, i, j, cutter[i, j]):
                    return True
    return True
