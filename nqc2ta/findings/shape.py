"""How the program is laid out: its loops, its variables' names, and what runs beside what."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from checker.source import Span
from nqc2ta.extract.arithmetic import ARITHMETIC
from nqc2ta.extract.dataflow import Cell, Dataflow, Store
from nqc2ta.extract.flow import Node, leading_to, reachable
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Routine

_PASSIVE = {
    *ARITHMETIC,
    Opcode.TEST,
    Opcode.JUMP,
    Opcode.WAIT,
    Opcode.CALL,
    Opcode.RETURN,
    Opcode.SET_SOURCE,
}
SMALL_STEP = 32
COUNTING = (Opcode.DECREMENT_AND_JUMP, Opcode.CHECK_LOOP_COUNTER)


@dataclass(frozen=True, eq=False)
class Loop:
    """A loop as the source has it, with the subs that it calls and without what leads only to a
    `break`. The `latches` jump back."""

    span: Span
    nodes: frozenset[Node]
    latches: tuple[Node, ...]

    @property
    def task(self) -> int:
        return self.latches[0].task

    @cached_property
    def tests(self) -> list[Node]:
        return [node for node in self.nodes if node.opcode in (Opcode.TEST, *COUNTING)]

    @cached_property
    def exits(self) -> set[tuple[Node, Node]]:
        steps = ((node, then) for node in self.nodes for then in node.successors)
        return {(node, then) for node, then in steps if then not in self.nodes}

    @cached_property
    def polls(self) -> bool:
        """Whether it does nothing that shows, until some test lets it go."""
        counts = any(node.opcode in COUNTING for node, _ in self.exits)
        return bool(self.exits) and not counts and all(n.opcode in _PASSIVE for n in self.nodes)


def onward(node: Node) -> list[Node]:
    return node.successors + node.handlers


def text_of(span: Span) -> str:
    return "\n".join(map(span.source.line, range(span.line, span.end_line + 1)))


class Shape:
    """`concurrent` has the nodes that may run once a second task has been started."""

    def __init__(self, data: Dataflow) -> None:
        self.data, self.flow = data, data.flow
        self.routines: dict[Node, Routine] = {}
        self.loops = [loop for task in self.flow.tasks for loop in self._find_loops(task)]
        self.around: dict[Node, list[Loop]] = defaultdict(list)
        for loop in self.loops:
            for node in loop.nodes:
                self.around[node].append(loop)
        starts = [node for node in self.flow.having(Opcode.START_TASK) if node.task == 0]
        alone = set(self.flow.tasks[0]) - reachable(starts, onward)
        self.concurrent = set(self.flow.nodes) - (set() if self.flow.starters(0) else alone)

    @cached_property
    def counters(self) -> dict[Node, int]:
        """The nodes that count up or down in small steps, with the size of the step."""
        adding = self.flow.having(Opcode.ADD, Opcode.SUBTRACT)
        steps = {n: abs(n.numbers[1]) for n in adding if n.operands[1].source is From.CONSTANT}
        steps = {node: size for node, size in steps.items() if 0 < size <= SMALL_STEP}

        @cache
        def earlier(node: Node) -> set[Node]:
            if node not in steps and node.opcode is not Opcode.SET_VARIABLE:
                return set()
            cells = self.data.cells(node, node.operands[node not in steps])
            return set().union(*(self.data.reaching(node, cell) for cell in cells))

        repeated = (node for node in steps if self.around[node] or self.flow.starters(node.task))
        return {node: steps[node] for node in repeated if node in reachable(earlier(node), earlier)}

    def rivals(self, task: int, store: Store) -> list[Node]:
        """The other tasks' writes that may come while this one runs."""
        writers = self.data.writers[store]
        return [node for node in writers if node.task != task and node in self.concurrent]

    def starts_once(self, task: int, by_way_of: tuple[int, ...] = ()) -> bool:
        starters = self.flow.starters(task)
        if task == 0 or len(starters) > 1 or task in by_way_of:
            return not starters
        (start,) = starters
        return not self.around[start] and self.starts_once(start.task, (*by_way_of, task))

    def stoppers(self, task: int) -> list[Node]:
        stops = self.flow.having(Opcode.STOP_TASK, Opcode.STOP_ALL_TASKS)
        return [node for node in stops if node.task != task and node.numbers in ((), (task,))]

    def beside(self, task: int, other: int) -> set[Node]:
        """The task's nodes at which the other may be running."""
        nodes, starters = self.flow.tasks[task], self.flow.starters(other)
        if any(node.task != task for node in starters):
            return self.concurrent.intersection(nodes)
        stops = self.stoppers(other)
        entry = nodes[:1] if self.flow.starters(task) else []
        return reachable([*starters, *entry], lambda node: [] if node in stops else onward(node))

    def name(self, node: Node, cell: Cell) -> str | None:
        """Of the variable or array, as the node's line calls it. None for a temporary."""
        program = self.flow.program
        declared = [*program.globals, *program.tasks[node.task].locals, *self.routines[node].locals]
        names = [v.name for v in declared if 0 <= cell.slot - v.slot < (v.length or 1)]
        words = set(re.findall(r"\w+", text_of(node.span)))
        mentioned = [name for name in names if name in words]
        is_global = any(each.name in names[:1] for each in program.globals)
        return mentioned[0] if mentioned else names[0] if is_global else None

    def _find_loops(self, task: int) -> Iterable[Loop]:
        places = self._places(task)
        ordered = sorted(places, key=places.__getitem__)
        keys = [places[node] for node in ordered]
        latches = defaultdict(list)
        for node in ordered:
            if node.target and places[node.target] <= places[node]:
                latches[node.span, places[node.target]].append(node)
        for (span, top), ends in latches.items():
            body = ordered[bisect_left(keys, top) : bisect_right(keys, places[ends[-1]])]
            yield Loop(span, frozenset(leading_to(ends, body)), tuple(ends))

    def _places(self, task: int) -> dict[Node, tuple[int, ...]]:
        """Where each node would stand if every call were followed by its sub's code."""
        program, nodes = self.flow.program, self.flow.tasks[task]
        own = set(map(id, program.tasks[task].instructions))
        calls: dict[Node, Node] = {}
        places: dict[Node, tuple[int, ...]] = {}
        for node in nodes:  # each comes after one that leads to it
            call = None if id(node.instruction) in own or node.ends_task else calls[node]
            address = node.instruction.address
            places[node] = (*places[call], address) if call else (address,)
            subs = program.subroutines
            self.routines[node] = subs[call.numbers[0]] if call else program.tasks[task]
            if inside := node if node.opcode is Opcode.CALL else call:
                for then in onward(node):
                    calls.setdefault(then, inside)
        return places
