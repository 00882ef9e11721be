"""What one search is asked to do."""

from dataclasses import dataclass

from checker.model.expressions import At, Clock, ClockBound, ClockRef, Expr, Variable
from checker.model.network import Edge, Network
from checker.source import Span


@dataclass(frozen=True, eq=False)
class Goal:
    """Find a state where the condition holds or, among those, the extreme of a measure.

    A clock is measured exactly up to `ceiling`, and its maximum is settled once it passes that.
    """

    condition: Expr
    span: Span
    measure: Expr | ClockRef | None = None
    minimise: bool = False
    ceiling: int = 0


@dataclass(frozen=True)
class Watch:
    """The engine keeps `truth` equal to whether the bound holds, for observers to read.

    It is false wherever `only_at` is.
    """

    bound: ClockBound
    truth: Variable
    only_at: At | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """Where `region` holds, no node is dropped for a larger one and the arcs are recorded: a
    cycle there is a run that can go on for ever. Arcs tell of 63 clocks, the `marked` ones first.

    A search can be held to a script of up to `script_length` cues. It leaves the `unscripted`
    edges free. With a `duration`, the search is one random run of so many ticks.
    """

    network: Network
    goals: tuple[Goal, ...] = ()
    watches: tuple[Watch, ...] = ()
    region: Expr | None = None
    marked: tuple[Clock, ...] = ()
    script_length: int = 0
    unscripted: frozenset[Edge] = frozenset()
    duration: int = 0
