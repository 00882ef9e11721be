"""What one command line, or one call of `nqc2ta.check`, asks for."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Literal

from checker.options import Options


@dataclass(frozen=True)
class Request:
    """docs/command.md has the meaning of each field, under the option that sets it.

    `all_traces` asks for those of satisfied properties too. `on_finished` is told how many checks
    of a sweep or a class have finished, and of how many.
    """

    files: tuple[Path, ...]

    property_files: tuple[Path, ...] = ()
    queries: tuple[str, ...] = ()
    init: bool = False
    simulate: bool = False
    seed: int = 1
    duration: Fraction = Fraction(10_000)
    ranges: Mapping[str, Sequence[int]] = field(default_factory=dict)
    unknowns: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    direction: Literal["forward", "backward"] | None = None

    world: Path | None = None
    no_world: bool = False
    inputs: tuple[str, ...] = ()
    firmware: str | None = None
    fresh: bool = False
    constants: Mapping[str, int] = field(default_factory=dict)

    target: str | None = None
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    old_api: bool = False

    listing: bool = False
    listing_file: Path | None = None
    exports: tuple[Path, ...] = ()
    reduced_export: Path | None = None
    html: Path | None = None
    csv: Path | None = None
    junit: Path | None = None
    all_traces: bool = False
    explain: bool = False

    options: Options = field(default_factory=Options)
    jobs: int | None = None
    scheduler: str | None = None
    on_finished: Callable[[int, int], None] | None = None

    @property
    def file(self) -> Path:
        (only,) = self.files
        return only

    @property
    def has_properties(self) -> bool:
        return bool(self.property_files or self.queries)

    def action_arguments(self) -> list[str]:
        """The options given that ask for something else than a check."""
        given = {
            "--init": self.init,
            "--simulate": self.simulate,
            "--export": self.exports,
            "--export-reduced": self.reduced_export,
            "-L": self.listing or self.listing_file,
        }
        return [option for option, value in given.items() if value]

    def compiler_arguments(self) -> list[str]:
        """The options given that apply only to source, as they are typed."""
        return [
            *([f"-T{self.target}"] if self.target else []),
            *(f"-D{define}" for define in self.defines),
            *(f"-U{name}" for name in self.undefines),
            *(f"-I{folder}" for folder in self.include_dirs),
            *(["-1"] if self.old_api else []),
        ]

    def brick_arguments(self) -> list[str]:
        """Those that apply only to a program, whether source or image."""
        return [
            *(["--env", str(self.world)] if self.world else []),
            *(["--no-env"] if self.no_world else []),
            *_each("--input", self.inputs),
            *(["--firmware", self.firmware] if self.firmware else []),
            *(["--fresh"] if self.fresh else []),
            *self.compiler_arguments(),
        ]

    def command(self, *action: str) -> str:
        """A command line that does `action` on the same model, searched in the same way."""
        words = [
            *("nqc2ta", str(self.file), *self.brick_arguments()),
            *_each("--set", (f"{name}={value}" for name, value in self.constants.items())),
            *_each("--param", self.unknowns),
            *_each("--assume", self.assumed),
            *(["--direction", self.direction] if self.direction else []),
            *([] if self.options.reduce else ["--no-reduce"]),
            *(["--observer", self.options.observer] if self.options.observer else []),
            *_each("--engine", sorted(each.value for each in self.options.tuning)),
            *(["--order", self.options.order] if self.options.order else []),
            *([] if self.options.trace == "some" else ["--trace", self.options.trace]),
            *action,
        ]
        return " ".join(map(_quoted_for_windows if os.name == "nt" else shlex.quote, words))


def _each(option: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def _quoted_for_windows(word: str) -> str:
    """cmd.exe knows no single quotes, and PowerShell splits `-Dx.y` and `a,b` without any."""
    plain = re.fullmatch(r"-[-\w=]+|\w[-\w=:.\\/]*", word)
    return word if plain else '"' + word.replace('"', '""') + '"'
