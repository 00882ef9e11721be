"""The result of compiling a program or of loading its image."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from nqc2ta.rcx.image import Image
from nqc2ta.rcx.load import load_program
from nqc2ta.rcx.program import Operand, Program


@dataclass(frozen=True)
class Meaning:
    """What a name stands for. A number is an operand whose source is `CONSTANT`.

    `api_name` is set if the name is one of the API's, or a mere alias of one: after
    `#define LEFT OUT_A`, both `LEFT` and `OUT_A` mean the constant 1 with the API name "OUT_A".
    """

    operand: Operand
    api_name: str | None = None


class Macros(Protocol):
    """The program's object-like #defines and the API's constants, as at the end of the file."""

    def resolve(self, name: str) -> Meaning | None:
        """None unless the name is a macro for a constant, a global or a source like `Timer(1)`."""

    def names(self) -> list[str]:
        """Candidates for a spelling suggestion."""


@dataclass(frozen=True)
class Compilation:
    """`overridden` has the names in `CompileOptions.overrides` that met a #define."""

    image: Image
    macros: Macros
    remarks: tuple[str, ...]
    overridden: frozenset[str] = frozenset()

    @cached_property
    def program(self) -> Program:
        """Raises `InputError` if the image has bytes that are no instructions, as `asm` allows."""
        return load_program(self.image)
