"""Pulses from the world that pass between two reads.

A pulse lasts from when a sensor leaves the band that it started in until it is back there. The
bands are those that the program tells apart.
"""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from checker.model.expressions import FALSE, Expr, Variable
from checker.model.results import Trace
from nqc2ta.extract.bands import ONE_BAND
from nqc2ta.extract.blueprint import NOTHING, Effect, do, given, receive
from nqc2ta.extract.conversion import Quantity, quantity_at
from nqc2ta.extract.dataflow import inputs
from nqc2ta.extract.flow import Node
from nqc2ta.extract.instructions import SENSOR_SOURCES
from nqc2ta.extract.ports import SENSOR_NAMES
from nqc2ta.extract.terms import all_of, any_of, assign, by_band, choose, expr, no, op
from nqc2ta.findings.catalogue import Code
from nqc2ta.findings.readings import COUNTING_MODES
from nqc2ta.findings.survey import Survey
from nqc2ta.findings.watch import Suspicion, Watch
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.report import Finding

SEEN, UNSEEN, JUST_OVER = range(3)


def sensor_reads(survey: Survey, port: int) -> list[Node]:
    return [
        node
        for node in survey.nodes
        if any(each.source in SENSOR_SOURCES and each.value == port for each in inputs(node))
    ]


def is_counted(survey: Survey, port: int, reads: list[Node]) -> bool:
    """Whether the firmware counts for the program, which then need not catch each pulse."""
    valued = (n for n in reads if any(each.source is From.SENSOR_VALUE for each in n.operands))
    return any(not survey.readings.modes(n, port).isdisjoint(COUNTING_MODES) for n in valued)


class _Pulses(NamedTuple):
    """`shows`: a read would see a pulse now. `reacting`: the last read saw one. `current`: the
    start or end of a pulse has been noted, which takes no time but is a step of its own."""

    current: Expr
    shows: Expr
    latest: Variable
    lost: Variable
    reacting: Variable


class MissedInputs(Watch):
    """The alarm rings at the first read after the pulse: a program that reads no more has lost
    interest. To miss a pulse while dealing with the one before is a mere remark."""

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        self._cases: dict[Suspicion, tuple[int, bool]] = {}
        self._pulses: dict[int, _Pulses] = {}
        self._reads = {port: sensor_reads(survey, port) for port in survey.driven}
        for port, reads in self._reads.items():
            is_level = quantity_at(survey.flow, port) is not Quantity.ROTATION
            if reads and is_level and not is_counted(survey, port, reads):
                for reacting in (False, True):
                    describe = partial(self._describe, port, reacting)
                    self._cases[Suspicion(Code.MISSED_INPUT, reads, describe)] = port, reacting
        self.suspicions = list(self._cases)

    def declare(self) -> None:
        for port, _ in self._cases.values():
            for node in self._reads[port]:
                for operand in inputs(node):
                    if operand.source in SENSOR_SOURCES:
                        self.brick.needs.need(node, operand, ONE_BAND)

    def attach(self) -> None:
        for port in sorted({port for port, _ in self._cases.values()}):
            sampler, quantity = self.brick.sensors[port].sampler, self.brick.ports.quantities[port]
            assert sampler
            if quantity is Quantity.CONTACT or not sampler.bands.exact:
                self._follow(port, sampler.sample, sampler.bands.starts(quantity.values))
            else:
                self.assumptions.append(
                    f"no pulse on {SENSOR_NAMES[port]} is looked for, since the program compares "
                    "it with no fixed threshold"
                )

    def _follow(self, port: int, sample: Variable, starts: list[int]) -> None:
        plan, name = self.brick.plan, SENSOR_NAMES[port]
        bands = range(len(starts))
        band, rest = (
            by_band(self.brick.ports.sensors[port], starts, bands),
            plan.variable(f"{name}_rest", bands),
        )
        latest, lost = plan.variable("pulse", range(JUST_OVER + 1)), plan.variable("pulse_lost")
        shows = op(by_band(sample, starts, bands), "!=", rest)
        is_on, lasts = op(band, "!=", rest), plan.variable("pulse_lasts")
        current = op(lasts, "==", is_on)
        self._pulses[port] = _Pulses(current, shows, latest, lost, plan.variable("reacting"))
        automaton = plan.automaton(f"Pulses_{name}", "input")
        before_run, running = automaton.location("before_run"), automaton.location("running")
        automaton.edge(before_run, running, receive(plan.run) + do(assign(rest, band)))
        note = given(no(current)) + plan.at_once + do(assign(lasts, is_on))
        begin = do(assign(lost, op(lost, "|", op(latest, "==", JUST_OVER))), assign(latest, UNSEEN))
        automaton.edge(running, running, given(is_on) + note + begin)
        end = do(assign(latest, choose(latest, JUST_OVER, SEEN)))
        automaton.edge(running, running, given(lasts) + note + end)

    def guard(self, node: Node) -> Effect:
        return given(*(each.current for p, each in self._pulses.items() if node in self._reads[p]))

    def wrong_before(
        self, suspicion: Suspicion, node: Node, then: Node | None, values: Sequence[Expr]
    ) -> Expr:
        port, while_reacting = self._cases[suspicion]
        if port not in self._pulses:
            return FALSE
        _, shows, latest, lost, reacting = self._pulses[port]
        missed = any_of(lost, all_of(op(latest, "==", JUST_OVER), no(shows)))
        return all_of(missed, expr(reacting) if while_reacting else no(reacting))

    def record(self, node: Node, then: Node | None) -> Effect:
        effect = NOTHING
        for port, (_, shows, latest, lost, reacting) in self._pulses.items():
            if node in self._reads[port]:
                still_coming = all_of(op(latest, "==", UNSEEN), no(shows))
                update = assign(latest, choose(still_coming, UNSEEN, SEEN))
                effect += do(update, assign(lost, 0), assign(reacting, shows))
        return effect

    def _describe(self, port: int, reacting: bool, node: Node, trace: Trace | None) -> Finding:
        when = "while the program deals with the one before" if reacting else "between two reads"
        message = f"a pulse on {SENSOR_NAMES[port]} can come and go unread, {when}"
        waits = [n for n in self.survey.nodes if n.task == node.task and n.opcode is Opcode.WAIT]
        related = [
            (n, "the last Wait before") for n in islice(self.latest(trace, waits), bool(trace))
        ]
        return Code.MISSED_INPUT.at(node.span, message, is_fault=not reacting, related=related)
