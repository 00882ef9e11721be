"""NQC source to the bytecode that nqc 3.1 r6 emits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from checker.source import Source, read_source
from nqc2ta.rcx.opcodes import Target
from nqc2ta.rcx.program import Operand, Program


@dataclass(frozen=True)
class CompileOptions:
    """nqc's -T, -D (name to replacement text), -U, -I and -1."""

    target: Target = Target.RCX2
    defines: Mapping[str, str] = field(default_factory=dict)
    undefines: tuple[str, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    old_api: bool = False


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
    program: Program
    macros: Macros
    remarks: tuple[str, ...]


def compile_file(path: Path, options: CompileOptions) -> Compilation:
    """Raises `InputError` for a program that nqc rejects, or whose bytes are no instructions."""
    return compile_source(read_source(path), options)


def compile_source(source: Source, options: CompileOptions) -> Compilation:
    """As `compile_file`. Includes are looked for beside the file that `source.name` names."""
    raise NotImplementedError


def load_image(path: Path) -> Compilation:
    """A .rcx image, with spans that point into its listing, and the API's constants as macros."""
    raise NotImplementedError
