"""A program, the firmware that runs it and the world around it, as one network of automata."""

from collections.abc import Sequence
from pathlib import Path

from checker.source import Source
from nqc2ta.extract.extraction import Actor, Extraction, Role
from nqc2ta.nqc import Compilation
from nqc2ta.rcx.opcodes import Target

__all__ = ["FIRMWARES", "Actor", "Extraction", "Role", "extract"]

# Each firmware, the default first, with the target that programs for it are compiled for.
FIRMWARES = {"rcx-2.0": Target.RCX2, "rcx-1.0": Target.RCX, "ecrts2000": Target.RCX}


def extract(
    compilation: Compilation,
    firmware: str,
    world: Path | None,
    queries: Sequence[Source],
    *,
    fresh: bool = False,
    reduce: bool = True,
) -> Extraction:
    """Each of `queries` is a .q file or a command line. Bad input raises `InputError`.

    With `reduce` the network leaves out what these queries cannot tell apart, and so serves for
    them alone. Without it, every value has its full range.
    """
    raise NotImplementedError
