"""Values that a search may at first take as unknown: a test on one goes either way.

    count += 1;                    only takes its time
    if (count > 500) Wait(count);  may or may not wait, for any time

They are those that can have many values and that only decide where a task goes, and when. Values
that flow into each other form a group, which has one switch.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from checker.model.expressions import FALSE, Const, Expr
from checker.model.reductions import Reduction
from checker.model.walk import Node as Formula
from checker.model.walk import walk
from nqc2ta.extract.arithmetic import ARITHMETIC
from nqc2ta.extract.blueprint import Blueprint
from nqc2ta.extract.dataflow import Cell, Dataflow, pointers
from nqc2ta.extract.flow import LOOP_COUNTERS, Flow, Node, reachable
from nqc2ta.extract.instructions import MESSAGE
from nqc2ta.extract.needs import Item, Needs, Read
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand


class _LoopCounter(NamedTuple):
    task: int
    depth: int
    is_counter: bool = True  # tells it from a `Cell`


# An operand stands for the timer or the message that it reads.
Member = Item | Operand | _LoopCounter


class Unknowns:
    """`kept` are the timers and the message, where they must be known."""

    def __init__(
        self, plan: Blueprint, data: Dataflow, needs: Needs, kept: Iterable[Operand]
    ) -> None:
        self._needs, self._flow, self._fresh = needs, data.flow, plan.fresh
        self._sources: dict[Member, list[Member]] = defaultdict(list)
        self._switches: dict[Member, Expr] = {}
        if not plan.reduce:
            return
        self._link(data)
        with_pointer = [node for node in self._flow.nodes if pointers(node)]
        demanded: list[Member] = [*needs.demanded, *kept, *with_pointer]
        demanded += [read.node for read in needs.reads if read in needs.demanded]
        known = reachable(demanded, lambda member: self._sources.get(member, ()))
        users: dict[Member, list[Member]] = defaultdict(list)
        for member, sources in self._sources.items():
            for source in sources:
                users[source].append(member)
        wide = [member for member in self._wide() if member not in known]
        unknown = reachable(wide, users.__getitem__)
        groups = list(self._groups(wide, unknown, users))
        for group in sorted(groups, key=self._cost):
            switch = plan.switch("unknown", Reduction.UNKNOWN_VALUES)
            self._switches |= dict.fromkeys(group, switch)

    def of(self, member: Node | Cell | Operand) -> Expr:
        """Holds while an instruction's operands, a leftover, a timer or the message are unknown."""
        return self._switches.get(member, FALSE)

    def _link(self, data: Dataflow) -> None:
        needs, sources = self._needs, self._sources
        for read in needs.reads:
            sources[read] += needs.sources(read)
            sources[read.node].append(read)
            if store := _store_behind(read.operand):
                sources[read].append(store)
                for setter in data.writers[store]:
                    sources[store].append(setter)
                    sources[setter].append(store)
        for node in self._flow.having(Opcode.PUSH_LOOP_COUNTER, Opcode.CHECK_LOOP_COUNTER):
            sources[node].append(_counter(node))
            sources[_counter(node)].append(node)

    def _wide(self) -> Iterator[Member]:
        needs = self._needs
        for node, bands in needs.writes.items():
            if bands.exact and not needs.has_few_results(node):
                yield node
        if not self._fresh:
            yield from (cell for cell, bands in needs.leftovers.items() if bands.exact)
        for (node, operand), bands in needs.reads.items():
            is_window = node.opcode is Opcode.WAIT and operand.source is From.RANDOM
            if operand.source is From.VARIABLE or is_window or needs.values(node, operand):
                continue
            store = _store_behind(operand)
            is_copied = store not in (None, MESSAGE) and node.opcode is not Opcode.TEST
            if bands.exact or is_copied:
                yield store or Read(node, operand)
        yield from map(_counter, self._flow.having(Opcode.PUSH_LOOP_COUNTER))

    def _groups(
        self, seeds: list[Member], among: Container[Member], users: dict[Member, list[Member]]
    ) -> Iterator[set[Member]]:
        def neighbours(member: Member) -> Iterator[Member]:
            linked = (*self._sources.get(member, ()), *users[member])
            return (each for each in linked if each in among)

        seen: set[Member] = set()
        for seed in seeds:
            if seed not in seen:
                group = reachable([seed], neighbours)
                seen |= group
                yield group

    @staticmethod
    def _cost(group: set[Member]) -> tuple[int, int]:
        """What comes from outside multiplies the states, and what is counted only adds to them."""
        outside = sum(
            isinstance(each, Cell)
            or (isinstance(each, Read) and each.operand.source is not From.VARIABLE)
            for each in group
        )
        return outside, len(group)


def _store_behind(operand: Operand) -> Operand | None:
    if operand.source in (From.TIMER, From.FAST_TIMER):
        return Operand(From.TIMER, operand.value)
    return MESSAGE if operand == MESSAGE else None


def _counter(node: Node) -> _LoopCounter:
    pushes = node.opcode is Opcode.PUSH_LOOP_COUNTER
    return _LoopCounter(node.task, min(node.loop_depth + pushes, LOOP_COUNTERS))


def landmarks(flow: Flow, formulas: Iterable[Formula]) -> list[int]:
    """The constants that the program and the formulas compare or compute with, and their
    successors: a witness mostly needs no other inputs than these."""
    operands = [each for node in flow.having(Opcode.TEST) for each in node.operands[::2]]
    operands += [node.operands[1] for node in flow.having(*ARITHMETIC)]
    constants = [node.value for node in walk(*formulas) if isinstance(node, Const)]
    constants += [each.value for each in operands if each.source is From.CONSTANT]
    return [constant + step for constant in constants for step in (0, 1)]
