"""Long counted loops whose counter is unknown still end in time: a clock stands in for the counter.

    repeat (30000) x++;        goes round for between 158 and 199 s

Its laps then fold like those of any idle cycle.
"""

import math
from collections import defaultdict

from checker.model.expressions import FALSE, TRUE, Expr, Variable
from checker.model.reductions import Reduction
from nqc2ta.extract.blueprint import NOTHING, Blueprint, Effect, do, given
from nqc2ta.extract.counting import CountedLoop, counted_loops
from nqc2ta.extract.dataflow import Dataflow
from nqc2ta.extract.firmware import SENSOR_SET_UP, Window
from nqc2ta.extract.flow import Node, looping
from nqc2ta.extract.terms import all_of, any_of, assign, elapsed, no, op, reset
from nqc2ta.extract.unknowns import Unknowns
from nqc2ta.rcx.opcodes import TASK_SLOTS, Opcode
from nqc2ta.rcx.opcodes import OperandSource as From

LONG = 500  # instructions run
LONGEST_TIME = 2**29 - 2  # ticks that a clock can be compared with
_OUTSIDE, _GOING_ROUND, _MAY_END = range(3)
_STALLING = {*SENSOR_SET_UP, Opcode.CREATE_DATALOG}


class Loops:
    """`timed` has the loops that a clock can stand in for, each with its bounds."""

    def __init__(self, plan: Blueprint, data: Dataflow, unknowns: Unknowns) -> None:
        self._plan, self._flow = plan, data.flow
        self.timed: dict[CountedLoop, Window] = {}
        self._effects: dict[tuple[Node, Node | None], Effect] = defaultdict(Effect)
        self._phases: dict[int, list[Variable]] = defaultdict(list)
        for task in self._flow.tasks if plan.reduce else ():
            self._add_task(data, task, unknowns)

    def on_going(self, node: Node, then: Node | None) -> Effect:
        return self._effects.get((node, then), NOTHING)

    def abandon(self, task: int) -> Effect:
        return do(*(assign(phase, _OUTSIDE) for phase in self._phases[task]))

    def _add_task(self, data: Dataflow, task: int, unknowns: Unknowns) -> None:
        if all(unknowns.of(node) == FALSE for node in self._flow.tasks[task]):
            return
        firmware = self._plan.firmware
        others = [node for node in self._flow.nodes if node.task != task]
        stalls = [node for node in others if node.opcode in _STALLING]
        if not all(map(self._runs_once, stalls)):
            return
        shares: dict[int, int] = defaultdict(lambda: firmware.sleeping_task.most)
        for node in set(others).difference(stalls):
            shares[node.task] = max(shares[node.task], firmware.cost(node.instruction).most)
        empty, rounding = firmware.empty_slots(TASK_SLOTS), 2 * (len(self._flow.tasks) + 1)
        around = Window(empty.least - rounding, empty.most + rounding + sum(shares.values()))
        for loop in counted_loops(data, task, lambda node: self._duration(node, around)):
            if loop.rounds >= LONG and (unknown := unknowns.of(loop.test)) != FALSE:
                self.timed[loop] = self._with_disturbances(loop.time, stalls, around)
                switch = self._plan.switch("counted", Reduction.COUNTED_LOOPS)
                self._add_clock(loop, all_of(unknown, switch))

    def _runs_once(self, node: Node) -> bool:
        nodes = self._flow.tasks[node.task]
        is_interrupted = any(each.handlers for each in nodes)
        restarts = node.task != 0 or self._flow.starters(0)
        return not (restarts or is_interrupted or node in looping(nodes))

    def _duration(self, node: Node, around: Window) -> Window | None:
        firmware = self._plan.firmware
        cost = firmware.cost(node.instruction)
        least, most = cost.least + around.least, cost.most + around.most
        if node.opcode is not Opcode.WAIT:
            return Window(least, most)
        if node.operands[0].source is not From.CONSTANT or node.numbers[0] < 0:
            return None
        tick, beat = firmware.ticks("clocks", "tick"), firmware.ticks("tolerance", "beat")
        asleep = node.numbers[0] * tick
        last_round = around.most + firmware.sleeping_task.most
        return Window(max(least, asleep - tick - beat), most + asleep + beat + last_round)

    def _with_disturbances(self, time: Window, stalls: list[Node], around: Window) -> Window:
        """A stall may cost the task a turn, or give it one early."""
        firmware = self._plan.firmware
        set_up = firmware.window("set_up", "stall").most
        lost = sum(firmware.cost(n.instruction).most + set_up + 2 * around.most for n in stalls)
        shorter, longer = firmware.irregular
        period = firmware.ticks("tolerance", "irregular_period") or math.inf
        least = (time.least - lost - 2 * shorter) / (1 + shorter / period)
        most = (time.most + lost + 2 * longer) / (1 - longer / period)
        return Window(max(math.floor(least), 0), math.ceil(most))

    def _add_clock(self, loop: CountedLoop, is_timed: Expr) -> None:
        plan, task = self._plan, loop.start.task
        least, most = self.timed[loop]
        name = f"{self._flow.name(task)}_loop"
        phase, clock = plan.variable(name, range(_MAY_END + 1)), plan.clock(f"{name}_time")
        self._phases[task].append(phase)
        self._effects[loop.start, loop.start.following] += do(assign(phase, is_timed))
        may_end = given(any_of(no(is_timed), op(phase, "==", _MAY_END)))
        self._effects[loop.test, loop.exit] += may_end + do(assign(phase, _OUTSIDE))

        automaton = plan.automaton(f"{name}_timer", self._flow.name(task), serves=[task])
        automaton.precondition = all_of(automaton.precondition, is_timed)
        outside = automaton.location("outside")
        limit = elapsed(clock, "<=", most) if most <= LONGEST_TIME else TRUE
        inside = automaton.location("inside", limit)
        automaton.edge(outside, inside, given(phase) + plan.at_once + do(reset(clock)))
        due = given(op(phase, "==", _GOING_ROUND), elapsed(clock, ">=", min(least, LONGEST_TIME)))
        automaton.edge(inside, inside, due + do(assign(phase, _MAY_END)))
        automaton.edge(inside, outside, given(no(phase)) + plan.at_once)
