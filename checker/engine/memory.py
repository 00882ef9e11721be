"""Gives every location, variable, constant and clock its place, and every state cell its bits."""

from collections.abc import Iterable

import numpy as np

from checker.engine.kernels.layout import CELL
from checker.engine.kernels.struct import Array
from checker.model.expressions import Clock, Storage, Variable
from checker.model.network import Process
from checker.model.ranges import ANY, Interval

_WORD_BITS = 64


class Memory:
    """A process's cell holds its location's number in the whole network."""

    def __init__(
        self, processes: Iterable[Process], variables: Iterable[Variable], clocks: Iterable[Clock]
    ) -> None:
        self.values: list[int] = []
        self.owners: list[tuple[Variable, int] | str] = []
        self._ranges: list[Interval] = []
        self._cells: dict[Variable, int] = {}
        self._constants: dict[int, int] = {}
        self._processes: dict[str, int] = {}
        locations = 0
        for process in processes:
            last = locations + len(process.locations) - 1
            self._processes[process.name] = self.reserve(process.name, (locations, last))
            self.values[-1] += process.initial
            locations = last + 1
        by_storage: dict[Storage, list[Variable]] = {storage: [] for storage in Storage}
        for variable in variables:
            by_storage[variable.storage].append(variable)
        self.state_end = self._lay_out(by_storage[Storage.STATE])
        self.meta_end = self._lay_out(by_storage[Storage.META])
        self.clocks: dict[Clock, int] = {}
        self.clock_count = 1
        for clock in clocks:
            self.clocks[clock] = self.clock_count
            self.clock_count += clock.size

    def _lay_out(self, variables: list[Variable]) -> int:
        for variable in variables:
            self.cell(variable)
        return len(self.values)

    def reserve(self, owner: str = "", within: Interval | None = None) -> int:
        low, high = within or ANY
        self.values.append(min(max(0, low), high))
        self.owners.append(owner)
        self._ranges.append((low, high))
        return len(self.values) - 1

    def constant(self, value: int) -> int:
        if value not in self._constants:
            self._constants[value] = self.reserve()
            self.values[-1] = min(max(value, ANY[0]), ANY[1])
        return self._constants[value]

    def constant_in(self, cell: int) -> int | None:
        known = 0 <= cell < len(self.values) and self._constants.get(self.values[cell]) == cell
        return self.values[cell] if known else None

    def admits(self, cell: int, value: int) -> bool:
        return self._ranges[cell][0] <= value <= self._ranges[cell][1]

    def cell(self, variable: Variable) -> int:
        """The first cell. That of a reference parameter holds the cell that it refers to."""
        if variable not in self._cells:
            self._cells[variable] = len(self.values)
            if variable.storage is Storage.REFERENCE:
                return self.reserve()
            zero = min(max(0, variable.low), variable.high)
            self.values += variable.initial or [zero] * variable.size
            self.owners += [(variable, index) for index in range(variable.size)]
            self._ranges += [(variable.low, variable.high)] * variable.size
        return self._cells[variable]

    def location(self, process: str, index: int) -> tuple[int, int]:
        """The process's cell, and the value that it has in that location."""
        cell = self._processes[process]
        return cell, self._ranges[cell][0] + index

    def cell_table(self) -> Array:
        cells = np.zeros(len(self.values), CELL)
        cells["low"], cells["high"] = np.array(self._ranges).T
        word = shift = 0
        for cell, (low, high) in enumerate(self._ranges[: self.state_end]):
            bits = (high - low).bit_length()
            if shift + max(bits, 1) > _WORD_BITS:
                word, shift = word + 1, 0
            cells[cell] = (2**bits - 1, low, high, word, shift)
            shift += bits
        return cells


def packed(cells: Array, fields: Array) -> Array:
    """The key whose bit fields, one for each cell of the state, hold these values."""
    key = np.zeros(cells["word"].max(initial=0) + 1, np.int64)
    np.bitwise_or.at(key, cells["word"][: len(fields)], fields << cells["shift"][: len(fields)])
    return key
