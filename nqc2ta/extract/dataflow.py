"""Which writes a read may see, and whether it may come before all of them."""

from collections import defaultdict
from typing import NamedTuple

from nqc2ta.extract.arithmetic import ARITHMETIC, IGNORES_OLD_VALUE
from nqc2ta.extract.flow import Flow, Node
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS, Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand


class Cell(NamedTuple):
    """A variable slot. `task` is None for a slot that all tasks share."""

    slot: int
    task: int | None = None

    @staticmethod
    def of(slot: int, task: int) -> "Cell":
        return Cell(slot, task if slot >= GLOBAL_SLOTS else None)


# What keeps a value from one run to the next: a variable, a timer, the message, or a sensor's
# type or mode, each of the latter named by the operand that reads it.
Store = Cell | Operand


def inputs(node: Node) -> list[Operand]:
    """The operands whose values the instruction fetches, pointers included."""
    overwrites = node.opcode in IGNORES_OLD_VALUE or node.opcode is Opcode.SET_SOURCE
    fetched = [each for each in node.operands[overwrites:] if each.source is not From.CONSTANT]
    return pointers(node) + fetched


def pointers(node: Node) -> list[Operand]:
    indirect = (each for each in node.operands if each.source is From.INDIRECT)
    return [Operand(From.VARIABLE, each.value) for each in indirect]


class Dataflow:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.slots = range(GLOBAL_SLOTS + flow.program.target.local_slots)
        self.writers: dict[Store, list[Node]] = defaultdict(list)
        self._overwritten = {node: frozenset(self._surely_written(node)) for node in flow.nodes}
        self._ran_before: dict[Node, list[Node]] = defaultdict(list)
        self._interrupted: dict[Node, list[Node]] = defaultdict(list)
        for node in flow.nodes:
            for store in self._overwritten[node] or self.written_cells(node):
                self.writers[store].append(node)
            for successor in node.successors:
                self._ran_before[successor].append(node)
            for handler in node.handlers:
                self._interrupted[handler].append(node)
        self._set_before = self._find_set_before()

    def cells(self, node: Node, operand: Operand) -> list[Cell]:
        """The variables that the operand may stand for."""
        if operand.source is From.INDIRECT:
            return [Cell.of(slot, node.task) for slot in self.slots]
        return [Cell.of(operand.value, node.task)] if operand.source is From.VARIABLE else []

    def written_cells(self, node: Node) -> list[Cell]:
        return self.cells(node, node.operands[0]) if node.opcode in ARITHMETIC else []

    def may_be_unset(self, node: Node, store: Store) -> bool:
        return store not in self._set_before[node]

    def reaching(self, node: Node, store: Store) -> set[Node]:
        """The writes whose value the store may hold when the node runs."""
        writers = set(self.writers[store])
        found = {writer for writer in writers if writer.task != node.task}
        if found == writers:
            return found
        entry = self.flow.tasks[node.task][0]
        seen, stack = {node}, [node]
        while stack:
            current = stack.pop()
            if current is entry and self.flow.starters(node.task):
                return writers
            previous = self._ran_before[current]
            found.update(writers.intersection(previous))
            passing = [each for each in previous if store not in self._overwritten[each]]
            stack.extend(each for each in passing + self._interrupted[current] if each not in seen)
            seen.update(passing, self._interrupted[current])
        return found

    def _surely_written(self, node: Node) -> list[Store]:
        if node.opcode in ARITHMETIC:
            direct = node.operands[0].source is From.VARIABLE
            return [Cell.of(node.numbers[0], node.task)] if direct else []
        match node.opcode:
            case Opcode.SET_SOURCE:
                return [node.operands[0]]
            case Opcode.SET_SENSOR_TYPE:
                return [Operand(s, node.numbers[0]) for s in (From.SENSOR_TYPE, From.SENSOR_MODE)]
            case Opcode.SET_SENSOR_MODE:
                return [Operand(From.SENSOR_MODE, node.numbers[0])]
        return []

    def _find_set_before(self) -> dict[Node, frozenset[Store]]:
        """For each node, the stores that some task has written on every run that comes to it."""
        start = self.flow.tasks[0][0]
        before: dict[Node, frozenset[Store]] = {start: frozenset()}
        stack = [start]
        while stack:
            node = stack.pop()
            after = before[node] | self._overwritten[node]
            onward = [(each, after) for each in node.successors]
            onward += [(each, before[node]) for each in node.handlers]
            if node.opcode is Opcode.START_TASK:
                onward.append((self.flow.tasks[node.numbers[0]][0], after))
            for reached, stores in onward:
                if reached not in before or not before[reached] <= stores:
                    before[reached] = before.get(reached, stores) & stores
                    stack.append(reached)
        return before
