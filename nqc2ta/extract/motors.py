"""Motor commands: what they store, and what that makes the outputs drive."""

from collections.abc import Container, Mapping, Sequence
from enum import Enum

from checker.model.expressions import Expr, Ref, Variable
from checker.model.walk import Node as Formula
from nqc2ta.extract.blueprint import NOTHING, Blueprint, Effect, do, given, receive
from nqc2ta.extract.flow import Flow, Node
from nqc2ta.extract.instructions import PORTS
from nqc2ta.extract.pins import Pin, WayToPins
from nqc2ta.extract.ports import DRIVE_WORDS, FORWARD, FULL_POWER, OFF, OUTPUT_NAMES, REVERSE, Ports
from nqc2ta.extract.terms import Term, any_of, assign, choose, clamp, no, op
from nqc2ta.rcx.opcodes import TASK_SLOTS, Direction, Opcode, OutputMode
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand

POWERS = range(FULL_POWER + 1)
ALL_OUTPUTS = 7
TURNING = (Opcode.SET_DIRECTION, Opcode.SET_GLOBAL_DIRECTION)


class Setting(Enum):
    """What the firmware stores for an output: the opcode that sets it, its values, its default."""

    MODE = Opcode.SET_OUTPUT, range(4), OutputMode.OFF
    FORWARD = Opcode.SET_DIRECTION, range(2), 1
    POWER = Opcode.SET_POWER, POWERS, FULL_POWER
    ENABLED = Opcode.SET_GLOBAL_OUTPUT, range(2), 1
    UNINVERTED = Opcode.SET_GLOBAL_DIRECTION, range(2), 1
    MAX_POWER = Opcode.SET_MAX_POWER, POWERS, FULL_POWER

    def __init__(self, opcode: Opcode, values: range, default: int) -> None:
        self.opcode = opcode
        self.values = values
        self.default = int(default)


MOTOR_COMMANDS = {setting.opcode: setting for setting in Setting}
POWER_SETTINGS = (Setting.POWER, Setting.MAX_POWER)
Settings = Mapping[Setting, Term]


def _drive(settings: Settings) -> Expr:
    forward = op(settings[Setting.FORWARD], "==", settings[Setting.UNINVERTED])
    on = op(settings[Setting.MODE], ">=", OutputMode.ON)
    return choose(on, choose(forward, FORWARD, REVERSE), OFF)


def _power(settings: Settings) -> Expr:
    return op(settings[Setting.POWER], "min", settings[Setting.MAX_POWER])


def _changes(setting: Setting, value: Term, old: Settings) -> Settings:
    if setting in POWER_SETTINGS:
        return {setting: clamp(value, 0, FULL_POWER)}
    if setting is Setting.MODE:
        return {setting: choose(old[Setting.ENABLED], value, old[setting])}
    if setting is Setting.ENABLED:
        enables = op(value, ">=", OutputMode.ON)
        return {Setting.MODE: choose(enables, old[Setting.MODE], value), setting: enables}
    toggles = op(value, "==", Direction.TOGGLE)
    return {setting: choose(toggles, op(1, "-", old[setting]), op(value, ">=", Direction.FORWARD))}


