"""What nqc's command line can say about a compilation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nqc2ta.rcx.opcodes import Target


@dataclass(frozen=True)
class CompileOptions:
    """nqc's -T, -D (name to replacement text, empty for a bare name), -U, -I and -1.

    `overrides` replace the bodies of the program's own #defines, where -D would clash with them.
    """

    target: Target = Target.RCX2
    defines: Mapping[str, str] = field(default_factory=dict)
    undefines: tuple[str, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    old_api: bool = False
    overrides: Mapping[str, int] = field(default_factory=dict)
