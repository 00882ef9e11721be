"""The devices that a program, its world and its queries call for, and the operands they give."""

from collections.abc import Collection, Container, Mapping

from checker.model.expressions import Expr, Ref
from checker.model.walk import Node as Formula
from checker.source import error
from nqc2ta.extract.arithmetic import BYTE, WORD
from nqc2ta.extract.bands import EXACT, Bands, cut_at, joined
from nqc2ta.extract.blueprint import Blueprint, Reading
from nqc2ta.extract.bystanders import find_bystanders
from nqc2ta.extract.dataflow import Dataflow, inputs
from nqc2ta.extract.events import Events
from nqc2ta.extract.flow import Node
from nqc2ta.extract.infrared import Transmitter, add_receiver, lone_transmitter
from nqc2ta.extract.instructions import MESSAGE, PORTS, SENSOR_SOURCES, TIMERS
from nqc2ta.extract.loops import Loops
from nqc2ta.extract.memory import Memory
from nqc2ta.extract.motors import MOTOR_COMMANDS, POWERS, Motors
from nqc2ta.extract.needs import Needs, Read
from nqc2ta.extract.ports import SENSOR_NAMES, Ports
from nqc2ta.extract.scheduler import Scheduler
from nqc2ta.extract.sensors import Sensor
from nqc2ta.extract.sleep import Sleeper
from nqc2ta.extract.sound import SOUND_COMMANDS, Speaker
from nqc2ta.extract.terms import expr
from nqc2ta.extract.timers import TIMER_SOURCES, Timer
from nqc2ta.extract.unknowns import Unknowns
from nqc2ta.rcx.opcodes import Opcode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

# What can be read from the sources that have no model. Any not listed may give any 16-bit value.
_UNMODELLED = {
    From.PROGRAM: range(5),
    From.WATCH: range(24 * 60),
    From.GLOBAL_OUTPUT_STATUS: BYTE,
    From.EVENT_STATE: range(6),
    From.SERIAL: BYTE,
    From.BATTERY_LEVEL: range(WORD.stop),
}


