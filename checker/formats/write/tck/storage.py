"""TChecker's arrays have one dimension, and one initial value for all their elements."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from checker.model import build
from checker.model.expressions import (
    FALSE,
    Assign,
    Block,
    Clock,
    ClockRef,
    Conditional,
    Const,
    Expr,
    If,
    Ref,
    Storage,
    Variable,
)
from checker.model.network import Network

T = TypeVar("T")


def offset(indices: Sequence[Expr], shape: tuple[int, ...]) -> Expr:
    """The position of an element in row-major order."""
    position: Expr = FALSE
    for index, size in zip(indices, shape, strict=True):
        scaled = build.binary("*", position, Const(size))
        position = index if scaled == FALSE else build.binary("+", scaled, index)
    return position


def conditional(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    if isinstance(test, Const):
        return then if test.value else otherwise
    return then if then == otherwise else Conditional(test, then, otherwise)


def branch(test: Expr, then: Block, otherwise: Block = ()) -> Block:
    if isinstance(test, Const):
        return then if test.value else otherwise
    return (If(test, then, otherwise),) if then or otherwise else ()


def choose(
    position: Expr, cases: Sequence[T], fork: Callable[[Expr, T, T], T], first: int = 0
) -> T:
    """The case at `position`, found by halving."""
    if isinstance(position, Const):
        return cases[min(max(position.value - first, 0), len(cases) - 1)]
    if len(cases) == 1:
        return cases[0]
    half = len(cases) // 2
    return fork(
        build.binary("<", position, Const(first + half)),
        choose(position, cases[:half], fork, first),
        choose(position, cases[half:], fork, first + half),
    )


def _line(size: int) -> tuple[int, ...]:
    return (size,) if size > 1 else ()


class FlatStorage:
    """A table becomes a choice among constants, and an array whose elements start out different
    becomes one variable for each."""

    def __init__(self, network: Network) -> None:
        self._clocks = {clock: Clock(clock.name, _line(clock.size)) for clock in network.clocks}
        self._cells: dict[Variable, list[Variable]] = {}
        for variable in network.variables:
            if variable.storage is not Storage.CONSTANT:
                self.add(variable)
        self.variables = tuple(cell for cells in self._cells.values() for cell in cells)
        self.clocks = tuple(self._clocks.values())

    def add(self, variable: Variable) -> list[Variable]:
        name, low, high, initial = variable.name, variable.low, variable.high, variable.initial
        if len(set(initial)) > 1:
            cells = [Variable(f"{name}_{i}", low, high, (), (v,)) for i, v in enumerate(initial)]
        elif variable.shape == _line(variable.size):
            cells = [variable]
        else:
            cells = [Variable(name, low, high, _line(variable.size), initial, variable.storage)]
        self._cells[variable] = cells
        return cells

    def clock(self, clock: Clock, indices: Sequence[Expr] = ()) -> ClockRef:
        flat = self._clocks[clock]
        return ClockRef(flat, (offset(indices, clock.shape),) if flat.shape else ())

    def _targets(self, variable: Variable, position: Expr) -> list[Ref]:
        cells = self._cells.get(variable, [variable])
        return [Ref(cell, (position,) if cell.shape else ()) for cell in cells]

    def read(self, variable: Variable, indices: Sequence[Expr]) -> Expr:
        position = offset(indices, variable.shape)
        cases: Sequence[Expr] = self._targets(variable, position)
        if variable.storage is Storage.CONSTANT:
            cases = [Const(each) for each in variable.initial or (0,)]
        return choose(position, cases, conditional)

    def write(self, variable: Variable, indices: Sequence[Expr], value: Expr) -> Block:
        position = offset(indices, variable.shape)
        cases: list[Block] = [(Assign(each, value),) for each in self._targets(variable, position)]
        return choose(position, cases, branch)
