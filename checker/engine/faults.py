"""Puts a fault of the register machine into words."""

import numpy as np

from checker.engine.kernels import machine as op
from checker.engine.kernels.dbm import MAX_CONSTANT
from checker.engine.kernels.layout import Work
from checker.engine.tables import Compiled
from checker.source import Diagnostic


def describe_fault(compiled: Compiled, work: Work) -> Diagnostic:
    span, message = compiled.assembler.spans[work.fault_at], _message(compiled, work)
    assert span is not None
    function = compiled.assembler.function_at(work.fault_at)
    if function is None:
        return Diagnostic(span, message)
    if not span.source.text and compiled.edges:  # a generated function has no line to show
        return Diagnostic(compiled.edges[work.last_edge][1].span, message)
    return Diagnostic(span, f"{message}, in the function '{function.name}'")


def _message(compiled: Compiled, work: Work) -> str:
    instruction, value = compiled.tables.code[work.fault_at], work.fault_value
    ticks = compiled.problem.network.ticks_per_unit
    match instruction["op"]:
        case op.STORE:
            cell = compiled.tables.cells[work.fault_cell]
            name = _name(compiled, work.fault_cell)
            return f"{name} would be {value}, outside its range {cell['low']} to {cell['high']}"
        case op.CHECK:
            name = compiled.assembler.subjects[work.fault_at]
            return f"index {value} is outside '{name}', which has {instruction['b']} elements"
        case op.REPEAT:
            return f"a loop is still running after {op.MAX_REPEATS:,} turns"
        case op.RESET if value < 0:
            return f"a clock cannot be set to the negative value {value / ticks:.12g}"
        case op.RESET | op.BELOW | op.AT_MOST:
            largest = MAX_CONSTANT // ticks
            return f"the time {abs(value) / ticks:.12g} is above the largest allowed, {largest}"
        case op.DIVIDE | op.REMAINDER if value == 0:
            return "division by zero"
        case op.SHIFT_LEFT | op.SHIFT_RIGHT if not 0 <= value < 32:
            return f"cannot shift by {value} bits"
    return "the result of a calculation does not fit in 32 bits"


def _name(compiled: Compiled, cell: int) -> str:
    owner = compiled.memory.owners[cell]
    if isinstance(owner, str):
        return owner
    variable, index = owner
    position = np.unravel_index(index, variable.shape) if variable.shape else ()
    return f"'{variable.name}{''.join(f'[{each}]' for each in position)}'"