class Brick:
    """At first it has only what queries can name. `equip` adds the rest, once they are known."""

    def __init__(self, plan: Blueprint, data: Dataflow, ports: Ports) -> None:
        self.plan, self.data, self.ports, self.flow = plan, data, ports, data.flow
        self.needs = Needs(data, fresh=plan.fresh)
        self.memory = Memory(plan, data, self.needs)
        self.running = {
            task: plan.variable(f"{self.flow.name(task)}_running", initial=int(task == 0))
            for task in self.flow.tasks
        }
        self.timers = [Timer(plan, data, number) for number in range(TIMERS)]
        self.message = plan.variable("last_message", BYTE)
        self.lines = {
            task: plan.variable(
                f"{self.flow.name(task)}_line",
                range(max(node.span.line for node in nodes) + 1),
                nodes[0].span.line if task == 0 else 0,
            )
            for task, nodes in self.flow.tasks.items()
        }
        self.observed: Mapping[Formula, Bands] = {}

    def observables(self) -> set[Expr]:
        of_tasks = (*self.lines.values(), *self.running.values())
        variables = (*self.ports.variables, *self.memory.variables.values(), *of_tasks)
        timers = (t.read(source) for t in self.timers for source in TIMER_SOURCES)
        return {*map(Ref, variables), Ref(self.message), *timers}

    def equip(
        self,
        observed: Mapping[Formula, Bands],
        assigned: Container[str],
        tasks: Collection[int],
        outputs: Collection[int],
        transmitter: Transmitter | None = None,
    ) -> None:
        """`observed` is what the queries and the world look at, and `assigned` what it drives.

        A monitor looks at the `tasks`, and at the settings of the `outputs`. A brick with a
        `transmitter` is one of several, and the link between them brings it its messages.
        """
        self.observed = observed
        plan, flow, ports = self.plan, self.flow, self.ports
        self.events = Events(plan, flow)
        self.motors = Motors(plan, flow, ports, observed, outputs)
        self.speaker = Speaker(plan, ports) if Ref(ports.sound) in observed else None
        self._is_linked, self.transmitter = bool(transmitter), transmitter
        if not transmitter and Ref(ports.sent) in observed:
            self.transmitter = lone_transmitter(plan, ports)
        self._find_needs()
        self.memory.flag_leftovers()
        self.unknowns = Unknowns(plan, self.data, self.needs, self._kept_sources(assigned))
        if plan.reduce:
            watched = [*self._watched(), *tasks]
            plan.bystanders = find_bystanders(
                plan, self.data, self.needs, self.unknowns, watched, self._is_visible
            )
        self.loops = Loops(plan, self.data, self.unknowns)
        self.scheduler = Scheduler(plan, flow, self.running)
        self.motors.add_brake()
        for timer in self.timers:
            timer.build(self.needs, self._observed_of(timer), self.unknowns.of(timer.operand))
        self.sleepers = {
            task: Sleeper(plan, flow, self.needs, task)
            for task in sorted({node.task for node in flow.having(Opcode.WAIT)})
        }
        self.sensors = [
            Sensor(
                plan,
                self.data,
                self.needs,
                ports,
                port,
                driven=SENSOR_NAMES[port] in assigned,
                observed=observed.get(Ref(ports.sensors[port])),
                raises_events=any(t.on_contact and t.source == port for t in self.events.triggers),
            )
            for port in range(PORTS)
        ]
        self._add_receiver("MESSAGE" in assigned)
        self.events.build(self.scheduler, self.sensors)

    def read(self, node: Node, operand: Operand) -> list[Reading]:
        """The ways to fetch an operand that matters."""
        source, number = operand.source, operand.value
        if source in SENSOR_SOURCES:
            return self.sensors[number].read(node, operand)
        match source:
            case From.SENSOR_TYPE | From.SENSOR_MODE:
                return [self.sensors[number].read_setting(node, operand)]
            case From.CONSTANT:
                value = expr(number)
            case From.VARIABLE | From.INDIRECT:
                value = self.memory.read(node, operand)
            case From.TIMER | From.FAST_TIMER:
                return self.timers[number].readings(source)
            case From.MESSAGE:
                value = expr(self.message)
            case From.OUTPUT_STATUS:
                value = self.motors.status(number)
            case From.ACTIVE_EVENTS:
                value = self.events.active(number, node.task)
            case _:
                bands = self.needs.reads[Read(node, operand)]
                return [self.plan.any_value(bands, self._possible_values(operand))]
        return [Reading(value)]

    def _possible_values(self, operand: Operand) -> range:
        if operand.source is From.RANDOM and operand.value >= 0:
            return range(operand.value + 1)
        what = operand.source.name.lower().replace("_", " ")
        self.plan.assume(f"the {what} is not modelled: each read of it may give any value")
        return _UNMODELLED.get(operand.source, WORD)

    def _observed_of(self, timer: Timer) -> dict[From, Bands]:
        reads = {source: timer.read(source) for source in TIMER_SOURCES}
        return {
            source: self.observed[each] for source, each in reads.items() if each in self.observed
        }

    def _kept_sources(self, assigned: Container[str]) -> list[Operand]:
        """The timers and the message, if something else than the tasks depends on them."""
        kept = [timer.operand for timer in self.timers if self._observed_of(timer)]
        awaited = any(each.on_message for each in self.events.triggers)
        seen = "MESSAGE" in assigned or Ref(self.message) in self.observed
        return kept + [MESSAGE] * (awaited or seen)

    def _watched(self) -> list[int]:
        return [
            task
            for task in self.flow.tasks
            if any(Ref(each[task]) in self.observed for each in (self.running, self.lines))
        ]

    def _is_visible(self, node: Node) -> bool:
        """Even a read can be, when it makes a leftover show."""
        data, observed = self.data, self.observed
        read = (cell for operand in inputs(node) for cell in data.cells(node, operand))
        cells = [*data.written_cells(node), *(c for c in read if data.may_be_unset(node, c))]
        if any(Ref(self.memory.variables[cell]) in observed for cell in cells):
            return True
        if node.opcode is Opcode.SET_SOURCE and node.operands[0].source is From.TIMER:
            return bool(self._observed_of(self.timers[node.numbers[0]]))
        if node.opcode is Opcode.SET_SOURCE:
            return node.operands[0] == MESSAGE and Ref(self.message) in observed
        if node.opcode in MOTOR_COMMANDS:
            return self.motors.matters(node)
        sounds = node.opcode in SOUND_COMMANDS and self.speaker
        return bool(sounds or (node.opcode is Opcode.SEND_MESSAGE and self.transmitter))

    def _find_needs(self) -> None:
        needs, flow, variables = self.needs, self.flow, self.memory.variables
        if not self.plan.reduce:
            needs.keep_all()
        seen = {cell: self.observed.get(Ref(variable)) for cell, variable in variables.items()}
        needs.observe({cell: bands for cell, bands in seen.items() if bands is not None})
        for node in filter(self.motors.needs_power, flow.having(*MOTOR_COMMANDS)):
            needs.need(node, node.operands[1], cut_at(*POWERS))
        exact = [Opcode.SEND_MESSAGE] if self.transmitter else []
        exact += [Opcode.MONITOR, Opcode.TRIGGER_EVENTS] if self.events.matter else []
        for node in flow.having(*exact):
            needs.need(node, node.operands[0], EXACT)
        # One timer may be set from another, so this goes on until no further timer matters.
        for _ in self.timers:
            for timer in self.timers:
                timer.need_values(needs, bool(self._observed_of(timer)))
        for node in flow.having(Opcode.SEND_SERIAL) if self.transmitter else ():
            raise error(node.span, "SENT cannot be modelled in a program that uses SendSerial")

    def _add_receiver(self, driven: bool) -> None:
        plan, reads = self.plan, self.needs.of_sources(0, From.MESSAGE)
        observed = self.observed.get(Ref(self.message))
        awaited = any(each.on_message for each in self.events.triggers)
        listens = self.listens = awaited or any(MESSAGE in inputs(n) for n in self.flow.nodes)
        self.keeps_message = bool(reads) or awaited or driven or observed is not None
        if listens and not driven:
            plan.assume("any message may arrive at any moment, at least 41 ms after the last")
        elif not driven:
            plan.assume("no infrared traffic")
        if not self.keeps_message:
            return
        plan.show(self.message, "Message()")
        plan.tellers[self.ports.offered] = lambda c: f"MESSAGE: {c.new}" if c.new >= 0 else None
        unset = any(self.data.may_be_unset(read.node, MESSAGE) for read in reads)
        add_receiver(
            plan,
            self.message,
            joined([observed, *reads.values()]),
            self.events.on_message(),
            offered=self.ports.offered if driven and not self._is_linked else None,
            free=listens and not driven,
            unknown=self.unknowns.of(MESSAGE),
            left_over=not plan.fresh and (unset or observed is not None),
        )
