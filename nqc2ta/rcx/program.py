"""A program as the brick runs it: decoded instructions, each with its place in the source."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from checker.source import Source, Span
from nqc2ta.rcx.opcodes import Opcode, OperandSource, Target


@dataclass(frozen=True, slots=True)
class Operand:
    source: OperandSource
    value: int


@dataclass(frozen=True, slots=True)
class Instruction:
    """`operands` follow the opcode's fields in order; a jump field gives `target` instead.

    A target is the address of an instruction of the same routine, or the routine's `end`.
    """

    address: int
    opcode: Opcode
    operands: tuple[Operand, ...]
    target: int | None
    span: Span

    @property
    def next_address(self) -> int:
        return self.address + self.opcode.size


@dataclass(frozen=True)
class Variable:
    """A named slot, or for an array the first of `length` slots."""

    name: str
    slot: int
    length: int | None = None


@dataclass(frozen=True)
class Subscript:
    """Before the instruction at `address`, `slot` gives the slot of an element of the array."""

    address: int
    array: Variable
    slot: Operand


@dataclass(frozen=True)
class Intent:
    """What the source says and the bytes do not. `numbers` has each number that did not fit into
    one byte, by the address of its low byte."""

    numbers: Mapping[int, int] = field(default_factory=dict)
    subscripts: tuple[Subscript, ...] = ()


@dataclass(frozen=True)
class Routine:
    """A task or a subroutine. `span` is where it is defined.

    `locals` are in order of declaration. Blocks that do not overlap may reuse a name or a slot,
    and so may the compiler's temporaries. A local below `GLOBAL_SLOTS` is in shared storage.
    """

    number: int
    name: str
    code: bytes
    instructions: tuple[Instruction, ...]
    locals: tuple[Variable, ...]
    span: Span
    intent: Intent

    @property
    def end(self) -> int:
        return len(self.code)


@dataclass(frozen=True)
class Program:
    """Tasks and subroutines by number. Run starts task 0. The first source is the main file."""

    target: Target
    tasks: Mapping[int, Routine]
    subroutines: Mapping[int, Routine]
    globals: tuple[Variable, ...]
    sources: tuple[Source, ...]

    @property
    def locals_by_task(self) -> dict[str, tuple[Variable, ...]]:
        return {task.name: task.locals for task in self.tasks.values()}