class Motors:
    """Only what the world or a query looks at reaches the pins."""

    def __init__(
        self,
        plan: Blueprint,
        flow: Flow,
        ports: Ports,
        observed: Container[Formula],
        monitored: Container[int],
    ) -> None:
        self._plan, self._flow, self._monitored = plan, flow, monitored
        self._commands = flow.having(*MOTOR_COMMANDS)
        self._pins: list[Pin] = []
        self._settings: list[dict[Setting, Term]] = []
        for port, name in enumerate(OUTPUT_NAMES):
            plan.show(ports.drives[port], name, DRIVE_WORDS)
            plan.show(ports.powers[port], f"{name}.power")
            for visible, is_power in ((ports.drives[port], False), (ports.powers[port], True)):
                if Ref(visible) in observed or not plan.reduce:
                    values = range(visible.low, visible.high + 1)
                    promised = plan.variable(f"{visible.name}_next", values, *visible.initial)
                    self._pins.append(Pin(port, is_power, visible, promised))
            self._settings.append({each: self._setting(each, port) for each in Setting})
        self._reversible = self._find_reversible()
        self._brakes = plan.firmware.window("motors", "reversal_brake").most > 0 and any(
            not pin.is_power and self._reversible >> pin.port & 1 for pin in self._pins
        )
        self._way = WayToPins(plan, self._pins, self._stages(), brakes=self._brakes)
        self._add_leftovers()

    def add_brake(self) -> None:
        if self._brakes:
            wanted = {pin: self._wanted(pin, self._settings) for pin in self._pins}
            gone = dict.fromkeys(self._plan.sliced([node.task]) for node in self._commands)
            self._way.add_brake(wanted, any_of(*gone))

    def matters(self, node: Node) -> bool:
        """Apart from ending a brake, as every command does."""
        return bool(self._kept(node, MOTOR_COMMANDS[node.opcode]))

    def needs_power(self, node: Node) -> bool:
        return MOTOR_COMMANDS[node.opcode] in POWER_SETTINGS and self.matters(node)

    def command(self, node: Node, value: Term) -> list[Effect]:
        setting, after, stores = MOTOR_COMMANDS[node.opcode], list(self._settings), NOTHING
        for port in self._kept(node, setting):
            old = self._settings[port]
            changes = _changes(setting, value, old)
            after[port] = {**old, **changes}
            for each, new in changes.items():
                if isinstance(variable := old[each], Variable):
                    stores += do(assign(variable, new))
        promises, reversals = {}, []
        for pin in self._pins:
            wanted = self._wanted(pin, after)
            if not pin.is_power and self._brakes and self._may_reverse(node, pin.port):
                reversals.append(op(op(wanted, "+", pin.promised), "==", FORWARD + REVERSE))
                wanted = choose(reversals[-1], OFF, wanted)
            # Any command ends the brake of any motor.
            if self._brakes or after[pin.port] is not self._settings[pin.port]:
                promises[pin] = wanted
        changed = any_of(*(op(pin.promised, "!=", wanted) for pin, wanted in promises.items()))
        reverses = any_of(*reversals)
        return [
            given(no(changed)) + stores,
            given(changed, no(reverses)) + self._way.dispatch(promises) + stores,
            given(reverses) + self._way.dispatch(promises, reverses=True) + stores,
        ]

    def commanded(self, port: int) -> Expr:
        """What the output drives once the commands so far have taken effect."""
        return _drive(self._settings[port])

    def status(self, port: int) -> Expr:
        """The bits of OutputStatus: on, braked, two for the port, forward, three for the power."""
        settings = self._settings[port]
        mode, direction = op(settings[Setting.MODE], "*", 64), op(settings[Setting.FORWARD], "*", 8)
        return op(op(op(mode, "+", direction), "+", settings[Setting.POWER]), "+", port * 16)

    @staticmethod
    def _wanted(pin: Pin, settings: Sequence[Settings]) -> Expr:
        return (_power if pin.is_power else _drive)(settings[pin.port])

    def _setting(self, setting: Setting, port: int) -> Term:
        """A variable if it can change and matters, or else its default."""
        shown = (port, setting in POWER_SETTINGS) in ((p.port, p.is_power) for p in self._pins)
        status = Operand(From.OUTPUT_STATUS, port)
        shown |= port in self._monitored and setting not in POWER_SETTINGS
        matters = shown or any(status in node.operands for node in self._flow.nodes)
        is_global = setting in (Setting.ENABLED, Setting.UNINVERTED, Setting.MAX_POWER)
        if not matters or (is_global and not self._flow.having(setting.opcode)):
            return setting.default
        name = f"{OUTPUT_NAMES[port]}_set_{setting.name.lower()}"
        return self._plan.variable(name, setting.values, setting.default)

    def _kept(self, node: Node, setting: Setting) -> list[int]:
        addressed = (port for port in range(PORTS) if node.numbers[0] >> port & 1)
        return [port for port in addressed if isinstance(self._settings[port][setting], Variable)]

    def _may_reverse(self, node: Node, port: int) -> bool:
        return node.opcode in TURNING and bool((node.numbers[0] & self._reversible) >> port & 1)

    def _find_reversible(self) -> int:
        """The mask of the outputs that may ever be set to run backwards."""
        mask = 0 if self._has_prologue() else ALL_OUTPUTS
        for node in self._flow.having(*TURNING):
            mask |= node.numbers[0] if node.numbers[1] != Direction.FORWARD else 0
        return mask

    def _has_prologue(self) -> bool:
        """Whether the program begins, as nqc makes it, by setting all powers and directions."""
        first = [(node.opcode, node.numbers) for node in self._flow.tasks[0][:2]]
        return first == [
            (Opcode.SET_POWER, (ALL_OUTPUTS, FULL_POWER)),
            (Opcode.SET_DIRECTION, (ALL_OUTPUTS, Direction.FORWARD)),
        ]

    def _stages(self) -> int:
        """How many commands can be on their way at once. A task gives at most one a round."""
        firmware = self._plan.firmware
        span = firmware.delay("motors").most + firmware.irregular.least
        per_task = span // firmware.empty_slots(TASK_SLOTS).least + 1
        runs_once = self._has_prologue() and not self._flow.starters(0)
        commands = self._commands[2:] if runs_once else self._commands
        senders = {node.task for node in commands if self._brakes or self.matters(node)}
        return max(len(senders), 1) * per_task + self._brakes

    def _add_leftovers(self) -> None:
        if self._plan.fresh or self._has_prologue():
            return
        effect = NOTHING
        for settings in self._settings:
            for setting in (Setting.FORWARD, Setting.POWER):
                if isinstance(variable := settings[setting], Variable):
                    value, choice = self._plan.pick(setting.values)
                    effect += choice + do(assign(variable, value))
        for pin in self._pins:
            wanted = self._wanted(pin, self._settings)
            effect += do(assign(pin.promised, wanted), assign(pin.visible, wanted))
        automaton = self._plan.automaton("Motor_leftovers", "motor")
        before_run, running = automaton.location("before_run"), automaton.location("running")
        automaton.edge(before_run, running, receive(self._plan.run) + effect)
