"""Results that do not fit, divisions by zero, and indices beyond their arrays."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from checker.model.expressions import FALSE, Expr
from checker.model.results import Trace
from nqc2ta.extract.arithmetic import WORD
from nqc2ta.extract.bands import TRUTH
from nqc2ta.extract.blueprint import NOTHING, Effect, given
from nqc2ta.extract.dataflow import Cell
from nqc2ta.extract.firmware import TICKS_PER_MS
from nqc2ta.extract.flow import Node
from nqc2ta.extract.terms import all_of, no, op
from nqc2ta.findings.catalogue import Code
from nqc2ta.findings.numbers import TRUE_RESULT, overflows
from nqc2ta.findings.shape import text_of
from nqc2ta.findings.survey import Survey
from nqc2ta.findings.watch import Suspicion, Watch
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand, Subscript
from nqc2ta.report import Finding

_PATIENCE_MINUTES = 60
_RESULTS = {"+": "the sum", "-": "the difference", "*": "the product"}


def _by_statement(nodes: list[Node]) -> list[list[Node]]:
    groups = defaultdict(list)
    for node in nodes:
        groups[node.span].append(node)
    return list(groups.values())


def _may_overflow(survey: Survey) -> list[Node]:
    """A shift is meant to lose bits."""
    nodes = (node for node in survey.nodes if node in survey.values.overflowing)
    return [n for n in nodes if n.opcode is not Opcode.MULTIPLY or "<<" not in text_of(n.span)]


def overflows_only_late(survey: Survey) -> list[Node]:
    return [n for n in _may_overflow(survey) if n not in survey.usual_values(n).overflowing]


class Overflows(Watch):
    """Those that may come in a short run."""

    wants_fresh = True

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        self.suspicions = list(self._suspect())

    def _suspect(self) -> Iterator[Suspicion]:
        survey = self.survey
        early = [n for n in _may_overflow(survey) if n in survey.usual_values(n).overflowing]
        return (Suspicion(Code.OVERFLOW, sites, self._describe) for sites in _by_statement(early))

    def declare(self) -> None:
        for suspicion in self.suspicions:
            for node in suspicion.sites:
                self.brick.needs.need_result(node)

    def wrong_before(
        self, suspicion: Suspicion, node: Node, then: Node | None, values: Sequence[Expr]
    ) -> Expr:
        return overflows(node.opcode, *values)

    def _describe(self, node: Node, trace: Trace | None) -> Finding:
        name = self.survey.shape.name(node, Cell.of(node.numbers[0], node.task))
        what = _RESULTS[TRUE_RESULT[node.opcode]] + (f" in '{name}'" if name else "")
        return Code.OVERFLOW.at(node.span, f"{what} can outgrow 16 bits, and wrap around")


class Counters(Overflows):
    """A counter takes too long to overflow for a search to follow, unless it has a limit.

    One that counts presses or events is left in peace, and so is one that needs over an hour.
    """

    share = 0.08

    def _suspect(self) -> Iterator[Suspicion]:
        counters = defaultdict(list)
        for node in filter(self.survey.shape.counters.get, overflows_only_late(self.survey)):
            cell = Cell.of(node.numbers[0], node.task)
            if (
                self.survey.shape.name(node, cell)
                and self._minutes(node, cell) <= _PATIENCE_MINUTES
            ):
                counters[cell].append(node)
        for sites in counters.values():
            yield Suspicion(Code.OVERFLOW, sites, self._describe, stands=True)

    def _minutes(self, node: Node, cell: Cell) -> float:
        """Roughly how soon it can wrap, in a loop that neither resets it nor waits for input."""
        if all(map(self.survey.values.is_counted, self.survey.shape.around[node])):
            return math.inf
        durations, steps = self.survey.durations, self.survey.shape.counters
        barred = {write for write in self.data.writers[cell] if write not in steps}
        barred.update(handler for each in self.survey.nodes for handler in each.handlers)
        barred.update(*(loop.nodes for loop in durations.open_ended if node not in loop.nodes))
        lap = durations.quickest_lap(node, barred) or math.inf
        return lap * WORD.stop / steps[node] / TICKS_PER_MS / 60_000

    def _describe(self, node: Node, trace: Trace | None) -> Finding:
        if trace:
            return super()._describe(node, trace)
        cell = Cell.of(node.numbers[0], node.task)
        message = (
            f"no limit was found for {self.survey.label(node, cell)}: it may wrap around after "
            f"about {max(round(self._minutes(node, cell)), 1)} min"
        )
        advice = "if the program can run that long, reset or limit the counter"
        return Code.OVERFLOW.at(node.span, message, is_fault=False, advice=advice)


class Divisions(Watch):
    wants_fresh = True

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        divisions = survey.having(Opcode.DIVIDE)
        risky = [
            node for node in divisions if 0 in survey.usual_values(node).of(node, node.operands[1])
        ]
        self.suspicions = [
            Suspicion(Code.DIVISION_BY_ZERO, sites, self._describe)
            for sites in _by_statement(risky)
        ]

    def declare(self) -> None:
        for node in (site for suspicion in self.suspicions for site in suspicion.sites):
            if node.operands[1].source is From.VARIABLE:
                self.brick.needs.need(node, node.operands[1], TRUTH)
            else:
                self.brick.needs.need_result(node)

    def wrong_before(
        self, suspicion: Suspicion, node: Node, then: Node | None, values: Sequence[Expr]
    ) -> Expr:
        return no(values[1] if values else self.brick.memory.read(node, node.operands[1]))

    def _describe(self, node: Node, trace: Trace | None) -> Finding:
        return Code.DIVISION_BY_ZERO.at(node.span, "this can divide by zero")


def _subscripts(survey: Survey) -> Iterator[tuple[Node, Subscript, range]]:
    """Each with the node before which its slot is known, and the slots of its array."""
    for node in survey.nodes:
        for subscript in survey.shape.routines[node].intent.subscripts:
            if subscript.address == node.instruction.address:
                first = subscript.array.slot
                yield node, subscript, range(first, first + (subscript.array.length or 1))


def _out_of_bounds(node: Node, subscript: Subscript, index: int | None) -> Finding:
    array = subscript.array
    what = "the index can be" if index is None else f"the index {index} is"
    extent = f"whose elements go from 0 to {(array.length or 1) - 1}"
    return Code.INDEX_OUT_OF_BOUNDS.at(node.span, f"{what} outside '{array.name}', {extent}")


def constant_indices(survey: Survey) -> Iterator[Finding]:
    for node, subscript, slots in _subscripts(survey):
        if subscript.slot.source is From.CONSTANT and subscript.slot.value not in slots:
            yield _out_of_bounds(node, subscript, subscript.slot.value - slots.start)


class Indices(Watch):
    """The site is the instruction that computes the slot. A run goes no further with a bad one."""

    wants_fresh = True

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        self._checks: dict[Suspicion, tuple[Node, Operand, range]] = {}
        for node, subscript, slots in _subscripts(survey):
            pointer = subscript.slot
            if pointer.source is From.VARIABLE:
                if survey.usual_values(node).of(node, pointer).lies_in(slots):
                    continue
                sites = [each for each in survey.nodes if node in each.successors]
                describe = partial(self._describe, node, subscript)
                suspicion = Suspicion(Code.INDEX_OUT_OF_BOUNDS, sites, describe)
                self._checks[suspicion] = node, pointer, slots
        self.suspicions = list(self._checks)

    def declare(self) -> None:
        for node, pointer, _ in self._checks.values():
            for write in self.data.reaching(node, Cell.of(pointer.value, node.task)):
                self.brick.needs.need_result(write)

    def wrong_after(self, suspicion: Suspicion, node: Node, then: Node | None) -> Expr:
        check = self._checks[suspicion]
        return no(self._fits(*check)) if then is check[0] else FALSE

    def guard(self, node: Node) -> Effect:
        checks = (check for check in self._checks.values() if check[0] is node)
        return sum((given(self._fits(*check)) for check in checks), NOTHING)

    def _fits(self, node: Node, pointer: Operand, slots: range) -> Expr:
        slot = self.brick.memory.read(node, pointer)
        return all_of(op(slot, ">=", slots.start), op(slot, "<", slots.stop))

    def _describe(self, node: Node, subscript: Subscript, _: Node, trace: Trace | None) -> Finding:
        if trace is None:
            return _out_of_bounds(node, subscript, None)
        pointer = self.brick.memory.variables[Cell.of(subscript.slot.value, node.task)]
        changes = (change for step in trace.steps for change in step.changes)
        slots = [0, *(change.new for change in changes if change.variable is pointer)]
        return _out_of_bounds(node, subscript, slots[-1] - subscript.array.slot)
