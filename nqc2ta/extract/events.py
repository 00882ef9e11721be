"""Events: what raises them, and their delivery to monitoring tasks once a round."""

from collections.abc import Sequence
from typing import NamedTuple

from checker.model.expressions import Expr
from nqc2ta.extract.arithmetic import wrap
from nqc2ta.extract.blueprint import NOTHING, Blueprint, Effect, do, given, receive, send
from nqc2ta.extract.firmware import Window
from nqc2ta.extract.flow import Flow, Node
from nqc2ta.extract.instructions import PORTS
from nqc2ta.extract.scheduler import EVENT_CHECK, Scheduler
from nqc2ta.extract.sensors import Sensor
from nqc2ta.extract.terms import Term, assign, no, op, when
from nqc2ta.rcx.opcodes import TASK_SLOTS, Opcode

MASKS = range(65536)
PRESSED, RELEASED, NEW_MESSAGE, CLEARED = 0, 1, 14, 16
MESSAGE_SOURCE = 7


class Trigger(NamedTuple):
    """The operands of a SetEvent."""

    event: int
    source: int
    kind: int

    @property
    def on_contact(self) -> bool:
        return self.source < PORTS and self.kind in (PRESSED, RELEASED)

    @property
    def on_message(self) -> bool:
        return (self.source, self.kind) == (MESSAGE_SOURCE, NEW_MESSAGE)


def triggers(flow: Flow) -> list[Trigger]:
    found = {Trigger(*node.numbers) for node in flow.having(Opcode.SET_EVENT)}
    return sorted(trigger for trigger in found if trigger.kind != CLEARED)


class Events:
    """Without a monitor statement no event has any effect, and `triggers` is empty."""

    def __init__(self, plan: Blueprint, flow: Flow) -> None:
        self._plan = plan
        tasks = sorted({node.task for node in flow.having(Opcode.MONITOR)})
        self.triggers = triggers(flow) if tasks else []
        self._armed = {each: plan.variable(f"event{each.event}_set") for each in self.triggers}
        self._raised = plan.variable("events_raised", MASKS)
        self._monitored = {t: plan.variable(f"{flow.name(t)}_monitors", MASKS) for t in tasks}
        self._caught = {t: plan.variable(f"{flow.name(t)}_caught", MASKS) for t in tasks}
        self._channel = plan.channel("deliver_events", broadcast=True)
        self.matter = bool(tasks)

    def configure(self, node: Node) -> Effect:
        """For SetEvent, ClearEvent and ClearAllEvents."""
        affected = (each for each in self.triggers if node.numbers[:1] in ((), (each.event,)))
        return do(*(assign(self._armed[each], each == node.numbers) for each in affected))

    def trigger(self, mask: Term) -> Effect:
        return do(assign(self._raised, op(self._raised, "|", op(mask, "&", MASKS[-1]))))

    def monitor(self, task: int, mask: Term) -> Effect:
        if task not in self._monitored:
            return NOTHING
        return do(assign(self._monitored[task], op(mask, "&", MASKS[-1])))

    def active(self, number: int, running: int) -> Expr:
        return wrap(self._caught.get(running if number == TASK_SLOTS else number, 0))

    def delivery(self, task: int) -> Effect:
        return given(self._for(task)) + receive(self._channel) + self.monitor(task, 0)

    def on_message(self) -> Effect:
        return self._raise([each for each in self.triggers if each.on_message])

    def build(self, scheduler: Scheduler, sensors: Sequence[Sensor]) -> None:
        if not self.matter:
            return
        plan = self._plan
        plan.assume("no event is set up when Run is pressed")
        automaton = plan.automaton("Events", "firmware")
        only = automaton.location("watching")
        slot = scheduler.slot(EVENT_CHECK) + scheduler.pass_on(EVENT_CHECK, Window(0, 0))
        automaton.edge(only, only, given(no(self._raised)) + slot)
        catches = (
            when(self._for(t), assign(each, self._for(t))) for t, each in self._caught.items()
        )
        deliver = send(self._channel) + do(*catches, assign(self._raised, 0))
        automaton.edge(only, only, given(self._raised) + slot + deliver)
        for each in self.triggers:
            if not each.on_contact and not each.on_message:
                plan.assume(f"event {each.event} may occur at any moment once set up, or never")
                is_new = given(self._armed[each], no(op(self._raised, "&", 1 << each.event)))
                effect = given(plan.restless) + is_new + self.trigger(1 << each.event)
                automaton.edge(only, only, effect, f"event {each.event} occurs", notable=True)
        for port, sensor in enumerate(sensors):
            watching = [each for each in self.triggers if each.on_contact and each.source == port]
            if watching and sensor.sampler:
                level, now = plan.variable(f"event_level{port}"), sensor.sampler.boolean
                for new, kind in ((1, PRESSED), (0, RELEASED)):
                    changed = given(op(now, "==", new), op(level, "!=", new)) + plan.at_once
                    raised = self._raise([each for each in watching if each.kind == kind])
                    automaton.edge(only, only, changed + do(assign(level, new)) + raised)

    def _for(self, task: int) -> Expr:
        return op(self._raised, "&", self._monitored[task])

    def _raise(self, raised: list[Trigger]) -> Effect:
        return do(
            *(when(self._armed[each], *self.trigger(1 << each.event).updates) for each in raised)
        )
