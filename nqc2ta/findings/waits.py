"""Loops that wait for something that never comes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from checker.model.expressions import Expr
from checker.model.results import Trace
from nqc2ta.extract.arithmetic import ARITHMETIC, IGNORES_OLD_VALUE
from nqc2ta.extract.dataflow import Store, inputs
from nqc2ta.extract.flow import Node, looping
from nqc2ta.extract.instructions import SENSOR_SOURCES
from nqc2ta.extract.terms import expr
from nqc2ta.extract.timers import TIMER_SOURCES
from nqc2ta.findings.catalogue import Code, listed
from nqc2ta.findings.search import Answer
from nqc2ta.findings.shape import Loop
from nqc2ta.findings.survey import Survey
from nqc2ta.findings.watch import Suspicion, Watch
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand
from nqc2ta.report import Finding


class EndlessWaits(Watch):
    """A task can come to wait in the loop, and either its values or a search show no way out."""

    likely = True

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        self._loops: dict[Suspicion, Loop] = {}
        self._ways_out: dict[Suspicion, Suspicion] = {}
        for loop in survey.shape.loops:
            latches = [n for n in loop.latches if n.target in survey.successors(n)]
            is_interruptible = any(node.handlers for node in loop.nodes)
            if latches and loop.exits and not is_interruptible:
                self._suspect(loop, latches)
        self.suspicions = [*self._loops, *self._ways_out.values()]

    def _suspect(self, loop: Loop, latches: list[Node]) -> None:
        reason, is_certain = "its condition is never met", True
        exits = loop.exits & self.survey.values.steps
        if exits and (names := self._frozen(loop)):
            reason = f"nothing changes {listed(names)} while it runs"
        elif exits and loop.polls and self._may_hang(loop):
            reason, is_certain = f"{reason}{' in this world' * self.survey.has_world}", False
        elif exits:
            return
        is_fault = loop.polls and (is_certain or not self.survey.has_world)
        describe = partial(self._describe, loop, reason, is_fault)
        waiting = Suspicion(Code.ENDLESS_WAIT, latches, describe, stands=is_certain)
        self._loops[waiting] = loop
        if not is_certain:
            sites = sorted({test for test, _ in exits}, key=lambda test: test.instruction.address)
            self._ways_out[waiting] = replace(waiting, sites=sites)

    def _frozen(self, loop: Loop) -> list[str]:
        """The variables that a loop tests, if it tests nothing else and nobody writes them."""
        names = set()
        stores = [node for node in loop.nodes if node.opcode in ARITHMETIC]
        for test in loop.tests:
            # The statement's own instructions work out the condition.
            steps = [node for node in stores if node.span == test.span]
            for node in (test, *steps):
                for operand in inputs(node):
                    if operand.source is not From.VARIABLE:
                        return []
                    (cell,) = self.data.cells(node, operand)
                    writers = loop.nodes.intersection(self.data.writers[cell])
                    name = self.survey.shape.name(node, cell)
                    is_scratch = not name and any(n.opcode in IGNORES_OLD_VALUE for n in writers)
                    if (writers and not is_scratch) or self.survey.shape.rivals(node.task, cell):
                        return []
                    names.update([self.survey.label(node, cell)] * (not is_scratch))
        counts = any(test.opcode is Opcode.CHECK_LOOP_COUNTER for test in loop.tests)
        return [] if counts else sorted(names)

    def _may_hang(self, loop: Loop) -> bool:
        """A free input can end a wait whenever its values can, and so can a timer left alone."""
        for test, _ in loop.exits & self.survey.values.steps:
            is_free = all(each.source is not From.VARIABLE for each in test.operands)
            if is_free and not self._is_steered(loop, test) and not looping(loop.nodes - {test}):
                return False
        return any(self._is_steered(loop, node) for node in loop.nodes)

    def _is_steered(self, loop: Loop, node: Node) -> bool:
        """Whether another task or the world sets what the node reads, or the loop its timer."""
        for operand in inputs(node):
            stores: list[Store] = [*self.survey.cells(node, operand)]
            if operand.source in TIMER_SOURCES:
                stores.append(Operand(From.TIMER, operand.value))
                if not loop.nodes.isdisjoint(self.data.writers[stores[0]]):
                    return True
            is_driven = operand.source in SENSOR_SOURCES and operand.value in self.survey.driven
            if is_driven or any(self.survey.shape.rivals(loop.task, each) for each in stores):
                return True
        return False

    def wrong_before(
        self, suspicion: Suspicion, node: Node, then: Node | None, values: Sequence[Expr]
    ) -> Expr:
        if suspicion in self._loops:
            return expr(then is node.target)
        (waiting,) = (each for each, way in self._ways_out.items() if way is suspicion)
        return expr((node, then) in self._loops[waiting].exits)

    def judge(self, answers: dict[Suspicion, Answer]) -> dict[Suspicion, Answer]:
        verdicts = {waiting: answers[waiting] for waiting in self._loops}
        for waiting, way_out in self._ways_out.items():
            if answers[way_out].is_possible:
                del verdicts[waiting]
            elif answers[way_out].is_possible is None and verdicts[waiting].is_possible:
                verdicts[waiting] = answers[way_out]
        return verdicts

    def _describe(
        self, loop: Loop, reason: str, is_fault: bool, node: Node, trace: Trace | None
    ) -> Finding:
        message = f"this {'wait' if loop.polls else 'loop'} can never end: {reason}"
        advice = None if loop.polls else "if it is meant to go on for ever, write `while (true)`"
        return Code.ENDLESS_WAIT.at(loop.span, message, is_fault=is_fault, advice=advice)
