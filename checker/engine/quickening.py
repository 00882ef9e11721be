"""Turns instructions on constants into the quick ones that may start a program.

Nothing jumps to such an instruction: before it there are only others of its kind.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels import machine as op
from checker.engine.memory import Memory
from checker.model.ranges import ANY

Instruction = tuple[int, int, int, int]
REFUSAL = 0  # the label of the program NEVER


def quickened(code: int, a: int, b: int, c: int, memory: Memory) -> Instruction | None:
    match code, memory.constant_in(a), memory.constant_in(b), memory.constant_in(c):
        case op.BELOW | op.AT_MOST, int(i), int(j), int(bound) if abs(bound) <= dbm.MAX_CONSTANT:
            return op.BOUND, i, j, dbm.encode(bound, code == op.BELOW)
        case op.RESET, int(clock), int(value), _ if 0 <= value <= dbm.MAX_CONSTANT:
            return op.SET_CLOCK, clock, value, 0
        case op.STORE, _, 0, int(value) if memory.admits(a, value):
            return op.SET, a, value, 0
        case op.IF_UNEQUAL, _, _, int(value) if a == REFUSAL:
            return op.NEED, b, value, value
        case op.IF_LESS | op.IF_AT_MOST, _, _, int(value) if a == REFUSAL and value < ANY[1]:
            return op.NEED, b, value + (code == op.IF_AT_MOST), ANY[1]
        case op.IF_LESS | op.IF_AT_MOST, _, int(value), _ if a == REFUSAL and value > ANY[0]:
            return op.NEED, c, ANY[0], value - (code == op.IF_AT_MOST)
    return None
