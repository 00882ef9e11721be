"""The register machine that runs guards, invariants and updates.

Operands `a`, `b` and `c` are cells of `work.memory` unless an opcode's comment says otherwise.
"""

from checker.engine.kernels import dbm
from checker.engine.kernels.jit import inlined, kernel
from checker.engine.kernels.lanes import LANES, put
from checker.engine.kernels.layout import NONE, Fault, OutOfRoom, Tables, Work
from checker.engine.kernels.struct import Array

(
    REFUSE,
    ACCEPT,
    IF_LESS,  # jump to a if b < c
    IF_AT_MOST,
    IF_EQUAL,
    IF_UNEQUAL,
    JUMP,  # to a
    REPEAT,  # jump back to a
    CALL,  # jump to a, and keep the way back in b
    RETURN,  # by the way back in a
    COPY,  # a = b
    LOAD,  # a = the cell c places after b
    STORE,  # the cell b places after a = c, if that is in its range
    CHECK,  # that a is in 0 up to the number b, less one
    BELOW,  # clock number a - clock number b < c
    AT_MOST,
    RESET,  # clock number a = b
    ADD,  # a = b + c
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    AND,
    OR,
    XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    MIN,
    MAX,
) = range(29)

# Most programs start with tests and stores of constants, or are nothing else. Those get opcodes
# with numbers for operands, which `run` carries out in its caller.
(
    NEED,  # refuse unless cell a is in b to c
    BOUND,  # on clock a - clock b, encoded as c
    SET,  # cell a = b
    SET_CLOCK,  # a = b
) = range(-4, 0)

NEVER, ALWAYS = 0, 1  # every code table starts with these two programs
MAX_REPEATS = 100_000_000
_TOO_LARGE = 2**62


@inlined
def run(net: Tables, work: Work, at: int) -> bool:
    """Whether the program accepts. Clock bounds go to `work.bounds`, resets to `work.reset_to`."""
    while net.code[at].op < 0:
        step = net.code[at]
        if step.op == NEED:
            if not step.b <= work.memory[step.a] <= step.c:
                return False
        elif step.op == BOUND:
            push_bound(work, step.a, step.b, step.c)
        elif step.op == SET:
            write(net, work, step.a, step.b)
        else:
            work.reset_to[step.a] = step.b
        at += 1
    return bool(net.code[at].op == ACCEPT or _interpret(net, work, at))


@kernel
def _interpret(net: Tables, work: Work, at: int) -> bool:
    memory = work.memory
    repeats = 0
    while True:
        step = net.code[at]
        op, a, b, c = step.op, step.a, step.b, step.c
        at += 1
        if op == ACCEPT:
            return True
        if op == REFUSE:
            return False
        if op == IF_LESS:
            at = a if memory[b] < memory[c] else at
        elif op == IF_AT_MOST:
            at = a if memory[b] <= memory[c] else at
        elif op == IF_EQUAL:
            at = a if memory[b] == memory[c] else at
        elif op == IF_UNEQUAL:
            at = a if memory[b] != memory[c] else at
        elif op == JUMP:
            at = a
        elif op == REPEAT:
            repeats += 1
            _require(work, repeats < MAX_REPEATS, at, repeats)
            at = a
        elif op == CALL:
            memory[b], at = at, a
        elif op == RETURN:
            at = memory[a]
        elif op == COPY:
            memory[a] = memory[b]
        elif op == LOAD:
            memory[a] = memory[b + memory[c]]
        elif op == STORE:
            cell, value = a + memory[b], memory[c]
            if value < net.cells[cell].low or value > net.cells[cell].high:
                work.fault_cell = cell
                _require(work, net.range_errors_disable != 0, at, value)
                return False
            write(net, work, cell, value)
        elif op == CHECK:
            _require(work, 0 <= memory[a] < b, at, memory[a])
        elif op == BELOW or op == AT_MOST:  # noqa: SIM109
            _require(work, abs(memory[c] + 0) <= dbm.MAX_CONSTANT, at, memory[c])
            push_bound(work, memory[a], memory[b], dbm.encode(memory[c], op == BELOW))
        elif op == RESET:
            _require(work, 0 <= memory[b] <= dbm.MAX_CONSTANT, at, memory[b])
            work.reset_to[memory[a]] = memory[b]
        else:
            result = _calculate(op, memory[b], memory[c])
            _require(work, -(2**31) <= result < 2**31, at, memory[c])
            memory[a] = result


@kernel
def _calculate(op: int, left: int, right: int) -> int:
    if op == ADD:
        return left + right
    if op == SUBTRACT:
        return left - right
    if op == MULTIPLY:
        return left * right
    if op == AND:
        return left & right
    if op == OR:
        return left | right
    if op == XOR:
        return left ^ right
    if op == MIN:
        return min(left, right)
    if op == MAX:
        return max(left, right)
    if op >= SHIFT_LEFT:
        if not 0 <= right < 32:
            return _TOO_LARGE
        return left << right if op == SHIFT_LEFT else left >> right
    if right == 0:
        return _TOO_LARGE
    quotient = int(left / right)  # exact for 32-bit operands, and truncates as C does
    return quotient if op == DIVIDE else left - quotient * right


@kernel
def _require(work: Work, condition: bool, after: int, value: int) -> None:
    if not condition:
        work.fault_at = after - 1
        work.fault_value = value
        raise Fault


@kernel
def push_bound(work: Work, i: int, j: int, bound: int) -> None:
    if work.bound_count == len(work.bounds):
        raise OutOfRoom
    new = work.bounds[work.bound_count]
    new.i, new.j, new.bound = i, j, bound
    work.bound_count += 1


@kernel
def write(net: Tables, work: Work, cell: int, value: int) -> None:
    """Sets a cell so that `undo` can take it back."""
    if cell < net.meta_end and not work.written[cell]:
        work.written[cell] = True
        new = work.writes[work.write_count]
        new.cell, new.old = cell, work.memory[cell]
        work.write_count += 1
    work.memory[cell] = value


@kernel
def undo(work: Work) -> None:
    """Returns to the source state."""
    for k in range(work.write_count):
        done = work.writes[k]
        work.memory[done.cell] = done.old
        work.written[done.cell] = False
    work.write_count = 0
    for clock in range(0, len(work.reset_to), LANES):
        put(work.reset_to, clock, NONE)


@kernel
def pack(net: Tables, work: Work, key: Array) -> None:
    """Sets the key to the state in memory, from the source's key and what was written."""
    for word in range(len(key)):
        key[word] = work.source_key[word]
    for k in range(work.write_count):
        done = work.writes[k]
        if done.cell < net.state_end:
            cell = net.cells[done.cell]
            flipped = (done.old - cell.low) ^ (work.memory[done.cell] - cell.low)
            key[cell.word] ^= flipped << cell.shift


@kernel
def unpack(net: Tables, work: Work) -> None:
    """Makes `work.source_key` the state in memory."""
    undo(work)
    for cell in range(net.state_end):
        work.memory[cell] = value_in(net, work.source_key, cell)


@kernel
def value_in(net: Tables, key: Array, cell: int) -> int:
    place = net.cells[cell]
    return int(place.low + ((key[place.word] >> place.shift) & place.mask))
