"""Upper bounds, in the model's ticks, on the time from one instruction of a task to another."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import NamedTuple

from nqc2ta.extract.firmware import SENSOR_SET_UP, Firmware
from nqc2ta.extract.flow import Node, looping
from nqc2ta.extract.ticking import FAST_TICKS_PER_TICK
from nqc2ta.extract.timers import TIMER_SOURCES
from nqc2ta.findings.shape import Loop, Shape
from nqc2ta.findings.values import Point, Values
from nqc2ta.rcx.opcodes import TASK_SLOTS, Opcode, Relation
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand


class Duration(NamedTuple):
    """`culprit` is the slowest instruction on the way, or else one in a loop with no bound."""

    ticks: float
    culprit: Node


class Durations:
    """Every other task is taken to be awake, and at its costliest instruction.

    The `open_ended` loops wait for something other than a timer.
    """

    def __init__(self, shape: Shape, values: Values, firmware: Firmware) -> None:
        self._shape, self._values, self._firmware = shape, values, firmware
        self._tick = firmware.ticks("clocks", "tick")
        period = firmware.ticks("tolerance", "irregular_period")
        self._stretch = 1 + firmware.irregular.most / period if period else 1
        self._empty_round = firmware.empty_slots(TASK_SLOTS).most
        self._shares: dict[int, int] = defaultdict(int)
        self._stalls: dict[int, int] = defaultdict(int)
        for node in filter(values.reaches, shape.concurrent):
            slot = self._slot(node)
            if slot > self._empty_round and not shape.around[node]:
                self._stalls[node.task] += slot
            else:
                self._shares[node.task] = max(self._shares[node.task], slot)
        self._points = defaultdict(list)
        for point in values.graph:
            self._points[point.node].append(point)
        self.cost, self.lap = cache(self._cost), cache(self.quickest_lap)
        self._timed_loops = {loop: bound for loop in shape.loops if (bound := self._timed(loop))}
        self.open_ended = [
            each for each in shape.loops if each.polls and each not in self._timed_loops
        ]

    def slack(self, task: int) -> int:
        """What may hold the task up once: the display, and the other tasks' set-up."""
        stalls = (ticks for other, ticks in self._stalls.items() if other != task)
        return self._firmware.irregular.most + sum(stalls)

    def timer_runs(self, test: Node) -> float:
        """How long after its timer was cleared the test may still change its outcome."""
        bound, _, timer = test.operands
        if bound.source in TIMER_SOURCES:
            bound, timer = timer, bound
        unit = self._tick * (FAST_TICKS_PER_TICK if timer.source is From.TIMER else 1)
        return (max(self._values.of(test, bound).high, 0) + 1) * unit

    def longest(
        self, starts: Iterable[Node], goals: Collection[Node], avoided: Collection[Node] = ()
    ) -> Duration | None:
        """Until the first of the goals after a start. None if there is no such way."""
        graph = self._values.graph
        timed = [loop for loop in self._timed_loops if loop.nodes.isdisjoint(goals)]
        cut = {(latch, latch.target) for loop in timed for latch in loop.latches}
        waits = {test: self._timed_loops[loop] for loop in timed for test, _ in loop.exits}
        firsts = [point for node in starts for point in self._points[node]]
        before: dict[Point | None, list[Point]] = defaultdict(list)
        seen, stack = set(firsts), list(firsts)
        while stack:
            point = stack.pop()
            for then in (each for each in graph[point] if (point.node, each.node) not in cut):
                if then.node in goals:
                    before[None].append(point)
                elif then.node not in avoided:
                    before[then].append(point)
                    stack += [then] * (then not in seen)
                    seen.add(then)
        useful: dict[Point | None, list[Point]] = {}
        pending: list[Point | None] = [None]
        while pending:
            if (end := pending.pop()) not in useful:
                useful[end] = before[end]
                pending += before[end]
        times: dict[Point | None, tuple[float, float, Node]] = {}
        try:
            for end in TopologicalSorter[Point | None](useful).static_order():
                ways = (times[each] for each in useful[end])
                worst = max(ways, key=lambda way: way[0], default=None)
                if end is None:
                    return Duration(worst[0], worst[2]) if worst else None
                own = self.cost(end.node) + waits.get(end.node, 0)
                total, most, culprit = worst or (0, 0, end.node)
                times[end] = total + own, max(most, own), culprit if most >= own else end.node
        except CycleError as failure:
            cycle = (point.node for point in failure.args[1])
            return Duration(math.inf, max(cycle, key=lambda node: node.opcode is Opcode.TEST))
        return None

    def quickest_lap(self, start: Node, avoided: Collection[Node] = ()) -> float | None:
        """The bound for the task's shortest way back to the node."""
        order, seen = count(1), set[Node]()
        pending = [(0.0, 0, start)]
        while pending:
            ticks, _, node = heapq.heappop(pending)
            if node is start and seen:
                return ticks
            if node not in seen and node not in avoided:
                seen.add(node)
                for then in self._values.successors(node):
                    heapq.heappush(pending, (ticks + self.cost(node), next(order), then))
        return None

    def _slot(self, node: Node) -> int:
        firmware = self._firmware
        stall = firmware.window("set_up", "stall").most if node.opcode in SENSOR_SET_UP else 0
        return max(firmware.cost(node.instruction).most, stall)

    def _cost(self, node: Node) -> float:
        """Until the task's next instruction."""
        firmware = self._firmware
        others = sum(share for task, share in self._shares.items() if task != node.task)
        ticks = (self._empty_round + self._slot(node) + others) * self._stretch
        if node.opcode is Opcode.WAIT:
            lengths = self._values.of(node, node.operands[0])
            is_long = lengths.low < 0 and firmware.flag("clocks", "negative_wait_is_long")
            longest = (lengths.high & 0xFFFF if lengths.high < 0 else 0xFFFF) if is_long else 0
            ticks += max(longest, lengths.high) * self._tick + firmware.ticks("tolerance", "beat")
        return ticks

    def _timed(self, loop: Loop) -> float | None:
        """How long the loop can last, if every pass tests a timer that will end it."""
        if any(test.span != loop.span for test, _ in loop.exits):
            return None
        for test, then in loop.exits:
            if test.opcode is not Opcode.TEST or not self._values.reaches(test):
                continue
            left, relation, right = test.operands
            timer = left if left.source in TIMER_SOURCES else right
            reached = Relation.GREATER_OR_EQUAL if timer is left else Relation.LESS_OR_EQUAL
            is_order = relation.value in (Relation.LESS_OR_EQUAL, Relation.GREATER_OR_EQUAL)
            leaves_late = is_order and (relation.value == reached) == (then is test.target)
            if timer.source in TIMER_SOURCES and leaves_late:
                store = Operand(From.TIMER, timer.value)
                is_set = not loop.nodes.isdisjoint(self._shape.data.writers[store])
                is_set |= bool(self._shape.rivals(loop.task, store))
                if not is_set and not looping(loop.nodes - {test}):
                    live = filter(self._values.reaches, loop.nodes)
                    return self.timer_runs(test) + sum(map(self.cost, live))
        return None
