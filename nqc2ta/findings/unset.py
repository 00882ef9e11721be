"""Reads before the first write: of a variable, a timer, the message or the mode of a sensor."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from checker.model.expressions import TRUE, Expr, Variable
from checker.model.results import Trace
from nqc2ta.extract.arithmetic import ARITHMETIC
from nqc2ta.extract.blueprint import Effect, do, given
from nqc2ta.extract.conversion import PERCENT
from nqc2ta.extract.dataflow import Cell, Store, inputs
from nqc2ta.extract.flow import Node, reachable
from nqc2ta.extract.ports import SENSOR_NAMES
from nqc2ta.extract.terms import all_of, any_of, assign, no, op
from nqc2ta.extract.timers import TIMER_SOURCES
from nqc2ta.findings.catalogue import Code
from nqc2ta.findings.survey import Survey
from nqc2ta.findings.values import Values
from nqc2ta.findings.watch import Suspicion, Watch
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand
from nqc2ta.report import Finding

Reads = dict[Node, list[tuple[Operand, Store]]]


class UnsetReads(Watch):
    """Up to the first such read, a run on a fresh brick is like any other."""

    wants_fresh = True

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        groups: dict[tuple[int | None, str] | Operand, Reads] = defaultdict(dict)
        for node, operand, store in self._possible_reads():
            name = (store.task, survey.label(node, store)) if isinstance(store, Cell) else store
            groups[name].setdefault(node, []).append((operand, store))
        self._reads: dict[Suspicion, Reads] = {}
        for name, reads in groups.items():
            is_mode = isinstance(name, Operand) and name.source is From.SENSOR_MODE
            code = Code.SENSOR_MODE if is_mode else Code.LEFTOVER_READ
            stores = {store for found in reads.values() for _, store in found}
            never_set = not any(self._writers(store) for store in stores)
            describe = partial(self._describe, reads)
            self._reads[Suspicion(code, list(reads), describe, stands=never_set)] = reads
        self.suspicions = list(self._reads)
        self._is_set: dict[Store, Variable] = {}
        self._written: dict[Node, list[Store]] = defaultdict(list)

    def _possible_reads(self) -> Iterator[tuple[Node, Operand, Store]]:
        """A second look at the values settles the likes of `if (ready) x += 1;`."""
        survey = self.survey
        reads = [(node, *read) for node in survey.nodes for read in self._unset_reads(node)]
        followed = list(dict.fromkeys(s for _, _, s in reads if self._writers(s)))
        values = survey.values
        if followed:
            values = Values(survey.shape, survey.readings, fresh=survey.fresh, followed=followed)
        return (each for each in reads if each[2] not in followed or values.may_be_unset(*each))

    def _unset_reads(self, node: Node) -> Iterator[tuple[Operand, Store]]:
        if node.opcode is Opcode.SET_USER_DISPLAY:  # it names what to show from then on
            return
        for operand in inputs(node):
            stores: list[Store] = []
            if operand.source is From.SENSOR_VALUE:
                stores = [Operand(From.SENSOR_MODE, operand.value)]
            elif self.survey.fresh:
                pass
            elif operand.source is From.MESSAGE:
                stores = [operand]
            elif operand.source in TIMER_SOURCES:
                stores = [Operand(From.TIMER, operand.value)] * _goes_by_the_time(node)
            else:
                cells = self.survey.cells(node, operand)
                stores = [cell for cell in cells if self._has_name(node, cell)]
            yield from ((operand, each) for each in stores if self.data.may_be_unset(node, each))

    def _has_name(self, node: Node, cell: Cell) -> bool:
        """A wild index may reach any slot, and is reported as such."""
        is_direct = Operand(From.VARIABLE, cell.slot) in node.operands
        return is_direct or self.survey.shape.name(node, cell) is not None

    def _writers(self, store: Store) -> list[Node]:
        writers = filter(self.survey.values.reaches, self.data.writers[store])
        if isinstance(store, Cell):
            return [n for n in writers if store in self.survey.cells(n, n.operands[0])]
        return list(writers)

    def declare(self) -> None:
        for reads in self._reads.values():
            self.need_pointers(reads)
            for store in (store for found in reads.values() for _, store in found):
                if store not in self._is_set:
                    self._is_set[store] = self.brick.plan.variable("is_set")
                    self.need_pointers(self._writers(store))
                    for node in self._writers(store):
                        self._written[node].append(store)

    def wrong_before(
        self, suspicion: Suspicion, node: Node, then: Node | None, values: Sequence[Expr]
    ) -> Expr:
        reads = self._reads[suspicion][node]
        return any_of(*(all_of(self._at(node, o, s), no(self._is_set[s])) for o, s in reads))

    def guard(self, node: Node) -> Effect:
        return given(no(all_of(*self._is_set.values())))

    def record(self, node: Node, then: Node | None) -> Effect:
        flags = (
            (self._is_set[s], self._at(node, node.operands[0], s)) for s in self._written[node]
        )
        return do(*(assign(flag, 1 if hit == TRUE else op(flag, "|", hit)) for flag, hit in flags))

    def _at(self, node: Node, operand: Operand, store: Store) -> Expr:
        return self.touches(node, operand, store) if isinstance(store, Cell) else TRUE

    def _describe(self, reads: Reads, node: Node, trace: Trace | None) -> Finding:
        store = reads[node][0][1]
        if isinstance(store, Cell):
            message = f"{self.survey.label(node, store)} is read before it is given a value"
            return Code.LEFTOVER_READ.at(node.span, message)
        if store.source is From.TIMER:
            message = f"Timer({store.value}) is tested before it is cleared, so may be at any time"
            advice = f"call ClearTimer({store.value}) first"
            return Code.LEFTOVER_READ.at(node.span, message, advice=advice)
        if store.source is From.MESSAGE:
            message = "Message() is read before it is cleared, so may be one from an earlier run"
            advice = "call ClearMessage() at the top of main"
            return Code.LEFTOVER_READ.at(node.span, message, is_fault=False, advice=advice)
        name, late = (
            SENSOR_NAMES[store.value],
            [(n, "it is set up here") for n in self._writers(store)],
        )
        message = f"{name} is read " + ("before it is set up" if late else "but is never set up")
        is_fault = bool(late) or any(map(_expects_a_mode, reads))
        return Code.SENSOR_MODE.at(node.span, message, is_fault=is_fault, related=late[:1])


def _expects_a_mode(node: Node) -> bool:
    """A port that no program has set up reads raw, which a threshold above 101 seems to want."""
    if node.opcode is Opcode.TEST:
        return node.operands[0].source is not From.CONSTANT or node.numbers[0] <= PERCENT[-1]
    return node.opcode in ARITHMETIC


def _goes_by_the_time(node: Node) -> bool:
    """The difference of two readings does not depend on where the timer started, and nor does
    `Timer(0) > 5 && armed`, if the timer is cleared as it is armed."""
    if node.opcode is not Opcode.TEST or node.operands[0].source is not From.CONSTANT:
        return False
    rest = reachable([node], lambda each: [n for n in each.successors if n.span == node.span])
    return not any(each.source is From.VARIABLE for test in rest for each in test.operands)
