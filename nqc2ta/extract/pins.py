"""The delay between a motor command and the pins, and the brake before a reversal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from checker.model.expressions import Expr, Variable
from nqc2ta.extract.blueprint import NOTHING, Blueprint, Effect, do, given, receive, send
from nqc2ta.extract.terms import assign, choose, elapsed, op, reset


@dataclass(frozen=True)
class Pin:
    """An output's drive or power. `promised` is what `visible` will be once the commands on their
    way have arrived."""

    port: int
    is_power: bool
    visible: Variable
    promised: Variable


class WayToPins:
    """A ring of stages, each with a clock of its own, so that no command overtakes another."""

    def __init__(self, plan: Blueprint, pins: Sequence[Pin], stages: int, *, brakes: bool) -> None:
        self._plan, self._pins, self._stages, self._brakes = plan, pins, stages, brakes
        self._command = plan.channel("motor_command", broadcast=True)
        self._reversal = plan.channel("motor_reversal", broadcast=True)
        self._queued = plan.variable("motor_commands_queued", range(stages + 1))
        self._oldest = plan.variable("oldest_motor_command", range(stages))
        if pins:
            plan.assume("the motors stand still when Run is pressed")
            for stage in range(stages):
                self._add_stage(stage)

    def dispatch(self, promises: Mapping[Pin, Expr], *, reverses: bool = False) -> Effect:
        updates = (assign(pin.promised, wanted) for pin, wanted in promises.items())
        enter = do(*updates, assign(self._queued, op(self._queued, "+", 1)))
        return send(self._reversal if reverses else self._command) + enter

    def add_brake(self, wanted: Mapping[Pin, Expr], any_time: Expr) -> None:
        """Sends what is `wanted` on its way when the brake ends, unless a command did so first.

        `any_time` holds while a task that could give such a command is sliced away.
        """
        plan = self._plan
        least, most = plan.firmware.window("motors", "reversal_brake")
        clock = plan.clock("brake_time")
        automaton = plan.automaton("Reversal_brake", "motor")
        idle = automaton.location("idle")
        braking = automaton.location("braking", elapsed(clock, "<=", most))
        for source in (idle, braking):
            start = receive(self._reversal) + do(reset(clock))
            automaton.edge(source, braking, start, "brakes before it reverses")
        automaton.edge(braking, idle, receive(self._command))
        over = given(elapsed(clock, ">=", least)) + self.dispatch(wanted)
        automaton.edge(braking, idle, over, "the brake before the reversal ends", notable=True)
        automaton.edge(braking, idle, given(any_time) + self.dispatch(wanted))

    def _add_stage(self, stage: int) -> None:
        plan, queued, oldest = self._plan, self._queued, self._oldest
        least, most = plan.firmware.delay("motors")
        clock = plan.clock(f"motor_delay{stage}")
        automaton = plan.automaton(f"Motor_command{stage}", "motor")
        free = automaton.location("free")
        under_way = automaton.location("under_way", elapsed(clock, "<=", most))
        take, apply = do(reset(clock)), NOTHING
        for pin in self._pins:
            held = plan.variable(f"{pin.visible.name}_held{stage}", range(pin.visible.high + 1))
            take += do(assign(held, pin.promised))
            apply += do(assign(pin.visible, held), assign(held, 0))
        is_next = given(op(op(op(oldest, "+", queued), "%", self._stages), "==", stage))
        automaton.edge(free, under_way, is_next + receive(self._command) + take)
        if self._brakes:
            automaton.edge(free, under_way, is_next + receive(self._reversal) + take)
        due = given(op(oldest, "==", stage), elapsed(clock, ">=", least))
        leave = do(
            assign(queued, op(queued, "-", 1)),
            assign(oldest, choose(queued, (stage + 1) % self._stages, 0)),
        )
        automaton.edge(under_way, free, due + apply + leave)
