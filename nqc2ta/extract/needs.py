"""Which values can affect the queries, and how finely each must be known.

    light = SENSOR_1;            the reading has two bands, cut at 41
    turns += 1;                  nothing reads it, so it only takes its time
    if (light > 40) On(OUT_A);

Every branch matters, since it changes the timing.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple, TypeVar

from checker.model.expressions import Const
from nqc2ta.extract.arithmetic import ARITHMETIC, IGNORES_OLD_VALUE, RELATIONS
from nqc2ta.extract.bands import EXACT, MIRRORED, Bands, compared
from nqc2ta.extract.dataflow import Cell, Dataflow, inputs, pointers
from nqc2ta.extract.flow import Node
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

FEW = 16
T = TypeVar("T")
Values = frozenset[int] | None  # None: too many to list


class Read(NamedTuple):
    node: Node
    operand: Operand


Item = Read | Node | Cell  # a read, a write or a leftover


class Needs:
    """`reads` has the reads that matter, `writes` the stores to variables that do, and
    `leftovers` the variables whose value from the previous run does.

    Those that are `demanded` matter for themselves, and not just for where a task goes and when.
    """

    def __init__(self, data: Dataflow, *, fresh: bool) -> None:
        self.reads: dict[Read, Bands] = {}
        self.writes: dict[Node, Bands] = {}
        self.leftovers: dict[Cell, Bands] = {}
        self._data = data
        self._fresh = fresh
        self._seen_writes: dict[Read, set[Node]] = {}
        self._unset: dict[Read, list[Cell]] = {}
        for node in data.flow.nodes:
            for read in (Read(node, operand) for operand in inputs(node)):
                cells = data.cells(*read)
                self._seen_writes[read] = set().union(*(data.reaching(node, c) for c in cells))
                self._unset[read] = [cell for cell in cells if data.may_be_unset(node, cell)]
        self.demanded: set[Item] = set()
        self._results: dict[Node, Values] = {}
        self._find_results()
        for node in data.flow.having(Opcode.TEST):
            left, relation, right = node.operands
            symbol = RELATIONS[relation.value]
            self._spread([(Read(node, left), compared(symbol, self.values(node, right)))])
            self._spread([(Read(node, right), compared(MIRRORED[symbol], self.values(node, left)))])
        for node in data.flow.having(Opcode.DECREMENT_AND_JUMP):
            self._spread([(node, EXACT)])
        for node in data.flow.having(Opcode.PUSH_LOOP_COUNTER, Opcode.WAIT):
            self._spread([(Read(node, node.operands[0]), EXACT)])

    def need(self, node: Node, operand: Operand, bands: Bands) -> None:
        self._demand([Read(node, operand)], bands)

    def need_result(self, write: Node) -> None:
        self._demand([write], EXACT)

    def observe(self, cells: Mapping[Cell, Bands]) -> None:
        for cell, bands in cells.items():
            self._demand([cell, *self._data.writers[cell]], bands)

    def keep_all(self) -> None:
        self._spread([(node, EXACT) for node in self._data.flow.having(*ARITHMETIC)])
        for read in self._unset:
            self._spread([(cell, EXACT) for cell in self._unset[read]])

    def of_sources(self, number: int, *sources: From) -> dict[Read, Bands]:
        operands = [Operand(source, number) for source in sources]
        return {read: bands for read, bands in self.reads.items() if read.operand in operands}

    def values(self, node: Node, operand: Operand) -> Values:
        """What the operand may be when the node runs."""
        if operand.source is From.CONSTANT:
            return frozenset({operand.value})
        if operand.source is From.RANDOM and 0 <= operand.value < FEW:
            return frozenset(range(operand.value + 1))
        read = Read(node, operand)
        if operand.source is not From.VARIABLE or (self._unset[read] and not self._fresh):
            return None
        found = {0} if self._unset[read] else set()
        for write in self._seen_writes[read]:
            result = self._results.get(write, frozenset())
            if result is None:
                return None
            found |= result
        return frozenset(found) if len(found) <= FEW else None

    def has_few_results(self, write: Node) -> bool:
        return self._results.get(write, frozenset()) is not None

    def sources(self, item: Item) -> list[Item]:
        """What the item's value comes from."""
        if isinstance(item, Node):
            return [Read(item, operand) for operand in inputs(item)]
        if isinstance(item, Cell) or item not in self._unset:
            return []
        found: list[Item] = [*self._seen_writes[item], *self._unset[item]]
        if item.operand.source is From.INDIRECT:
            found += (Read(item.node, each) for each in pointers(item.node))
        return found

    def _demand(self, items: list[Item], bands: Bands) -> None:
        self.demanded.update(items)
        self._spread([(item, bands) for item in items])

    def _find_results(self) -> None:
        readers = defaultdict(set)
        for read, writes in self._seen_writes.items():
            for write in writes:
                readers[write].add(read.node)
        pending = set(self._data.flow.having(*ARITHMETIC))
        while pending:
            node = pending.pop()
            result = self._result(node)
            if result != self._results.get(node, frozenset()):
                self._results[node] = result
                pending.update(each for each in readers[node] if each.opcode in ARITHMETIC)

    def _result(self, node: Node) -> Values:
        variable, operand = node.operands
        olds = frozenset({0}) if node.opcode in IGNORES_OLD_VALUE else self.values(node, variable)
        values = self.values(node, operand)
        if olds is None or values is None:
            return None
        results = (ARITHMETIC[node.opcode](old, value) for old, value in product(olds, values))
        return frozenset(result.value for result in results if isinstance(result, Const))

    def _spread(self, pending: list[tuple[Item, Bands]]) -> None:
        while pending:
            item, bands = pending.pop()
            if isinstance(item, Cell):
                _widen(self.leftovers, item, bands)
            elif isinstance(item, Node):
                if _widen(self.writes, item, bands):
                    pending.extend(self._inputs_of(item, bands))
            elif item in self._unset and _widen(self.reads, item, bands):
                pending.extend((each, bands) for each in self._seen_writes[item])
                pending.extend((each, bands) for each in self._unset[item])
                if item.operand.source is From.INDIRECT:
                    pending.extend((Read(item.node, each), EXACT) for each in pointers(item.node))

    @staticmethod
    def _inputs_of(write: Node, bands: Bands) -> Iterator[tuple[Read, Bands]]:
        for operand in inputs(write):
            copied = write.opcode is Opcode.SET_VARIABLE and operand not in pointers(write)
            yield Read(write, operand), bands if copied else EXACT


def _widen(table: dict[T, Bands], key: T, bands: Bands) -> bool:
    """Whether the table's entry changed."""
    old = table.get(key)
    table[key] = bands if old is None else old | bands
    return table[key] != old
