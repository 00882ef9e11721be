"""What one command line asks for."""

import shlex
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from checker.options import Options


@dataclass(frozen=True)
class Request:
    """`duration` is that of a simulation. `all_traces` asks for those of satisfied queries too."""

    file: Path
    property_files: tuple[Path, ...] = ()
    queries: tuple[str, ...] = ()
    world: Path | None = None
    no_world: bool = False
    firmware: str | None = None
    fresh: bool = False
    target: str | None = None
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    old_api: bool = False
    listing: bool = False
    listing_file: Path | None = None
    exports: tuple[Path, ...] = ()
    reduced_export: Path | None = None
    simulate: bool = False
    seed: int = 1
    duration: Fraction = Fraction(10_000)
    all_traces: bool = False
    options: Options = field(default_factory=Options)

    @property
    def has_properties(self) -> bool:
        return bool(self.property_files or self.queries)

    @property
    def has_action(self) -> bool:
        """Whether anything is asked for besides checking properties."""
        writes = self.exports or self.reduced_export or self.listing_file
        return bool(writes or self.listing or self.simulate)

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
            *(["--firmware", self.firmware] if self.firmware else []),
            *(["--fresh"] if self.fresh else []),
            *self.compiler_arguments(),
        ]

    def command(self, *action: str) -> str:
        """A command line that does `action` on the same model, searched in the same way."""
        search = [
            *([] if self.options.reduce else ["--no-reduce"]),
            *(["--order", self.options.order] if self.options.order else []),
            *([] if self.options.trace == "some" else ["--trace", self.options.trace]),
        ]
        return shlex.join(["nqc2ta", str(self.file), *self.brick_arguments(), *search, *action])
