"""Bytes to opcodes, operands and jump targets."""

from collections.abc import Iterator
from typing import NamedTuple

from nqc2ta.rcx.opcodes import Field, Opcode, OperandSource
from nqc2ta.rcx.program import Operand

_OPCODES = {opcode.code: opcode for opcode in Opcode}


class Decoded(NamedTuple):
    address: int
    opcode: Opcode
    operands: tuple[Operand, ...]
    target: int | None


class Undecodable(NamedTuple):
    address: int
    reason: str


def decode(code: bytes) -> Iterator[Decoded | Undecodable]:
    """Stops at the first bytes that are no instruction: where the next one starts is unknown."""
    address = 0
    while address < len(code):
        try:
            instruction = _instruction(code, address)
        except ValueError as reason:
            yield Undecodable(address, str(reason))
            return
        yield instruction
        address += instruction.opcode.size


def _instruction(code: bytes, address: int) -> Decoded:
    opcode = _OPCODES.get(code[address])
    if opcode is None:
        raise ValueError(f"0x{code[address]:02x} is not an opcode of the RCX's programs")
    if address + opcode.size > len(code):
        raise ValueError(f"the code ends in the middle of a '{opcode.mnemonic}' instruction")
    operands: list[Operand] = []
    target = None
    start = address + 1
    for field in opcode.fields:
        data = code[start : start + field.size]
        if (distance := _distance(field, data)) is not None:
            target = start + distance
        operands += _operands(field, data)
        start += field.size
    return Decoded(address, opcode, tuple(operands), target)


def _distance(field: Field, data: bytes) -> int | None:
    match field:
        case Field.JUMP8 | Field.JUMP16:
            distance = data[0] & 0x7F | _unsigned(data[1:]) << 7
            return -distance if data[0] & 0x80 else distance
        case Field.OFFSET8:
            return data[0]
        case Field.OFFSET16:
            return _signed(data)
    return None


def _operands(field: Field, data: bytes) -> list[Operand]:
    match field:
        case Field.BYTE | Field.WORD:
            return [_constant(_unsigned(data))]
        case Field.VARIABLE:
            return [Operand(OperandSource.VARIABLE, data[0])]
        case Field.VALUE8:
            return [_operand(data[0], data[1])]
        case Field.VALUE16:
            return [_operand(data[0], _signed(data[1:]))]
        case Field.OUTPUTS:
            return [_constant(data[0] & 0x07), _constant(data[0] >> 6)]
        case Field.COMPARISON:
            left = _operand(data[0] & 0x3F, _signed(data[2:4]))
            return [left, _constant(data[0] >> 6), _operand(data[1], data[4])]
    return []


def _operand(source: int, value: int) -> Operand:
    try:
        return Operand(OperandSource(source), value)
    except ValueError:
        raise ValueError(f"the RCX has no operand source {source}") from None


def _constant(value: int) -> Operand:
    return Operand(OperandSource.CONSTANT, value)


def _unsigned(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _signed(data: bytes) -> int:
    return int.from_bytes(data, "little", signed=True)
