"""The values that each operand may have, found without regard to time.

Each task is followed alone, and a shared variable may also hold whatever another task ever stores
in it. The passes of a short counted loop are kept apart, so that a sum of ten readings is known
not to overflow. What is not found here happens in no run.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from checker.model.build import OPPOSITE
from nqc2ta.extract.arithmetic import ARITHMETIC, BYTE, RELATIONS
from nqc2ta.extract.bands import MIRRORED
from nqc2ta.extract.dataflow import Cell, Store
from nqc2ta.extract.flow import LOOP_COUNTERS, Node
from nqc2ta.findings.numbers import ANY, NONE, ZERO, Numbers, computed, remainders, union
from nqc2ta.findings.readings import Readings
from nqc2ta.findings.shape import Loop, Shape, onward
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS, Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

MAX_PASSES, MAX_POINTS = 130, 3000  # kept apart, for one node and for one task
PATIENCE = 6  # how often a set may grow before it is widened
MANY_PASSES = 1000
_REMAINDER = (Opcode.SET_VARIABLE, Opcode.DIVIDE, Opcode.MULTIPLY, Opcode.SUBTRACT, Opcode.MULTIPLY)
_ONE = Numbers.exactly(1)

Memory = tuple[
    Numbers, ...
]  # by slot, followed by the task's loop counters and a flag for each followed store


class Point(NamedTuple):
    """A node in one pass of the counted loops around it."""

    node: Node
    counts: tuple[int | None, ...] | None


class Values:
    """If the `readings` are those of a short run, no counter takes over `MANY_PASSES` steps.

    Runs that have written one of the `followed` stores are kept apart from those that have not.
    """

    def __init__(
        self,
        shape: Shape,
        readings: Readings,
        *,
        fresh: bool,
        followed: Sequence[Store] = (),
    ) -> None:
        self._shape, self._readings, self._slots = shape, readings, shape.data.slots
        self.overflowing: set[Node] = set()
        self.graph: dict[Point, dict[Point, None]] = {}
        self._memories: dict[Node, dict[Point, Memory]] = {}
        self._initial = (ZERO if fresh else ANY,) * len(self._slots) + (ZERO,) * LOOP_COUNTERS
        self._flags = {store: slot for slot, store in enumerate(followed, len(self._initial))}
        self._initial += (ZERO,) * len(followed)
        self._entries = {0: self._initial}
        self._stored = {task: [NONE] * len(self._initial) for task in shape.flow.tasks}
        self._foreign: dict[int, list[Numbers]] = {}
        self._growth: Counter[Hashable] = Counter()
        self._stops = self._find_stops()
        self._counters = {loop: self._counters_of(loop) for loop in shape.loops}
        self._remainders = {chain[-1]: chain for chain in self._find_remainders()}
        self._harmless = {node for chain in self._remainders.values() for node in chain}
        given: dict[int, Hashable] = {}
        while stale := [task for task in self._entries if given.get(task) != self._given(task)]:
            for task in stale:
                given[task] = self._given(task)
                self._follow(task)
        self.steps = {(at.node, then.node) for at, thens in self.graph.items() for then in thens}
        self._successors = {
            node: [then for then in onward(node) if (node, then) in self.steps]
            for node in self._memories
        }

    def reaches(self, node: Node) -> bool:
        return node in self._memories

    def successors(self, node: Node) -> list[Node]:
        """Those that may follow it in some run, handlers included."""
        return self._successors.get(node, [])

    def of(self, node: Node, operand: Operand) -> Numbers:
        memories = self._memories.get(node, {}).values()
        return union(self._read(node, operand, memory) for memory in memories)

    def is_counted(self, loop: Loop) -> bool:
        """Whether all its passes were kept apart."""
        points = (point for latch in loop.latches for point in self._memories.get(latch, ()))
        return bool(self._counters[loop]) and all(p.counts and None not in p.counts for p in points)

    def may_be_unset(self, node: Node, operand: Operand, store: Store) -> bool:
        """Whether the operand can read the followed store before its own task has written it."""
        return any(
            0 in memory[self._flags[store]]
            and (not isinstance(store, Cell) or store.slot in self._slots_of(node, operand, memory))
            for memory in self._memories.get(node, {}).values()
        )

    def slots(self, node: Node, operand: Operand) -> list[int]:
        """Those that a variable or an indirect operand may stand for."""
        memories = self._memories.get(node, {}).values()
        return list(union(self._slots_of(node, operand, memory) for memory in memories))

    def _stored_by_others(self, *tasks: int) -> list[Numbers]:
        others = [stored for other, stored in self._stored.items() if other not in tasks]
        return [union(each[slot] for each in others) for slot in range(GLOBAL_SLOTS)]

    def _given(self, task: int) -> tuple[Memory, Memory]:
        """What the task starts with, and what the others store."""
        foreign = self._stored_by_others(task)
        entry = list(self._entries[task])
        if not self._shape.starts_once(task):  # what it stored outlives it
            for slot in self._slots:
                entry[slot] |= self._stored[task][slot]
        return tuple(entry), (*foreign, *[NONE] * (len(entry) - GLOBAL_SLOTS))

    def _follow(self, task: int) -> None:
        nodes = self._shape.flow.tasks[task]
        entry, foreign = self._given(task)
        self._foreign[task] = list(foreign)
        for node in nodes:
            for point in self._memories.pop(node, ()):
                del self.graph[point]
        ranks, order, growth = _ranks(nodes[0]), count(), Counter[Hashable]()
        pending: list[tuple[int, int, Point]] = []
        queued: set[Point] = set()
        stored, starts, room = list(self._stored[task]), [], MAX_POINTS

        def arrive(node: Node, memory: Memory, goes_back: bool) -> Point:
            nonlocal room
            known = self._memories.setdefault(node, {})
            counters = (slot for loop in self._shape.around[node] for slot in self._counters[loop])
            point = Point(
                node, tuple(memory[slot].only for slot in (*counters, *self._flags.values()))
            )
            if point.counts and point not in known:
                room -= 1
                point = point if len(known) < MAX_PASSES and room > 0 else Point(node, None)
            if point in known:
                memory = self._joined(known[point], memory, growth if goes_back else None, point)
            if known.get(point) != memory:
                known[point] = memory
                self.graph.setdefault(point, {})
                if point not in queued:
                    queued.add(point)
                    heapq.heappush(pending, (ranks[node], next(order), point))
            return point

        arrive(nodes[0], entry, False)
        while pending:
            point = heapq.heappop(pending)[-1]
            queued.remove(point)
            node, memory = point.node, self._memories[point.node][point]
            if node.opcode is Opcode.START_TASK:
                starts.append((node.numbers[0], memory))
            interrupted = ((handler, memory) for handler in node.handlers)
            for then, after in (*self._run(node, memory, stored), *interrupted):
                self.graph[point][arrive(then, after, ranks[then] <= ranks[node])] = None
        everything = tuple(self._stored[task]), tuple(stored)
        self._stored[task] = list(self._joined(*everything, self._growth, task))
        for started, memory in starts:
            shared = map(Numbers.__or__, memory, self._stored_by_others(task, started))
            entry = (*shared, *self._initial[GLOBAL_SLOTS:])
            self._entries[started] = tuple(
                map(Numbers.__or__, self._entries.get(started, entry), entry)
            )

    def _joined(
        self, old: Memory, new: Memory, growth: Counter[Hashable] | None, key: Hashable
    ) -> Memory:
        result = list(old)
        for slot, (before, added) in enumerate(zip(old, new, strict=True)):
            if before is not added and (grown := before | added) != before:
                if growth is not None:
                    growth[key, slot] += 1
                    if growth[key, slot] > PATIENCE:
                        grown = before.widened(grown, self._stops[slot])
                result[slot] = grown
        return tuple(result)

    def _read(self, node: Node, operand: Operand, memory: Memory) -> Numbers:
        foreign = self._foreign[node.task]
        match operand.source:
            case From.VARIABLE:
                return memory[operand.value] | foreign[operand.value]
            case From.INDIRECT:
                pointers = memory[operand.value] | foreign[operand.value]
                if not pointers.lies_in(self._slots):
                    return ANY
                return union(memory[slot] | foreign[slot] for slot in pointers)
        return self._readings.of(node, operand)

    def _slots_of(self, node: Node, operand: Operand, memory: Memory) -> Numbers:
        if operand.source is not From.INDIRECT:
            return Numbers.exactly(operand.value) if operand.source is From.VARIABLE else NONE
        pointer = Operand(From.VARIABLE, operand.value)
        return self._read(node, pointer, memory) & Numbers.among(self._slots)

    def _surely_writes(self, node: Node, store: Store, memory: Memory) -> bool:
        if node not in self._shape.data.writers[store]:
            return False
        slot = store.slot if isinstance(store, Cell) else None
        return self._slots_of(node, node.operands[0], memory).only == slot

    def _run(
        self, node: Node, memory: Memory, stored: list[Numbers]
    ) -> Iterator[tuple[Node, Memory]]:
        """Where the task may go on, and with what. Adds to what it has `stored`."""
        outcomes: list[tuple[Node | None, Memory | None]]
        for store, slot in self._flags.items():
            if self._surely_writes(node, store, memory):
                memory = (*memory[:slot], _ONE, *memory[slot + 1 :])
        if node.opcode in ARITHMETIC:
            memory = self._store(node, memory, stored)
        counter = len(self._slots) + min(node.loop_depth, LOOP_COUNTERS - 1)
        match node.opcode:
            case Opcode.TEST:
                left, relation, right = node.operands
                outcomes = self._branches(node, memory, left, RELATIONS[relation.value], right)
            case Opcode.DECREMENT_AND_JUMP:
                zero = Operand(From.CONSTANT, 0)
                outcomes = self._branches(node, memory, node.operands[0], "<", zero)
            case Opcode.PUSH_LOOP_COUNTER:
                passes = self._read(node, node.operands[0], memory)
                passes = passes if passes.lies_in(BYTE) else Numbers.among(BYTE)
                outcomes = [(node.following, _with(memory, counter, passes))]
            case Opcode.CHECK_LOOP_COUNTER:
                counter = len(self._slots) + node.loop_depth - 1
                fewer, _ = computed(Opcode.SUBTRACT, memory[counter].satisfying(">", ZERO), _ONE)
                outcomes = [
                    (node.target, _with(memory, counter, memory[counter] & ZERO)),
                    (node.following, _with(memory, counter, fewer)),
                ]
            case _:
                outcomes = [(then, memory) for then in node.successors]
        return ((then, after) for then, after in outcomes if then and after)

    def _branches(
        self, node: Node, memory: Memory, left: Operand, symbol: str, right: Operand
    ) -> list[tuple[Node | None, Memory | None]]:
        lefts, rights = (self._read(node, operand, memory) for operand in (left, right))

        def assuming(symbol: str) -> Memory | None:
            after: Memory | None = memory
            for operand, fitting in (
                (left, lefts.satisfying(symbol, rights)),
                (right, rights.satisfying(MIRRORED[symbol], lefts)),
            ):
                if after and (operand.source is From.VARIABLE or not fitting):
                    after = _with(after, operand.value, fitting)
            return after

        return [(node.target, assuming(symbol)), (node.following, assuming(OPPOSITE[symbol]))]

    def _store(self, node: Node, memory: Memory, stored: list[Numbers]) -> Memory:
        target = node.operands[0]
        olds, values = (self._read(node, operand, memory) for operand in node.operands)
        reach = MANY_PASSES * self._shape.counters.get(node, 0) * self._readings.short_run
        usual = Numbers.of((-reach, reach))
        is_held = bool(reach and olds & usual)
        result, overflows = computed(node.opcode, olds & usual if is_held else olds, values)
        if is_held:
            result = result & usual or olds & usual
        if chain := self._remainders.get(node):
            result = remainders(*(self._read(node, each.operands[1], memory) for each in chain[:2]))
        if overflows and node not in self._harmless:
            self.overflowing.add(node)
        slots = self._slots_of(node, target, memory)
        after = list(memory)
        for slot in slots:
            after[slot] = result if slots.only is not None else after[slot] | result
            if node in self._shape.concurrent:
                stored[slot] |= result
        return tuple(after)

    def _find_stops(self) -> dict[int, set[int]]:
        """For each slot, the bounds that it is likely to keep to."""
        stops: dict[int, set[int]] = defaultdict(lambda: {0})
        for node in self._shape.flow.nodes:
            slots = [each.value for each in node.operands if each.source is From.VARIABLE]
            for slot in slots:
                if node.opcode is Opcode.TEST and node.operands[0].source is From.CONSTANT:
                    stops[slot].update(range(node.numbers[0] - 1, node.numbers[0] + 2))
                elif size := self._shape.counters.get(node):
                    stops[slot].update((-MANY_PASSES * size, MANY_PASSES * size))
        return stops

    def _counters_of(self, loop: Loop) -> list[int]:
        steps = (Opcode.ADD, Opcode.SUBTRACT, Opcode.DECREMENT_AND_JUMP)
        stepped = {node.operands[0] for node in loop.nodes if node.opcode in steps}
        counters = set()
        for node in loop.tests:
            if node.opcode is Opcode.CHECK_LOOP_COUNTER and node.span == loop.span:
                counters.add(len(self._slots) + node.loop_depth - 1)
            elif node.span == loop.span:
                counters.update(each.value for each in node.operands if each in stepped)
        return sorted(counters)

    def _find_remainders(self) -> Iterator[list[Node]]:
        """nqc computes m % n as -(m / n * n - m), whose steps tell little one by one."""
        for first in self._shape.flow.having(Opcode.SET_VARIABLE):
            chain = [first]
            while len(chain) < len(_REMAINDER) and (following := chain[-1].following):
                chain.append(following)
            if tuple(node.opcode for node in chain) == _REMAINDER:
                (slot, m), (_, n) = (node.operands for node in chain[:2])
                wanted = [(slot, each) for each in (m, n, n, m, Operand(From.CONSTANT, -1))]
                alone = all(node.span == first.span for node in chain) and slot not in (m, n)
                cells = (c for each in (slot, m, n) for c in self._shape.data.cells(first, each))
                steady = not any(self._shape.rivals(first.task, cell) for cell in cells)
                if alone and steady and [node.operands for node in chain] == wanted:
                    yield chain


def _with(memory: Memory, slot: int, values: Numbers) -> Memory | None:
    return (*memory[:slot], values, *memory[slot + 1 :]) if values else None


def _ranks(entry: Node) -> dict[Node, int]:
    """Reverse postorder: only a step that closes a cycle does not go up."""
    ranks, finished = {entry: 0}, count(-1, -1)
    stack = [(entry, iter(onward(entry)[::-1]))]
    while stack:
        node, remaining = stack[-1]
        if then := next((each for each in remaining if each not in ranks), None):
            ranks[then] = 0
            stack.append((then, iter(onward(then)[::-1])))
        else:
            ranks[node] = next(finished)
            stack.pop()
    return ranks
