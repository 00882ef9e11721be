"""Wait: a countdown on a clock whose ticks run on whether or not the task sleeps."""

from nqc2ta.extract.blueprint import NOTHING, Blueprint, Effect, do, given, receive, send
from nqc2ta.extract.flow import Flow, Node, leading_to, looping
from nqc2ta.extract.needs import Needs
from nqc2ta.extract.terms import Term, assign, elapsed, expr, no, op, reset
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From

# For how many ticks after a wake-up the model remembers where the ticks fall.
PHASE_MEMORY = 8
LONGEST_WAIT = 65535


class Sleeper:
    """One task's countdown, of between `fewest` and `most` ticks.

    The phase of the ticks is unknown at a Wait, unless an earlier one ended just before.
    """

    def __init__(self, plan: Blueprint, flow: Flow, needs: Needs, task: int) -> None:
        self._plan = plan
        name, nodes = flow.name(task), flow.tasks[task]
        waits = [node for node in nodes if node.opcode is Opcode.WAIT]
        others = set(nodes).difference(waits)
        self._soon_waiting: set[Node] = set()
        if plan.firmware.flag("clocks", "free_running"):
            self._soon_waiting = leading_to(waits, others - looping(others))
        self._longest_waits = {node: self._longest(needs, node) for node in waits}
        ticks = range(max(self._longest_waits.values()) + PHASE_MEMORY + 1)
        self.asleep = plan.variable(f"{name}_asleep")
        self._fewest = plan.variable(f"{name}_fewest_ticks", ticks)
        self._most = plan.variable(f"{name}_most_ticks", ticks)
        self._keep_phase = plan.variable(f"{name}_keeps_phase")
        self._channel = plan.channel(f"{name}_waits")
        self._add_automaton(task, name, any(node.following in self._soon_waiting for node in waits))

    def wait(self, node: Node, duration: Term) -> list[Effect]:
        long_if_negative = self._plan.firmware.flag("clocks", "negative_wait_is_long")
        ticks = op(duration, "&", LONGEST_WAIT) if long_if_negative else expr(duration)
        sleeps = op(ticks, ">", 0)
        return [given(no(sleeps)), given(sleeps) + self._fall_asleep(node, ticks, ticks)]

    def wait_up_to(self, node: Node, ticks: int) -> list[Effect]:
        """For Wait(Random(n)): its n sleeps join into one window."""
        return [NOTHING, self._fall_asleep(node, 1, ticks)]

    def wait_unknown(self, node: Node) -> list[Effect]:
        return self.wait_up_to(node, self._longest_waits[node])

    def _fall_asleep(self, node: Node, fewest: Term, most: Term) -> Effect:
        return send(self._channel) + do(
            assign(self.asleep, 1),
            assign(self._fewest, fewest),
            assign(self._most, most),
            assign(self._keep_phase, node.following in self._soon_waiting),
        )

    @staticmethod
    def _longest(needs: Needs, node: Node) -> int:
        operand = node.operands[0]
        if operand.source is From.RANDOM and operand.value >= 0:
            return operand.value
        values = needs.values(node, operand)
        return max(value & LONGEST_WAIT for value in values) if values else LONGEST_WAIT

    def _add_automaton(self, task: int, name: str, ever_keeps_phase: bool) -> None:
        plan, fewest, most = self._plan, self._fewest, self._most
        tick = plan.firmware.ticks("clocks", "tick")
        beat = plan.firmware.ticks("tolerance", "beat")
        clock = plan.clock(f"{name}_sleep_time")
        automaton = plan.automaton(f"{name}_sleep", name, serves=[task])
        awake = automaton.location("awake")
        woken = automaton.location("just_woken") if ever_keeps_phase else awake
        clear = do(*(assign(each, 0) for each in (self.asleep, fewest, most, self._keep_phase)))

        def sleeping(label: str, early: int, late: int) -> int:
            limit = elapsed(clock, "<=", op(op(most, "*", tick), "+", late))
            location = automaton.location(label, limit)
            over = given(self.asleep, elapsed(clock, ">=", op(op(fewest, "*", tick), "-", early)))
            action = "its Wait is over"
            automaton.edge(location, awake, given(no(self._keep_phase)) + over + clear, action)
            if ever_keeps_phase:
                remember = given(self._keep_phase) + over + clear + do(reset(clock))
                automaton.edge(location, woken, remember, action)
            cancelled = given(no(self.asleep)) + plan.at_once + clear
            automaton.edge(location, awake, cancelled, "its Wait is cancelled")
            return location

        first_tick_early = tick if plan.firmware.flag("clocks", "free_running") else 0
        out_of_step = sleeping("asleep", first_tick_early + beat, beat)
        start = receive(self._channel)
        automaton.edge(awake, out_of_step, start + do(reset(clock)))
        if ever_keeps_phase:
            in_step = sleeping("asleep_in_step", 0, 0)
            forgotten = given(elapsed(clock, ">=", PHASE_MEMORY * tick - beat))
            automaton.edge(woken, out_of_step, start + forgotten + do(reset(clock)))
            for passed in range(PHASE_MEMORY):
                between = given(
                    elapsed(clock, ">=", max(passed * tick - beat, 0)),
                    elapsed(clock, "<=", (passed + 1) * tick),
                )
                count_on = do(*(assign(each, op(each, "+", passed)) for each in (fewest, most)))
                automaton.edge(woken, in_step, start + between + count_on)
