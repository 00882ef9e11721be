"""What a check finds. Times are in the user's units, not in ticks."""

import operator
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

from checker.model.expressions import Variable
from checker.model.network import Edge, Process
from checker.model.queries import Query
from checker.source import Diagnostic, InputError


@dataclass(frozen=True, slots=True)
class Change:
    """`index` counts the elements of an array in row-major order."""

    variable: Variable
    index: int
    old: int
    new: int


@dataclass(frozen=True, slots=True)
class Step:
    """One transition, with the sender's edge first.

    With `idle_steps` it stands for that many transitions around an idle cycle, the last of them
    at `until`; `edges` then lists each edge of the cycle once.
    """

    time: Fraction
    edges: tuple[tuple[Process, Edge], ...]
    changes: tuple[Change, ...]
    idle_steps: int = 0
    until: Fraction | None = None


class Ending(Enum):
    REACHED = auto()  # the state asked for holds at `end_time`
    LOOPS = auto()  # the steps from `loop_start` on repeat for ever
    WAITS = auto()  # nothing more changes, and time passes for ever
    UNANSWERED = auto()  # the run can go on for ever with its inputs at rest, and the wait with it
    STUCK = auto()  # no transition is possible, and time cannot pass


@dataclass(frozen=True)
class Trace:
    """A run with concrete times that has been replayed on the unreduced network.

    `waiting_since` is when the wait began that an arrow query's left side started.
    """

    steps: tuple[Step, ...]
    end_time: Fraction
    ending: Ending = Ending.REACHED
    loop_start: int | None = None
    waiting_since: Fraction | None = None


@dataclass(frozen=True)
class Stats:
    discrete: int = 0
    stored: int = 0
    visited: int = 0
    search_seconds: float = 0.0

    def __add__(self, other: "Stats") -> "Stats":
        return Stats(*map(operator.add, vars(self).values(), vars(other).values()))

    def __sub__(self, other: "Stats") -> "Stats":
        return Stats(*map(operator.sub, vars(self).values(), vars(other).values()))


@dataclass(frozen=True)
class Result:
    """`satisfied` is None when undecided, and `reason` then says why.

    `values` has one entry per measure of a sup or inf: None if it is unbounded or no state
    passes the filter. `best` and `worst` bound the waits of `within` and `response:`; `worst` is
    None if it is unbounded or the search stopped at the missed deadline. `attained` says whether
    a replayed run reaches `worst`. `triggered` says whether the left side of either can hold,
    or the filter of a sup or inf.
    """

    query: Query
    satisfied: bool | None
    stats: Stats
    trace: Trace | None = None
    reason: str | None = None
    values: tuple[Fraction | None, ...] = ()
    best: Fraction | None = None
    worst: Fraction | None = None
    attained: bool | None = None
    triggered: bool | None = None


class ModelError(InputError):
    """A run of the model goes wrong: a value out of range, a bad index, a division by zero, or
    time that cannot pass."""

    def __init__(self, diagnostic: Diagnostic, trace: Trace) -> None:
        super().__init__(diagnostic)
        self.trace = trace
