"""The values that variables may have at one point of a transition, as intervals."""

from collections.abc import Iterator

from checker.model.expressions import Expr, Variable
from checker.model.ranges import Interval, Ranges, hull
from checker.reduce.effects import effects_of

Cell = tuple[Variable, tuple[Expr, ...]]


class Store:
    """A cell without indices is a scalar, or all of an array but for the cells that have them.

    The element `count[i - 1]` is followed until `count` or `i` changes.
    """

    def __init__(self, resting: Ranges, cells: dict[Cell, Interval] | None = None) -> None:
        self._resting = resting
        self.cells = cells or {}

    def copy(self) -> "Store":
        return Store(self._resting, dict(self.cells))

    def read(self, cell: Cell) -> Interval:
        variable, indices = cell
        if cell in self.cells and (indices or not variable.shape):
            return self.cells[cell]
        values = self._rest(variable)
        for other in self._elements(variable):
            values = hull(values, self.cells[other])
        return values

    def write(self, cell: Cell, values: Interval) -> None:
        variable, indices = cell
        indices = () if _reads(indices, variable) else indices
        if indices:
            self.cells.pop(cell, None)
        stale = [c for c in self.cells if c[1] and (c[0] is variable or _reads(c[1], variable))]
        for other in stale:
            self._blur(other[0], self.cells.pop(other))
        if variable.shape and not indices:
            self._blur(variable, values)
        else:
            self.cells[cell] = values

    def joined(self, other: "Store | None") -> "Store":
        if other is None:
            return self
        cells = {c: hull(self._own(c), other._own(c)) for c in self.cells | other.cells}
        return Store(self._resting, cells)

    def widened(self, later: "Store") -> "Store | None":
        """None if it holds all of `later`. A bound that moves goes to the declared one."""
        result, grew = self.joined(later), False
        for cell, (low, high) in result.cells.items():
            old_low, old_high = self._own(cell)
            variable = cell[0]
            grew |= (low, high) != (old_low, old_high)
            low, high = (
                variable.low if low < old_low else low,
                variable.high if high > old_high else high,
            )
            result.cells[cell] = low, high
        return result if grew else None

    def _own(self, cell: Cell) -> Interval:
        return self.read(cell) if cell[1] else self._rest(cell[0])

    def _rest(self, variable: Variable) -> Interval:
        declared = variable.low, variable.high
        return self.cells.get((variable, ())) or self._resting.get(variable, declared)

    def _elements(self, variable: Variable) -> Iterator[Cell]:
        return (c for c in self.cells if c[1] and c[0] is variable) if variable.shape else iter(())

    def _blur(self, variable: Variable, values: Interval) -> None:
        self.cells[variable, ()] = hull(self._rest(variable), values)


def _reads(indices: tuple[Expr, ...], variable: Variable) -> bool:
    return any(variable in effects_of(index).reads for index in indices)


def join(first: Store | None, second: Store | None) -> Store | None:
    """None stands for a point that is never reached."""
    return second if first is None else first.joined(second)
