"""Two tasks at one variable: an update that is overwritten, and a lock that lets both in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from checker.model.expressions import FALSE, Expr, Variable
from checker.model.results import Trace
from nqc2ta.extract.arithmetic import ARITHMETIC, IGNORES_OLD_VALUE, RELATIONS
from nqc2ta.extract.blueprint import Effect, do
from nqc2ta.extract.dataflow import Cell, inputs
from nqc2ta.extract.flow import Node, reachable
from nqc2ta.extract.terms import Term, all_of, any_of, assign, choose, expr, op, when
from nqc2ta.findings.catalogue import Code
from nqc2ta.findings.survey import Survey
from nqc2ta.findings.watch import Suspicion, Watch
from nqc2ta.rcx.opcodes import TASK_SLOTS, Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand
from nqc2ta.report import Finding

UNRELATED, CURRENT, STALE = range(3)


class _Update(NamedTuple):
    """A task's way from a shared variable, through the `copies`, to a `store` in that variable."""

    store: Node
    cell: Cell
    copies: set[Cell]
    reads: list[Node]
    rivals: list[Node]


class LostUpdates(Watch):
    """Follows where a value came from, and not the value: a copy goes stale at a rival's write."""

    def __init__(self, survey: Survey, shows_values: bool = False) -> None:
        super().__init__(survey)
        self._shows_values = shows_values
        writes: dict[Cell, list[Node]] = defaultdict(list)
        for node in filter(survey.shape.concurrent.__contains__, survey.having(*ARITHMETIC)):
            for cell in survey.cells(node, node.operands[0]):
                writes[cell].append(node)
        by_name: dict[str, list[_Update]] = defaultdict(list)
        for cell, nodes in writes.items():
            for node in nodes:
                rivals = [each for each in nodes if each.task != node.task]
                if rivals and (update := self._trace_back(node, cell, rivals)):
                    by_name[survey.label(node, cell)].append(update)
        self._updates = {
            Suspicion(
                Code.LOST_UPDATE, [u.store for u in found], partial(self._describe, name, found)
            ): found
            for name, found in by_name.items()
        }
        self.suspicions = list(self._updates)
        # For a task and a shared variable, what each copy has of that variable.
        self._marks: dict[tuple[int, Cell], dict[Cell, Variable]] = defaultdict(dict)

    def _sources(self, node: Node) -> list[tuple[Operand, Cell]]:
        """What the stored value is made from. An index only chooses."""
        values = [each for each in inputs(node) if each in node.operands]
        return [(each, cell) for each in values for cell in self.survey.cells(node, each)]

    def _trace_back(self, store: Node, shared: Cell, rivals: list[Node]) -> _Update | None:
        if store.opcode not in IGNORES_OLD_VALUE:
            return None
        copies, reads = set(), []

        def earlier(node: Node) -> Iterator[Node]:
            for _, cell in self._sources(node):
                if cell != shared:
                    copies.add(cell)
                    yield from (n for n in self.data.reaching(node, cell) if n.task == node.task)
                elif node is not store:
                    reads.append(node)

        reachable([store], earlier)
        return _Update(store, shared, copies, reads, rivals) if reads else None

    def declare(self) -> None:
        for update in (each for found in self._updates.values() for each in found):
            marks = self._marks[update.store.task, update.cell]
            for cell in sorted(update.copies - set(marks), key=lambda cell: cell.slot):
                marks[cell] = self.brick.plan.variable("copy", range(STALE + 1))
                self.need_pointers([*filter(self.survey.values.reaches, self.data.writers[cell])])
            self.need_pointers([update.store, *update.rivals])
            for node in (update.store, *update.rivals) if self._shows_values else ():
                self.brick.needs.need_result(node)

    def illustrated(self) -> Watch:
        watch = LostUpdates(self.survey, shows_values=True)
        watch.share, watch.wants_fresh = 0.05, True
        return watch

    def _mark_of(self, node: Node, shared: Cell) -> Term:
        """Of the value that the node stores."""
        marks: dict[Cell, Term] = {**self._marks[node.task, shared], shared: CURRENT}
        mark: Term = UNRELATED
        for operand, cell in self._sources(node):
            if cell in marks:
                mark = op(mark, "max", choose(self.touches(node, operand, cell), marks[cell], 0))
        return mark

    def wrong_before(
        self, suspicion: Suspicion, node: Node, then: Node | None, values: Sequence[Expr]
    ) -> Expr:
        return any_of(
            *(
                all_of(self._writes(node, u.cell), op(self._mark_of(node, u.cell), "==", STALE))
                for u in self._updates[suspicion]
                if u.store is node
            )
        )

    def _writes(self, node: Node, cell: Cell) -> Expr:
        return self.touches(node, node.operands[0], cell) if node.opcode in ARITHMETIC else FALSE

    def record(self, node: Node, then: Node | None) -> Effect:
        updates = []
        for (task, shared), marks in self._marks.items():
            for cell, mark in marks.items():
                if task != node.task:
                    updates.append((self._writes(node, shared), mark, choose(mark, STALE, 0)))
                if (writes := self._writes(node, cell)) != FALSE:
                    new = self._mark_of(node, shared) if task == node.task else UNRELATED
                    updates.append((writes, mark, expr(new)))
        return do(*(assign(m, choose(hit, new, m)) for hit, m, new in updates if hit != FALSE))

    def _describe(
        self, name: str, updates: list[_Update], node: Node, trace: Trace | None
    ) -> Finding:
        update = next(each for each in updates if each.store is node)
        read = next(self.latest(trace, update.reads), update.reads[0])
        rival = next(self.latest(trace, update.rivals), update.rivals[0])
        message = (
            f"task {self.survey.task_label(node.task)} can overwrite a change that task "
            f"{self.survey.task_label(rival.task)} has just made to {name}"
        )
        related = (read, "the copy is taken here"), (rival, "this change comes in between")
        return Code.LOST_UPDATE.at(node.span, message, related=related)


