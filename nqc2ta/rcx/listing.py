"""The code as text, each statement's instructions under its source line.

task 0 main, 12 bytes
      ; bump.nqc:3  Wait(100);
   6  43 02 64 00              wait    100
"""

from collections.abc import Iterator
from typing import NamedTuple

from nqc2ta.rcx.decode import Decoded, Undecodable, decode
from nqc2ta.rcx.image import Chunk, Image
from nqc2ta.rcx.opcodes import Direction, Field, Opcode, OperandSource, OutputMode
from nqc2ta.rcx.program import Operand, Variable

_RELATIONS = ("<=", ">=", "!=", "==")
_BYTES_PER_LINE = 8
_MAX_QUOTED_COLUMNS = 100


class Line(NamedTuple):
    """A line that shows code has a chunk and an address, and a chunk's heading only the chunk."""

    text: str
    chunk: Chunk | None = None
    address: int | None = None


def listing(image: Image) -> str:
    return "".join(f"{line.text}\n" for line in listing_lines(image))


def listing_lines(image: Image) -> Iterator[Line]:
    total = sum(len(chunk.code) for chunk in image.chunks)
    yield Line(f"target {image.target.value}, {total} bytes")
    yield from map(_declaration, image.globals)
    for chunk in sorted(image.chunks, key=lambda chunk: (chunk.kind, chunk.number)):
        yield Line("")
        yield Line(f"{chunk.kind} {chunk.number} {chunk.name}, {len(chunk.code)} bytes", chunk)
        yield from map(_declaration, dict.fromkeys(chunk.locals))
        yield from _code_lines(chunk)


def _declaration(variable: Variable) -> Line:
    size = "" if variable.length is None else f"[{variable.length}]"
    return Line(f"var[{variable.slot}] is {variable.name}{size}")


def _code_lines(chunk: Chunk) -> Iterator[Line]:
    shown = None
    for item in decode(chunk.code):
        if chunk.origins:
            span = chunk.origins.at(item.address)
            if shown != (span.source.name, span.line):
                shown = span.source.name, span.line
                yield Line(f"      ; {shown[0]}:{span.line}  {_quote(span.source.line(span.line))}")
        if isinstance(item, Undecodable):
            for start in range(item.address, len(chunk.code), _BYTES_PER_LINE):
                yield _code_line(chunk, start, _BYTES_PER_LINE, "?")
        else:
            text = f"{item.opcode.mnemonic:8}{', '.join(_arguments(item))}"
            yield _code_line(chunk, item.address, item.opcode.size, text)


def _quote(line: str) -> str:
    shortened = line[: 2 * _MAX_QUOTED_COLUMNS].strip()[:_MAX_QUOTED_COLUMNS]
    return "".join(character if character.isprintable() else " " for character in shortened)


def _code_line(chunk: Chunk, address: int, size: int, text: str) -> Line:
    data = chunk.code[address : address + size].hex(" ")
    return Line(f"{address:4}  {data:{3 * _BYTES_PER_LINE}} {text}".rstrip(), chunk, address)


def _arguments(instruction: Decoded) -> list[str]:
    opcode, operands = instruction.opcode, instruction.operands
    arguments = [_operand(operand) for operand in operands]
    if Field.COMPARISON in opcode.fields:
        arguments = [f"{arguments[0]} {_RELATIONS[operands[1].value]} {arguments[2]}"]
    if Field.OUTPUTS in opcode.fields or opcode in (Opcode.SET_POWER, Opcode.SET_MAX_POWER):
        ports = [port for bit, port in enumerate("ABC") if operands[0].value >> bit & 1]
        arguments[0] = "".join(ports) or "none"
    if Field.OUTPUTS in opcode.fields:
        turns = opcode in (Opcode.SET_DIRECTION, Opcode.SET_GLOBAL_DIRECTION)
        words = {int(each): each.name.lower() for each in (Direction if turns else OutputMode)}
        arguments[1] = words.get(operands[1].value, arguments[1])
    if instruction.target is not None:
        arguments.append(f"to {instruction.target}")
    return arguments


def _operand(operand: Operand) -> str:
    match operand.source:
        case OperandSource.CONSTANT:
            return str(operand.value)
        case OperandSource.VARIABLE:
            return f"var[{operand.value}]"
        case OperandSource.INDIRECT:
            return f"var[var[{operand.value}]]"
    return f"{operand.source.name.lower()}({operand.value})"
