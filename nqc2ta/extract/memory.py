"""The program's variables, and what the previous run left in them."""

from collections.abc import Callable, Iterator
from functools import cache

from checker.model.expressions import Block, Call, Expr, Function, Return, Storage, Variable
from nqc2ta.extract.arithmetic import BYTE, WORD
from nqc2ta.extract.bands import joined
from nqc2ta.extract.blueprint import FLAG, Blueprint, Effect, do
from nqc2ta.extract.dataflow import Cell, Dataflow, inputs
from nqc2ta.extract.flow import LOOP_COUNTERS, Node
from nqc2ta.extract.needs import Needs
from nqc2ta.extract.terms import Term, assign, expr, op, when
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand, Program
from nqc2ta.rcx.program import Variable as Declared


def cells_of(variable: Declared, task: int) -> list[Cell]:
    return [Cell.of(variable.slot + index, task) for index in range(variable.length or 1)]


def _labels(program: Program) -> dict[Cell, str]:
    """Blocks may share a slot, which then goes by all its names."""
    shared = [each for sub in program.subroutines.values() for each in sub.locals]
    names: dict[Cell, dict[str, None]] = {}
    for number, task in program.tasks.items():
        for variable in (*program.globals, *task.locals, *shared):
            for index, cell in enumerate(cells_of(variable, number)):
                suffix = "" if variable.length is None else f"[{index}]"
                names.setdefault(cell, {})[variable.name + suffix] = None
    return {cell: " or ".join(found) for cell, found in names.items()}


class Memory:
    """A leftover gets its value just before it is first read; until then a flag says so."""

    def __init__(self, plan: Blueprint, data: Dataflow, needs: Needs) -> None:
        self._plan, self._data, self._needs = plan, data, needs
        self.variables: dict[Cell, Variable] = {}
        self.loop_counters: dict[int, list[Variable]] = {}
        program = data.flow.program
        labels = _labels(program)
        for task, routine in program.tasks.items():
            for cell in (Cell.of(slot, task) for slot in data.slots):
                if cell not in self.variables:
                    self._declare(cell, labels.get(cell), routine.name)
            self.loop_counters[task] = [
                plan.variable(f"{routine.name}_repeat", BYTE) for _ in range(LOOP_COUNTERS)
            ]
        self._has_value: dict[Cell, Variable] = {}
        self._by_pointer = cache(self._pointer_functions)

    def _declare(self, cell: Cell, label: str | None, task_name: str) -> None:
        name = (label or f"var{cell.slot}").split()[0].replace("[", "_").replace("]", "")
        owner = f"{task_name}_" if cell.slot >= GLOBAL_SLOTS else ""
        self.variables[cell] = self._plan.variable(owner + name, WORD)
        if label:
            self._plan.show(self.variables[cell], label)

    def flag_leftovers(self) -> None:
        """To be called once all needs are known."""
        if self._plan.fresh:
            return
        for node in self._data.flow.nodes:
            for operand in inputs(node):
                for cell in self._data.cells(node, operand):
                    matters = cell in self._needs.leftovers and cell not in self._has_value
                    if matters and self._data.may_be_unset(node, cell):
                        name = self.variables[cell].name
                        self._has_value[cell] = self._plan.variable(f"{name}_has_value")

    def read(self, node: Node, operand: Operand) -> Expr:
        slot = expr(self.variables[Cell.of(operand.value, node.task)])
        if operand.source is From.INDIRECT:
            return Call(self._by_pointer(node.task)[0], (slot,))
        return slot

    def write(self, node: Node, operand: Operand, value: Term) -> Effect:
        cell = Cell.of(operand.value, node.task)
        if operand.source is From.INDIRECT:
            arguments = (expr(self.variables[cell]), expr(value))
            return do(Call(self._by_pointer(node.task)[1], arguments))
        return do(*self._store(cell, value))

    def leftovers(self, node: Node) -> Iterator[tuple[Cell, Expr, Effect]]:
        """For each of the node's reads that may be the first: the variable, whether it has
        its value by now, and how to give it one. A pointer comes before what it points to."""
        for operand in dict.fromkeys(inputs(node)):
            cells = self._data.cells(node, operand)
            unset = [c for c in cells if c in self._has_value and self._data.may_be_unset(node, c)]
            if not unset:
                continue
            if operand.source is From.VARIABLE:
                has_value = expr(self._has_value[unset[0]])
            elif (node, operand) in self._needs.reads:
                pointer = self.read(node, Operand(From.VARIABLE, operand.value))
                has_value = Call(self._by_pointer(node.task)[2], (pointer,))
            else:
                continue
            bands = joined(self._needs.leftovers[cell] for cell in unset)
            value, choice = self._plan.any_value(bands, WORD)
            yield unset[0], has_value, choice + self.write(node, operand, value)

    def _store(self, cell: Cell, value: Term) -> Block:
        flags = [assign(self._has_value[cell], 1)] if cell in self._has_value else []
        return (assign(self.variables[cell], value), *flags)

    def _pointer_functions(self, task: int) -> tuple[Function, Function, Function]:
        """Load, store and has-a-value. A pointer to no variable is out of the parameter's range."""
        plan, slots = self._plan, self._data.slots

        def dispatch(pointer: Variable, among: range, body: Callable[[Cell], Block]) -> Block:
            if len(among) == 1:
                return body(Cell.of(among[0], task))
            half = len(among) // 2
            lower, upper = (dispatch(pointer, part, body) for part in (among[:half], among[half:]))
            return (when(op(pointer, "<", among[half]), *lower, otherwise=upper),)

        def function(
            name: str, body: Callable[[Cell], Block], result: range | None, *more: Variable
        ) -> Function:
            pointer = Variable("pointer", slots[0], slots[-1], storage=Storage.LOCAL)
            return plan.function(name, (pointer, *more), dispatch(pointer, slots, body), result)

        value = plan.local("value", WORD)
        return (
            function("load", lambda cell: (Return(expr(self.variables[cell])),), WORD),
            function("store", lambda cell: self._store(cell, value), None, value),
            function("has_value", lambda c: (Return(expr(self._has_value.get(c, 1))),), FLAG),
        )
