"""The coarser and the narrower networks that one network holds, each behind a flag."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from checker.model.expressions import Variable
from checker.model.reductions import Reduction


@dataclass(frozen=True, eq=False)
class Switches:
    """Nothing assigns a flag, and all are 0 in the network as it stands.

    Setting any of the `coarsening` flags gives a network with fewer states that has, as far as
    its queries can tell, every run of this one and more. Those that make values unknown come in
    the order in which to give them up, the cheapest first, and those that loosen in the opposite.

    The `faithful` processes and variables are the same in such a run as in the one it stands for.

    The other two take runs away, but never so that time must stop. `calm` may at any moment be set
    to any value of its range, and from then on the inputs rest. `likely` has a few values to try
    first for each select that has many.
    """

    coarsening: Mapping[Variable, Reduction] = field(default_factory=dict)
    calm: Variable | None = None
    likely: Mapping[Variable, tuple[int, ...]] = field(default_factory=dict)
    faithful: tuple[str | Variable, ...] = ()

    @property
    def flags(self) -> list[Variable]:
        return [*self.coarsening, *filter(None, [self.calm])]
