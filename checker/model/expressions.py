"""Data, clocks, expressions and statements.

All data is integers and arrays of integers: readers turn a struct into one array per field, and
move array indices to start at 0. Declarations compare by identity and expressions by value.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from checker.source import Span


class Storage(Enum):
    STATE = auto()
    META = auto()  # outside the state: holds its value only within one transition
    CONSTANT = auto()  # a table; scalar constants become `Const`
    LOCAL = auto()  # a function's local or value parameter, or bound by a select or quantifier
    REFERENCE = auto()  # a function's reference parameter


@dataclass(frozen=True, eq=False)
class Variable:
    """`name` is the one that queries use, such as `Gate.list` or `frame.header`.

    `initial` is in row-major order; empty means all zero. A function's local gets its value from
    a statement instead.
    """

    name: str
    low: int
    high: int
    shape: tuple[int, ...] = ()
    initial: tuple[int, ...] = ()
    storage: Storage = Storage.STATE
    is_bool: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True, eq=False)
class Clock:
    name: str
    shape: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True, slots=True)
class Const:
    value: int


@dataclass(frozen=True, slots=True)
class Ref:
    """With fewer indices than dimensions it is a sub-array, which may be passed to a function,
    assigned with `=`, or compared with `==` and `!=`."""

    variable: Variable
    indices: tuple[Expr, ...] = ()


@dataclass(frozen=True, slots=True)
class Unary:
    op: Literal["-", "!", "~"]
    operand: Expr


@dataclass(frozen=True, slots=True)
class Binary:
    """`op` is one of `+ - * / % & | ^ << >> < <= == != >= > && || min max`, as in C."""

    op: str
    left: Expr
    right: Expr


@dataclass(frozen=True, slots=True)
class Conditional:
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True, slots=True)
class Assign:
    """`target op= value`, where `op` is empty or that of a `Binary`. `x++` has `yields_old`."""

    target: Ref
    value: Expr
    op: str = ""
    yields_old: bool = False


@dataclass(frozen=True, slots=True)
class Call:
    function: Function
    arguments: tuple[Expr, ...] = ()


@dataclass(frozen=True, slots=True)
class Quantified:
    """Ranges over `variable.low..high`. Readers unroll any whose body has a clock or location."""

    kind: Literal["forall", "exists", "sum"]
    variable: Variable
    body: Expr


@dataclass(frozen=True, slots=True)
class At:
    """The process with this name is in the location with this index."""

    process: str
    location: int


@dataclass(frozen=True, slots=True)
class ClockRef:
    clock: Clock
    indices: tuple[Expr, ...] = ()


@dataclass(frozen=True, slots=True)
class ClockBound:
    """`left - right < bound`, or `<=`, where None stands for 0: `x >= 3` is `0 - x <= -3`.

    In a guard or invariant it occurs only under `&&`, and on one side of a `||` whose other side
    has no clock. In a query it occurs under any of `&&`, `||` and `!`.
    """

    left: ClockRef | None
    right: ClockRef | None
    bound: Expr
    strict: bool = False


@dataclass(frozen=True, slots=True)
class Deadlock:
    """No transition is possible, now or after any delay. Occurs in queries only."""


Expr = (
    Const
    | Ref
    | Unary
    | Binary
    | Conditional
    | Assign
    | Call
    | Quantified
    | At
    | ClockBound
    | Deadlock
)

TRUE = Const(1)
FALSE = Const(0)


@dataclass(frozen=True, slots=True)
class Reset:
    clock: ClockRef
    value: Expr = FALSE


@dataclass(frozen=True, slots=True)
class If:
    condition: Expr
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True, slots=True)
class While:
    """With `test_first` false it is C's `do ... while`."""

    condition: Expr
    body: Block
    test_first: bool = True


@dataclass(frozen=True, slots=True)
class ForEach:
    """Runs `body` for each value in `variable.low..high`."""

    variable: Variable
    body: Block


@dataclass(frozen=True, slots=True)
class Return:
    value: Expr | None = None


Statement = Assign | Call | Reset | If | While | ForEach | Return
Block = tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Function:
    """Never recursive. `result` is the range of the value returned, or None for `void`."""

    name: str
    parameters: tuple[Variable, ...]
    locals: tuple[Variable, ...]
    body: Block
    result: tuple[int, int] | None
    span: Span
