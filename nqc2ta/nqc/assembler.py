"""Collects a routine's bytes, then shortens the near jumps and fills in every distance."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import NamedTuple

from checker.source import Span, error
from nqc2ta.nqc.constants import Place
from nqc2ta.nqc.limits import MAX_ROUTINE_BYTES
from nqc2ta.rcx.opcodes import Field, Opcode, Relation
from nqc2ta.rcx.program import Intent, Operand, Subscript, Variable

_SHORT_FORMS = {
    Opcode.JUMP_FAR: Opcode.JUMP,
    Opcode.TEST_FAR: Opcode.TEST,
    Opcode.CHECK_LOOP_COUNTER_FAR: Opcode.CHECK_LOOP_COUNTER,
    Opcode.DECREMENT_AND_JUMP_FAR: Opcode.DECREMENT_AND_JUMP,
    Opcode.MONITOR_FAR: Opcode.MONITOR,
}
_REACH = {Field.JUMP8: range(-127, 128), Field.OFFSET8: range(256)}


@dataclass(eq=False)
class Label:
    address: int


class _Jump(NamedTuple):
    opcode: Opcode
    address: int
    label: Label

    @property
    def field_address(self) -> int:
        return self.address + self.opcode.size - self.opcode.fields[-1].size


def operand_bytes(place: Place) -> tuple[int, int, int]:
    return place.source, place.value, place.value >> 8


class Assembler:
    """Whatever is emitted belongs to the current `span`. Each number is cut to its low byte."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self._code = bytearray()
        self._jumps: list[_Jump] = []
        self._origins: list[tuple[int, Span]] = []
        self._wide: dict[int, int] = {}
        self._subscripts: list[Subscript] = []

    @property
    def address(self) -> int:
        return len(self._code)

    def data(self, *numbers: int) -> None:
        if not self._origins or self._origins[-1][1] is not self.span:
            self._origins.append((self.address, self.span))
        self._wide |= {at: n for at, n in enumerate(numbers, self.address) if n != n & 0xFF}
        self._code += bytes(number & 0xFF for number in numbers)
        if self.address > MAX_ROUTINE_BYTES:
            raise error(self.span, f"a task or sub cannot exceed {MAX_ROUTINE_BYTES:,} bytes")

    def emit(self, opcode: Opcode, *numbers: int) -> None:
        self.data(opcode.code, *numbers)

    def subscript(self, array: Variable, slot: Operand) -> None:
        self._subscripts.append(Subscript(self.address, array, slot))

    def label(self) -> Label:
        """A label that stands here until it is placed elsewhere."""
        return Label(self.address)

    def place(self, label: Label) -> None:
        label.address = self.address

    def jump(self, label: Label, opcode: Opcode = Opcode.JUMP_FAR, *numbers: int) -> None:
        self._jumps.append(_Jump(opcode, self.address, label))
        self.emit(opcode, *numbers, 0, 0)

    def test(self, left: Place, relation: Relation, right: Place, label: Label) -> None:
        sources = relation << 6 | left.source, right.source
        self.jump(label, Opcode.TEST_FAR, *sources, left.value, left.value >> 8, right.value)

    def drop_last_jump(self) -> None:
        del self._code[self._jumps.pop().address :]
        while self._origins and self._origins[-1][0] >= self.address:
            self._origins.pop()

    def finish(self) -> tuple[bytes, tuple[tuple[int, Span], ...], Intent]:
        """As nqc does, judges each distance once, while all jumps are still long."""
        forms = [_form(jump) for jump in self._jumps]
        dropped = [
            jump.field_address + 1
            for jump, form in zip(self._jumps, forms, strict=True)
            if form is not jump.opcode
        ]

        def moved(address: int) -> int:
            return address - bisect_left(dropped, address)

        code = self._code.copy()
        for jump, form in reversed(list(zip(self._jumps, forms, strict=True))):
            start = jump.field_address
            code[jump.address] = form.code
            distance = moved(jump.label.address) - moved(start)
            code[start : start + 2] = _distance_bytes(form.fields[-1], distance)
        intent = Intent(
            {moved(address): number for address, number in self._wide.items()},
            tuple(replace(each, address=moved(each.address)) for each in self._subscripts),
        )
        return bytes(code), tuple((moved(address), span) for address, span in self._origins), intent


def _form(jump: _Jump) -> Opcode:
    short = _SHORT_FORMS.get(jump.opcode)
    if short and jump.label.address - jump.field_address in _REACH[short.fields[-1]]:
        return short
    return jump.opcode


def _distance_bytes(field: Field, distance: int) -> bytes:
    if field in (Field.JUMP8, Field.JUMP16):
        size = abs(distance)
        return bytes([(distance < 0) << 7 | size & 0x7F, size >> 7])[: field.size]
    return distance.to_bytes(2, "little", signed=True)[: field.size]