class _Take(NamedTuple):
    """A `store` that a `test` lets through, and after which that test would let nobody through."""

    test: Node
    store: Node
    free: frozenset[int]


class FlagLocks(Watch):
    """A lock is a flag that several tasks take in the same way, and each gives back."""

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        takes: dict[Cell, list[_Take]] = defaultdict(list)
        for test in filter(survey.shape.concurrent.__contains__, survey.having(Opcode.TEST)):
            constant, _, flag = test.operands
            if constant.source is From.CONSTANT and flag.source is From.VARIABLE:
                cell = Cell.of(flag.value, test.task)
                takes[cell] += self._takes(test, cell) if cell.task is None else ()
        self._locks: dict[Suspicion, Cell] = {}
        for cell, found in takes.items():
            rivalled = [
                take
                for take in found
                if any(t.test.task != take.test.task and t.free & take.free for t in found)
            ]
            if rivalled:
                sites = [take.store for take in rivalled]
                describe = partial(self._describe, cell, rivalled)
                self._locks[Suspicion(Code.FLAG_LOCK, sites, describe)] = cell
        self.suspicions = list(self._locks)
        self._holders: dict[Suspicion, Variable] = {}

    def _takes(self, test: Node, cell: Cell) -> Iterator[_Take]:
        flag, symbol = test.operands[2], RELATIONS[test.numbers[1]]
        own = [node for node in self.data.writers[cell] if node.task == test.task]
        sets = {
            node: node.numbers[1]
            for node in own
            if node.opcode is Opcode.SET_VARIABLE
            and node.operands == (flag, Operand(From.CONSTANT, node.numbers[1]))
        }

        def outcome(value: int) -> Node | None:
            return test.following if op(test.numbers[0], symbol, value) == FALSE else test.target

        def undisturbed(node: Node) -> list[Node]:
            ends = flag in node.operands or node.opcode is Opcode.WAIT
            return [] if ends else self.survey.successors(node)

        for branch in self.survey.successors(test):
            free = frozenset(value for value in sets.values() if outcome(value) is branch)
            near = reachable([branch], undisturbed)
            for store in (node for node in sets if node in near and sets[node] not in free):
                if self._is_given_back(store, sets, free):
                    yield _Take(test, store, free)

    def _is_given_back(self, store: Node, sets: dict[Node, int], free: frozenset[int]) -> bool:
        """With no test of the flag first: a task that toggles a flag holds no lock."""
        flag = store.operands[0]
        held = reachable(
            store.successors,
            lambda node: [] if flag in node.operands else self.survey.successors(node),
        )
        return any(sets.get(node) in free for node in held)

    def declare(self) -> None:
        for suspicion, cell in self._locks.items():
            self._holders[suspicion] = self.brick.plan.variable("holder", range(TASK_SLOTS + 1))
            self.tasks.update(node.task for node in self.data.writers[cell])

    def wrong_before(
        self, suspicion: Suspicion, node: Node, then: Node | None, values: Sequence[Expr]
    ) -> Expr:
        holder = self._holders[suspicion]
        return all_of(holder, op(holder, "!=", node.task + 1))

    def record(self, node: Node, then: Node | None) -> Effect:
        return do(
            *(
                assign(self._holders[suspicion], node.task + 1 if node in suspicion.sites else 0)
                for suspicion, cell in self._locks.items()
                if self.data.written_cells(node) == [cell]
            )
        )

    def halted(self, task: int) -> Effect:
        holders = self._holders.values()
        return do(*(when(op(each, "==", task + 1), assign(each, 0)) for each in holders))

    def _describe(self, cell: Cell, takes: list[_Take], node: Node, trace: Trace | None) -> Finding:
        others = [take.store for take in takes if take.store.task != node.task]
        other = next(self.latest(trace, others), others[0])
        first, second = (self.survey.task_label(each.task) for each in (other, node))
        lock = self.survey.label(node, cell)
        test = next(take.test for take in takes if take.store is node)
        message = f"the tasks {first} and {second} can both take the lock {lock} at once"
        related = (test, "it is found free here"), (other, f"meanwhile {first} takes it here")
        return Code.FLAG_LOCK.at(node.span, message, related=related)
