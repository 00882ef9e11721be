"""A program as bytes, and the .rcx file that holds them.

The file has a header, then each chunk of code padded to four bytes, then the symbols.
"""

import io
import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path

from checker.source import Source, Span, error, read_bytes
from nqc2ta.rcx.decode import Decoded, decode
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS, SUBROUTINE_SLOTS, TASK_SLOTS, OperandSource, Target
from nqc2ta.rcx.program import Intent, Variable
from nqc2ta.rcx.targets import BRICKS, parse_target

MAX_IMAGE_BYTES = 1_000_000

_SIGNATURE = b"RCXI"
_VERSION = 0x102
_HEADER = struct.Struct("<4sHHHBx")  # signature, version, chunks, symbols, target
_CHUNK = struct.Struct("<BBH")  # kind, number, length
_SYMBOL = struct.Struct("<BBBx")  # kind, number, length of the name with its closing zero
_VARIABLE_SYMBOL = 2
_MAX_SYMBOLS = 0xFFFF
_MAX_NAME_BYTES = 254


class Kind(IntEnum):
    TASK = 0
    SUB = 1

    def __str__(self) -> str:
        return self.name.lower()

    @property
    def slots(self) -> int:
        return TASK_SLOTS if self is Kind.TASK else SUBROUTINE_SLOTS


@dataclass(frozen=True)
class Origins:
    """Where a chunk is defined, and the addresses at which the code of each statement starts."""

    definition: Span
    statements: tuple[tuple[int, Span], ...]
    intent: Intent = field(default_factory=Intent)

    def at(self, address: int) -> Span:
        index = bisect_right(self.statements, address, key=lambda statement: statement[0])
        return self.statements[index - 1][1]


@dataclass(frozen=True)
class Chunk:
    kind: Kind
    number: int
    name: str
    code: bytes
    locals: tuple[Variable, ...] = ()
    origins: Origins | None = None


@dataclass(frozen=True)
class Image:
    """`name` is the file it came from. One that was read from a .rcx file has no sources."""

    name: str
    target: Target
    chunks: tuple[Chunk, ...]
    globals: tuple[Variable, ...]
    sources: tuple[Source, ...] = ()


def image_bytes(image: Image) -> bytes:
    """The .rcx file, which nqc can download to a brick."""
    variables = [*image.globals, *(each for chunk in image.chunks for each in chunk.locals)]
    symbols = [
        *(_symbol(chunk.kind, chunk.number, _symbol_name(chunk)) for chunk in image.chunks),
        *(_symbol(_VARIABLE_SYMBOL, variable.slot, variable.name) for variable in variables),
    ][:_MAX_SYMBOLS]
    target = list(BRICKS).index(image.target.value)
    parts = [_HEADER.pack(_SIGNATURE, _VERSION, len(image.chunks), len(symbols), target)]
    for chunk in image.chunks:
        size = len(chunk.code)
        parts += [_CHUNK.pack(chunk.kind, chunk.number, size), chunk.code, bytes(-size % 4)]
    return b"".join(parts + symbols)


def _symbol_name(chunk: Chunk) -> str:
    """nqc knows the first task only as `main`, which NQC 1.x source may spell `MAIN`."""
    return "main" if (chunk.kind, chunk.number) == (Kind.TASK, 0) else chunk.name


def _symbol(kind: int, number: int, name: str) -> bytes:
    text = name.encode()[:_MAX_NAME_BYTES] + b"\0"
    return _SYMBOL.pack(kind, number, len(text)) + text


def read_image(path: Path) -> Image:
    return parse_image(str(path), read_bytes(path, MAX_IMAGE_BYTES))


def parse_image(name: str, data: bytes) -> Image:
    if not data.startswith(_SIGNATURE):
        hint = "nqc writes one with -O, and nqc2ta with --export"
        raise error(name, "not an RCX image: it does not start with 'RCXI'", hint)
    stream = io.BytesIO(data)

    def take(size: int, what: str) -> bytes:
        taken = stream.read(size)
        if len(taken) < size:
            raise error(name, f"the image is cut short: it ends in {what}")
        return taken

    _, version, chunk_count, symbol_count, brick = _HEADER.unpack(take(_HEADER.size, "the header"))
    if version > _VERSION:
        raise error(name, f"the image's format 0x{version:x} is newer than nqc's 0x{_VERSION:x}")
    target = parse_target(dict(enumerate(BRICKS)).get(brick, str(brick)), name)

    chunks: dict[tuple[int, int], Chunk] = {}
    for _ in range(chunk_count):
        code, number, size = _CHUNK.unpack(take(_CHUNK.size, "the list of tasks"))
        if code not in list(Kind):
            raise error(name, f"the image has a chunk of type {code}, neither a task nor a sub")
        kind = Kind(code)
        if number >= kind.slots:
            raise error(name, f"the image has {kind} {number}, but the last is {kind.slots - 1}")
        if (kind, number) in chunks:
            raise error(name, f"the image has {kind} {number} twice")
        chunks[kind, number] = Chunk(
            kind, number, f"{kind}{number}", take(size, f"{kind} {number}")
        )
        stream.read(-size % 4)
    if (Kind.TASK, 0) not in chunks:
        raise error(name, "the image has no task 0, so Run would start nothing")

    variables = []
    for _ in range(symbol_count):
        code, number, size = _SYMBOL.unpack(take(_SYMBOL.size, "the symbol table"))
        symbol = take(size, "the symbol table").partition(b"\0")[0].decode(errors="replace")
        if not symbol.isidentifier():
            continue
        if code == _VARIABLE_SYMBOL:
            variables.append(Variable(symbol, number))
        elif (code, number) in chunks and all(each.name != symbol for each in chunks.values()):
            chunks[code, number] = replace(chunks[code, number], name=symbol)
    named = _with_locals(list(chunks.values()), variables)
    return Image(name, target, tuple(named), _shared(variables))


def _shared(variables: list[Variable]) -> tuple[Variable, ...]:
    """Locals in shared storage look like globals, and may repeat a name: add the slot to those."""
    by_name: dict[str, Variable] = {}
    for variable in variables:
        if variable.slot < GLOBAL_SLOTS and by_name.setdefault(variable.name, variable) != variable:
            name = f"{variable.name}_{variable.slot}"
            by_name.setdefault(name, Variable(name, variable.slot))
    return tuple(by_name.values())


def _with_locals(chunks: list[Chunk], variables: list[Variable]) -> Iterator[Chunk]:
    """A symbol does not say whose local it is, but symbols and chunks come in the same order.

    So if a slot has as many names as users, they pair up. Otherwise each user gets every name.
    """
    found: list[list[Variable]] = [[] for _ in chunks]
    users = defaultdict(list)
    for chunk, its_locals in zip(chunks, found, strict=True):
        for slot in _slots_used(chunk.code):
            users[slot].append(its_locals)
    for slot in sorted((slot for slot in users if slot >= GLOBAL_SLOTS), reverse=True):
        names = [variable for variable in variables if variable.slot == slot]
        for index, its_locals in enumerate(users[slot]):
            its_locals += [names[index]] if len(names) == len(users[slot]) else names
    for chunk, its_locals in zip(chunks, found, strict=True):
        yield replace(chunk, locals=tuple(dict.fromkeys(its_locals)))


def _slots_used(code: bytes) -> set[int]:
    return {
        operand.value
        for instruction in decode(code)
        if isinstance(instruction, Decoded)
        for operand in instruction.operands
        if operand.source in (OperandSource.VARIABLE, OperandSource.INDIRECT)
        and operand.value <= 0xFF
    }
