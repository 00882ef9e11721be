"""What a model and its queries may use of the larger system that they are part of."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from checker.model.expressions import Clock, Expr, Variable
from checker.model.network import Channel


@dataclass(frozen=True)
class Refusal:
    """Stands for a name that exists but cannot be used, and says why."""

    message: str
    hint: str | None = None


Meaning = Variable | Clock | Channel | Expr | tuple[Expr, ...] | Refusal


@dataclass(frozen=True)
class Host:
    """The keys of `names` are spelt as users write them, without spaces: `now`, `OUT_A.fwd`,
    `Timer(1)`, `Message()`. A tuple is an array. A value is fetched only where its name is used,
    so the mapping may make values on demand.

    A model may assign only the variables named in `writable`. Its times are multiplied by
    `ticks_per_unit`.

    `constants` replace the values of the model's own named constants, and those in `unknowns`
    become variables that nothing assigns. Names that the model lacks are passed over.
    """

    names: Mapping[str, Meaning] = field(default_factory=dict)
    writable: frozenset[str] = frozenset()
    ticks_per_unit: int = 1
    constants: Mapping[str, int] = field(default_factory=dict)
    unknowns: frozenset[str] = frozenset()
